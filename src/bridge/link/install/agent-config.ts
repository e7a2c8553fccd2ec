// What the installers of the three agents have in common.
import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, listOf, type Fields } from '../../../core/agents/json.ts';
import type { Environment } from '../../../core/machines/machine.ts';
import { shellWord } from '../../../core/text.ts';
import type { Draft } from './drafts.ts';
import type { JsonText } from './json-text.ts';

/** A card's own entry has this name too, and so takes the place of the installed one. */
export const MCP_NAME = 'octo';
/** `octo` has time limits of its own, which the caller may raise. */
export const TOOL_TIMEOUT_S = 24 * 60 * 60;

/** One agent's config folder, while it is edited. */
export interface Site {
  readonly folder: string;
  readonly env: Environment;
  /** The program that hooks and MCP entries run. An entry is ours if it names that. */
  readonly launcher: string;
  /** Its arguments as a hook. */
  readonly hookArgs: readonly string[];
  open(file: string): Draft;
}

/** Brings the files to where the feature is installed, or is not. If they are there already it changes nothing. */
type Edit = (site: Site, isWanted: boolean) => void;

export interface AgentConfig {
  /** Names its config folder, which is otherwise `usualFolder` in the user's home. */
  readonly variable: string;
  readonly usualFolder: string;
  readonly hooks: Edit;
  readonly mcp: Edit;
  /** A setting of the user's that keeps the hooks from running. */
  obstacle?(site: Site): string | undefined;
}

/** Parsers give objects of other prototypes, and in another order. */
export const isSame = (a: unknown, b: unknown): boolean => isDeepStrictEqual(structuredClone(a), structuredClone(b));

/** It does nothing on a machine that shares the dotfiles and has no Octopus. With `exec`, its parent is the agent. */
export function hookHandler({ launcher, hookArgs }: Site, timeout: number) {
  const program = shellWord(launcher);
  return { type: 'command', command: `test ! -x ${program} || exec ${program} ${hookArgs.join(' ')}`, timeout };
}

export interface Handler {
  readonly event: string;
  readonly group: number;
  readonly index: number;
  readonly fields: Fields;
  readonly isOurs: boolean;
}

/** In the shape that Claude Code and Codex share: `{hooks: {EVENT: [{hooks: [HANDLER]}]}}`. */
export const handlersIn = (config: Fields, { launcher }: Site): Handler[] =>
  Object.entries(fieldsOf(config.hooks)).flatMap(([event, groups]) =>
    listOf(groups).flatMap((one, group) =>
      listOf(fieldsOf(one).hooks)
        .map(fieldsOf)
        .map((fields, index) => {
          const isOurs = String(fields.command).includes(`exec ${shellWord(launcher)} hook `);
          return { event, group, index, fields, isOurs };
        }),
    ),
  );

/** `wanted` is by event. */
export const areInstalled = (ours: readonly Handler[], wanted: Fields): boolean =>
  ours.length === Object.keys(wanted).length &&
  isSame(Object.fromEntries(ours.map(({ event, fields }) => [event, fields])), wanted);

export function setJsonHooks(json: JsonText, site: Site, wanted: Fields): void {
  if (Object.keys(wanted).length > 0) json.checkPlain();
  const ours = handlersIn(json.value, site).filter(({ isOurs }) => isOurs);
  if (areInstalled(ours, wanted)) return;
  for (const { event, group, index } of ours.toReversed()) json.remove(['hooks', event, group, 'hooks', index]);
  for (const [event, handler] of Object.entries(wanted)) json.add(['hooks', event, 0], { hooks: [handler] });
}

export const takenRefusal = (draft: Draft, name: string): Error =>
  draft.refusal(`it has an entry "${name}" that this Octopus did not make. Remove or rename that one`);

// Writes a workspace as a team file.
import fs from 'node:fs';
import path from 'node:path';
import type * as Yaml from 'yaml';
import { removeCard } from '../canvas/edits.ts';
import type { Card, CardKind, Layout, TerminalCard, Workspace } from '../canvas/model.ts';
import { nameKey } from '../canvas/names.ts';
import { tabOf } from '../canvas/tabs.ts';
import type { Core } from '../core.ts';
import { compactDrawing, drawingFile, readDrawingFile } from '../drawing-file.ts';
import { Failure, messageOf } from '../failure.ts';
import { isInside, realPath } from '../files/paths.ts';
import { LOCAL, type Environment } from '../machines/machine.ts';
import { writeDurably } from '../store/durable.ts';
import { quoted } from '../text.ts';
import { loadYaml } from '../yaml.ts';
import { Redactor } from './redact.ts';
import type { CardKey } from './schema.ts';
import { readTeamText, TEAM_FILE_BYTES } from './source.ts';

interface Saving {
  readonly core: Core;
  readonly workspace: Workspace;
  /** Where the file's relative paths start. */
  readonly dir: string;
  readonly env: Environment;
}

type Scope = Saving & { readonly redactor: Redactor; readonly nameOf: (id: string | undefined) => string | undefined };
/** Every key must be decided on, if only to be left out. */
type Entry<Kind extends Exclude<CardKind, 'session'>> = Record<CardKey<Kind>, unknown> & { kind?: Kind };

function pathText(target: string, { dir, env: { HOME }, redactor }: Scope): string {
  if (isInside(dir, target)) return redactor.text(path.relative(dir, target).replace(/^(?=[@~])/, './') || '.');
  return redactor.text(HOME && isInside(HOME, target) ? path.join('~', path.relative(HOME, target)) : target);
}

/** On a server a path counts from the home folder, and stays whole if that is not known yet. */
function siteOf({ id, machine }: Card, target: string, scope: Scope) {
  const { core, redactor } = scope;
  if (machine === LOCAL) return { server: undefined, path: pathText(target, scope) };
  const dir = core.cards.inherited(id).HOME ?? core.machines.get(machine).env.HOME;
  return {
    server: redactor.text(machine),
    path: dir ? pathText(target, { ...scope, dir, env: {} }) : redactor.text(target),
  };
}

function folderKeys(card: TerminalCard, scope: Scope) {
  const { worktrees } = scope.core;
  const tree = worktrees.around(card);
  const owner = scope.nameOf(tree?.card);
  if (tree && owner && tree.card !== card.id) return { server: undefined, dir: `@${owner}`, worktree: undefined };
  const { server, path: dir } = siteOf(card, owner ? worktrees.projectOf(card.dir, card.machine).dir : card.dir, scope);
  return { server, dir: dir === '.' ? undefined : dir, worktree: owner ? true : undefined };
}

function terminalKeys(card: TerminalCard, scope: Scope) {
  const { core, workspace, redactor } = scope;
  const { envNames, size, role, instructions, lock } = card;
  const env = core.cards.inherited(card.id);
  return {
    role: role && redactor.text(role),
    ...folderKeys(card, scope),
    lock: card.kind === 'shell' || lock !== core.settings.of(workspace).default_lock ? lock : undefined,
    size: size && !tabOf(workspace, card.id) ? `${size.cols}x${size.rows}` : undefined,
    allow: card.allow?.map(redactor.text),
    env: envNames && new Map(envNames.map((name) => [name, redactor.variable(name, env[name] ?? '')])),
    instructions: instructions && redactor.text(instructions),
  };
}

function sceneOf({ id, name }: Card, { core }: Scope): string {
  const file = drawingFile(core.home, id);
  try {
    return compactDrawing(readDrawingFile(file));
  } catch (error) {
    throw new Failure(
      'failed',
      `The file of the drawing ${JSON.stringify(name)}, ${file}, cannot be read: ${messageOf(error)}.`,
    );
  }
}

function entryOf(card: Card, scope: Scope): object {
  const { text } = scope.redactor;
  const { color, place, recruiter } = card;
  const common = { color, place: place && [place.x, place.y], recruiter: scope.nameOf(recruiter) };
  switch (card.kind) {
    case 'session':
      throw new Error('A session has no place in a team file');
    case 'agent': {
      const { driver, command, definition, model, tools, args, permissions = 'own', isChat } = card.agent;
      scope.redactor.scan(args.join(' '));
      return {
        agent: driver === 'command' ? undefined : driver,
        command: command && text(command),
        as: definition && text(definition.name),
        model: model && text(model),
        tools: tools?.map(text),
        args: args.length > 0 ? args.map(text) : undefined,
        chat: isChat || undefined,
        maestro: card.isMaestro || undefined,
        permissions,
        ...terminalKeys(card, scope),
        ...common,
      } satisfies Entry<'agent'>;
    }
    case 'shell': {
      const own = { command: card.command && text(card.command), restart: card.restarts || undefined };
      return { kind: 'shell', ...own, ...terminalKeys(card, scope), ...common } satisfies Entry<'shell'>;
    }
    case 'portal': {
      // What follows the path is often a token, and a team file is for sharing.
      const url = card.url && text(card.url.replace(/^(https?:\/\/)[^/]*@/, '$1').replace(/[?#].*/s, ''));
      return {
        kind: 'portal',
        url,
        preset: card.preset,
        profile: card.profile,
        viewport: card.viewport,
        ...common,
      } satisfies Entry<'portal'>;
    }
    case 'cloud': {
      const own = {
        project: card.project,
        key: card.keyFile && pathText(card.keyFile, scope),
        lock: card.standingLock,
      };
      return { kind: 'cloud', ...own, ...common } satisfies Entry<'cloud'>;
    }
    case 'draw':
      return { kind: 'draw', ...common, from: undefined, scene: text(sceneOf(card, scope)) } satisfies Entry<'draw'>;
    case 'note':
      return { kind: 'note', ...common, text: text(scope.core.notes.peek(card.id).toString()) } satisfies Entry<'note'>;
    case 'file':
    case 'tree':
      return { kind: card.kind, ...siteOf(card, card.path, scope), ...common } satisfies Entry<'file' | 'tree'>;
  }
}

/** The panes of one line, with their shares. Only the first part is opened up, as `lineOf` nests them. */
function partsOf(layout: Layout, direction: string, share: number): { layout: Layout; share: number }[] {
  if ('card' in layout || layout.direction !== direction) return [{ layout, share }];
  const second = { layout: layout.second, share: share * (1 - layout.ratio) };
  return [...partsOf(layout.first, direction, share * layout.ratio), second];
}

function paneOf(layout: Layout, scope: Scope): unknown {
  if ('card' in layout) return scope.nameOf(layout.card);
  const parts = partsOf(layout, layout.direction, 100);
  const sizes = parts.map(({ share }) => Math.max(0.01, Number(share.toFixed(2))));
  return {
    [layout.direction]: parts.map((part) => paneOf(part.layout, scope)),
    sizes: new Set(sizes).size > 1 ? sizes : undefined,
  };
}

/** A team file that is there keeps all but its canvas: its tasks, limits and variables, with their comments. */
function documentFor(file: string, name: string): Yaml.Document {
  const yaml = loadYaml();
  const text = fs.existsSync(file) ? readTeamText(file) : '';
  if (!text.trim()) return new yaml.Document({ name });
  const document = yaml.parseDocument(text, { uniqueKeys: false });
  if (document.errors.length === 0 && keyIn(document, 'cards')) return document;
  throw new Failure('failed', `${file} is there already, and is not a team file. Choose another name.`);
}

function keyIn({ contents }: Yaml.Document, wanted: string): unknown {
  if (!loadYaml().isMap(contents)) return undefined;
  return contents.items.find(({ key }) => nameKey(String(key)) === wanted)?.key;
}

function textOf(document: Yaml.Document, parts: Record<string, unknown>): string {
  const yaml = loadYaml();
  for (const [name, value] of Object.entries(parts)) {
    const key = keyIn(document, name) ?? name;
    const node = document.createNode(value, { aliasDuplicateObjects: false });
    yaml.visit(node, {
      Collection(_, inner, ancestors) {
        if (ancestors.length > 0 && (name !== 'cards' || yaml.isSeq(inner))) inner.flow = true;
      },
    });
    if (value === undefined) document.delete(key);
    else document.set(key, node);
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Helpers are left out, since each lasts only as long as its run, and so are sessions that run outside Octopus. */
export async function saveTeam(given: string, saving: Saving) {
  const { core, env } = saving;
  const helpers = saving.workspace.cards.filter(
    ({ id, kind }) => kind === 'session' || core.runs.of(id)?.kind === 'helper',
  );
  const workspace = helpers.reduce((rest, { id }) => removeCard(rest, id), saving.workspace);
  const { cards, cables, groups, tabs } = workspace;
  if (cards.length === 0) throw new Failure('failed', `The workspace ${quoted(workspace.name)} has no cards to save.`);
  const names = new Map(cards.map(({ id, name }) => [id, name]));
  const redactor = new Redactor([env, core.cards.serverEnv, ...cards.map(({ id }) => core.cards.inherited(id))]);
  const scope: Scope = { ...saving, workspace, redactor, nameOf: (id = '') => names.get(id) };

  const file = realPath(given);
  const text = textOf(documentFor(file, redactor.text(workspace.name)), {
    cards: new Map(cards.map((card) => [card.name, entryOf(card, scope)])),
    cables: cables.length > 0 ? cables.map((ends) => ends.map(scope.nameOf)) : undefined,
    groups: groups.length > 0 ? new Map(groups.map((one) => [one.name, one.cards.map(scope.nameOf)])) : undefined,
    tabs: tabs.map(({ layout }) => paneOf(layout, scope)),
  });
  if (Buffer.byteLength(text) > TEAM_FILE_BYTES)
    throw new Failure(
      'failed',
      `That is over the limit of ${TEAM_FILE_BYTES / 2 ** 20} MB. Shorten the longest notes, or close the largest drawings.`,
    );
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await writeDurably(file, text, fs.statSync(file, { throwIfNoEntry: false })?.mode ?? 0o666);
  return { file: given, cards: cards.length, cables: cables.length, variables: [...redactor.needed] };
}

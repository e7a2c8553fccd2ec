// From a definition, a tool list and a parent's bounds to the spec that a card stores.
import { PERMISSIONS, type AgentSpec, type Permissions } from '../agents/agent.ts';
import type { Card } from '../canvas/model.ts';
import type { Cards } from '../cards/cards.ts';
import { Failure } from '../failure.ts';
import type { Definition } from './parse.ts';
import {
  allows,
  allowsAny,
  BUILT_IN_NAMES,
  isPartial,
  narrowed,
  PROXY,
  resolved,
  toolsOf,
  WRITING,
  type ToolList,
} from './tools.ts';

/** The most that an agent may pass on. */
export interface Ceiling {
  readonly tools?: ToolList;
  readonly permissions?: Permissions;
}

export interface Wishes {
  readonly definition?: Definition;
  /** A list of the caller's own, such as one of `TOOL_PROFILES`. With a definition, the agent gets what both allow. */
  readonly tools?: ToolList;
  readonly parent?: Ceiling;
}

export function ceilingOf(card: Card, cards: Pick<Cards, 'program'>): Ceiling {
  const tools = toolsOf(card);
  const stored = card.kind === 'agent' ? card.agent.permissions : undefined;
  // Where the list forbids writing, the program's mode is the driver's doing, and the list is what a child inherits.
  const present = allowsAny(tools, WRITING) ? cards.program(card.id)?.agent?.permissions : stored;
  return { tools, permissions: present ?? stored ?? 'ask' };
}

export function listOf({ tools, disallowed }: Definition): ToolList {
  if (disallowed.length === 0) return resolved(tools);
  // To forbid a part of a tool takes all of it away, and to forbid an MCP tool takes the proxy.
  const barred = resolved(disallowed.map((name) => name.replace(/\(.*/, '')));
  const isBarred = (name: string) =>
    allows(barred, name) || barred?.some((one) => allows([name], one) && !allows([], one));
  return (resolved(tools) ?? [...BUILT_IN_NAMES, ...PROXY]).filter((name) => !isBarred(name));
}

/** A model's name means something to one program only. */
function modelFor(driver: string, { agent, model }: Definition): string | undefined {
  const owner = agent ?? (/^(?:gpt|o\d|codex)/i.test(model ?? '') ? 'codex' : 'claude');
  return owner === driver && /^\w\S*$/.test(model ?? '') ? model : undefined;
}

function researchFolder(): string {
  const now = new Date();
  return `.octo/workspace/${new Date(+now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)}`;
}

/** `notes` are sentences for whoever asked: where the agent gets less than was asked for, and why. */
export function applyDefinition(given: AgentSpec, { definition, tools: stated, parent }: Wishes) {
  const wanted = narrowed(narrowed(definition && listOf(definition), resolved(stated)), given.tools);
  const tools = narrowed(wanted, parent?.tools);
  if (given.driver === 'command' && !allows(parent?.tools, 'Bash'))
    throw new Failure('refused', 'To start a program takes the tool Bash, which is not in your list.');
  const asked = given.permissions ?? parent?.permissions;
  const permissions = PERMISSIONS.find((one) => one === asked || one === parent?.permissions);
  const mayKeepFiles = !parent || (parent.permissions !== 'read-only' && allowsAny(parent.tools, WRITING));
  const isResearch = definition?.type === 'deep_research';
  const model = given.model ?? (definition && modelFor(given.driver, definition));
  const spec: AgentSpec & { args: string[] } = {
    ...given,
    args: [...given.args],
    model,
    permissions,
    tools,
    ...(definition && {
      definition: {
        name: definition.name,
        prompt: definition.prompt,
        ...(isResearch && { research: { folder: mayKeepFiles ? researchFolder() : undefined } }),
      },
    }),
  };
  const lost = wanted?.filter((tool) => !allows(tools, tool)) ?? [];
  const parts = tools?.filter(isPartial) ?? [];
  const notes = [
    lost.length > 0 && `It does not get ${lost.join(', ')}, which its parent lacks.`,
    permissions !== asked && `Its permissions are its parent's, ${permissions}, not ${asked}.`,
    parts.length > 0 && `It does not get ${parts.join(', ')}: a tool is given whole or not at all.`,
    definition?.model &&
      !model &&
      `The model ${definition.model} is not one for ${given.driver}, which uses its default.`,
    isResearch && !mayKeepFiles && 'It has no research folder, since its parent cannot write files.',
    given.driver === 'codex' &&
      !allowsAny(tools, WRITING) &&
      'Codex cannot be kept from offering edits, so it runs in its read-only sandbox, with approvals off.',
    given.driver === 'codex' &&
      allows(tools, 'WebFetch') &&
      !allows(tools, 'WebSearch') &&
      'It does not get WebFetch: in Codex that comes only with WebSearch.',
    given.driver === 'command' &&
      tools &&
      'The tool list holds for octo only: Octopus cannot limit the program itself.',
  ];
  return { spec, notes: notes.filter((note) => typeof note === 'string' && note !== '') as string[] };
}

// The commands behind an agent's MCP tools: the proxy, reading without a shell, the to-do list and the research folder.
import fs from 'node:fs';
import path from 'node:path';
import { messagesDir } from '../../core/agents/messages.ts';
import { isTerminalCard, type Card, type CardOf, type Todo } from '../../core/canvas/model.ts';
import type { Core } from '../../core/core.ts';
import type { Place } from '../../core/definitions/library.ts';
import { researchPath } from '../../core/definitions/research.ts';
import { allows, toolsOf } from '../../core/definitions/tools.ts';
import { Failure } from '../../core/failure.ts';
import { isInside, realPath } from '../../core/files/paths.ts';
import type { Need } from '../../core/operations/job.ts';
import { MESSAGE_BYTES } from '../../core/operations/request.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { bytes, flag, many, optional, wholeNumber, word } from '../params.ts';
import { boundsOf, pathOf } from './files.ts';

const MOST_FOUND = 8;
const MOST_TODOS = 100;

const proxy = () => import('../../core/definitions/mcp/proxy.ts');
const look = () => import('../../core/definitions/look.ts');

/** Servers are the workspace's, so that a card in another folder or a worktree gains none and loses none. */
export const serversPlace = (card: Card, { home, canvas, cards }: Core): Place => ({
  home,
  dir: canvas.locate(card.id)?.workspace.dir ?? (isTerminalCard(card) ? card.dir : home.root),
  env: cards.inherited(card.id),
});

export function configuredTools(context: Context) {
  const { mcp, home, workspace, launchEnv, call } = context;
  return mcp.tools({ home, dir: workspace.dir, env: launchEnv() }, call.signal);
}

async function callersTools(context: Context) {
  const { tools, problems } = await configuredTools(context);
  return { tools: tools.filter((tool) => allows(toolsOf(context.caller), tool.fullName)), problems };
}

const find = defineCommand({
  name: 'tools find',
  summary: 'Search the tools of the configured MCP servers; with no QUERY, list them all',
  callers: 'anyone',
  args: { query: many(word('QUERY')) },
  async run({ query }, context) {
    const [{ tools, problems }, { toolsAbout, nameAmong }] = await Promise.all([callersTools(context), proxy()]);
    for (const problem of problems) complain(context.call, problem);
    const isSearch = query.length > 0;
    return (isSearch ? toolsAbout(query.join(' '), tools).slice(0, MOST_FOUND) : tools).map((tool) => ({
      name: nameAmong(tools, tool),
      server: tool.server,
      description: tool.description ?? '',
      inputSchema: isSearch ? tool.inputSchema : undefined,
    }));
  },
  print(found) {
    if (found.length === 0) return 'No MCP tool was found. With no query, all are listed.';
    if (!found[0]?.inputSchema)
      return columns(found.map((one) => [one.name, one.server, oneLine(one.description).slice(0, 100)]));
    return found
      .map((one) => `${one.name}: ${one.description}\nInput: ${JSON.stringify(one.inputSchema)}`)
      .join('\n\n');
  },
});

async function prepare(name: string, json: Buffer, context: Context) {
  let input: unknown;
  try {
    input = JSON.parse(new TextDecoder().decode(json).trim() || '{}');
  } catch {
    // Said below.
  }
  if (typeof input !== 'object' || !input || Array.isArray(input))
    throw new Failure('usage', 'The input must be a JSON object, such as {"query": "text"}.');
  const [{ tools, problems }, { toolNamed }] = await Promise.all([callersTools(context), proxy()]);
  return { tool: toolNamed(name, tools, problems), input: input as Record<string, unknown> };
}

const call = defineCommand({
  name: 'tools call',
  summary: 'Call a tool of a configured MCP server',
  details:
    'A tool that its server does not mark as read-only asks the user first, unless the agent has auto or full ' +
    'permissions, or lists the tool and is not read-only.',
  callers: 'anyone',
  args: { name: word('TOOL'), json: bytes('JSON', MESSAGE_BYTES) },
  async needs({ name, json }, context) {
    const { caller, cards } = context;
    const { tool, input } = await prepare(name, json, context);
    const { ceilingOf } = await import('../../core/definitions/apply.ts');
    const { permissions } = ceilingOf(caller, cards);
    const isListed = (await proxy()).isListed(toolsOf(caller), tool);
    const isFree = isListed ? permissions !== 'read-only' : permissions === 'auto' || permissions === 'full';
    if (isFree || tool.annotations?.readOnlyHint) return [];
    const reason = `Asked to use a tool of the MCP server ${quoted(tool.server)}`;
    return [{ target: tool.server, reason, text: `${tool.name} ${JSON.stringify(input)}` }];
  },
  async run({ name, json }, context) {
    const { tool, input } = await prepare(name, json, context);
    const result = await tool.call(input, context.call.signal);
    return result.isError ? new Exit(1, textOf(result) || `${name} failed.`) : result;
  },
  print: (result) => textOf(result),
});

const textOf = ({
  content,
  structuredContent,
}: {
  content: { type: string; text?: string }[];
  structuredContent?: unknown;
}) =>
  content.map((part) => part.text ?? `(${part.type}; see --json)`).join('\n') ||
  (JSON.stringify(structuredContent) ?? '');

/** As in Claude Code, what lies outside the agent's folder asks the user. */
function readingNeeds(typed: string, context: Context & { caller: Card }): Need[] {
  const target = realPath(pathOf({ typed }, context));
  const { folder, octopusHome } = boundsOf(context);
  const isOurs = isInside(octopusHome, target) || isInside(target, octopusHome);
  const isOwn = isInside(folder, target) && (!isOurs || (isInside(octopusHome, folder) && folder !== octopusHome));
  if (isOwn || isInside(realPath(messagesDir(context.home.cardDir(context.caller.id))), target)) return [];
  const why = isOurs ? "Octopus's own files" : "outside the agent's folder";
  return [{ target, reason: `Asked to read a file (${why})`, text: `read ${quoted(target)}` }];
}

const read = defineCommand({
  name: 'look read',
  summary: 'The tool Read, for an agent with no shell',
  callers: 'card',
  isHidden: true,
  args: { typed: word('FILE') },
  options: { from: optional(wholeNumber('N'), 'The first line'), lines: optional(wholeNumber('N'), 'How many') },
  needs: ({ typed }, context) => readingNeeds(typed, context),
  run: async ({ typed, from, lines }, context) => (await look()).readLines(pathOf({ typed }, context), from, lines),
  print: (text) => text,
});

const search = (how: 'grep' | 'glob') =>
  defineCommand({
    name: `look ${how}`,
    summary: `The tool ${how === 'grep' ? 'Grep' : 'Glob'}, for an agent with no shell`,
    callers: 'card',
    isHidden: true,
    args: { pattern: word('PATTERN'), typed: word('PATH') },
    needs: ({ typed }, context) => readingNeeds(typed, context),
    async run({ pattern, typed }, context) {
      const searcher = { machine: context.machine, env: context.launchEnv(), signal: context.call.signal };
      return (await look())[how](pattern, pathOf({ typed }, context), searcher);
    },
    print: (text) => text,
  });

const MARKS = { open: '[ ]', doing: '[>]', done: '[x]' } as const;

const todo = defineCommand({
  name: 'todo',
  summary: 'Replace the to-do list on your card, or print it',
  details: 'An ITEM that starts with `[x]` is done, and one with `[>]` is under way.',
  callers: 'card',
  args: { items: many(word('ITEM', 500)) },
  options: { clear: flag('Remove the list') },
  async run({ items, clear }, { caller, canvas }) {
    if (caller.kind !== 'agent') throw new Failure('refused', 'Only an agent card has a to-do list.');
    if (items.length > MOST_TODOS) throw new Failure('usage', `A to-do list can have at most ${MOST_TODOS} items.`);
    if (items.length === 0 && !clear) return caller.todos ?? [];
    const todos = items.map((item): Todo => {
      const [, mark, text = ''] = /^(?:\[([ x>])\])? ?(.*)$/i.exec(oneLine(item)) ?? [];
      return { text, state: mark === '>' ? 'doing' : mark?.trim() ? 'done' : 'open' };
    });
    await canvas.changeCard<CardOf<'agent'>>(caller.id, { todos: todos.length > 0 ? todos : undefined });
    return todos;
  },
  print: (todos) => todos.map(({ state, text }) => `${MARKS[state]} ${text}`).join('\n') || 'The list is empty.',
});

const save = defineCommand({
  name: 'research save',
  summary: 'Write a file in your research folder',
  callers: 'card',
  args: { name: word('NAME'), content: bytes('TEXT', MESSAGE_BYTES) },
  async run({ name, content }, { caller }) {
    const file = researchPath(caller, name);
    await fs.promises.mkdir(path.dirname(file), { recursive: true });
    await fs.promises.writeFile(file, content);
    return { path: file };
  },
  print: ({ path }) => `Saved ${path}`,
});

const recall = defineCommand({
  name: 'research read',
  summary: 'Print a file in your research folder, or list them',
  callers: 'card',
  args: { name: optional(word('NAME')) },
  async run({ name }, { caller }) {
    const file = researchPath(caller, name);
    if (!name)
      return (fs.existsSync(file) && fs.readdirSync(file, { recursive: true }).sort().join('\n')) || 'It is empty.';
    const text = (await import('../../core/definitions/library.ts')).readSmallFile(file);
    if (text === undefined) throw new Failure('failed', `There is no file ${file}.`);
    return text;
  },
  print: (text) => text,
});

export const toolCommands = [find, call, read, search('grep'), search('glob'), todo, save, recall];

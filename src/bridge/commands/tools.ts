// The commands behind an agent's MCP tools: the proxy, reading without a shell, the to-do list and the research folder.
import path from 'node:path';
import { messagesDir } from '../../core/agents/messages.ts';
import { isTerminalCard, type Card, type CardOf, type Todo } from '../../core/canvas/model.ts';
import { environmentOn } from '../../core/cards/environment.ts';
import type { Core } from '../../core/core.ts';
import type { Place } from '../../core/definitions/library.ts';
import { researchPath } from '../../core/definitions/research.ts';
import { allows, toolsOf } from '../../core/definitions/tools.ts';
import { Failure } from '../../core/failure.ts';
import { isInside } from '../../core/files/paths.ts';
import { quotedSpot, realPathOn, realSpot } from '../../core/files/spot.ts';
import { checkJsonSize } from '../../core/json-size.ts';
import { LOCAL, type Files } from '../../core/machines/machine.ts';
import type { Need } from '../../core/operations/job.ts';
import { MESSAGE_BYTES } from '../../core/operations/request.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { callerBounds, needTo, readCallerFile, spotOf } from '../caller-files.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { bytes, flag, many, optional, wholeNumber, word } from '../params.ts';

const MOST_FOUND = 8;
const MOST_TODOS = 100;
const MOST_RESEARCH_FILES = 1000;

const proxy = () => import('../../core/definitions/mcp/proxy.ts');
const look = () => import('../../core/definitions/look.ts');

/** Servers are the workspace's, so that a card in another folder or a worktree gains none and loses none. */
export const serversPlace = (card: Card, { home, canvas, cards, machine }: Core): Place => ({
  home,
  dir: canvas.locate(card.id)?.workspace.dir ?? (isTerminalCard(card) ? card.dir : home.root),
  env: environmentOn(machine, cards.inherited(card.id)),
});

/** They run here, with this machine's files and the user's keys, none of which a server may gain. */
export const hasMcpServers = (card: Card | null): boolean => (card?.machine ?? LOCAL) === LOCAL;

export async function configuredTools(context: Context) {
  const { mcp, home, workspace, launchEnv, call, caller } = context;
  if (!hasMcpServers(caller)) {
    const problem = "Octopus's MCP servers run on the user's own machine, and a card on a server cannot use them.";
    return { tools: [], problems: [problem] };
  }
  return mcp.tools({ home, dir: workspace.dir, env: environmentOn(context.machine, launchEnv()) }, call.signal);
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
  const text = checkJsonSize(new TextDecoder().decode(json), 'The input');
  let input: unknown;
  try {
    input = JSON.parse(text.trim() || '{}');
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
async function readingNeeds(typed: string, context: Context & { caller: Card }): Promise<Need[]> {
  const spot = await realSpot(await spotOf({ typed }, context));
  const { machine, path: target } = spot;
  const { folder, octopusHome } = await callerBounds(context);
  const isOurs = isInside(octopusHome, target) || isInside(target, octopusHome);
  const isOwn = isInside(folder, target) && (!isOurs || (isInside(octopusHome, folder) && folder !== octopusHome));
  if (isOwn || isInside(await realPathOn(machine, messagesDir(machine.home.cardDir(context.caller.id))), target))
    return [];
  const why = isOurs ? "Octopus's own files" : "outside the agent's folder";
  return needTo('read', target, why, `read ${quotedSpot(spot)}`);
}

const read = defineCommand({
  name: 'look read',
  summary: 'The tool Read, for an agent with no shell',
  callers: 'card',
  isHidden: true,
  args: { typed: word('FILE') },
  options: { from: optional(wholeNumber('N'), 'The first line'), lines: optional(wholeNumber('N'), 'How many') },
  needs: ({ typed }, context) => readingNeeds(typed, context),
  run: async ({ typed, from, lines }, context) =>
    (await look()).readLines(await spotOf({ typed }, context), from, lines),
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
      const { machine, path } = await spotOf({ typed }, context);
      const searcher = { machine, env: { ...machine.env, ...context.launchEnv() }, signal: context.call.signal };
      return (await look())[how](pattern, path, searcher);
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
  async run({ name, content }, { caller, machines }) {
    const machine = machines.get(caller.machine);
    const file = await researchPath(caller, machine, name);
    await machine.files.makeFolder(path.dirname(file), 0o777);
    await machine.files.write(file, content, 0o666);
    return { path: file };
  },
  print: ({ path }) => `Saved ${path}`,
});

async function namesBelow(files: Files, root: string): Promise<string[]> {
  const [names, folders] = [[] as string[], (await files.stat(root)) ? [''] : []];
  for (const folder of folders) {
    for (const { name, kind } of await files.list(path.join(root, folder))) {
      if (names.push(path.join(folder, name)) === MOST_RESEARCH_FILES) return [...names.sort(), '(There are more.)'];
      if (kind === 'folder') folders.push(path.join(folder, name));
    }
  }
  return names.sort();
}

const recall = defineCommand({
  name: 'research read',
  summary: 'Print a file in your research folder, or list them',
  callers: 'card',
  args: { name: optional(word('NAME')) },
  async run({ name }, context) {
    const machine = context.machines.get(context.caller.machine);
    const file = await researchPath(context.caller, machine, name);
    if (!name) return (await namesBelow(machine.files, file)).join('\n') || 'It is empty.';
    return new TextDecoder().decode((await readCallerFile(file, MESSAGE_BYTES, context)).data);
  },
  print: (text) => text,
});

export const toolCommands = [find, call, read, search('grep'), search('glob'), todo, save, recall];

// The tools of the `octo` MCP server. Each is only a way to write a command line, so the gate decides about them all.
import * as z from 'zod/mini';
import type { Card } from '../core/canvas/model.ts';
import type { Core } from '../core/core.ts';
import { isListed, nameAmong } from '../core/definitions/mcp/proxy.ts';
import { researchOf } from '../core/definitions/research.ts';
import { allows, isMcpName, toolsOf } from '../core/definitions/tools.ts';
import { hasMcpServers, serversPlace } from './commands/tools.ts';
import { OCTO_TOOL } from './mcp-basics.ts';

export interface Line {
  readonly args: readonly string[];
  readonly stdin?: string;
  /** It prints another server's result, pictures and all, as JSON. */
  readonly isRelayed?: boolean;
}

export interface OfferedTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: unknown;
  /** Undefined for input that does not fit. */
  lineFor(input: unknown): Line | undefined;
}

function tool<Shape extends z.core.$ZodShape>(
  name: string,
  description: string,
  shape: Shape,
  lineFor: (input: z.infer<z.ZodMiniObject<Shape>>) => Line,
): OfferedTool {
  const schema = z.object(shape);
  return {
    name,
    description,
    inputSchema: { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined },
    lineFor(input) {
      // Some models write null for what they leave out.
      const { data } = schema.safeParse(
        Object.fromEntries(Object.entries(input ?? {}).filter(([, one]) => one !== null)),
      );
      return data && lineFor(data);
    },
  };
}

const text = (about: string) => z.string().check(z.describe(about));
const option = (name: string, given: string | number | undefined) =>
  given === undefined ? [] : [`--${name}=${given}`];
const relayed = (name: string, input: unknown): Line => ({
  args: ['--json', 'tools', 'call', '--', name],
  stdin: JSON.stringify(input ?? {}),
  isRelayed: true,
});

export const EVERY_AGENTS = [
  tool(
    'octo',
    OCTO_TOOL.description,
    {
      args: z
        .array(z.union([z.string(), z.number()]))
        .check(z.describe('The words after `octo`, with no shell quoting')),
      stdin: z.optional(text('Standard input, for a long text')),
    },
    ({ args, stdin }) => ({ args: args.map(String).slice(Number(args[0] === 'octo')), stdin }),
  ),
  tool(
    'task_complete',
    'Gives the result of the task that Octopus gave you, and ends it.',
    {
      result: text('The whole result; whoever asked sees nothing else'),
      evidence: z.optional(z.array(text('N=TEXT: what shows that success criterion N is met'))),
      failed: z.optional(z.boolean().check(z.describe('The task could not be done'))),
    },
    ({ result, evidence = [], failed }) => ({
      args: ['done', ...(failed ? ['--failed'] : []), ...evidence.flatMap((one) => option('evidence', one)), '-'],
      stdin: result,
    }),
  ),
  tool(
    'escalate_question',
    'Calls the user with a question that only they can answer. End your turn after it; the answer comes as a message.',
    { question: z.string() },
    ({ question }) => ({ args: ['escalate'], stdin: question }),
  ),
];

const PROXY = [
  tool(
    'find_tools',
    "Searches the tools of the user's MCP servers, and gives each one's name, description and input schema.",
    { query: z.optional(text('What you want to do, in a few words; left out, every name is listed')) },
    ({ query }) => ({ args: ['tools', 'find', '--', ...(query ? [query] : [])] }),
  ),
  tool(
    'call_mcp_tool',
    'Calls a tool that find_tools gave.',
    { name: z.string(), arguments: z.optional(z.record(z.string(), z.unknown())) },
    (input) => relayed(input.name, input.arguments),
  ),
];

const where = z.optional(text('Where to search; left out, your folder'));
const LOOKING = [
  tool(
    'Read',
    'Reads a text file, with line numbers.',
    {
      file_path: z.string(),
      offset: z.optional(z.int().check(z.describe('The first line'))),
      limit: z.optional(z.int()),
    },
    ({ file_path, offset, limit }) => ({
      args: ['look', 'read', ...option('from', offset || undefined), ...option('lines', limit), '--', file_path],
    }),
  ),
  tool('Grep', 'Finds lines in files.', { pattern: text('As for grep -E'), path: where }, ({ pattern, path }) => ({
    args: ['look', 'grep', '--', pattern, path || '.'],
  })),
  tool('Glob', 'Lists files.', { pattern: text('Such as src/**/*.ts'), path: where }, ({ pattern, path }) => ({
    args: ['look', 'glob', '--', pattern, path || '.'],
  })),
];

const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };
const TODOS = tool(
  'write_todos',
  'Replaces your to-do list, which the user sees on your card.',
  { todos: z.array(z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })) },
  ({ todos }) => ({
    args: [
      'todo',
      ...(todos.length > 0 ? ['--'] : ['--clear']),
      ...todos.map((one) => `${MARKS[one.status]} ${one.content}`),
    ],
  }),
);

const RESEARCH = [
  tool(
    'save_research',
    'Writes a file in your lasting research folder.',
    { name: text('Such as findings.md'), content: z.string() },
    ({ name, content }) => ({ args: ['research', 'save', '--', name], stdin: content }),
  ),
  tool(
    'read_research',
    'Reads a file in your research folder, or with no name lists them.',
    { name: z.optional(z.string()) },
    ({ name }) => ({ args: ['research', 'read', '--', ...(name ? [name] : [])] }),
  ),
];

const OWN = [...EVERY_AGENTS, ...PROXY, ...LOOKING, TODOS, ...RESEARCH];

/** Any other name is taken for a configured server's tool. */
export const toolCalled = (name: string): Pick<OfferedTool, 'lineFor'> & Partial<OfferedTool> =>
  OWN.find((one) => one.name === name) ?? { lineFor: (input) => relayed(name, input) };

export async function toolsFor(card: Card, core: Core, signal: AbortSignal): Promise<OfferedTool[]> {
  const list = toolsOf(card);
  const research = researchOf(card);
  const place = serversPlace(card, core);
  // An agent with no definition has its program's own MCP servers, with that program's prompts.
  const isDefined = card.kind === 'agent' && (card.agent.definition ?? list) !== undefined;
  const hasProxy = isDefined && hasMcpServers(card) && allows(list, 'call_mcp_tool');
  const { servers, withheld } = hasProxy ? await core.mcp.configuration(place) : {};
  const { tools } = hasMcpServers(card) && list?.some(isMcpName) ? await core.mcp.tools(place, signal) : { tools: [] };
  const reachable = tools.filter((one) => allows(list, one.fullName));
  const listed = reachable
    .filter((one) => isListed(list, one))
    .map((one) => {
      const name = OWN.some((own) => own.name === one.name) ? one.fullName : nameAmong(reachable, one);
      return { ...toolCalled(name), name, description: one.description, inputSchema: one.inputSchema };
    });
  const cannotRead = card.kind === 'agent' && card.agent.driver === 'codex' && !allows(list, 'Bash');
  return [
    ...EVERY_AGENTS,
    ...(servers?.length || withheld ? PROXY : PROXY.filter(({ name }) => list?.includes(name))),
    ...(cannotRead ? LOOKING.filter(({ name }) => allows(list, name)) : []),
    ...(research ? [TODOS] : []),
    ...(research?.folder ? RESEARCH : []),
    ...listed,
  ];
}

// Agent definitions: listing them, making one, and starting a card as one.
import type { AgentSpec } from '../../core/agents/agent.ts';
import { DRIVERS } from '../../core/agents/drivers.ts';
import { environmentOn } from '../../core/cards/environment.ts';
import type { Place } from '../../core/definitions/library.ts';
import { isMcpName, isPartial, resolved, type ToolList } from '../../core/definitions/tools.ts';
import { Failure } from '../../core/failure.ts';
import type { Spot } from '../../core/files/spot.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { choice, flag, optional, word } from '../params.ts';
import { chooseDriver, model } from './agent-options.ts';
import { configuredTools } from './tools.ts';

const SHOWN_CHARACTERS = 70;

const library = () => import('../../core/definitions/library.ts');

/** Definitions are read on this machine. For a folder on a server, they are the workspace's. */
function placeOf({ home, call, caller, workspace, machine, launchEnv }: Context, spot?: Spot): Place {
  const isHere = (spot?.machine.name ?? caller?.machine ?? machine.name) === machine.name;
  return { home, dir: isHere ? (spot?.path ?? call.cwd) : workspace.dir, env: environmentOn(machine, launchEnv()) };
}

export const asDefinition = optional(word('DEF'), 'Start it as this agent definition, with its prompt and tools');

/** Servers are started only if a list has names that may be theirs. */
async function unknownTools(lists: readonly ToolList[], context: Context) {
  const { unknownIn } = await import('../../core/definitions/mcp/proxy.ts');
  const { tools, problems } = lists.some((list) => list?.some(isMcpName))
    ? await configuredTools(context)
    : { tools: [], problems: [] };
  return { problems, unknown: lists.map((list) => unknownIn(list, tools)) };
}

const notFound = (names: readonly string[]) => `No built-in tool or configured MCP server has ${names.join(', ')}.`;

/** The spec for a new agent in `dir`. It has no more than the calling card, which is told where it falls short. */
export async function agentFor(
  given: Omit<AgentSpec, 'driver'> & { agent?: string; as?: string },
  dir: Spot,
  context: Context,
) {
  const { agent, as, ...rest } = given;
  const { caller, cards } = context;
  const { applyDefinition, ceilingOf } = await import('../../core/definitions/apply.ts');
  const definition = as === undefined ? undefined : (await library()).findDefinition(as, placeOf(context, dir));
  const driver = await chooseDriver(
    agent ?? (rest.command ? undefined : definition?.agent),
    rest.command,
    dir,
    context,
  );
  const parent = caller ? ceilingOf(caller, cards) : undefined;
  const { spec, notes } = applyDefinition({ ...rest, driver }, { definition, parent });
  const {
    problems,
    unknown: [unknown = []],
  } = await unknownTools([definition && spec.tools], context);
  return { spec, notes: [...notes, ...(unknown.length > 0 ? [notFound(unknown), ...problems] : [])] };
}

const list = defineCommand({
  name: 'agents list',
  summary: 'The agent definitions that can be used here, and what is wrong with any',
  details: 'With `--json`: `[{name, description, type, tools, path}]`; `tools` is null where a definition lists none.',
  callers: 'anyone',
  options: { verbose: flag("Show each one's whole description, tools and file") },
  async run({ verbose }, context) {
    const { definitions, problems } = (await library()).loadLibrary(placeOf(context));
    const found = await unknownTools(
      definitions.map(({ tools }) => resolved(tools)),
      context,
    );
    const warnings = definitions.flatMap(({ path, tools }, at) => {
      const [unknown = [], parts = []] = [found.unknown[at], tools?.filter(isPartial)];
      return [
        ...(unknown.length > 0 ? [`${path}: ${notFound(unknown)}`] : []),
        ...(parts.length > 0
          ? [`${path}: A tool is given whole or not at all, so ${parts.join(', ')} gives nothing.`]
          : []),
      ];
    });
    for (const line of [...problems.map(({ text }) => text), ...found.problems, ...warnings])
      complain(context.call, line);
    return definitions.map(({ name, description, type, tools, path, agent, model }) => ({
      ...{ name, description, type, tools, path },
      ...(verbose && { agent: agent ?? null, model: model ?? null }),
    }));
  },
  print(all) {
    if (all.length === 0) return 'There are no agent definitions here. "octopus agents create" makes one.';
    const toolsText = (tools: readonly string[] | null) => (tools ? tools.join(', ') || 'none' : 'all');
    if ('agent' in all[0]!) {
      const block = ({ name, description, tools, ...rest }: (typeof all)[number]) => {
        const facts = Object.entries({ tools: toolsText(tools), ...rest }).flatMap(([key, text]) =>
          text ? [[key, text]] : [],
        );
        return `${name}\n  ${description}\n${columns(facts, '  ')}`;
      };
      return all.map(block).join('\n\n');
    }
    const cut = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
    return columns([
      ['NAME', 'TYPE', 'TOOLS', 'DESCRIPTION'],
      ...all.map(({ name, type, tools, description }) => [
        name,
        type || '-',
        tools?.length ? String(tools.length) : toolsText(tools),
        cut(description, SHOWN_CHARACTERS),
      ]),
    ]);
  },
});

const options = defineCommand({
  name: 'agents options',
  summary: 'For the wizard: checks the answers that are given, and gives the table of tools',
  callers: 'user',
  isHidden: true,
  options: {
    name: optional(word('NAME')),
    description: optional(word('TEXT')),
    tools: optional(word('LIST')),
    table: flag(''),
  },
  async run({ name, description, tools, table }, context) {
    const { checkName, checkDescription } = await import('../../core/definitions/create.ts');
    if (name) checkName(name, placeOf(context));
    if (description) checkDescription(description);
    if (tools) await toolsChosen(tools, context);
    if (!table) return { table: [], problems: [] };
    const [{ toolTable }, found] = await Promise.all([
      import('../../core/definitions/tool-table.ts'),
      configuredTools(context),
    ]);
    return { table: toolTable(found.tools), problems: found.problems };
  },
});

async function toolsChosen(typed: string, context: Context) {
  const { chosenTools } = await import('../../core/definitions/tool-table.ts');
  const mayBeTheirs = resolved(typed.split(/[\s,]+/).filter(Boolean))?.some(isMcpName);
  return chosenTools(typed, mayBeTheirs ? (await configuredTools(context)).tools : []);
}

const drivers = choice(DRIVERS.map(({ name }) => name));

const create = defineCommand({
  name: 'agents create',
  summary: 'Make an agent definition; an agent CLI drafts its prompt',
  details:
    'In a terminal it is a wizard, which asks for what the flags leave out and shows the file before it saves. ' +
    'With `--yes`, or with no terminal, it asks nothing.',
  callers: 'user',
  args: { name: optional(word('NAME')) },
  options: {
    description: optional(word('TEXT'), 'One line that says when to use it'),
    type: optional(choice(['standard', 'deep_research']), 'Its type (default: standard)'),
    tools: optional(
      word('LIST'),
      'Names, or numbers from the table, with commas; or builtin, all (the default) or none',
    ),
    purpose: optional(word('TEXT', 20_000), 'What it is to do, for the draft (default: the description)'),
    prompt: optional(word('TEXT', 90_000), 'Its prompt, in place of a draft'),
    'drafted-by': optional(drivers, 'The program that drafts (default: the first on the PATH)'),
    agent: optional(drivers, 'The program that it runs on, unless another is asked for'),
    model,
    global: flag('Save it for every project, in OCTOPUS_HOME/agents, and not in .octo/agents'),
    preview: flag('Print the file, and save nothing'),
    yes: flag('Ask nothing'),
  },
  async run({ name, description, type, tools = 'all', purpose, agent, model, ...how }, context) {
    if (!name || !description)
      throw new Failure('usage', 'Give a NAME and a --description, or run it in a terminal, where it asks for them.');
    const { checkName, checkDescription, draftPrompt, fileFor, fileText, saveDefinition } =
      await import('../../core/definitions/create.ts');
    const place = placeOf(context);
    checkName(name, place);
    checkDescription(description);
    const kind = type === 'deep_research' ? type : ('' as const);
    const header = {
      name,
      description: oneLine(description),
      type: kind,
      tools: await toolsChosen(tools, context),
      agent,
      model,
    };
    const draft = async () => {
      const driver = await chooseDriver(
        how['drafted-by'] ?? agent,
        undefined,
        { machine: context.machine, path: place.dir },
        context,
      );
      return draftPrompt(header, purpose ?? description, {
        ...place,
        driver,
        machine: context.machine,
        signal: context.call.signal,
      });
    };
    const prompt = how.prompt ?? (await draft());
    const [path, text] = [fileFor(name, place, how.global), fileText(header, prompt)];
    if (!how.preview) saveDefinition(path, text);
    return { name, path, prompt, text, saved: !how.preview };
  },
  print: ({ name, path, text, saved }) =>
    saved ? `Saved ${quoted(name)} in ${path}. To use it: octopus new agent NAME --as ${name}` : text.trimEnd(),
});

export const definitionCommands = [list, create, options];

// Building and leading a team.
import { DRIVERS, notForChat } from '../../core/agents/drivers.ts';
import { freeName } from '../../core/canvas/edits.ts';
import { COLORS, isTerminalCard, type Card, type CardOf } from '../../core/canvas/model.ts';
import type { NewCard } from '../../core/cards/cards.ts';
import { presentDir } from '../../core/cards/presence.ts';
import { runsShell } from '../../core/cards/programs.ts';
import { checkFolder } from '../../core/cards/programs.ts';
import { Failure } from '../../core/failure.ts';
import { findProgram } from '../../core/machines/local.ts';
import { asData } from '../../core/operations/outbox.ts';
import { MESSAGE_BYTES } from '../../core/operations/request.ts';
import { isShellCommand } from '../../core/terminal/shells/detect.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns } from '../output.ts';
import { card, choice, flag, many, optional, word } from '../params.ts';
import { model } from './agent-options.ts';
import { agentFor, asDefinition } from './definitions.ts';
import { folder, folderOf, type Folder } from './folder.ts';
import { chat, commandLine, makeCard, newName, outsideWorkspace, printMade, worktree } from './new.ts';
import { sendRequest } from './requests.ts';
import { afterClosing, printClosed } from './worktrees.ts';

const LONGEST_ROLE = 200;
/** They go to the program as an argument, which Linux limits to 128 KB. */
const LONGEST_INSTRUCTIONS = 20_000;

function folderFor(typed: Folder | undefined, context: Context & { caller: Card }): string {
  const { caller, workspace, cards } = context;
  if (typed !== undefined) return folderOf(typed, context);
  return isTerminalCard(caller) ? presentDir(caller, cards) : workspace.dir;
}

const recruit = defineCommand({
  name: 'recruit',
  summary: 'Open an agent or a shell, cabled to you',
  details:
    'A recruit inherits your permission mode and tools, and never has more. `--command`, or a folder outside the workspace, asks the ' +
    'user first. A recruited shell starts on the default lock.',
  callers: 'maestro-card',
  args: { name: newName('NAME') },
  options: {
    role: optional(word('ROLE', LONGEST_ROLE), 'A few words, shown on its card'),
    instructions: optional(word('TEXT', LONGEST_INSTRUCTIONS), 'What it should keep in mind throughout'),
    task: optional(word('TEXT', MESSAGE_BYTES), 'Its first request; the reply arrives later as a message'),
    agent: optional(
      choice([...DRIVERS.map(({ name }) => name), 'shell']),
      'Its program (default: the first on the PATH)',
    ),
    command: optional(commandLine, 'Any other program, as a shell command'),
    as: asDefinition,
    model,
    note: many(card('NOTE', ['note']), { about: 'Cable it to this note too (repeatable)' }),
    dir: folder('Its folder (default: yours)'),
    worktree,
    color: optional(choice(COLORS, 'COLOR'), `Its card's colour: ${COLORS.join(', ')}`),
    terminal: flag('Run it in a terminal, which is the default'),
    chat,
  },
  needs({ name, agent, command, as, terminal, chat, dir: typed }, context) {
    if (chat && terminal) throw new Failure('usage', 'Give --chat or --terminal, not both.');
    if (chat && (command ?? agent === 'shell')) throw notForChat();
    if (as && agent === 'shell') throw new Failure('usage', '--as is for an agent, not a shell.');
    const dir = folderFor(typed, context);
    freeName(context.workspace, name);
    const outside = outsideWorkspace(dir, `open ${quoted(name)}`, context);
    if (outside.length === 0) checkFolder(dir);
    const start = {
      target: name,
      reason: `Asked to start a program as ${quoted(name)} in ${dir}`,
      text: command ?? '',
    };
    return [...(command ? [start] : []), ...outside];
  },
  async run(
    { name, worktree, role, instructions, task, agent, command, as, model, note, dir: typed, color, chat },
    context,
  ) {
    if (task && (agent === 'shell' || isShellCommand(command ?? ''))) {
      throw new Failure('usage', 'A shell takes no --task. Recruit it, then use "octo run".');
    }
    const dir = folderFor(typed, context);
    const shared = {
      name,
      dir,
      color,
      role: role && oneLine(role),
      instructions: instructions && asData(instructions),
    };
    const given = { as, command, model, args: [], isChat: chat || undefined };
    const { spec, notes } = agent === 'shell' ? {} : await agentFor({ ...given, agent }, dir, context);
    const fields: NewCard = spec
      ? { ...shared, kind: 'agent', isMaestro: false, agent: spec }
      : { ...shared, kind: 'shell', command };
    const made = await makeCard(fields, context, note, worktree);
    const recruited = context.canvas.card(made.id);
    const request = task && recruited ? await sendRequest(recruited, task, context) : undefined;
    const run = request && recruited && (await context.runs.adopt(request, recruited, context.caller));
    return { ...made, notes, request, run: run?.id };
  },
  print: (made) => [printMade(made), made.request?.message].filter(Boolean).join('\n'),
});

const assign = defineCommand({
  name: 'assign',
  summary: "Change an agent's role, and tell it",
  callers: 'maestro',
  args: { agent: card('NAME', ['agent', 'shell']), role: many(word('ROLE', LONGEST_ROLE)) },
  options: { none: flag('Remove its role') },
  async run({ agent, role: words, none }, { canvas, cards, notices, caller, settings, workspace }) {
    const role = oneLine(words.join(' ')) || undefined;
    if (none === (role !== undefined)) throw new Failure('usage', 'Give a ROLE or --none, and not both.');
    if (role && role.length > LONGEST_ROLE)
      throw new Failure('usage', `ROLE can have at most ${LONGEST_ROLE} characters.`);
    await canvas.changeCard<CardOf<'agent'>>(agent.id, { role });
    const say = settings.phrases(workspace);
    const by = caller?.name ?? say.user;
    if ((!runsShell(agent) || cards.program(agent.id)?.guests?.holder) && agent.id !== caller?.id)
      await notices.post(agent.id, 'role', role ? say.newRole(by, role) : say.noRole(by));
    return { card: agent.name, role: role ?? null };
  },
  print: ({ card, role }) => (role ? `${quoted(card)} now has the role: ${role}` : `${quoted(card)} has no role now.`),
});

const dismiss = defineCommand({
  name: 'dismiss',
  summary: 'Close a card that you made; for any other, the user confirms',
  callers: 'maestro',
  args: { target: card('NAME') },
  needs: ({ target: { id, name, kind, recruiter } }, { caller }) =>
    recruiter === caller.id
      ? []
      : [
          {
            target: name,
            reason: `Asked to close ${quoted(name)}`,
            text: `close the ${kind} ${quoted(name)} (#${id})`,
          },
        ],
  async run({ target }, context) {
    await context.cards.close(target.id);
    return { id: target.id, name: target.name, kept: await afterClosing(target.id, context) };
  },
  print: printClosed,
});

const agents = defineCommand({
  name: 'agents',
  summary: 'The programs that can be opened as agents',
  callers: 'maestro',
  run: (_, { machine, launchEnv, call }) =>
    [...DRIVERS, { name: 'shell', title: 'A shell', program: launchEnv().SHELL ?? 'sh' }].map(
      ({ name, title, program }) => ({
        machine: machine.name,
        name,
        title,
        path: findProgram(program, launchEnv(), call.cwd) ?? null,
      }),
    ),
  print: (all) =>
    columns([
      ['MACHINE', 'AGENT', 'PROGRAM', 'PATH'],
      ...all.map((one) => [one.machine, one.name, one.title, one.path ?? 'not on the PATH']),
    ]),
});

export const maestroCommands = [recruit, assign, dismiss, agents];

// Building and leading a team.
import { DRIVERS, notForChat } from '../../core/agents/drivers.ts';
import { freeName } from '../../core/canvas/edits.ts';
import { COLORS, type CardOf } from '../../core/canvas/model.ts';
import type { NewCard } from '../../core/cards/cards.ts';
import { environmentOn } from '../../core/cards/environment.ts';
import { checkFolderOn, runsShell } from '../../core/cards/programs.ts';
import { Failure } from '../../core/failure.ts';
import { spotText } from '../../core/files/spot.ts';
import { isOnline } from '../../core/machines/link.ts';
import { LOCAL, type Machine } from '../../core/machines/machine.ts';
import { asData } from '../../core/operations/outbox.ts';
import { MESSAGE_BYTES } from '../../core/operations/request.ts';
import { isShellCommand } from '../../core/terminal/shells/detect.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { defineCommand } from '../command.ts';
import { columns } from '../output.ts';
import { card, choice, flag, many, optional, word } from '../params.ts';
import { model } from './agent-options.ts';
import { agentFor, asDefinition } from './definitions.ts';
import { fieldsAt, folder, folderAt, newMachineNeed, outsideWorkspace, serverOption } from './folder.ts';
import { chat, commandLine, makeCard, newName, printMade, worktree } from './new.ts';
import { sendRequest } from './requests.ts';
import { closeCard, printClosed } from './worktrees.ts';

const LONGEST_ROLE = 200;
/** They go to the program as an argument, which Linux limits to 128 KB. */
const LONGEST_INSTRUCTIONS = 20_000;

const recruit = defineCommand({
  name: 'recruit',
  summary: 'Open an agent or a shell, cabled to you',
  details:
    'A recruit inherits your permission mode and tools, and never has more. `--command`, a folder outside the workspace, or a server that has none of your cards, asks the ' +
    'user first. It is on your own machine unless `--server` names another. A recruited shell starts on the default lock.',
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
    server: serverOption,
    worktree,
    color: optional(choice(COLORS, 'COLOR'), `Its card's colour: ${COLORS.join(', ')}`),
    terminal: flag('Run it in a terminal, which is the default'),
    chat,
  },
  async needs({ name, agent, command, as, terminal, chat, ...site }, context) {
    if (chat && terminal) throw new Failure('usage', 'Give --chat or --terminal, not both.');
    if (chat && (command ?? agent === 'shell')) throw notForChat();
    if (as && agent === 'shell') throw new Failure('usage', '--as is for an agent, not a shell.');
    freeName(context.workspace, name);
    const doing = `open ${quoted(name)}`;
    const unknown = newMachineNeed(site, doing, context);
    const spot = unknown ? undefined : await folderAt(site, context);
    const outside = spot ? await outsideWorkspace(spot, doing, context) : [unknown!];
    if (spot && outside.length === 0) await checkFolderOn(spot.machine, spot.path);
    const start = {
      target: name,
      reason: `Asked to start a program as ${quoted(name)}${spot ? ` in ${spotText(spot)}` : ''}`,
      text: command ?? '',
    };
    return [...(command ? [start] : []), ...outside];
  },
  async run(
    { name, worktree, role, instructions, task, agent, command, as, model, note, color, chat, ...site },
    context,
  ) {
    if (task && (agent === 'shell' || isShellCommand(command ?? ''))) {
      throw new Failure('usage', 'A shell takes no --task. Recruit it, then use "octo run".');
    }
    const dir = await folderAt(site, context);
    const shared = {
      name,
      ...fieldsAt(dir),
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
  run: ({ target }, context) => closeCard(target, context),
  print: printClosed,
});

const agents = defineCommand({
  name: 'agents',
  summary: 'The programs that can be opened as agents',
  callers: 'maestro',
  async run(_, { machines, caller, workspace, launchEnv }) {
    const own = caller?.machine ?? LOCAL;
    const names = new Set([own, ...(own === LOCAL ? workspace.cards.map(({ machine }) => machine) : [])]);
    const programsOn = (machine: Machine) => {
      const env = environmentOn(machine, launchEnv());
      return [...DRIVERS, { name: 'shell', title: 'A shell', program: env.SHELL ?? 'sh' }].map(
        async ({ name, title, program }) => {
          return { machine: machine.name, name, title, path: (await machine.which(program, env, '/')) ?? null };
        },
      );
    };
    return Promise.all(
      [...names]
        .map((name) => machines.get(name))
        .filter(isOnline)
        .flatMap(programsOn),
    );
  },
  print: (all) =>
    columns([
      ['MACHINE', 'AGENT', 'PROGRAM', 'PATH'],
      ...all.map((one) => [one.machine, one.name, one.title, one.path ?? 'not on the PATH']),
    ]),
});

export const maestroCommands = [recruit, assign, dismiss, agents];

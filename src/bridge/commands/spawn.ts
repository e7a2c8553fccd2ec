// Starting a helper, within the bounds of whoever asks.
import { PERMISSIONS } from '../../core/agents/agent.ts';
import { DRIVERS } from '../../core/agents/drivers.ts';
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import { checkFolderOn, runsShell } from '../../core/cards/programs.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { dotFolderIn } from '../../core/files/folder-rule.ts';
import { isInside } from '../../core/files/paths.ts';
import { realSpot, spotText, type Spot } from '../../core/files/spot.ts';
import type { Need } from '../../core/operations/job.ts';
import { MOST_DEPTH, MOST_WIDTH } from '../../core/runs/bounds.ts';
import { publicRun } from '../../core/runs/describe.ts';
import { resultText } from '../../core/runs/messages.ts';
import type { Helper, Terms } from '../../core/runs/terms.ts';
import { isShellCommand } from '../../core/terminal/shells/detect.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { findCard } from '../access.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import {
  card,
  choice,
  flag,
  many,
  optional,
  text,
  value,
  wholeNumber,
  word,
  type Param,
  type Values,
} from '../params.ts';
import { model } from './agent-options.ts';
import { agentFor, asDefinition } from './definitions.ts';
import {
  fieldsAt,
  folder,
  folderAt,
  machineFor,
  newMachineNeed,
  outsideWorkspace,
  serverOption,
  type Site,
} from './folder.ts';
import { commandLine, worktree } from './new.ts';
import { awaitRuns, exitCodeFor, show } from './run-access.ts';
import { madeWorktree, printWorktree } from './worktrees.ts';

const MOST_RETRIES = 10;
/** Of criteria, of checks and of protected paths. */
const MOST_ITEMS = 50;

/** Counted as they are read, so that the user is never asked to approve what would then be refused. */
function items<T>(param: Param<T>, about: string): Param<T[]> {
  const all = many(param, { about });
  return {
    ...all,
    read(words, where, sources) {
      if (words.length > MOST_ITEMS) throw new Failure('usage', `A task has at most ${MOST_ITEMS} of ${where}.`);
      return all.read(words, where, sources);
    },
  };
}

export const amount = (label: string) =>
  value(label, (given, where) => {
    if (/^\$?(\d{1,9}(\.\d{0,6})?|\.\d{1,6})$/.test(given) && /[1-9]/.test(given))
      return Number(given.replace('$', ''));
    throw new Failure('usage', `${where} must be a number above 0, not "${given}".`);
  });

const upTo = (most: number) =>
  value('N', (given, where) => {
    if (/^\d+$/.test(given) && Number(given) <= most) return Number(given);
    throw new Failure('usage', `${where} must be a whole number from 0 to ${most}, not "${given}".`);
  });

const glob = value('GLOB', (given, where, sources) => {
  if (!/^\/|(^|\/)\.\.(\/|$)/.test(word('GLOB').read([given], where, sources))) return given;
  throw new Failure('usage', `${where} takes a path inside the helper's folder, not "${given}".`);
});

const args = { task: text('TASK') };
const options = {
  as: asDefinition,
  criterion: items(word('TEXT'), 'What must be true afterwards; it gives evidence for each (repeatable)'),
  check: items(commandLine, 'A command that Octopus runs afterwards, and that must pass (repeatable)'),
  protect: items(glob, 'Paths that it must not change (repeatable)'),
  retries: optional(upTo(MOST_RETRIES), 'How often a failed check goes back to it (default 0)'),
  detach: flag('Do not wait for its result'),
  'session-id': optional(
    word('ID'),
    "For the user: the agent that gets the result, by its conversation's id or its name",
  ),
  name: optional(word('NAME', 80), "Its card's name"),
  agent: optional(
    choice(DRIVERS.map(({ name }) => name)),
    "Its program (default: the definition's, yours, or the first on the PATH)",
  ),
  command: optional(commandLine, 'Any other program, as a shell command'),
  model,
  permissions: optional(choice(PERMISSIONS, 'MODE'), `At most yours: ${PERMISSIONS.join(', ')}`),
  dir: folder('Its folder: yours, or one inside it'),
  server: serverOption,
  worktree,
  cable: many(card('NAME'), { about: 'Lend it your cable to this card (repeatable)' }),
  minutes: optional(amount('N'), 'Its time limit (default 30)'),
  tokens: optional(wholeNumber('N'), "Its token limit, its helpers' counted in"),
  cost: optional(amount('USD'), "Its cost limit, its helpers' counted in"),
  depth: optional(upTo(MOST_DEPTH), 'How many levels of helpers there may be, from the top (default 2)'),
  width: optional(upTo(MOST_WIDTH), 'How many unfinished helpers it may have (default 8)'),
};
type Input = Values<typeof args & typeof options> & { readonly timeout?: number };

function checkMaySpawn(caller: Card, { runs }: Context): void {
  const { isChat, definition } = caller.kind === 'agent' ? caller.agent : {};
  if (isMaestro(caller) || isChat || definition?.research || runs.of(caller.id)?.kind === 'helper') return;
  throw new Failure('refused', 'Only a Maestro, a chat card, a research agent or a helper may start helpers.');
}

/** On another machine, the user has been asked. */
async function helperFolder(site: Site, context: Context): Promise<Spot> {
  const { caller } = context;
  const spot = await folderAt(site, context);
  if (!caller || site.dir === undefined || spot.machine.name !== caller.machine) return spot;
  const own = await folderAt({}, context);
  const [real, { path: bound }] = await Promise.all([realSpot(spot), realSpot(own)]);
  if (isInside(bound, real.path) && !dotFolderIn(bound, real.path)) return real;
  throw new Failure(
    'refused',
    `A helper works in your folder, ${own.path}, or in one inside it that is not a dot folder.`,
  );
}

/** Only a Maestro puts a helper on another machine, and by the rules for a recruit. */
async function placeNeeds(site: Site, context: Context & { caller: Card }): Promise<{ where: string; needs: Need[] }> {
  const { name } = machineFor(site, context);
  const isOwn = name === context.caller.machine;
  if (!isOwn && !isMaestro(context.caller)) throw new Failure('refused', 'Your helpers work on your own machine.');
  const unknown = newMachineNeed(site, 'start a helper', context);
  if (unknown) return { where: `a folder on ${name}`, needs: [unknown] };
  const spot = await helperFolder(site, context);
  return { where: spotText(spot), needs: isOwn ? [] : await outsideWorkspace(spot, 'start a helper', context) };
}

function ownerOf(session: string | undefined, { caller, canvas, cards, workspace }: Context): Card | null {
  if (session === undefined) return caller;
  if (caller) throw new Failure('refused', 'The result of your helper goes to you. Leave out --session-id.');
  const holds = ({ id }: Card) => cards.program(id)?.agent?.session === session;
  const found = canvas.cards.find(holds);
  const owner = found ?? findCard(canvas, { caller, workspace }, session, ['agent', 'shell']);
  if (!runsShell(owner) || cards.program(owner.id)?.agent) return owner;
  throw new Failure('failed', `${quoted(owner.name)} is a shell, with no conversation to take a result.`);
}

function termsOf(input: Input, context: Context): Terms & { owner: Card | null } {
  const { minutes, tokens, cost: costUsd, depth, width } = input;
  const owner = ownerOf(input['session-id'], context);
  return { owner, asker: context.caller, limits: { minutes, tokens, costUsd, depth, width } };
}

async function needs(input: Input, context: Context & { caller: Card }): Promise<Need[]> {
  checkMaySpawn(context.caller, context);
  const { where: dir, needs: forPlace } = await placeNeeds(input, context);
  // So that the user is not asked about what a limit would refuse anyway.
  context.runs.admit(context.workspace.id, termsOf(input, context));
  const need = (what: string) => (text: string) => ({ target: dir, reason: `Asked to ${what} in ${dir}`, text });
  return [
    ...forPlace,
    ...(input.command ? [input.command] : []).map(need('start a program as a helper')),
    ...input.check.map(need("run a check of a helper's work")),
  ];
}

function helperSpec({ agent, as, command, model, permissions }: Input, dir: Spot, context: Context) {
  const { caller } = context;
  const own = DRIVERS.find(({ name }) => caller?.kind === 'agent' && name === caller.agent.driver)?.name;
  const program = { agent: agent ?? ((as ?? command) ? undefined : own), isChat: command ? undefined : true };
  return agentFor({ ...program, as, command, model, permissions, args: [] }, dir, context);
}

/** The worktree is on record before the run learns of its card. */
const inWorktree =
  ({ worktrees, cards, call }: Context): Helper['create'] =>
  (workspace, fields, env, cables, onStored) => {
    if (!('dir' in fields)) throw new Error('A helper has a folder.');
    return worktrees.createCard(workspace, fields, env, cables, call.signal, (into, placed, own, cabled, keep) =>
      cards.create(into, placed, own, cabled, async (id) => {
        await keep?.(id);
        await onStored?.(id);
      }),
    );
  };

async function spawn(input: Input, context: Context): Promise<Exit> {
  const { runs, canvas, call, caller } = context;
  const { task: text, criterion, check: checks, protect, retries, command = '' } = input;
  if (checks.some((check) => !check.trim())) throw new Failure('usage', '--check is empty, and so could not fail.');
  if (isShellCommand(command)) throw new Failure('usage', 'A shell takes no task. Give the program to run.');
  const [env, terms, dir] = [context.launchEnv(), termsOf(input, context), await helperFolder(input, context)];
  await checkFolderOn(dir.machine, dir.path);
  const { spec: agent, notes } = await helperSpec(input, dir, context);
  const workspace = canvas.locate(terms.owner?.id ?? '')?.workspace ?? context.workspace;
  const cables = input.cable.map(({ id }) => id);
  if (cables.some((id) => canvas.locate(id)?.workspace.id !== workspace.id))
    throw new Failure('usage', 'A cable joins two cards of one workspace.');
  const helper = {
    workspace,
    agent,
    ...fieldsAt(dir),
    env,
    cables,
    name: input.name,
    definition: agent.definition?.name,
    isDetached: input.detach && !terms.owner,
    create: input.worktree ? inWorktree(context) : undefined,
  };
  const run = await runs.spawn(helper, { text, criteria: criterion.map(oneLine), checks, protect, retries }, terms);
  const tree = madeWorktree(run.card ?? '', helper.dir, context);
  for (const note of [...notes, ...(tree ? [printWorktree(tree)] : [])]) call.err(`${note}\n`);

  if (input.detach) {
    const message = caller ? 'Its result will come as a message. ' : '';
    const started = `Started run ${run.id}, ${quoted(run.name)}. ${message}To wait: ${call.program} gather ${run.id}`;
    return show(context, () => started, publicRun(run, context));
  }
  const waited = await awaitRuns([run], input.timeout, context);
  const data = publicRun(runs.get(run.id) ?? run, context);
  if (!Array.isArray(waited)) return new Exit(EXIT.timeout, waited.message, data);
  return show(context, () => `Run ${run.id}: ${waited.map(resultText).join()}`, data, exitCodeFor(waited));
}

const DETAILS =
  'The helper takes no pane, and is closed when its run ends. It never has a tool, cable, folder, permission or limit ' +
  'beyond yours. A Maestro, a chat card, a research agent and their helpers may start one; their `--check` and ' +
  '`--command` ask the user first. The exit code is 0 if it finished, 1 if it failed, and 124 for a limit or if the ' +
  'wait ran out. The user waits with no time-out unless one is given.';

const shared = { callers: 'anyone', args, options, needs, run: spawn } as const;

export const spawnCommands = [
  defineCommand({
    ...shared,
    name: 'spawn',
    summary: 'Give a task to a new helper, and wait for it',
    details: DETAILS,
  }),
  defineCommand({ ...shared, name: 'subagents spawn', summary: 'The same as `spawn`' }),
];

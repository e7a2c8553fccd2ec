// A few workers on one outcome, with a conversation that they share.
import { checkedName, nameFrom, sameName, unusedName } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import { LONGEST_LINE, MOST_WORKERS, type Mission } from '../../core/missions/mission.ts';
import { tooMany, type Missions, type NewWorker } from '../../core/missions/missions.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { findCard } from '../access.ts';
import { defineCommand, type Command, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { flag, many, optional, text, value, wholeNumber, word, type Values } from '../params.ts';
import { agentFor } from './definitions.ts';
import { amount } from './spawn.ts';

const NAME_CHARACTERS = 40;

const pair = (label: string) =>
  value(`WORKER=${label}`, (given, where) => {
    const [, name = '', said = ''] = /^([^=]*)=(.*)$/s.exec(given) ?? [];
    if (name.trim() && said.trim()) return { name: name.trim(), said: said.trim() };
    throw new Failure('usage', `${where} must be like WORKER=${label}, not ${quoted(given.slice(0, 100))}.`);
  });

const CREATE_OPTIONS = {
  name: optional(value('NAME', checkedName), 'A short name (default: the start of the outcome)'),
  worker: many(pair('ASSIGNMENT'), { about: `A worker and its part (up to ${MOST_WORKERS} times)` }),
  owner: many(pair('CARD'), { about: "The agent that gets a worker's result (default: its recruiter, or you)" }),
  check: many(pair('CMD'), { about: 'A command that Octopus runs after that worker, and that must pass (repeatable)' }),
  criterion: many(pair('TEXT'), { about: 'What that worker gives evidence for (repeatable)' }),
  minutes: optional(amount('N'), 'The time limit of the whole mission'),
  tokens: optional(wholeNumber('N'), 'Its token limit, all workers counted in'),
  cost: optional(amount('USD'), 'Its cost limit, all workers counted in'),
};

async function workersOf(input: Values<typeof CREATE_OPTIONS>, context: Context): Promise<NewWorker[]> {
  const { workspace, home, canvas, call } = context;
  const { agentNamed } = await import('../../core/definitions/named-agent.ts');
  const place = { home, dir: call.cwd, env: context.launchEnv() };
  if (input.worker.length > MOST_WORKERS) throw tooMany();
  const stray = [...input.owner, ...input.check, ...input.criterion].find(
    ({ name }) => !input.worker.some((worker) => sameName(worker.name, name)),
  );
  if (stray) throw new Failure('usage', `${quoted(stray.name)} is not a worker. Name it as --worker does.`);
  const workers: NewWorker[] = [];
  for (const { name: given, said } of input.worker) {
    const own = (pairs: typeof input.worker) =>
      pairs.filter(({ name }) => sameName(name, given)).map((one) => one.said);
    const task = { text: said, checks: own(input.check), criteria: own(input.criterion).map(oneLine) };
    const { name, card, driver, definition } = agentNamed(given, workspace, place);
    const named = own(input.owner).at(-1);
    const owner = named ? findCard(canvas, context, named, ['agent']) : (canvas.card(card?.recruiter ?? '') ?? null);
    if (card && (owner?.id === card.id || workers.some((other) => other.name === name)))
      throw new Failure('usage', `${quoted(name)} can be one worker, and not its own owner.`);
    if (card) workers.push({ name, task, owner, card });
    else {
      const { spec, notes } = await agentFor(
        { agent: driver, as: definition?.name, args: [], isChat: true },
        { machine: context.machine, path: place.dir },
        context,
      );
      for (const note of notes) complain(call, note);
      const helper = { ...place, workspace, agent: spec, definition: definition?.name };
      workers.push({ name: unusedName(name, [...workspace.cards, ...workers]), task, owner, helper });
    }
  }
  return workers;
}

function publicMission({ id, name, outcome, run, workers, conversation, ending }: Mission, { runs }: Context) {
  const stateOf = (number: number) => (runs.get(number) ? runs.stateOf(runs.get(number)!) : 'killed');
  return {
    ...{ id, name, outcome, run },
    state: ending?.status ?? stateOf(run),
    verified: (ending ?? runs.get(run)?.result)?.verified ?? false,
    workers: workers.map(({ name, run, assignment, owner, result }) => ({
      ...{ name, run, assignment, owner },
      card: runs.get(run)?.card ?? null,
      state: result?.status ?? stateOf(run),
      decisions: conversation.filter((line) => line.run === run && line.isDecision).map((line) => line.text),
      result: result ?? null,
    })),
    conversation: conversation.map(({ at, from, text, isDecision }) => ({
      ...{ at: new Date(at).toISOString(), from, text },
      decision: isDecision,
    })),
  };
}
type PublicMission = ReturnType<typeof publicMission>;

const stateText = ({ state, verified }: PublicMission) =>
  state === 'working' ? state : `${state}, ${verified ? 'verified' : 'unverified'}`;

/** The bar keeps an agent's words from passing for Octopus's own. */
const barred = (words: string) => words.replace(/^/gm, '    │ ');

function inFull(mission: PublicMission): string {
  const workers = mission.workers.map(({ name, run, owner, state, assignment, decisions, result }) => {
    const verdict = result && (result.verified ? ', verified' : `, unverified: ${oneLine(result.reason ?? '')}`);
    return [
      `${quoted(name)} (run ${run}, for ${owner ? quoted(owner) : 'the user'}): ${state}${verdict ?? ''}`,
      `  Assignment:\n${barred(assignment)}`,
      ...decisions.map((decision) => `  Decision:\n${barred(decision)}`),
      ...(result?.text ? [`  Result:\n${barred(result.text)}`] : []),
    ].join('\n');
  });
  const lines = mission.conversation.map(
    ({ at, from, text, decision }) =>
      `  ${new Date(at).toLocaleTimeString('sv')} ${from}${decision ? ' decided' : ''}:\n${barred(text)}`,
  );
  return [
    `Mission ${mission.id}, ${quoted(mission.name)} (run ${mission.run}): ${stateText(mission)}\n${barred(mission.outcome)}`,
    ...workers,
    ...(lines.length > 0 ? [['Conversation:', ...lines].join('\n')] : []),
  ].join('\n\n');
}

/** A card sees those that it works on or owns a worker of. */
function visible(missions: Missions, { caller, workspace, runs }: Context): Mission[] {
  const isIn = ({ workers }: Mission) =>
    workers.some(({ run }) => caller && [runs.get(run)?.card, runs.get(run)?.owner].includes(caller.id));
  return missions.all.filter((mission) => mission.workspace === workspace.id && (!caller || isIn(mission)));
}

function missionNamed(name: string, missions: Missions, context: Context): Mission {
  const found = missions.find(name, visible(missions, context)) ?? (context.caller ? undefined : missions.find(name));
  if (found) return missions.current(found);
  if (!context.caller) throw missions.unknown(name);
  throw new Failure('refused', `You have no part in a mission ${quoted(name)}. "octo missions list" shows yours.`);
}

const mission = word('MISSION', 200);

export const missionCommands = (missions: () => Missions): Command[] => [
  defineCommand({
    name: 'missions create',
    summary: `Put up to ${MOST_WORKERS} workers on one outcome, with a conversation that they share`,
    details:
      'A WORKER is an agent card, or else an agent definition, claude or codex, which is started as a helper in the ' +
      'present folder. `subagents reassign --mission-id` adds one later. To wait for the mission, `gather` its run; ' +
      'to stop it, `subagents kill` that.',
    callers: 'user',
    makesWorkspace: true,
    args: { outcome: text('OUTCOME') },
    options: CREATE_OPTIONS,
    async run(input, context) {
      const { outcome, minutes, tokens, cost: costUsd } = input;
      const start = nameFrom(outcome.slice(0, 200), 'Mission');
      const name =
        input.name ??
        (start.length > NAME_CHARACTERS ? `${[...start].slice(0, NAME_CHARACTERS - 1).join('')}…` : start);
      const [workers, limits] = [await workersOf(input, context), { minutes, tokens, costUsd }];
      return publicMission(
        await missions().create({ name, outcome, workspace: context.workspace, limits, workers }),
        context,
      );
    },
    print: ({ id, name, run, workers }) =>
      `Started mission ${id}, ${quoted(name)}, with ${counted(workers.length, 'worker')}. ` +
      (workers.length > 0
        ? `To wait: octopus gather ${run}`
        : `To add one: octopus subagents reassign RUN --owner-agent-id A --mission-id ${id}`),
  }),
  defineCommand({
    name: 'missions list',
    summary: "The workspace's missions; for a card, its own",
    details: 'With `--json`: a list of what `missions show` gives.',
    callers: 'anyone',
    run: (_, context) => visible(missions(), context).map((one) => publicMission(missions().current(one), context)),
    print: (all) =>
      all.length === 0
        ? 'No missions.'
        : columns([
            ['MISSION', 'NAME', 'STATE', 'WORKERS'],
            ...all.map((one) => [
              ...[String(one.id), one.name, stateText(one)],
              one.workers.map(({ name, state }) => `${name} (${state})`).join(', '),
            ]),
          ]),
  }),
  defineCommand({
    name: 'missions show',
    summary: "A mission's workers, with their assignments, decisions and results, and its conversation",
    details:
      'With `--json`: `{id, name, outcome, run, state, verified, workers: [{name, run, owner, assignment, state, ' +
      'decisions, result}], conversation: [{at, from, text, decision}]}`.',
    callers: 'anyone',
    args: { mission },
    run: ({ mission }, context) => publicMission(missionNamed(mission, missions(), context), context),
    print: inFull,
  }),
  defineCommand({
    name: 'missions say',
    summary: "Add to a mission's conversation; the workers who are still at work get it as a message",
    callers: 'anyone',
    args: { mission, words: text('TEXT') },
    options: { decision: flag('Record it as a decision of yours') },
    async run({ mission, words, decision }, context) {
      const { caller } = context;
      const found = missionNamed(mission, missions(), context);
      if (caller && !missions().workerIn(found, caller))
        throw new Failure(
          'refused',
          `Only its workers and the user speak in mission ${found.id}. Use "octo subagents steer".`,
        );
      if (words.length > LONGEST_LINE)
        throw new Failure(
          'usage',
          `TEXT can have at most ${LONGEST_LINE} characters. Put more in a file, and name that.`,
        );
      return { id: found.id, told: await missions().say(found, caller, words, decision) };
    },
    print: ({ id, told }) =>
      `Added to mission ${id}${told.length > 0 ? `, and sent to ${told.map(quoted).join(', ')}` : ''}.`,
  }),
];

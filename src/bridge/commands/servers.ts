// The list of servers.
import { randomUUID } from 'node:crypto';
import { offerSshAgent } from '../../core/cards/environment.ts';
import { EXIT, Failure, messageOf } from '../../core/failure.ts';
import { LOCAL } from '../../core/machines/machine.ts';
import { parseDestination } from '../../core/machines/ssh/config.ts';
import type { Prompter } from '../../core/machines/ssh/question.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { columns } from '../output.ts';
import { bytes, flag, optional, value } from '../params.ts';

const host = (label: string) =>
  value(label, (given) => {
    if (given === LOCAL) throw new Failure('usage', `"${LOCAL}" is this machine.`);
    if (given.length <= 255 && parseDestination(given)) return given;
    throw new Failure(
      'usage',
      `${quoted(given)} is not a host. Give a name from your ssh config, or [user@]host[:port].`,
    );
  });

/** Starts a line of standard error that holds a login question, as JSON. */
export const QUESTION_MARK = '\x1e';
const questions = flag('For programs: print login questions on standard error, for "servers answer"');
/** By its random name, each question that a client is putting to its user. */
const openQuestions = new Map<string, (answer?: string) => void>();

const clientPrompter =
  ({ call }: Context): Prompter =>
  (question, signal) =>
    new Promise((resolve) => {
      const [id, over] = [randomUUID(), AbortSignal.any([signal, call.signal])];
      const finish = (answer?: string) => {
        openQuestions.delete(id);
        resolve(answer);
      };
      if (over.aborted) return finish();
      openQuestions.set(id, finish);
      over.addEventListener('abort', () => finish());
      call.err(`${QUESTION_MARK}${JSON.stringify({ id, ...question })}\n`);
    });

function describe(name: string, { machines, canvas }: Context) {
  const { link, facts, warnings } = machines.server(name);
  const { cause = null, remedy = null } = link.state === 'online' ? {} : link;
  return {
    name,
    destination: machines.destinationOf(name),
    state: link.state === 'offline' && !cause ? 'unconnected' : link.state,
    cause,
    remedy,
    cards: canvas.cards.filter(({ machine }) => machine === name).length,
    hostname: facts?.hostname ?? null,
    keepsTerminals: facts ? facts.tmux !== undefined : null,
    warnings,
  };
}

async function tryOut(name: string, asks: boolean, context: Context) {
  const machine = context.machines.server(name);
  const outcome = await machine.test(asks ? clientPrompter(context) : undefined).then(
    (roundTripMs) => ({ roundTripMs, problem: null }),
    (error: unknown) => ({ roundTripMs: null, problem: messageOf(error) }),
  );
  const { home, noise = '' } = machine.facts ?? {};
  return { ...describe(name, context), ...outcome, folder: home?.root ?? null, noise: oneLine(noise).slice(0, 200) };
}

function printTest({
  name,
  problem,
  hostname,
  roundTripMs,
  folder,
  noise,
  warnings,
}: Awaited<ReturnType<typeof tryOut>>) {
  if (problem) return `It cannot be used yet. ${problem}`;
  const lacksSomething = warnings.length > (noise ? 1 : 0);
  const lines = [
    `${name} works${lacksSomething ? ', in part' : ''}: ${hostname} answers in ${roundTripMs} ms. Octopus keeps its files there in ${folder}.`,
    ...warnings,
  ];
  return lines.join('\n');
}

const list = defineCommand({
  name: 'servers list',
  summary: 'The servers that have been added or used, and the other hosts of your ssh config',
  callers: 'user',
  run(_, context) {
    const listed = context.machines.names();
    return context.machines
      .hostsOffered()
      .map((name) => ({ ...describe(name, context), listed: listed.includes(name) }));
  },
  print(servers) {
    const rows = servers
      .filter(({ listed }) => listed)
      .map(({ name, destination, state, cards, cause, remedy, warnings }) => [
        destination === name ? name : `${name} (${destination})`,
        state,
        counted(cards, 'card'),
        cause ? `${cause} ${remedy}` : warnings.join(' '),
      ]);
    const offered = servers.flatMap(({ name, listed }) => (listed ? [] : name));
    const table =
      rows.length > 0
        ? columns(rows)
        : 'No servers yet. "--server NAME" opens a card on any host that "ssh NAME" reaches.';
    return offered.length > 0 ? `${table}\nFrom your ssh config: ${offered.join(', ')}` : table;
  },
});

const add = defineCommand({
  name: 'servers add',
  summary: 'Put a server on the list, and test it',
  details:
    'NAME is a host of your ssh config, or a name of your choice for DESTINATION, which is [user@]host[:port]. It stays on the list even if it cannot be reached now.',
  callers: 'user',
  args: { name: host('NAME'), destination: optional(host('DESTINATION')) },
  options: { questions },
  async run({ name, destination, questions: asks }, context) {
    const { machines, launchEnv, home } = context;
    offerSshAgent(home, launchEnv(), 'command');
    const present = machines.destinationOf(name);
    if (destination && destination !== present && machines.names().includes(name)) {
      throw new Failure(
        'failed',
        `${quoted(name)} is ${present} already. "octopus servers remove ${name}" frees the name.`,
      );
    }
    await machines.add(name, destination ?? present);
    return tryOut(name, asks, context);
  },
  print: (server) => `Added ${quoted(server.name)}.\n${printTest(server)}`,
});

const test = defineCommand({
  name: 'servers test',
  summary: 'Connect to a server, and say what works there',
  details: 'In a terminal it asks about a new host key, and for any passphrase, password or code.',
  callers: 'user',
  args: { name: host('NAME') },
  options: { questions },
  async run({ name, questions: asks }, context) {
    offerSshAgent(context.home, context.launchEnv(), 'command');
    const server = await tryOut(name, asks, context);
    return server.problem ? new Exit(EXIT.unavailable, server.problem, server) : server;
  },
  print: printTest,
});

const remove = defineCommand({
  name: 'servers remove',
  summary: 'Take a server off the list, and remove what Octopus put there',
  callers: 'user',
  args: { name: host('NAME') },
  async run({ name }, context) {
    if (!context.machines.names().includes(name)) {
      throw new Failure('failed', `${quoted(name)} is not on the list. "octopus servers list" shows what is.`);
    }
    const { cards } = describe(name, context);
    if (cards > 0)
      throw new Failure('failed', `${quoted(name)} still has ${counted(cards, 'card')}. Close them first.`);
    return { name, cleaned: await context.machines.remove(name) };
  },
  print: ({ name, cleaned }) =>
    `Removed ${quoted(name)}.${cleaned ? '' : ' It could not be reached, so anything that Octopus put in ~/.octopus-remote there stays.'}`,
});

const answer = defineCommand({
  name: 'servers answer',
  summary: 'Answer a login question',
  callers: 'user',
  isHidden: true,
  args: { question: value('ID', (given) => given), answer: bytes('ANSWER', 2 ** 20) },
  run: ({ question, answer: given }) => openQuestions.get(question)?.(String(given)),
});

export const serverListCommands = [list, add, test, remove, answer];

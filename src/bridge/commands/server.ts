// The server itself. The Node client (src/cli.ts) does the part of these that needs no server.
import manifest from '../../../package.json' with { type: 'json' };
import { until } from '../../core/events.ts';
import { UPGRADE_NOTICE } from '../../core/installation.ts';
import { unreachedText } from '../../core/machines/machines.ts';
import { counted, quoted } from '../../core/text.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { complain } from '../output.ts';
import { card, flag, many, value } from '../params.ts';

const CALM_MS = 1000;

const statusOf = ({ canvas, server, journal, installation, call }: Context) => ({
  pid: process.pid,
  version: manifest.version,
  cards: canvas.workspaces.reduce((sum, { cards }) => sum + cards.length, 0),
  clients: server.clientCount(),
  upgraded: installation.look(),
  problems: call.server === undefined ? journal.problems : [],
});

const printStatus = ({ pid, version, cards, clients, upgraded, problems }: ReturnType<typeof statusOf>) =>
  [
    `Octopus ${version} is running (pid ${pid}) with ${counted(cards, 'card')} and ${counted(clients, 'client')}.`,
    ...(upgraded ? [UPGRADE_NOTICE] : []),
    ...problems.map((problem) => `Problem: ${problem}`),
  ].join('\n');

const start = defineCommand({
  name: 'start',
  summary: 'Start the server without a screen',
  callers: 'user',
  run: (_, context) => statusOf(context),
  print: printStatus,
});

const status = defineCommand({
  name: 'status',
  summary: 'Whether the server runs; exit code 1 if not',
  details: 'It never starts the server. With `--json`: `{pid, version, cards, clients, upgraded, problems}`.',
  callers: 'anyone',
  run: (_, context) => statusOf(context),
  print: printStatus,
});

const stop = defineCommand({
  name: 'stop',
  summary: 'Save everything, end every program and stop the server',
  callers: 'user',
  details: 'Terminals on servers go on running, and are taken up again at the next start.',
  options: { all: flag('End the terminals on servers too') },
  async run({ all }, { server, cards, canvas, machines }) {
    machines.keepsNone ||= all;
    const left = canvas.cards.filter(({ id }) => cards.isKept(id)).length;
    await server.stop();
    const { unreached } = machines;
    return { stopped: true, ...(left > 0 && { left }), ...(unreached.length > 0 && { unreached }) };
  },
  print({ left, unreached }) {
    if (unreached) return unreachedText(unreached);
    return left ? `Left running on servers: ${counted(left, 'card')}. "octopus stop --all" ends those too.` : '';
  },
});

/** The cards that a restart would cut short. */
const busyCards = ({ canvas, cards, editors }: Context) =>
  canvas.cards.filter(
    ({ id, kind }) =>
      editors.terminal(id) ??
      (kind !== 'session' && ['working', 'waiting'].includes(cards.state(id)) && !cards.isKept(id)),
  );

const restart = defineCommand({
  name: 'restart',
  summary: 'Stop, then start again with the stored cards',
  callers: 'user',
  options: {
    'when-idle': flag('First wait until no agent is mid-turn and no shell is busy'),
    background: flag('With --when-idle: return at once, as it always does inside a card'),
  },
  async run({ 'when-idle': whenIdle, background }, context) {
    const { server, launchEnv, call, alerts, editors, journal } = context;
    const env = launchEnv();
    const onceIdle = async (signal?: AbortSignal) => {
      // A turn that ends often starts the next, by a reply that was waiting for it.
      const isIdle = () => busyCards(context).length === 0;
      const sources = [alerts.changed, editors.changed];
      do if (!(await until(sources, isIdle, { signal }))) return false;
      while (await until(sources, () => !isIdle(), { timeoutMs: CALM_MS }));
      return !signal?.aborted;
    };
    // In a card, this very command would keep its shell busy.
    if (whenIdle && (background || call.secret)) {
      onceIdle()
        .then(() => server.stop(env))
        .catch(journal.report);
      return { restarted: false };
    }
    const names = busyCards(context).map(({ name }) => quoted(name));
    if (whenIdle && names.length > 0) complain(call, `waiting for ${names.join(', ')}. Ctrl+C gives up.`);
    if (whenIdle && !(await onceIdle(call.signal))) return { restarted: false };
    await server.stop(env);
    return { restarted: true };
  },
  print: ({ restarted }) => (restarted ? '' : 'Octopus will restart once no agent is mid-turn and no shell is busy.'),
});

const demo = defineCommand({
  name: 'demo',
  summary: 'Watch a small team of scripts do real work in a scratch repository',
  details: 'It needs no model, key or network, runs on a server of its own, and leaves nothing behind.',
  callers: 'user',
  options: { headless: flag('Print the story in place of the screen, and exit with its result') },
});

const version = defineCommand({
  name: 'version',
  summary: 'The version of Octopus (also --version)',
  callers: 'anyone',
  run: () => ({ version: manifest.version }),
  print: ({ version }) => version,
});

const as = defineCommand({
  name: 'as',
  summary: 'Run an octo command as a card, to see what it sees',
  callers: 'user',
  passesRest: true,
  args: {
    who: card('NAME', ['agent', 'shell', 'session']),
    args: many(
      value('ARGS', (given) => given),
      { atLeast: 1 },
    ),
  },
  run: async ({ who, args }, { forward }) => new Exit(await forward(args[0] === 'octo' ? args.slice(1) : args, who)),
});

export const serverCommands = [start, status, stop, restart, demo, as, version];

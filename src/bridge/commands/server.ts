// The server itself, and its settings. The Node client (src/cli.ts) does the part of these that needs no server.
import manifest from '../../../package.json' with { type: 'json' };
import { Failure } from '../../core/failure.ts';
import { settingNamed, SETTINGS, type SettingName } from '../../core/store/settings.ts';
import { counted } from '../../core/text.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { columns } from '../output.ts';
import { card, flag, many, optional, value, word } from '../params.ts';

const statusOf = ({ canvas, server, journal }: Context) => ({
  pid: process.pid,
  version: manifest.version,
  cards: canvas.workspaces.reduce((sum, { cards }) => sum + cards.length, 0),
  clients: server.clientCount(),
  problems: journal.problems,
});

const printStatus = ({ pid, version, cards, clients, problems }: ReturnType<typeof statusOf>) =>
  [
    `Octopus ${version} is running (pid ${pid}) with ${counted(cards, 'card')} and ${counted(clients, 'client')}.`,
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
  details: 'It never starts the server. With `--json`: `{pid, version, cards, clients, problems}`.',
  callers: 'anyone',
  run: (_, context) => statusOf(context),
  print: printStatus,
});

const stop = defineCommand({
  name: 'stop',
  summary: 'Save everything, end every program and stop the server',
  callers: 'user',
  run: (_, { server }) => server.stop().then(() => ({ stopped: true })),
});

const restart = defineCommand({
  name: 'restart',
  summary: 'Stop, then start again with the stored cards',
  callers: 'user',
  run: (_, { server, launchEnv }) => server.stop(launchEnv()).then(() => ({ restarted: true })),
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
    who: card('NAME', ['agent', 'shell']),
    args: many(
      value('ARGS', (given) => given),
      { atLeast: 1 },
    ),
  },
  run: async ({ who, args }, { forward }) => new Exit(await forward(args[0] === 'octo' ? args.slice(1) : args, who)),
});

const key = value('KEY', settingNamed);

const configGet = defineCommand({
  name: 'config get',
  summary: 'Print a setting, or all of them',
  callers: 'user',
  args: { key: optional(key) },
  run({ key }, { settings }) {
    settings.reload();
    if (settings.problem) throw new Failure('failed', `${settings.problem} The last good settings stay in force.`);
    return key ? settings.values[key] : settings.values;
  },
  print: (values) =>
    typeof values === 'object'
      ? columns(Object.entries(values).map(([name, one]) => [name, String(one), SETTINGS[name as SettingName].about]))
      : String(values),
});

const configSet = defineCommand({
  name: 'config set',
  summary: 'Change a setting in config.toml; it applies at once',
  callers: 'user',
  args: { key, value: word('VALUE') },
  async run({ key, value }, { settings }) {
    await settings.set(key, value);
    return { key, value: settings.values[key] };
  },
  print: ({ key, value }) => `${key} is now ${value}.`,
});

export const serverCommands = [start, status, stop, restart, demo, as, configGet, configSet, version];

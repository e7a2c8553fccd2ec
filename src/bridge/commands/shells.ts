// Reading terminals, and running commands in shells.
import type { Card, TerminalCard } from '../../core/canvas/model.ts';
import { guestOf } from '../../core/cards/presence.ts';
import { runsShell, type Program } from '../../core/cards/programs.ts';
import { Failure } from '../../core/failure.ts';
import { LOCAL } from '../../core/machines/machine.ts';
import type { Need } from '../../core/operations/job.ts';
import { lastLines } from '../../core/sessions/outside.ts';
import { encodeKeys } from '../../core/terminal/key-names.ts';
import type { ShellObstacle } from '../../core/terminal/shell.ts';
import { runOutside } from '../../core/terminal/shells/outside.ts';
import { quoted, shellWord } from '../../core/text.ts';
import { agentSecret } from '../access.ts';
import { defineCommand, type Context } from '../command.ts';
import { followJob } from '../job-watch.ts';
import { card, flag, many, optional, text, timeout, value, wholeNumber, type Sources } from '../params.ts';

const WHY_WAITING: Record<ShellObstacle | 'queued', string> = {
  starting: 'is still starting.',
  busy: 'has a program running. Look with "check", wait for it, or use "run --outside".',
  draft: 'has half a line typed by the user. Try again later, or use "run --outside".',
  queued: 'is still busy with an earlier command. Follow that with "run --wait", or use "run --outside".',
  offline: 'is offline: the link to its server is down.',
  exited: 'has ended.',
};

const notAShell = ({ name }: TerminalCard) =>
  new Failure('refused', `${quoted(name)} is an agent, not a shell. Send it a request with "ask".`);

export function shellNamed(name: string, sources: Sources): TerminalCard {
  const found = sources.card(name, ['shell', 'agent']);
  if (runsShell(found)) return found;
  throw notAShell(found);
}

export const shell = {
  ...value('SHELL', (name, _, sources) => shellNamed(name, sources)),
  suggests: { kinds: ['shell'] as const },
};

export const lockOn = ({ id, name }: TerminalCard, doing: string, what: string): Need => ({
  target: name,
  reason: `Asked to ${doing} ${quoted(name)}`,
  text: what,
  lock: id,
});

function checkOnline({ id, name }: Pick<TerminalCard, 'id' | 'name'>, cards: Context['cards']): void {
  const outage = cards.outage(id);
  if (outage) throw new Failure('unavailable', `${quoted(name)} is offline. ${outage}`);
}

async function programOf({ id, name }: Card, { cards }: Context): Promise<Program> {
  const machine = cards.machineOf(id);
  // Just after a start, its server is still being connected to.
  if (!cards.program(id) && machine.link.state === 'connecting') await machine.ready().catch(() => {});
  const program = await cards.opened(id);
  if (program) return program;
  checkOnline({ id, name }, cards);
  throw new Failure(
    'failed',
    `${quoted(name)} is not running. ${cards.failure(id) ?? ''} The user can start it with Reconnect.`,
  );
}

const check = defineCommand({
  name: 'check',
  summary: "Another terminal's screen, as plain text",
  details: 'Of a session outside Octopus, the end of its transcript.',
  callers: 'anyone',
  args: { target: card('NAME', ['agent', 'shell', 'session']) },
  options: {
    lines: optional(wholeNumber('N'), 'The last N lines instead, scrollback included'),
    rows: flag('Row by row, as shown, without joining wrapped lines'),
  },
  async run({ target, lines, rows }, context) {
    const { terminal, outside } = await programOf(target, context);
    const text = outside ? await lastLines(outside, lines) : terminal.text({ lines, joinWrapped: !rows });
    return { name: target.name, state: context.alerts.stateOf(target.id), text };
  },
  print: ({ text }) => text,
});

const run = defineCommand({
  name: 'run',
  summary: 'Run a command in a shell, print its output and exit with its code',
  details:
    'The command runs visibly in that shell, with its folder and variables: a `cd` or `export` lasts. It waits its turn ' +
    'while a program is running there or the user has half a line typed, and is not run if the time runs out first. A ' +
    'command that outlasts the wait, or whose approval is pending, goes on: the exit code is 124, and the outcome comes ' +
    'later as a message or by `run --wait`. With `--json`: `{outcome, exitCode, output}`.',
  callers: 'anyone',
  args: { shell, command: text('CMD') },
  takesCommand: true,
  options: {
    outside: flag('In a clean login shell in the same folder, with no input, unseen in the card (also --fora)'),
  },
  // Asked only of a new call: one that was queued before an agent started there waits for it to end.
  instead({ shell, outside }, { cards }) {
    if (guestOf(shell, cards) && !outside) throw notAShell(shell);
    return undefined;
  },
  needs: ({ shell, command, outside }) => [lockOn(shell, outside ? 'run, unseen, on' : 'run on', command)],
  job: {
    describe: ({ shell, command }) => ({ shell: shell.id, summary: `In ${quoted(shell.name)}: ${command}` }),
    async execute({ shell, command, outside }, context, { signal, start, print, wait }) {
      const { caller, cards } = context;
      const machine = cards.machineOf(shell.id);
      // Whatever the command starts has the caller's rights, even if it outlives the run.
      // But a secret never goes to a server that is not its card's: there, the shell's own rights are all that there is.
      const holder = caller && ([LOCAL, caller.machine].includes(shell.machine) ? caller : shell);
      const env: Record<string, string> = holder ? { OCTO_SECRET: agentSecret(cards.secret(holder.id)) } : {};
      if (outside) {
        await machine.ready();
        await start();
        const dir = cards.program(shell.id)?.shell?.dir ?? shell.dir;
        return runOutside(machine, {
          command,
          dir,
          env: { ...cards.environment(shell.id), ...env },
          signal,
          onOutput: print,
        });
      }
      const { shell: live, guests } = await programOf(shell, context);
      if (!live)
        throw new Failure('failed', `${quoted(shell.name)} has ended. The user can start it again with Reconnect.`);
      return live.run({
        command,
        env,
        signal,
        onWait: (reason) => wait(`${quoted(shell.name)} ${WHY_WAITING[reason]}`),
        async onStart() {
          await start();
          if (!caller) cards.markTypist(shell.id, undefined);
          guests?.markActor(caller?.id);
        },
        onOutput: print,
      });
    },
  },
});

const runWait = defineCommand({
  name: 'run --wait',
  summary: 'Go on following your last command in a shell, from where the last call stopped',
  callers: 'anyone',
  args: { shell },
  options: { timeout },
  run({ shell, timeout }, context) {
    const { jobs, caller } = context;
    const own = jobs.all().filter((job) => job.shell === shell.id && job.caller === (caller?.id ?? null));
    // One that was withdrawn or finished in full view must not hide an earlier one that goes on.
    const job = own.findLast((one) => jobs.hasUnread(one)) ?? own.at(-1);
    if (!job) throw new Failure('failed', `You have run nothing in ${quoted(shell.name)} to follow. Start with "run".`);
    return followJob(context, { timeoutMs: timeout, isOwnCall: false, isProgram: true }, (watch) =>
      jobs.watch(job, watch),
    );
  },
});

const keys = defineCommand({
  name: 'keys',
  summary: 'Press keys in a shell: tmux key names (C-c, Enter, Up) or text',
  details: 'An agent cannot send keys to another agent. Never send a password this way.',
  callers: 'anyone',
  args: {
    shell: card('SHELL', ['shell', 'agent']),
    keys: many(
      value('KEY', (given) => given),
      { atLeast: 1 },
    ),
  },
  needs({ shell, keys }, { cards }) {
    // A suspended agent counts, since `fg` would hand it the keys that follow.
    if (!runsShell(shell) || cards.program(shell.id)?.guests?.holder)
      throw new Failure('refused', 'An agent cannot send keys to another agent. Use "octo ask".');
    return [lockOn(shell, 'press keys on', keys.map(shellWord).join(' '))];
  },
  async run({ shell, keys }, context) {
    const { terminal, guests } = await programOf(shell, context);
    checkOnline(shell, context.cards);
    for (const { data, kind } of encodeKeys(keys, terminal.emulator.modes)) {
      if (!terminal.type(data, kind))
        throw new Failure('failed', `${quoted(shell.name)} has ended, or is not reading its input.`);
      context.cards.markTypist(shell.id, context.caller?.id);
      guests?.markActor(context.caller?.id);
    }
    return { card: shell.name, keys: keys.length };
  },
});

export const shellCommands = [check, run, runWait, keys];

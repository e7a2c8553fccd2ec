import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { Home } from '../../../../src/core/home.ts';
import { LocalMachine } from '../../../../src/core/machines/local.ts';
import type { Launch, Machine, Pty } from '../../../../src/core/machines/machine.ts';
import { Machines } from '../../../../src/core/machines/machines.ts';
import { SERVER_FORMAT } from '../../../../src/core/machines/servers.ts';
import { Journal } from '../../../../src/core/store/journal.ts';
import { Records } from '../../../../src/core/store/records.ts';
import { Terminal } from '../../../../src/core/terminal/terminal.ts';
import { scratchDir, scrubbedEnv } from '../../../support/scratch.ts';

export const SIZE = { cols: 60, rows: 10 };

/** The machines of one run of Octopus. */
export function openMachines(env: Record<string, string>, home = new Home(scratchDir())) {
  const journal = new Journal(home.path('journal.jsonl'));
  const records = new Records(home.path('servers'), SERVER_FORMAT, journal.report);
  const machine = new LocalMachine();
  const machines = new Machines(records, {
    home,
    journal,
    machine,
    hasCards: () => true,
    marksOn: () => [],
    env: () => ({ ...scrubbedEnv(home.root), ...env }),
  });
  const stop = () => machines.stop().then(() => records.settled());
  onTestFinished(stop);
  async function online(name: string) {
    await machines.server(name).ready();
    return machines.server(name);
  }
  return { machines, home, journal, online, stop };
}

export const sh = ({ env }: Machine, script: string, more = {}): Launch => ({
  file: 'sh',
  args: ['-c', script],
  dir: env.HOME,
  env: { ...env, TERM: 'xterm-256color', ...more },
});

export async function run(machine: Machine, launch: Launch | string, input: string | Buffer = '') {
  const child = machine.spawn(typeof launch === 'string' ? sh(machine, launch) : launch);
  child.stdin.end(input);
  const [out, err, [code]] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, 'close')]);
  return { code, out: Buffer.concat(out).toString(), err: Buffer.concat(err).toString() };
}

export function watch(pty: Pty, size = SIZE) {
  const terminal = new Terminal(pty, size, 10_000);
  let raw = '';
  pty.output.on((text) => (raw += text));
  const text = () => terminal.text({ lines: 10_000 });
  return {
    pty,
    terminal,
    text,
    raw: () => raw,
    shows: (wanted: string) => expect.poll(text).toContain(wanted),
    exits: (code: number) => expect.poll(() => terminal.exitCode).toBe(code),
  };
}

export const reaches = (machine: Machine, state: string) => expect.poll(() => machine.link.state).toBe(state);

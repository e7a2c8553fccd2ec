// The process table: from /proc on Linux, where `ps` may be absent, and from `ps` and `lsof` on macOS.
import fs from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { hasCode } from '../failure.ts';
import { childProcess } from './child-process.ts';
import type { ProcessInfo } from './machine.ts';

interface Row {
  pid: number;
  parent: number;
  group: number;
  session: number | undefined;
  foregroundGroup: number;
  argv(): string[];
}

/** How long programs get to save their work after the hang-up. */
export const GRACE_MS = 1500;
/** Only so many of a command's words are looked up on disk. */
const MOST_WORDS = 64;

/** A process may end while we look; it then reads as empty. */
function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function rowFromProc(pid: number): Row | undefined {
  const stat = readProc(`${pid}/stat`);
  const [state, parent, group, session, , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!state || state === 'Z') return undefined;
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    foregroundGroup: Number(foregroundGroup),
    argv: () =>
      readProc(`${pid}/cmdline`)
        .replace(/(?<!\0)\0+$/, '')
        .split('\0'),
  };
}

let nextTable: Promise<Row[]> | undefined;

/** Those who ask at once, as when a team's cards all end, share one reading. It is made after they have asked. */
const processTable = (): Promise<Row[]> =>
  (nextTable ??= nextTurn().then(() => {
    nextTable = undefined;
    return readTable();
  }));

async function readTable(): Promise<Row[]> {
  if (process.platform === 'linux') {
    const pids = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
    return pids.flatMap((pid) => rowFromProc(pid) ?? []);
  }
  const rows = (await printedBy('ps', '-axww', '-o', 'stat=,tty=,pid=,ppid=,pgid=,tpgid=,args='))
    .split('\n')
    .flatMap((line) => {
      const [state, tty = '?', ...fields] = line.trim().split(/\s+/);
      if (!state || state.startsWith('Z')) return [];
      const [pid = 0, parent = 0, group = 0, foregroundGroup = 0] = fields.map(Number);
      const leadsTerminal = state.includes('s') && !tty.startsWith('?');
      return { tty, leadsTerminal, pid, parent, group, foregroundGroup, argv: () => withWholePaths(fields.slice(4)) };
    });
  // macOS prints no session's id, but all that have a terminal are in the session of that terminal's leader.
  const leaders = new Map(rows.filter((row) => row.leadsTerminal).map(({ tty, pid }) => [tty, pid]));
  return rows.map((row) => ({ ...row, session: leaders.get(row.tty) }));
}

/** `ps` parts arguments with spaces. Words that together name a file are one, as in `bash --rcfile /my home/rc`. */
function withWholePaths(words: readonly string[]): string[] {
  const argv = [];
  for (let at = 0; at < words.length;) {
    const rest = words[at]!.startsWith('/') ? words.slice(at, MOST_WORDS) : [];
    const count = rest.findIndex((_, last) => fs.existsSync(rest.slice(0, last + 1).join(' '))) + 1 || 1;
    argv.push(words.slice(at, (at += count)).join(' '));
  }
  return argv;
}

async function printedBy(program: 'ps' | 'lsof', ...args: string[]): Promise<string> {
  // In another locale, both would spell out the bytes of a name that is not ASCII.
  const env = { PATH: '/bin:/usr/bin:/usr/sbin', LC_ALL: 'en_US.UTF-8' };
  return (await promisify(childProcess().execFile)(program, args, { env, maxBuffer: Infinity })).stdout;
}

/** The order of their ids is not that, once those have wrapped round. */
export function parentsFirst<T extends { pid: number; parent: number }>(rows: readonly T[]): T[] {
  const pids = new Set(rows.map(({ pid }) => pid));
  const ordered = rows.filter(({ parent }) => !pids.has(parent));
  for (const { pid } of ordered) ordered.push(...rows.filter(({ parent }) => parent === pid));
  return ordered;
}

export async function foregroundProcesses(leader: number): Promise<ProcessInfo[]> {
  const table = await processTable();
  const group = table.find(({ pid }) => pid === leader)?.foregroundGroup;
  return parentsFirst(table.filter((row) => row.group === group)).map((row) => ({ pid: row.pid, argv: row.argv() }));
}

export async function folderOf(pid: number): Promise<string | undefined> {
  try {
    if (process.platform === 'linux') return fs.realpathSync.native(`/proc/${pid}/cwd`);
    const [, folder] = /^n(.+)$/m.exec(await printedBy('lsof', '-a', '-d', 'cwd', '-p', String(pid), '-Fn')) ?? [];
    return folder && fs.realpathSync.native(folder);
  } catch {
    return undefined;
  }
}

/** False if it has ended. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    // It belongs to another user (sudo).
    return hasCode(error, 'EPERM');
  }
}

/** Tells a process from a later one with its id, where the system has that at hand. Undefined if it has ended. */
export function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') return signal(pid, 0) ? '' : undefined;
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

/** The living members of a leader's session and group, those `known` from before, and all their descendants. */
async function family(leader: number, known: readonly number[]): Promise<number[]> {
  const table = await processTable();
  // Just after the fork, the leader has no session of its own yet.
  const isNewLeader = (row: Row) => row.pid === leader && row.parent === process.pid;
  const isRoot = (row: Row) =>
    row.session === leader || row.group === leader || known.includes(row.pid) || isNewLeader(row);
  const members = new Set(table.filter(isRoot).map(({ pid }) => pid));
  for (const member of members) for (const row of table) if (row.parent === member) members.add(row.pid);
  return [...members];
}

/** Hangs up on processes, then kills what stays. `refresh` gives those that are left, and any that they have started. */
async function end(first: number[], refresh: (known: number[]) => Promise<number[]>): Promise<void> {
  let members = first;
  for (const name of ['SIGHUP', 'SIGTERM', 'SIGCONT'] as const) for (const pid of members) signal(pid, name);
  const deadline = performance.now() + GRACE_MS;
  for (let pause = 5; members.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 100)) {
    await sleep(pause);
    members = await refresh(members);
  }
  for (const pid of members) signal(pid, 'SIGKILL');
}

/** Ends a session leader's whole tree. */
export async function killTree(leader: number): Promise<void> {
  await end(await family(leader, []), (known) => family(leader, known));
}

/** These detach in order to serve other terminals too, so ending one would end work that is not the card's. */
export const SHARED_DAEMON = /^(\S*\/)?(tmux|screen|zellij|ssh-agent|gpg-agent|ssh: |emacs)|\/load-server\.cjs\b/i;

async function strays(marks: readonly string[]): Promise<number[]> {
  const table = await processTable();
  const isMarked = ({ pid }: Row) =>
    readProc(`${pid}/environ`)
      .split('\0')
      .some((entry) => marks.includes(entry));
  const marked = table.filter(isMarked);
  const spared = new Set(marked.filter((row) => SHARED_DAEMON.test(row.argv().join(' '))).map(({ pid }) => pid));
  for (const member of spared) for (const row of marked) if (row.parent === member) spared.add(row.pid);
  return marked.map(({ pid }) => pid).filter((pid) => !spared.has(pid));
}

/** Linux only: macOS does not show other processes' environments. */
export async function killStrays(marks: readonly string[]): Promise<void> {
  if (process.platform === 'linux' && marks.length > 0) await end(await strays(marks), () => strays(marks));
}

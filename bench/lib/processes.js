// Memory and CPU accounting from Linux's /proc.
import fs from 'node:fs';

/** Processes come and go while we look; one that has gone reads as empty. */
function readProc(file) {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function listIds(directory) {
  try {
    return fs.readdirSync(directory).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

function describe(pid) {
  const stat = readProc(`${pid}/stat`);
  const [state, parent, , , tty] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { pid, state, parent: Number(parent), tty: Number(tty) };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return describe(pid).state !== 'Z';
  } catch {
    return false;
  }
}

export function findProcessByArgument(text) {
  return listIds('/proc').find((pid) => readProc(`${pid}/cmdline`).includes(text));
}

/** The client, the server and their descendants, except programs in panes (those have another terminal). */
export function multiplexerProcesses(clientPid, serverPid) {
  const clientTty = describe(clientPid).tty;
  const outsidePanes = listIds('/proc')
    .map(describe)
    .filter(({ tty }) => tty === 0 || tty === clientTty);
  const family = new Set([clientPid, serverPid]);
  for (const member of family) {
    for (const { pid, parent } of outsidePanes) if (parent === member) family.add(pid);
  }
  return [...family];
}

/** Those that `isRoot({pid, environment})` picks, and their descendants, each as `{pid, parent, state, command}`. */
export function processFamily(isRoot) {
  const all = listIds('/proc').map(describe);
  const family = new Set(all.filter(({ pid }) => isRoot({ pid, environment: readProc(`${pid}/environ`).split('\0') })));
  for (const member of family) for (const one of all) if (one.parent === member.pid) family.add(one);
  return [...family].map((one) => ({ ...one, command: readProc(`${one.pid}/cmdline`).replaceAll('\0', ' ') }));
}

export const descriptorCount = (pid) => listIds(`/proc/${pid}/fd`).length;

/** Sums a field of smaps_rollup, such as Pss. */
export function megabytes(pids, field) {
  const pattern = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm');
  return sum(pids.map((pid) => Number(readProc(`${pid}/smaps_rollup`).match(pattern)?.[1] ?? 0))) / 1024;
}

/** CPU time so far of each live thread, in milliseconds, by thread id. */
export function cpuTimeByThread(pids) {
  const threads = pids.flatMap((pid) => listIds(`/proc/${pid}/task`).map((thread) => [pid, thread]));
  return new Map(
    threads.map(([pid, thread]) => [thread, Number(readProc(`${pid}/task/${thread}/schedstat`).split(' ')[0]) / 1e6]),
  );
}

export function cpuTimeBetween(before, after) {
  if (sum([...after.values()]) === 0) throw new Error('this kernel reports no CPU time in /proc/PID/schedstat');
  return sum([...after].map(([thread, ms]) => Math.max(0, ms - (before.get(thread) ?? 0))));
}

// A server's processes, through bin/far.sh.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessInfo } from '../machine.ts';
import { GRACE_MS, parentsFirst, SHARED_DAEMON } from '../processes.ts';
import { helper, type Far } from './far.ts';

async function described(far: Far, script: string): Promise<(ProcessInfo & { parent: number })[]> {
  return (await far.errands.run(script)).split('\x01').flatMap((record) => {
    const [head = '', ...argv] = record.replace(/(?<!\0)\0+$/, '').split('\0');
    const [pid, parent = 0] = head.split(' ').map(Number);
    return pid ? { pid, parent, argv } : [];
  });
}

export const foreground = async (far: Far, pid: number): Promise<ProcessInfo[]> =>
  parentsFirst(await described(far, helper(far, 'foreground', pid))).map((row) => ({ pid: row.pid, argv: row.argv }));

export const folderOf = (far: Far, pid: number): Promise<string | undefined> =>
  far.errands.run(helper(far, 'folder', pid)).then(
    (printed) => printed.slice(0, -1) || undefined,
    () => undefined,
  );

/** False if it has ended. One of another user, as under sudo, is there all the same. */
export async function signal(far: Far, pid: number, name: NodeJS.Signals | 0): Promise<boolean> {
  const how = name === 0 ? '0' : name.slice(3);
  return (
    (await far.errands.run(`{ kill -s ${how} ${pid} || [ -d /proc/${pid} ]; } 2>/dev/null && echo there; :`)) !== ''
  );
}

/** Hangs up on processes, then kills what stays. `find` gives those that are left, and any that they have started. */
async function end(far: Far, find: (known: number[]) => Promise<number[]>): Promise<void> {
  const send = (names: string, pids: number[]) =>
    far.errands.run(`for name in ${names}; do kill -s $name ${pids.join(' ')}; done 2>/dev/null; :`);
  let members = await find([]);
  if (members.length > 0) await send('HUP TERM CONT', members);
  const deadline = performance.now() + GRACE_MS;
  for (let pause = 10; members.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 200)) {
    await sleep(pause);
    members = await find(members);
  }
  if (members.length > 0) await send('KILL', members);
}

export async function killTree(far: Far, leader: number, { hasEnded = false } = {}): Promise<void> {
  // The number of a leader that has ended may by now be someone else's.
  if (!(leader > 1) || (hasEnded && (await signal(far, leader, 0)))) return;
  await end(far, async (known) => {
    const printed = await far.errands.run(helper(far, 'family', leader, ...known));
    return printed
      .split('\n')
      .map(Number)
      .filter((pid) => pid > 1);
  });
}

export async function killStrays(far: Far, marks: readonly string[]): Promise<void> {
  if (marks.length === 0) return;
  await end(far, async () => {
    const marked = await described(far, helper(far, 'marked', ...marks.flatMap((mark) => ['-e', mark])));
    const spared = new Set(marked.filter(({ argv }) => SHARED_DAEMON.test(argv.join(' '))).map(({ pid }) => pid));
    for (const member of spared) for (const row of marked) if (row.parent === member) spared.add(row.pid);
    return marked.map(({ pid }) => pid).filter((pid) => !spared.has(pid));
  });
}

// A tail's process. Once its own session has ended, it sees to what other sessions left unsent, unless another does.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEPT_MS, namesIn, Spool, spoolRoot, spoolsIn } from '../../bridge/link/spool.ts';
import { claimSocket } from '../../bridge/socket.ts';
import { hasCode } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { retryDelay, Tail, type Outcome } from './tail.ts';

const LONGEST_RETRY_MS = 10_000;

/** The lock is a socket, which dies with its holder. Gives undefined if another process holds it. */
async function withLock<T>(folder: string, task: () => Promise<T>): Promise<T | undefined> {
  const server = net.createServer((rival) => rival.destroy());
  try {
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
    return (await claimSocket(server, path.join(folder, 'holder'))) ? await task() : undefined;
  } catch (error) {
    // A rival was making the folder, or was just letting go; or the hooks were uninstalled.
    if (hasCode(error, 'EEXIST', 'ECONNRESET')) return await withLock(folder, task);
    if (hasCode(error, 'ENOENT') || !fs.existsSync(folder)) return undefined;
    throw error;
  } finally {
    server.close();
  }
}

async function send(home: Home, spool: Spool, isLeftover: boolean): Promise<Outcome | undefined> {
  const ran = await withLock(spool.path('lock'), async () => {
    const tail = new Tail(home, spool);
    const outcome = await tail.run(isLeftover);
    if (outcome === 'sent') spool.remove('tail');
    else spool.tailPid = undefined;
    return { tail, outcome };
  });
  // A hook that came just now took this process for its tail, or started one that found the lock held.
  if (ran && (ran.outcome === 'running' || ran.tail.hasNews)) spool.startTail(process.env);
  return ran?.outcome;
}

function removeExpired(home: Home): void {
  const isOld = (at: number | undefined) => at !== undefined && Date.now() - at > KEPT_MS;
  const changedAt = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  const entriesOf = (dir: string) => namesIn(dir).map((name) => path.join(dir, name));
  const places = entriesOf(spoolRoot(home));
  for (const entry of [...places, ...places.flatMap(entriesOf)]) {
    const [name, spool] = [path.basename(entry), new Spool(entry)];
    const isSpool = !name.startsWith('.') && !places.includes(entry);
    const isExpired = isSpool
      ? !spool.tailPid && isOld(spool.isOpen ? (spool.state.endedAt ?? changedAt(entry)) : changedAt(entry))
      : /^\.(agent|draft)-/.test(name) && isOld(changedAt(entry));
    if (isExpired) fs.rmSync(entry, { recursive: true, force: true });
  }
}

const leftoversIn = (place: string) => spoolsIn(place).filter((spool) => spool.isOpen && !spool.tailPid);

/** One process waits for all of a place's ended sessions, so that a server that stays down does not pile them up. */
async function sendLeftovers(home: Home, place: string): Promise<void> {
  const refused = new Set<string>();
  const waiting = () => leftoversIn(place).filter(({ dir }) => !refused.has(dir));
  async function sendAll(): Promise<true> {
    for (const since = performance.now(); waiting().length > 0;) {
      const silent = new Set<string | undefined>();
      for (const spool of waiting().sort((a, b) => (a.state.endedAt ?? 0) - (b.state.endedAt ?? 0))) {
        // Only a session that has ended is known to need no more than its server.
        if (spool.state.endedAt && silent.has(spool.state.url)) continue;
        const outcome = await send(home, spool, true);
        if (outcome === 'waiting') silent.add(spool.state.url);
        else if (outcome === 'refused') refused.add(spool.dir);
      }
      if (waiting().length > 0) await sleep(retryDelay(performance.now() - since, LONGEST_RETRY_MS));
      removeExpired(home);
    }
    return true;
  }
  // Another tail may have left its session to this one just as it was letting go.
  while (waiting().length > 0 && (await withLock(path.join(place, '.lock'), sendAll)));
}

export async function follow(home: Home, dir: string): Promise<void> {
  const place = path.dirname(dir);
  async function sendOwn(): Promise<void> {
    if ((await send(home, new Spool(dir), false)) === 'waiting') await sendLeftovers(home, place);
  }
  // After a reboot, no process waits for them any more.
  async function sendEarlier(): Promise<void> {
    removeExpired(home);
    await sendLeftovers(home, place);
  }
  // Trouble with another session's files must not end this one's tail. Its own ends it, until the next hook.
  await Promise.all([sendOwn(), sendEarlier().catch(() => {})]);
}

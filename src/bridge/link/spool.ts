// The folder in which one session's events wait: link/spool/AGENT-CONFIG[-VARIABLES]/SESSION. bin/link.sh fills it,
// but only while link/spool/AGENT-CONFIG exists: Codex goes on running hooks that have been uninstalled.
//   NUMBER-HOOKPID-AGENTPID.event   a hook's payload; they are sent in the order of their names
//   tail                            there until all is sent, and holds the id of the tail's process
//   state.json, lock/               the tail's own
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import { hasCode } from '../../core/failure.ts';
import { PACKAGE_ROOT, type Home } from '../../core/home.ts';
import { LINK_FOLDER } from '../../core/link.ts';
import { childProcess } from '../../core/machines/child-process.ts';
import { birthOf } from '../../core/machines/processes.ts';
import type { LinkAgent } from '../../core/sessions/wire.ts';

/** Days of a busy session's events, since a hook's payload is a kilobyte or two. */
const SPOOL_BYTES = 16 * 1024 * 1024;
export const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const FIRST_NUMBER = 100_000_000;

const part = z.object({
  file: z.string(),
  /** The digest of the last bytes before `at`, by which a file that was rewritten is known. */
  seam: z.optional(z.object({ at: z.number(), digest: z.string() })),
});
export type Part = z.infer<typeof part>;

const state = z.object({
  dir: z.optional(z.string()),
  /** Where the session has been going; empty for the home's own server. */
  url: z.optional(z.string()),
  agent: z.optional(z.object({ pid: z.number(), birth: z.optional(z.string()), seenAt: z.number() })),
  endedAt: z.optional(z.number()),
  parts: z.record(z.string(), part),
  problem: z.optional(z.string()),
  /** Trying again would not help. */
  isRefused: z.optional(z.boolean()),
});
export type SpoolState = z.infer<typeof state>;

/** Whether the session's agent runs. After a reboot, its process id is some other program's. */
export const isAlive = ({ agent }: SpoolState): boolean =>
  agent?.birth !== undefined && birthOf(agent.pid) === agent.birth && agent.seenAt > Date.now() - os.uptime() * 1000;

export const spoolRoot = (home: Home): string => home.path(LINK_FOLDER, 'spool');

/** Uninstalling takes a spool away under its tail. */
export function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export const namesIn = (dir: string): string[] => unlessGone(() => fs.readdirSync(dir)) ?? [];

export const spoolsIn = (place: string): Spool[] =>
  namesIn(place).flatMap((name) => (name.startsWith('.') ? [] : new Spool(path.join(place, name))));

/** That of the session which last started, or called one of our tools, in an agent's process. */
export function spoolOfProcess(home: Home, pid: number): Spool | undefined {
  const dir = unlessGone(() => fs.readFileSync(path.join(spoolRoot(home), `.agent-${pid}`), 'utf8'));
  return dir ? new Spool(dir) : undefined;
}

export class Spool {
  constructor(readonly dir: string) {}

  get session(): string {
    return path.basename(this.dir);
  }

  get agent(): LinkAgent {
    return path.basename(path.dirname(this.dir)).split('-')[0] as LinkAgent;
  }

  path(name: string): string {
    return path.join(this.dir, name);
  }

  /** The oldest first. */
  events(): string[] {
    return namesIn(this.dir)
      .filter((name) => name.endsWith('.event'))
      .sort();
  }

  add(hook: unknown, agentPid: number): void {
    const number = (parseInt(this.events().at(-1) ?? '') || FIRST_NUMBER) + 1;
    this.#write(`${number}-${process.pid}-${agentPid}.event`, JSON.stringify(hook));
  }

  remove(name: string): void {
    fs.rmSync(this.path(name), { force: true });
  }

  /** The oldest events go, since the newest say what state the session is in. */
  trim(): void {
    let bytes = 0;
    for (const name of this.events().reverse()) {
      bytes += fs.statSync(this.path(name), { throwIfNoEntry: false })?.size ?? 0;
      if (bytes > SPOOL_BYTES) this.remove(name);
    }
  }

  get isOpen(): boolean {
    return fs.existsSync(this.path('tail'));
  }

  /** Only a hint: the lock decides. */
  get tailPid(): number | undefined {
    const pid = Number(unlessGone(() => fs.readFileSync(this.path('tail'), 'utf8')));
    return pid && birthOf(pid) !== undefined ? pid : undefined;
  }

  set tailPid(pid: number | undefined) {
    this.#write('tail', `${pid ?? ''}\n`);
  }

  /** It outlives this process. */
  startTail(env: NodeJS.ProcessEnv) {
    const args = ['--max-semi-space-size=1', path.join(PACKAGE_ROOT, 'dist/link.cjs'), 'tail', this.dir];
    const child = childProcess().spawn(process.execPath, args, { env, detached: true, stdio: 'ignore' });
    child.on('error', () => {}).unref();
    unlessGone(() => (this.tailPid = child.pid));
    return child;
  }

  get state(): SpoolState {
    try {
      return state.parse(JSON.parse(fs.readFileSync(this.path('state.json'), 'utf8')));
    } catch {
      // The next event says it all again, and the server knows how much it has.
      return { parts: {} };
    }
  }

  set state(value: SpoolState) {
    this.#write('state.json', JSON.stringify(value));
  }

  #write(name: string, text: string): void {
    const draft = this.path(`.draft-${process.pid}`);
    fs.writeFileSync(draft, text, { mode: 0o600 });
    fs.renameSync(draft, this.path(name));
  }
}

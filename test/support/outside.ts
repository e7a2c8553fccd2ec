// Sessions that run outside Octopus: a stand-in for an agent that runs the installed hook, and what becomes of them.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { OWNER, sessionKey, TRANSCRIPTS_FOLDER } from '../../src/core/sessions/session.ts';
import { TranscriptStore } from '../../src/core/sessions/transcript-store.ts';
import type { Sandbox } from './sandbox.ts';
import { writeFile } from './scratch.ts';

/** The processes that run a tail for this home. */
export const tailsOf = (box: Sandbox): number[] =>
  execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((row) => row.includes(`link.cjs tail ${box.env.OCTOPUS_HOME}/`))
    .map((row) => parseInt(row));

export async function installHooks(box: Sandbox, agent = 'claude') {
  await box.ok(agent, 'hooks', 'install');
  onTestFinished(async () => {
    await box.run([agent, 'hooks', 'uninstall']);
    await expect.poll(() => tailsOf(box)).toEqual([]);
  });
}

/** Where a server keeps its copy of a transcript. */
export const storedFile = (server: Sandbox, id: string, { user = OWNER, part = 'main' } = {}): string =>
  new TranscriptStore(path.join(server.env.OCTOPUS_HOME, TRANSCRIPTS_FOLDER)).file(sessionKey(user, id), part);

export const said = (text: string) =>
  `${JSON.stringify({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] } })}\n`;

/** A process that runs Claude Code's installed hook as Claude Code does. Its PATH is an editor's at its worst. */
export function outsideAgent(box: Sandbox, id: string, variables: Record<string, string> = {}) {
  const settings = JSON.parse(fs.readFileSync(path.join(box.home, '.claude/settings.json'), 'utf8'));
  const [input, transcript] = ['payload', 'sessions/log.jsonl'].map((name) => path.join(box.home, id, name));
  const loop = 'while read -r _; do /bin/sh -c "$1" <"$2" 2>&1; echo "exit $?"; done';
  const child = spawn('/bin/sh', ['-c', loop, 'agent', settings.hooks.Stop[0].hooks[0].command, input], {
    cwd: box.project,
    env: { HOME: box.home, PATH: '/nonexistent', ...variables },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function raw(payload: string) {
    writeFile(input, payload);
    child.stdin.write('\n');
    expect((await printed.next()).value).toBe('exit 0');
  }

  return {
    child,
    transcript,
    raw,
    hook: (event: string, fields: object = {}) =>
      raw(
        JSON.stringify({
          session_id: id,
          transcript_path: transcript,
          cwd: box.project,
          hook_event_name: event,
          ...fields,
        }),
      ),
    write(text: string | Uint8Array, file = transcript) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.appendFileSync(file, text);
    },
  };
}

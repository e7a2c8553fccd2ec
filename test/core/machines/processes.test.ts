// What macOS gets from `ps` and `lsof` is tried on Linux too, beside what Linux gets from /proc.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LocalPty } from '../../../src/core/machines/local-pty.ts';
import { isRunning, scratchDir, scrubbedEnv } from '../../support/scratch.ts';

const PLATFORM = process.platform;
const pretend = (value: string) => void Object.defineProperty(process, 'platform', { value });

describe.each([...new Set([PLATFORM, 'darwin'])])('as on %s', (platform) => {
  /** Runs a script with job control, and gives the number that it prints. */
  async function start(script: string) {
    const dir = scratchDir();
    fs.mkdirSync(path.join(dir, 'a folder'));
    pretend(PLATFORM);
    const launch = { file: 'bash', args: ['-mc', script], dir, env: scrubbedEnv(dir) };
    const pty = new LocalPty(launch, { cols: 80, rows: 24 });
    pretend(platform);
    onTestFinished(() => (pretend(PLATFORM), pty.kill()));
    let printed = '';
    pty.output.on((text) => (printed += text));
    await expect.poll(() => printed).toMatch(/=\d+\r/);
    return { pty, dir, pid: Number(/=(\d+)/.exec(printed)[1]) };
  }

  test("a terminal's foreground program and folder are known", async () => {
    const { pty, dir, pid } = await start(`cd 'a folder'; sleep 601 & sh -c 'echo =$$; exec cat - "$PWD" b'; :`);
    const folder = path.join(dir, 'a folder');
    await expect.poll(() => pty.foreground()).toEqual([{ pid, argv: ['cat', '-', folder, 'b'] }]);
    expect(await pty.folder()).toBe(folder);
  });

  test("a kill ends a job that has lost its parent and ignores the hang-up, and no other terminal's", async () => {
    const orphan = `bash -mc 'trap "" HUP; sleep 600 & echo =$!'; sleep 600; :`;
    const [ours, other] = [await start(orphan), await start(orphan)];
    await ours.pty.kill();
    expect([isRunning(ours.pid), isRunning(other.pid)]).toEqual([false, true]);
  });
});

// `octopus team run` in a scratch repository, with shell scripts for agents.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { sandbox } from './sandbox.ts';
import { writeFile } from './scratch.ts';

/** A card that runs `script` for each task, whose message is in `$task`. */
export const worker = (script: string, more = {}) => ({
  command: `while task=$(octo inbox --wait); do ${script}; done`,
  ...more,
});

export function teamProject(files: Record<string, string> = {}, options: Parameters<typeof sandbox>[0] = {}) {
  const box = sandbox(options);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: box.project,
      env: box.env,
      encoding: 'utf8',
    });
  for (const [name, text] of Object.entries(files)) writeFile(path.join(box.project, name), text);
  for (const line of ['init -q', 'add .', 'commit -q --allow-empty -m Start']) git(...line.split(' '));
  let count = 0;

  /** `team` is a file's path, or its content. */
  function start(team: string | object, args: string[] = [], env = {}) {
    const folder = path.join(box.home, `report-${++count}`);
    const file = typeof team === 'string' ? team : writeFile(`${folder}.yaml`, JSON.stringify(team));
    const running = box.run(['team', 'run', file, '--report', folder, ...args], { env });
    onTestFinished(async () => void (running.child.kill(), await running));
    let log = '';
    running.child.stdout.on('data', (chunk) => (log += chunk));
    const read = (name: string) => fs.readFileSync(path.join(folder, name), 'utf8');
    const ended = running.then(({ code, stdout, stderr }) => {
      const report = fs.existsSync(path.join(folder, 'report.json')) ? JSON.parse(read('report.json')) : undefined;
      const tasks = Object.fromEntries(report?.tasks.map((task) => [task.id, task]) ?? []);
      return { code, log: stdout + stderr, report, tasks, folder, read };
    });
    const logged = async (text: string) => (await expect.poll(() => log).toContain(text), log);
    return Object.assign(ended, { child: running.child, logged });
  }
  return { ...box, git, start };
}

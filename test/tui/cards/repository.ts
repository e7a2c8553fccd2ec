import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { writeFile } from '../../support/scratch.ts';

/** Makes a repository with these files committed. */
export function repository(dir: string, env: Record<string, string>, files: Record<string, string>) {
  const write = (name: string, text: string | Uint8Array) => writeFile(path.join(dir, name), text);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: dir,
      env,
      stdio: 'pipe',
    });
  for (const [name, text] of Object.entries(files)) write(name, text);
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'First');
  return { git, write };
}

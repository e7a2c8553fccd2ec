// The hosts that the user's ssh config names. OpenSSH has no command that lists them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { literally } from '../../text.ts';
import type { Environment } from '../machine.ts';
import { parseDestination } from './config.ts';

function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function matching(pattern: string): string[] {
  const step = (dirs: string[], part: string) =>
    dirs.flatMap((dir) => {
      if (!/[*?]/.test(part)) return path.join(dir, part);
      const wild = literally(part).replaceAll('\\*', '.*').replaceAll('\\?', '.');
      const fits = new RegExp(`^${part.startsWith('.') ? '' : '(?!\\.)'}${wild}$`);
      const names = orNothing(() => fs.readdirSync(dir)).filter((name) => fits.test(name));
      return names.sort().map((name) => path.join(dir, name));
    });
  return pattern.split('/').reduce(step, ['/']);
}

function wordsOf(line: string): string[] {
  const words = line.replace(/^(\s*\w+)\s*=/, '$1 ').match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** In the order of the file, without patterns. */
export function offeredHosts(env: Environment): string[] {
  const home = env.HOME ?? os.homedir();
  const seen = new Set<string>();
  const hostsIn = (file: string): string[] => {
    if (seen.has(file)) return [];
    seen.add(file);
    return orNothing(() => fs.readFileSync(file, 'utf8').split('\n')).flatMap((line) => {
      const [keyword = '', ...values] = wordsOf(line);
      if (/^host$/i.test(keyword)) return values.filter((name) => parseDestination(name)?.host === name);
      if (!/^include$/i.test(keyword)) return [];
      const patterns = values.map((value) =>
        path.resolve(
          home,
          '.ssh',
          value.replace(/^~(?=\/)/, () => home),
        ),
      );
      return patterns.flatMap(matching).flatMap(hostsIn);
    });
  };
  return [...new Set(hostsIn(env.OCTOPUS_SSH_CONFIG || path.join(home, '.ssh/config')))];
}

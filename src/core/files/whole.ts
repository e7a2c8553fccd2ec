// Files that are read in one piece. A cloned project or an agent can put a pipe, a device or gigabytes under any name.
import fs from 'node:fs';
import { Failure, hasCode } from '../failure.ts';

/** Far above the largest real one, which is Claude Code's own record of its projects. */
export const WHOLE_FILE_BYTES = 64 * 2 ** 20;

export const notWhole = (file: string, mostBytes: number): Failure =>
  Object.assign(new Failure('failed', `${file} is not a file of at most ${mostBytes / 2 ** 20} MB.`), {
    code: 'EFBIG',
  });

/** For a `catch`. A file that is too large for us must not pass for none: an agent's program may still act on it. */
export function unlessTooLarge<T>(error: unknown, fallback: T): T {
  if (hasCode(error, 'EFBIG')) throw error;
  return fallback;
}

export function readWhole(file: string, mostBytes = WHOLE_FILE_BYTES): Buffer {
  const stats = fs.statSync(file);
  const isBounded = stats.isFile()
    ? stats.size <= mostBytes
    : stats.isDirectory() || fs.realpathSync(file) === '/dev/null';
  if (!isBounded) throw notWhole(file, mostBytes);
  return fs.readFileSync(file);
}

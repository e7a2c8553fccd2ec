// Read, Grep and Glob, for a program whose only way to read is its shell, once the shell has been taken away.
import readline from 'node:readline';
import { Failure } from '../failure.ts';
import { capture } from '../files/capture.ts';
import { binaryKind } from '../files/formats.ts';
import { infoAt, readPart, type Spot } from '../files/spot.ts';
import type { Environment, Machine } from '../machines/machine.ts';

/** About what a model should be given at once. */
const MOST_BYTES = 32_000;
const LONGEST_LINE = 2000;
const LARGEST_FILE = 100_000_000;
const TIMEOUT_MS = 60_000;
const SKIPPED = ['.git', 'node_modules'];

export interface Searcher {
  readonly machine: Machine;
  readonly env: Environment;
  readonly signal: AbortSignal;
}

export async function readLines(spot: Spot, from = 1, count = Infinity): Promise<string> {
  const [file, { kind, size }] = [spot.path, await infoAt(spot)];
  if (kind !== 'file') throw new Failure('failed', `${file} is not a file. Glob lists a folder.`);
  if (size > LARGEST_FILE) throw new Failure('failed', `${file} is over 100 MB. Search it with Grep.`);
  if (binaryKind(await readPart(spot, 0, 8192))) throw new Failure('failed', `${file} is not text.`);
  const input = await spot.machine.files.readStream(file);
  let [text, number] = ['', 0];
  try {
    for await (const line of readline.createInterface({ input, crlfDelay: Infinity })) {
      if (++number < from) continue;
      if (number - from >= count || text.length > MOST_BYTES) return `${text}(More follows, from line ${number}.)`;
      text += `${number}\t${line.slice(0, LONGEST_LINE)}${line.length > LONGEST_LINE ? '… (cut)' : ''}\n`;
    }
    return text.trimEnd() || `(It has ${number} lines.)`;
  } finally {
    input.destroy();
  }
}

async function search({ machine, env, signal }: Searcher, file: string, args: string[], dir: string): Promise<string> {
  const limits = { mostBytes: MOST_BYTES, timeoutMs: TIMEOUT_MS, signal, name: 'The search' };
  const { output, complaint, isCut } = await capture(machine, { file, args, dir, env }, limits);
  if (output.length === 0 && complaint) throw new Failure('failed', complaint.trim());
  const text = output.toString().replace(/^\.\//gm, '').trimEnd();
  return isCut ? `${text}\n(There is more. Narrow the search.)` : text || '(Nothing matches.)';
}

const isFolder = async (path: string, { machine }: Searcher) => (await infoAt({ machine, path })).kind === 'folder';

export async function grep(pattern: string, target: string, searcher: Searcher): Promise<string> {
  const [dir, start] = (await isFolder(target, searcher)) ? [target, '.'] : ['/', target];
  const skipped = SKIPPED.map((name) => `--exclude-dir=${name}`);
  return search(searcher, 'grep', ['-rnIE', '-D', 'skip', ...skipped, '-e', pattern, '--', start], dir);
}

/** In `find`, `*` crosses folders too. */
export async function glob(pattern: string, folder: string, searcher: Searcher): Promise<string> {
  if (!(await isFolder(folder, searcher))) throw new Failure('failed', `${folder} is not a folder.`);
  const [, before = pattern, choices = '', after = ''] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(pattern) ?? [];
  const paths = choices
    .split(',')
    .map((one) => `./${before}${one}${after}`.replace('././', './').replace(/\*\*\/?/g, '*'));
  const anyOf = (test: string, values: string[]) => ['(', ...values.flatMap((one) => ['-o', test, one]).slice(1), ')'];
  const args = ['.', ...anyOf('-name', SKIPPED), '-prune', '-o', '-type', 'f', ...anyOf('-path', paths), '-print'];
  return search(searcher, 'find', args, folder);
}

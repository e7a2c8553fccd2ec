// All that has changed below a path since the last commit, as lines to show.
import path from 'node:path';
import { messageOf } from '../failure.ts';
import type { Captured } from './capture.ts';
import { diskOf } from './disk.ts';
import { binaryKind } from './formats.ts';
import { parseStatus } from './git-status.ts';
import type { Git } from './git.ts';

export type Stage = 'staged' | 'not staged' | 'untracked';

export type DiffLine =
  | { readonly kind: 'file'; readonly text: string; readonly stage?: Stage }
  | { readonly kind: 'hunk' | 'remark'; readonly text: string }
  /** A removed line has its old number, and the others their new one. */
  | { readonly kind: 'added' | 'removed' | 'same'; readonly text: string; readonly number: number };

/** More than a person reads, and little enough to take in at once. */
export const MOST = { bytes: 2_000_000, lines: 20_000, newFiles: 200, lineCharacters: 4000 };
/** Each new file takes several round trips to a server. */
const READ_AHEAD = 8;
const CUT: DiffLine = { kind: 'remark', text: 'The rest is too long to show. Choose a smaller part, or use git diff.' };

const clipped = (text: string) => (text.length > MOST.lineCharacters ? `${text.slice(0, MOST.lineCharacters)}…` : text);

/** Reads `git diff --no-prefix --no-renames`, in which a file's header has its name twice. */
export function parseDiff(patch: string, stage?: Stage): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, isInHunk] = [0, 0, false];
  for (const line of patch.split(/\r?\n/, MOST.lines + 1)) {
    const [hunk, text] = [/^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line), clipped(line.slice(1))];
    if (line.startsWith('diff --git ')) {
      const names = line.slice('diff --git '.length);
      lines.push({ kind: 'file', text: names.slice(0, names.length >> 1), stage });
      isInHunk = false;
    } else if (hunk) {
      [before, after, isInHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      lines.push({ kind: 'hunk', text: clipped(line) });
    } else if (!isInHunk) {
      if (line.startsWith('Binary')) lines.push({ kind: 'remark', text: 'A binary file has changed.' });
      else if (/^(new|old|deleted) /.test(line)) lines.push({ kind: 'remark', text: line.replace(' mode 100644', '') });
    } else if (line[0] === '+') lines.push({ kind: 'added', text, number: after++ });
    else if (line[0] === '-') lines.push({ kind: 'removed', text, number: before++ });
    else if (line[0] === '\\') lines.push({ kind: 'remark', text: text.trim() });
    else if (line[0] === ' ') {
      lines.push({ kind: 'same', text, number: after++ });
      before++;
    }
  }
  return lines;
}

/** One that may have been cut short, which its last line then says. */
export function parseWholeDiff({ output, isCut }: Captured): DiffLine[] {
  const patch = String(output);
  return isCut || patch.split('\n', MOST.lines + 2).length > MOST.lines + 1
    ? [...parseDiff(patch), CUT]
    : parseDiff(patch);
}

/** As git has it, a link's content is where it leads. */
async function newContent({ machine }: Git, file: string, mostBytes: number): Promise<Buffer> {
  if ((await machine.files.lstat(file))?.kind === 'link') return Buffer.from(await machine.files.readLink(file));
  return (await diskOf(machine).open(file)).start(mostBytes);
}

function addedLines(content: Buffer): DiffLine[] {
  const kind = binaryKind(content);
  if (kind || content.length === 0) return [{ kind: 'remark', text: `${kind ?? 'An empty file'}.` }];
  const lines = new TextDecoder().decode(content).replace(/\r?\n$/, '');
  return lines.split(/\r?\n/, MOST.lines).map((text, at) => ({ kind: 'added', text: clipped(text), number: at + 1 }));
}

export async function changesBelow(git: Git, root: string, target: string): Promise<DiffLine[]> {
  const [staged, unstaged, status] = await Promise.all([
    git.diff('staged', target, MOST.bytes),
    git.diff('unstaged', target, MOST.bytes),
    git.status(target),
  ]);
  let lines = [...parseDiff(String(staged.output), 'staged'), ...parseDiff(String(unstaged.output), 'not staged')];
  let isCut = [staged, unstaged].some(
    ({ isCut, output }) => isCut || String(output).split('\n', MOST.lines + 1).length > MOST.lines,
  );
  let [bytesLeft, filesLeft] = [MOST.bytes, MOST.newFiles];
  const { files } = parseStatus(String(status.output), git.prefix);
  const names = [...files].flatMap(([name, { change }]) => (change === 'untracked' ? name : []));
  const reads: Promise<Buffer | Error>[] = [];
  for (const [at, name] of names.entries()) {
    if ((isCut ||= filesLeft-- === 0 || lines.length > MOST.lines)) break;
    lines.push({ kind: 'file', text: name, stage: 'untracked' });
    for (const ahead of names.slice(at + reads.length, at + READ_AHEAD))
      reads.push(newContent(git, path.join(root, ahead), bytesLeft).catch((error: unknown) => error as Error));
    const content = await reads.shift()!;
    if (Buffer.isBuffer(content)) {
      lines = lines.concat(addedLines(content.subarray(0, bytesLeft)));
      if (!binaryKind(content)) isCut = (bytesLeft -= content.length) <= 0;
    } else lines.push({ kind: 'remark', text: messageOf(content) });
  }
  return isCut || lines.length > MOST.lines ? [...lines.slice(0, MOST.lines), CUT] : lines;
}

// What a pane printed while we were not listening. bin/far.sh keeps it, in a new round each time that we attach.
import { helper, type Far } from '../far.ts';
import { quote } from '../script.ts';

export interface Position {
  readonly round: number;
  readonly offset: number;
}

export interface Piece extends Position {
  readonly size: number;
}

/** Of a flood that was missed, only so much of the end is fetched. */
const MOST_REPLAYED = 4 * 1024 * 1024;

const nameOf = ({ round, offset }: Piece) => `out.${round}.${offset}`;

/** The parts of files that follow `from`, and whether nothing is missing from them. */
export function planReplay(pieces: readonly Piece[], wholeRounds: readonly number[], from: Position, before: number) {
  let [next, isWhole] = [from, true];
  const parts: { name: string; skip: number; size: number }[] = [];
  for (let round = from.round; round < before; next = { round: ++round, offset: 0 }) {
    for (const piece of pieces.filter((one) => one.round === round)) {
      if (piece.offset > next.offset) [isWhole, parts.length] = [false, 0];
      const skip = Math.max(0, next.offset - piece.offset);
      if (skip >= piece.size) continue;
      parts.push({ name: nameOf(piece), skip, size: piece.size - skip });
      next = { round, offset: piece.offset + piece.size };
    }
    isWhole &&= wholeRounds.includes(round);
  }
  let excess = parts.reduce((sum, { size }) => sum + size, 0) - MOST_REPLAYED;
  isWhole &&= excess <= 0;
  const kept = parts.flatMap((part) => {
    const cut = Math.min(part.size, Math.max(0, excess));
    excess -= cut;
    return cut < part.size ? { ...part, skip: part.skip + cut, size: part.size - cut } : [];
  });
  return { parts: kept, isWhole };
}

/** tmux drops what it has not yet written when a round ends. We were listening by then, so `heard` ends with that. */
export function joinOverlapping(spooled: Buffer, heard: Buffer): Buffer {
  let shared = Math.min(spooled.length, heard.length);
  while (shared > 0 && spooled.compare(heard, 0, shared, spooled.length - shared) !== 0) shared--;
  return Buffer.concat([spooled, heard.subarray(shared)]);
}

export class Spool {
  constructor(
    private readonly far: Far,
    private readonly folder: string,
  ) {}

  /** Reads the rounds before `round`. Without `from`, it is only the modes that are wanted. */
  async read(from: Position | undefined, round: number) {
    const { far, folder } = this;
    const listed = await far.errands.run(helper(far, 'spooled', folder, round - 1));
    const pieces = [...listed.matchAll(/(\d+) out\.(\d+)\.(\d+)/g)]
      .map(([, size, number, offset]) => ({ size: Number(size), round: Number(number), offset: Number(offset) }))
      .filter((piece) => piece.round < round)
      .sort((a, b) => a.round - b.round || a.offset - b.offset);
    const wholeRounds = [...listed.matchAll(/whole\.(\d+)/g)].map(([, number]) => Number(number));
    const { parts, isWhole } = from ? planReplay(pieces, wholeRounds, from, round) : { parts: [], isWhole: false };
    const inFolder = (script: string) => far.errands.bytes(`cd ${quote(folder)} && { ${script}\n}`);
    const [bytes, modes] = await Promise.all([
      parts.length > 0
        ? inFolder(parts.map(({ name, skip }) => `tail -c +${skip + 1} ${name}`).join('\n'))
        : Buffer.alloc(0),
      isWhole ? '' : inFolder(helper(far, 'modes', '.', ...pieces.map(nameOf))),
    ]);
    const marks = wholeRounds.filter((one) => one < round).map((one) => `whole.${one}`);
    /** For when they have been shown. */
    const discard = () => void inFolder(helper(far, 'retire', '.', ...pieces.map(nameOf), ...marks)).catch(() => {});
    return { bytes, isWhole, modes: String(modes).replaceAll('\n', ''), discard };
  }
}

import MarkdownIt, { type Env } from 'markdown-it';
import type { Range } from '../../../../core/files/lines.ts';
import { withoutControls } from '../../../../core/text.ts';
import { span } from '../../../screen/text.ts';
import type { Block, Document } from '../reader/document.ts';
import { layOutTokens } from './blocks.ts';
import { CHUNK_BYTES, chunksOf, TABLE_RULE, type Chunk } from './chunks.ts';

/** The parser leaves out what lies deeper than this, so such text is shown as it was written. */
const MOST_NESTING = 40;
/** So is a wider table: the parser fills out short rows, so a few bytes can make a great many cells. */
const MOST_COLUMNS = 32;
/** Links that are defined in another chunk are looked for in a text up to this size. */
const REFERENCES_BYTES = 500_000;
const FRONT_MATTER = /^---\n((?:[\w-]+:.*\n)(?:.*\n)*?)---(?=\n|$)/;

// HTML stays text, as `Map<string, T>` must; and an address is only shown, so it stays as it was written.
const parser = new MarkdownIt({ html: false, maxNesting: MOST_NESTING });
parser.normalizeLink = parser.normalizeLinkText = (address) => address;

export class MarkdownDocument implements Document {
  readonly isMarkup = true;
  readonly size: number;
  readonly #env: Env = {};

  private constructor(
    private readonly bytes: Buffer,
    private readonly chunks: readonly Chunk[],
  ) {
    this.size = bytes.length;
    if (chunks.length > 1 && this.size <= REFERENCES_BYTES) {
      const definitions = String(bytes).match(/^\[[^\]\n]+\]: .*$/gm) ?? [];
      parser.parse(definitions.join('\n\n').slice(0, CHUNK_BYTES), this.#env);
    }
  }

  /** What an `earlier` text of the same note or file shares with it is not gone through again. */
  static async of(bytes: Buffer, earlier?: MarkdownDocument): Promise<MarkdownDocument> {
    const hasOnlyGrown = earlier?.bytes.equals(bytes.subarray(0, earlier.size));
    return new MarkdownDocument(bytes, await chunksOf(bytes, hasOnlyGrown ? earlier?.chunks : []));
  }

  around(at: number): Chunk {
    let [low, high] = [0, this.chunks.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.chunks[middle]!.end <= at) low = middle + 1;
      else high = middle;
    }
    return this.chunks[low]!;
  }

  source({ start, end }: Range): string {
    return withoutControls(new TextDecoder().decode(this.bytes.subarray(start, end)));
  }

  layOut(range: Range, block: Block): void {
    const { opening, hasGap, start } = this.around(range.start);
    const own = this.source(range);
    const text = start === 0 ? own.replace(FRONT_MATTER, '~~~~\n$1~~~~') : own;
    const whole = withoutControls(Buffer.from(opening, 'latin1').toString()) + text;
    layOutMarkdown(whole, own, block, { references: { ...this.#env.references } });
    if (hasGap) block.line([]);
  }
}

/** One chunk. `whole` has its opening before it, and `own` is shown as it is if that cannot be rendered. */
export function layOutMarkdown(whole: string, own: string, block: Block, env: Env = {}): void {
  const isTooWide = whole
    .split('\n')
    .some((line) => line.split('|').length > MOST_COLUMNS + 2 && TABLE_RULE.test(line.replaceAll('>', '')));
  const tokens = isTooWide ? undefined : parser.parse(whole, env);
  if (tokens?.every(({ level }) => level < MOST_NESTING - 1)) layOutTokens(tokens, block);
  else for (const line of own.trimEnd().split('\n')) block.line([span(line)]);
}

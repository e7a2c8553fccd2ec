// Reads a file as whatever it is.
import type { OpenFile } from '../../../core/files/disk.ts';
import { binaryKind, pictureHeader } from '../../../core/files/formats.ts';
import { bytesOf, type Bytes } from '../../../core/files/open-file.ts';
import { decodePicture, uprightSize } from '../../../core/files/picture.ts';
import type { Machine } from '../../../core/machines/machine.ts';
import { NOTE_BYTES } from '../../../core/notes/notes.ts';
import { byteSize } from '../../../core/text.ts';
import { Picture } from './picture.ts';

export type Content =
  | { readonly kind: 'notice'; readonly text: string; readonly more?: string; readonly facts?: string }
  | { readonly kind: 'picture'; readonly picture: Picture; readonly facts: string }
  | {
      readonly kind: 'text';
      readonly bytes: Bytes;
      readonly facts: string;
      /** All of it, for Markdown that is not too large to render. */
      readonly markdown?: Buffer;
      /** Which file it is, and how it ended, to tell later that it has only grown. */
      readonly inode: number;
      readonly ending: Buffer;
    };

/** A file up to this size is read whole. */
const WHOLE_BYTES = 1024 * 1024;
const ENDING_BYTES = 1024;
const MARKDOWN = /\.(md|markdown|mdown|mkd)$/i;

const endingAt = (bytes: Bytes, size: number) => Buffer.from(bytes.read(Math.max(0, size - ENDING_BYTES), size));

/** As a log does. Only for a large file, where counting its lines again would be slow. */
export const hasOnlyGrown = (before: Content | undefined, now: Content): boolean =>
  before?.kind === 'text' &&
  now.kind === 'text' &&
  before.inode === now.inode &&
  before.bytes.size > WHOLE_BYTES &&
  before.bytes.size < now.bytes.size &&
  before.ending.equals(endingAt(now.bytes, before.bytes.size));

/** Pictures are decoded on `machine`, wherever they come from. */
export async function readContent(
  name: string,
  file: OpenFile,
  machine: Machine,
  signal: AbortSignal,
): Promise<Content> {
  const { size, inode } = file;
  const start = await file.start(WHOLE_BYTES);
  const facts = byteSize(size);
  const header = pictureHeader(start);
  if (header) {
    const picture = new Picture(
      await decodePicture({ whole: () => file.whole(), bytes: size, header }, machine, signal),
    );
    return { kind: 'picture', picture, facts: `${uprightSize(header).join('x')}  ${facts}` };
  }
  const encoding = size <= NOTE_BYTES && { fffe: 'utf-16le', feff: 'utf-16be' }[start.toString('hex', 0, 2)];
  const kind = !encoding && binaryKind(start);
  if (kind) return { kind: 'notice', text: `${kind} of ${facts}.`, more: 'It cannot be shown here.', facts };
  if (start.length === 0) return { kind: 'notice', text: 'This file is empty.', facts };
  const isMarkdown = MARKDOWN.test(name) && size <= NOTE_BYTES;
  const raw = size <= WHOLE_BYTES ? start : isMarkdown || encoding ? await file.start(size) : undefined;
  const whole = encoding ? Buffer.from(new TextDecoder(encoding).decode(raw)) : raw;
  const bytes = whole ? bytesOf(whole) : await file.bytes();
  return {
    kind: 'text',
    bytes,
    facts: !whole && bytes.size < size ? `first ${byteSize(bytes.size)} of ${facts}` : facts,
    markdown: isMarkdown ? whole : undefined,
    inode,
    ending: endingAt(bytes, size),
  };
}

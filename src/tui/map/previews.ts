// The last lines of cards, for the nearest zoom. Only cards that were drawn are watched.
import type { Card, CardOf, TerminalCard } from '../../core/canvas/model.ts';
import { isShellNow } from '../../core/cards/presence.ts';
import { cloudLockText } from '../../core/cloud.ts';
import type { Core } from '../../core/core.ts';
import { Owner, type Dispose } from '../../core/events.ts';
import { messageOf } from '../../core/failure.ts';
import { diskOf, type Disk } from '../../core/files/disk.ts';
import {
  BOLD,
  CODE_POINT,
  COLOR,
  DIM,
  IS_CLUSTER,
  textOf,
  usedCols,
  WIDTH_SHIFT,
  WORDS_PER_CELL,
  type CellRow,
} from '../../core/terminal/cells.ts';
import type { Picture } from '../../core/terminal/picture.ts';
import type { Terminal } from '../../core/terminal/terminal.ts';
import { byteSize, oneLine, withoutControls } from '../../core/text.ts';
import { accessText, isWhatsApp } from '../../core/whatsapp.ts';
import type { Drawings } from '../../portals/draw/drawings.ts';
import { span, type Span, type Text } from '../screen/text.ts';

/** More than any box shows. */
const MOST_COLS = 64;
const NOTE_TAIL_BYTES = 4096;
const MOST_ENTRIES = 200;
/** Rules, spinners and empty prompts say nothing. */
const HAS_WORDS = /[\p{L}\p{N}]/u;

function spansOf(row: CellRow): Span[] {
  const spans: Span[] = [];
  for (let col = 0, used = usedCols(row); col < used && spans.length < MOST_COLS; col++) {
    const [content = 0, fg = 0, bg = 0] = row.words.subarray(col * WORDS_PER_CELL);
    if (content >>> WIDTH_SHIFT === 0) continue;
    const text = content & IS_CLUSTER ? (row.clusters[col] ?? '') : String.fromCodePoint(content & CODE_POINT || 0x20);
    // Backgrounds are left out, so a colour that was chosen to lie on one is too.
    const style = { fg: bg & COLOR ? 0 : fg & COLOR, bold: (fg & BOLD) !== 0, dim: (bg & DIM) !== 0 };
    if (spans.length > 0 || text !== ' ') spans.push(span(text, style));
  }
  return spans.slice(0, spans.findLastIndex(({ text }) => text !== ' ') + 1);
}

/** From its input box down, an agent's screen is always the same. Claude Code hides the cursor, and has a prompt mark. */
function inputRowOf(picture: Picture): number {
  if (picture.cursor.isVisible) return picture.cursor.y;
  for (let y = picture.size.rows - 1; y >= 0; y--) if (textOf(picture.row(y)).text.startsWith('❯')) return y;
  return picture.size.rows;
}

export class Previews {
  #watched = new Map<Terminal, Dispose>();
  #shown = new Set<Terminal>();
  /** What was read from the disk, by card. */
  readonly #read = new Map<string, string[]>();
  readonly #owner = new Owner();

  constructor(
    private readonly core: Core,
    private readonly drawings: Drawings,
    private readonly onChange: () => void,
  ) {
    this.#owner.own(
      core.notes.changed.on((id) => this.#read.delete(id)),
      drawings.changed.on((id) => this.#read.delete(id) && onChange()),
    );
  }

  readonly linesOf = (card: Card, rows: number): Text[] => {
    switch (card.kind) {
      case 'shell':
      case 'agent':
        return this.#screenOf(card, rows);
      case 'note':
        return this.#once(card, () => {
          const tail = this.core.notes.peek(card.id).subarray(-NOTE_TAIL_BYTES).toString();
          return withoutControls(tail).split('\n').map(oneLine).filter(Boolean);
        }).slice(-rows);
      case 'draw':
        return this.#awaited(card, () => wordsIn(this.drawings, card.id)).slice(0, rows);
      case 'file':
        return this.#later(card, async (disk) => [byteSize((await disk.open(card.path)).size)]);
      case 'portal':
        if (isWhatsApp(card)) return accessText(card).split(' · ').slice(0, rows);
        return [card.title, card.url?.replace(/^https?:\/\//, '') ?? 'No page yet']
          .flatMap((line) => (line ? oneLine(line.slice(0, 200)) : []))
          .slice(0, rows);
      case 'session':
        return [card.folder, ...(this.core.cards.program(card.id)?.outside?.gist ?? [])].slice(-rows);
      case 'cloud':
        return [card.account ?? 'Not signed in', cloudLockText(card)].slice(0, rows);
      case 'tree':
        return this.#later(card, (disk) => entriesOf(disk, card.path)).slice(0, rows);
    }
  };

  /** Call it after each drawing. */
  settle(): void {
    for (const [terminal, unwatch] of this.#watched) {
      if (!this.#shown.has(terminal) && this.#watched.delete(terminal)) unwatch();
    }
    this.#shown.clear();
  }

  dispose(): void {
    this.#shown.clear();
    this.settle();
    this.#owner.dispose();
  }

  #screenOf(card: TerminalCard, rows: number): Text[] {
    const { cards } = this.core;
    const terminal = cards.program(card.id)?.terminal;
    if (!terminal) return [oneLine(cards.failure(card.id)?.slice(0, 200) ?? '')];
    this.#shown.add(terminal);
    if (!this.#watched.has(terminal)) this.#watched.set(terminal, terminal.changed.on(this.onChange));
    const { picture } = terminal.emulator;
    const hasInput = !isShellNow(card, cards) && !cards.program(card.id)?.agent?.conversation;
    const isAtInput = hasInput && cards.state(card.id) !== 'waiting';
    const lines: Text[] = [];
    for (let y = (isAtInput ? inputRowOf(picture) : picture.size.rows) - 1; y >= 0 && lines.length < rows; y--) {
      const row = picture.row(y);
      if (HAS_WORDS.test(textOf(row).text)) lines.unshift(spansOf(row));
    }
    return lines;
  }

  #later(card: CardOf<'file' | 'tree'>, read: (disk: Disk) => Promise<string[]>): string[] {
    return this.#awaited(card, () => read(diskOf(this.core.machines.get(card.machine))));
  }

  /** Empty until the answer has come. */
  #awaited(card: Card, read: () => Promise<string[]>): string[] {
    return this.#once(card, () => {
      void read()
        .catch((error: unknown) => [messageOf(error)])
        .then((lines) => {
          this.#read.set(card.id, lines.map(oneLine));
          this.onChange();
        });
      return [];
    });
  }

  #once({ id }: Card, read: () => string[]): string[] {
    try {
      if (!this.#read.has(id)) this.#read.set(id, read());
    } catch (error) {
      this.#read.set(id, [oneLine(messageOf(error))]);
    }
    return this.#read.get(id)!;
  }
}

async function wordsIn(drawings: Drawings, id: string): Promise<string[]> {
  const texts = (await drawings.get(id)).scene.elements.filter(({ isDeleted, text }) => !isDeleted && text);
  return texts.slice(0, MOST_ENTRIES).map(({ text }) => text!.slice(0, 200));
}

/** Stops early, since a folder may be huge. */
async function entriesOf(disk: Disk, path: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { name, kind } of disk.entries(path)) {
    if (!name.startsWith('.') && names.push(name + (kind === 'folder' ? '/' : '')) === MOST_ENTRIES) break;
  }
  return names.sort();
}

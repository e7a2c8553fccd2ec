// A document as lines of text and items, in reading order. It stops as soon as it has as much as was asked for.
import type { Item, Line, Outline, OutlineOrder } from '../page-api.ts';
import { elementOf, FIELDS, itemOf, roleOf } from './items.ts';
import { childrenOf, focused, isVisible, squeezed } from './tree.ts';

const SKIPPED = /^(script|style|template|noscript|head|datalist)$/;
/** A brief outline shows this many rows of a longer list, from where it is scrolled to. */
const LIST = { longest: 100, shown: 50 };
const LONGEST_NAME = 120;
const MOST_MATCHES = 100;
/** What an item's role and reference add. */
const ITEM_CHARACTERS = 20;

type Piece = string | { element: Element; isGroup: boolean };

interface Around {
  readonly block: Element;
  readonly heading?: number;
  readonly isPointer: boolean;
  /** The top edge of what it scrolls in. */
  readonly top: number;
}

export class Outliner {
  readonly #lines: Line[] = [];
  #pieces: Piece[] = [];
  #isListed = false;
  #room: number;

  constructor(private readonly order: OutlineOrder) {
    this.#room = order.mostCharacters;
  }

  outline(): Outline {
    const { within } = this.order;
    const root = within === undefined ? document.documentElement : elementOf(within);
    if (root) {
      const around = { block: root, isPointer: false, top: 0 };
      this.#visit(root, around);
      this.#endLine(around);
    }
    return { lines: this.#lines, isCut: this.#room < 0 };
  }

  #visit(element: Element, outer: Around): void {
    if (SKIPPED.test(element.localName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    // A file field is often hidden behind a button, and can be used all the same.
    if (display === 'none' && !element.matches('input[type=file]')) return;
    const isCell = display === 'table-cell';
    const isBlock = !isCell && !/^(inline|contents|none|ruby)/.test(display) && !this.#isInRow(element);
    if (this.order.isFromView && isBlock && element.getBoundingClientRect().bottom < 0) return;
    if (isBlock || element.localName === 'br') this.#endLine(outer);
    else if (display !== 'inline') this.#pieces.push(isCell && element.previousElementSibling ? ' | ' : ' ');

    const isPointer = style.cursor === 'pointer';
    const isClickable = isPointer && !outer.isPointer && element.localName !== 'label';
    const [role, isShown] = [roleOf(element), style.visibility === 'visible'];
    const around: Around = {
      block: isBlock ? element : outer.block,
      heading: Number(/^h([1-6])$/.exec(element.localName)?.[1]) || outer.heading,
      isPointer,
      top: /auto|scroll/.test(style.overflowY) ? Math.max(0, element.getBoundingClientRect().top) : outer.top,
    };
    if (display === 'list-item' && element.localName === 'li') this.#isListed = true;
    let hasInside = true;
    if (role === 'frame') {
      hasInside = false;
      if (isShown && element.clientWidth > 1 && element.clientHeight > 1) this.#addFrame(element, outer);
    } else if ((role ?? isClickable) && isShown) {
      hasInside = !element.matches(FIELDS) && role !== 'textbox' && holdsMore(element);
      this.#pieces.push({ element, isGroup: hasInside });
    } else if (element instanceof HTMLImageElement && element.alt && isShown) this.#pieces.push(` [${element.alt}] `);
    if (hasInside) this.#visitChildren(element, around, isShown && style.whiteSpace);
    if (isBlock) this.#endLine(around);
    else if (display !== 'inline') this.#pieces.push(' ');
  }

  /** A few small things side by side, as in a toolbar, read as one line. */
  #isInRow(element: Element): boolean {
    const parent = element.parentElement;
    // Counting a long list's children for each of them would take its square.
    if (!parent || parent.children.item(12) || /^h\d$/.test(element.localName)) return false;
    const { display, flexDirection } = getComputedStyle(parent);
    return display.endsWith('flex') && flexDirection === 'row' && element.getBoundingClientRect().height < 60;
  }

  #visitChildren(element: Element, around: Around, whiteSpace: string | false): void {
    let children = childrenOf(element);
    let after = 0;
    if (this.order.isBrief && element.childElementCount > LIST.longest && element !== document.body) {
      const rows = children.filter((child) => child instanceof Element);
      const inView = rows.findIndex((row) => row.getBoundingClientRect().bottom > around.top);
      const first = Math.max(0, Math.min(inView < 0 ? Infinity : inView, rows.length - LIST.shown));
      children = rows.slice(first, first + LIST.shown);
      after = rows.length - first - children.length;
      if (first > 0) this.#remark(`${first} rows above`, around);
    }
    for (const child of children) {
      if (this.#room < 0) return;
      if (child instanceof Element) this.#visit(child, around);
      else if (child instanceof Text && whiteSpace) this.#addText(child.data, whiteSpace, around);
    }
    if (after > 0) this.#remark(`${after} more rows; scroll to them, or use find`, around);
  }

  #addText(text: string, whiteSpace: string, around: Around): void {
    if (!/^(pre|break-spaces)/.test(whiteSpace)) return void this.#pieces.push(text);
    text.split('\n').some((line, at) => {
      if (at > 0) this.#endLine(around);
      this.#pieces.push(line.replace(/^[ \t]+/, (indent) => '\u2002'.repeat(indent.length)));
      return this.#room < 0;
    });
  }

  #addFrame(element: Element, around: Around): void {
    this.#endLine(around);
    if (isVisible(element)) this.#lines.push({ pieces: [itemOf(element)] });
  }

  #remark(text: string, around: Around): void {
    this.#endLine(around);
    this.#lines.push({ pieces: [`… ${text}`], isRemark: true });
  }

  #endLine({ block, heading }: Around): void {
    const [raw, { isBrief, having }] = [this.#pieces, this.order];
    if (raw.length === 0) return;
    this.#pieces = [];
    const hasItem = raw.some((piece) => typeof piece !== 'string');
    if (!hasItem && (raw as string[]).every((text) => !text.trim())) return;
    const isListed = this.#isListed || undefined;
    this.#isListed = false;
    if (this.#room < 0 || (isBrief && !hasItem && !heading && !block.closest('[role=alert], [role=status]'))) return;
    if (having !== undefined && !plainText(raw).includes(having)) return;

    const pieces: (string | Item)[] = [];
    for (const piece of raw) {
      const last = pieces.at(-1);
      if (typeof piece !== 'string')
        pieces.push(
          withCaret({ ...itemOf(piece.element, 'clickable'), isGroup: piece.isGroup || undefined }, piece.element),
        );
      else if (typeof last === 'string') pieces[pieces.length - 1] = last + piece;
      else pieces.push(piece);
    }
    if (having !== undefined && !hasItem) pieces.push({ ...itemOf(block, 'text'), isGroup: true });
    const kept = pieces.flatMap((piece): (string | Item)[] => {
      if (this.#room < 0) return [];
      const text = typeof piece === 'string' ? excerpt(piece.replace(/[ \t\r\n]+/g, ' '), this.order) : undefined;
      const room = this.#room;
      this.#room -= text?.length ?? ITEM_CHARACTERS + (piece as Item).name.length + ((piece as Item).href?.length ?? 0);
      return [text?.slice(0, room) ?? piece];
    });
    this.#lines.push({ pieces: kept, heading, isListed });
    if (having !== undefined && this.#lines.length >= MOST_MATCHES) this.#room = -1;
  }
}

const holdsMore = (element: Element): boolean =>
  element.childElementCount > 0 &&
  (element.querySelector(`${FIELDS}, button, a[href]`) !== null || squeezed(element.textContent).length > LONGEST_NAME);

function plainText(pieces: readonly Piece[]): string {
  const wordsOf = ({ element }: { element: Element }) =>
    element.matches(FIELDS) || !element.textContent.trim() || element.hasAttribute('aria-label')
      ? ` ${[itemOf(element).name, itemOf(element).value, element.textContent].join(' ')} `
      : element.textContent;
  return squeezed(pieces.map((piece) => (typeof piece === 'string' ? piece : wordsOf(piece))).join('')).toLowerCase();
}

function excerpt(text: string, { isBrief, having }: OutlineOrder): string {
  const most = having === undefined ? (isBrief ? LONGEST_NAME : Infinity) : 2 * LONGEST_NAME;
  if (text.length <= most) return text;
  const start = Math.max(0, text.toLowerCase().indexOf(having ?? '') - LONGEST_NAME / 2);
  return `${start > 0 ? '…' : ''}${text.slice(start, start + most)}…`;
}

const withCaret = (item: Item, element: Element): Item =>
  element === focused() && /^(textbox|password)$/.test(item.role)
    ? { ...item, caret: (element as HTMLInputElement).selectionStart ?? item.value?.length ?? 0 }
    : item;

// Lays out the parser's flat list of tokens. Nesting is a stack of margins, so depth costs no recursion.
import type { Token } from 'markdown-it';
import type { Style } from '../../../screen/style.ts';
import { span, widthOf, type Span, type Text } from '../../../screen/text.ts';
import type { Block, Margin } from '../reader/document.ts';
import { inlineLines } from './inline.ts';
import { layOutTable, type TableCell } from './table.ts';

/** A quote or an item of a list. Its mark goes on its first row only. */
interface Container {
  mark: Text;
  copied: string;
  readonly rest: Text;
  readonly copiedRest: string;
  readonly style?: Style;
}

const BULLETS = ['•', '◦'];
const TASK = /^\[([ xX])\](?: |$)/;

class Writer {
  readonly #containers: Container[] = [];
  /** For each open list, the number of its next item if it has numbers. */
  readonly #lists: (number | undefined)[] = [];
  #table: TableCell[][] | undefined;
  #wantsGap = false;

  constructor(private readonly block: Block) {}

  take(token: Token, before: Token | undefined, [, inside]: readonly Token[]): void {
    const { theme } = this.block;
    switch (token.type) {
      case 'blockquote_open': {
        const bar = span('▌ ', theme.faint);
        return this.#open({ mark: bar, rest: bar, copied: '> ', copiedRest: '> ', style: theme.muted });
      }
      case 'bullet_list_open':
      case 'ordered_list_open':
        return void this.#lists.push(token.tag === 'ol' ? Number(token.attrGet('start') ?? 1) : undefined);
      case 'list_item_open':
        return this.#openItem(inside);
      case 'list_item_close':
        if (before?.type === 'list_item_open') this.block.line([], this.#margin());
        return void this.#containers.pop();
      case 'blockquote_close':
        this.#containers.pop();
        return void (this.#wantsGap = true);
      case 'bullet_list_close':
      case 'ordered_list_close':
        this.#lists.pop();
        return void (this.#wantsGap ||= this.#lists.length === 0);
      case 'inline':
        return this.#inline(token.children ?? [], before!);
      case 'fence':
      case 'code_block':
        return this.#code(token.content);
      case 'hr':
        this.#gap();
        return this.#rule('─', theme.faint, Infinity);
      case 'table_open':
        return void (this.#table = []);
      case 'tr_open':
        return void this.#table?.push([]);
      case 'table_close':
        this.#gap();
        layOutTable(this.#table!, this.block, () => this.#margin(), this.#cols);
        [this.#table, this.#wantsGap] = [undefined, true];
    }
  }

  get #cols(): number {
    return Math.max(1, this.block.cols - widthOf(this.#containers.map(({ rest }) => rest)));
  }

  /** Text keeps half the width, however deep it lies. */
  #open(container: Container): void {
    this.#gap();
    const fits = this.#cols - widthOf(container.rest) >= this.block.cols / 2;
    this.#containers.push(fits ? container : { ...container, mark: '', rest: '' });
  }

  #openItem(inside: Token | undefined): void {
    const { theme } = this.block;
    const number = this.#lists.at(-1);
    if (number !== undefined) this.#lists[this.#lists.length - 1] = number + 1;
    const first = inside?.children?.[0];
    const task = first?.type === 'text' && TASK.test(inside!.content) ? TASK.exec(first.content) : null;
    if (task) first!.content = first!.content.slice(task[0].length);
    const isDone = task !== null && task[1] !== ' ';
    const label = number === undefined ? (task ? '' : `${BULLETS[(this.#lists.length - 1) % 2]} `) : `${number}. `;
    const mark = [
      span(label, theme.accent),
      task !== null && (isDone ? span('✓ ', theme.good) : span('□ ', theme.accent)),
    ];
    const copied = number === undefined ? '- ' : label;
    this.#open({
      mark,
      rest: ' '.repeat(widthOf(mark)),
      copied: copied + (task?.[0] ?? ''),
      copiedRest: ' '.repeat(copied.length),
      style: isDone ? theme.muted : undefined,
    });
  }

  /** For the next line. */
  #margin(): Margin {
    const containers = this.#containers;
    const margin = {
      first: containers.map(({ mark }) => mark),
      rest: containers.map(({ rest }) => rest),
      copied: containers.map(({ copied }) => copied).join(''),
    };
    for (const container of containers) [container.mark, container.copied] = [container.rest, container.copiedRest];
    return margin;
  }

  #gap(): void {
    if (this.#wantsGap) this.block.line([], { first: this.#containers.map(({ rest }) => rest) });
    this.#wantsGap = false;
  }

  #rule(character: string, style: Style, cols: number): void {
    this.block.row([this.#margin().first, span(character.repeat(Math.min(cols, this.#cols)), style)]);
    this.#wantsGap = true;
  }

  #inline(tokens: readonly Token[], opener: Token): void {
    const { theme } = this.block;
    const level = opener.type === 'heading_open' ? Number(opener.tag[1]) : 0;
    const isStrong = opener.tag === 'th' || level > 0;
    const style = level === 1 || level === 2 ? theme.key : isStrong ? theme.strong : this.#containers.at(-1)?.style;
    const lines = inlineLines(tokens, theme, level > 3 ? { ...style, italic: true } : style);
    if (this.#table) {
      const alignment = String(opener.attrGet('style'));
      const align = alignment.endsWith('right') ? 1 : alignment.endsWith('center') ? 0.5 : 0;
      return void this.#table.at(-1)!.push({ parts: lines.flat(), align });
    }
    this.#gap();
    for (const line of lines) this.block.line(line, this.#margin());
    if (level === 1) this.#rule('━', theme.accent, widthOf(lines[0]));
    // The paragraphs of a tight list are hidden ones.
    this.#wantsGap = !opener.hidden;
  }

  /** On a band of colour; or, where the terminal's background is not known, in one. */
  #code(content: string): void {
    const { theme } = this.block;
    const { bg } = theme.selected;
    this.#gap();
    for (const line of content.replace(/\n$/, '').split('\n')) {
      const { first, rest } = this.#margin();
      const part: Span = span(line, bg === undefined ? theme.cable : undefined);
      const band = bg === undefined ? undefined : { x: widthOf(first), style: { bg } };
      this.block.line([part], { first: [first, ' '], rest: [rest, ' '], band });
    }
    this.#wantsGap = true;
  }
}

export function layOutTokens(tokens: readonly Token[], block: Block): void {
  const writer = new Writer(block);
  tokens.forEach((token, at) => writer.take(token, tokens[at - 1], tokens.slice(at + 1, at + 3)));
}

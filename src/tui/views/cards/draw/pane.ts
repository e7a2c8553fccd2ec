// A drawing in its pane: what is in view, what is chosen, and a move that is under way.
import { oneLine } from '../../../../core/text.ts';
import { Board } from '../../../../portals/draw/board.ts';
import type { Drawing } from '../../../../portals/draw/drawing.ts';
import { adoptTexts, updateElement } from '../../../../portals/draw/edits.ts';
import { boxOf, centreOf, endsOf, isLinear, type Element, type Point } from '../../../../portals/draw/element.ts';
import type { Scene } from '../../../../portals/draw/scene.ts';
import type { Pointer } from '../../../input/pointer.ts';
import type { Surface } from '../../../screen/surface.ts';
import { span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { drawNotice } from '../notice.ts';
import { Cells } from './cells.ts';
import { Edits } from './edits.ts';
import type { Projection } from './projection.ts';
import { Rendered } from './rendered.ts';

/** Keys that move an element in quick succession are one step. */
const MOVE_SETTLES_MS = 400;
/** Elements whose middles are this near in height are on one line, for the order of Tab. */
const LINE = 40;
const WHEEL = { cols: 6, rows: 3 };

export class DrawPane {
  readonly edits: Edits;
  readonly #cells: Cells;
  readonly #rendered: Rendered;
  #prefersText = false;
  #chosen: string | undefined;
  #stored: { scene: Scene; board: Board } | undefined;
  #move: { id: string; x: number; y: number; shown?: Board; isSent?: boolean } | undefined;
  #moveTimer: NodeJS.Timeout | undefined;
  /** Where the button went down, and where the middle of the element that it took was. */
  #grip: { x: number; y: number; middle?: Point } | undefined;
  #size = { cols: 0, rows: 0 };
  #mustReveal = false;
  /** What the view was last started at. */
  #start: { id: string | undefined; projection: Projection } | undefined;

  constructor(
    private readonly view: View,
    id: string,
    private readonly drawing: Drawing,
  ) {
    this.#cells = new Cells(view);
    this.#rendered = new Rendered(view);
    this.edits = new Edits(view, id, this);
  }

  /** As it is stored. */
  get board(): Board {
    const { scene } = this.drawing;
    if (this.#stored?.scene !== scene) {
      this.#stored = { scene, board: new Board(scene) };
      adoptTexts(this.#stored.board);
      if (this.#move) this.#move.shown = undefined;
    }
    return this.#stored.board;
  }

  get chosen(): Element | undefined {
    return this.board.get(this.#chosen);
  }

  get more(): string {
    return this.#projection.more;
  }

  get #wantsPicture(): boolean {
    return !this.#prefersText && !this.#rendered.problem && this.#rendered.picture.medium !== 'blocks';
  }

  get #projection(): Projection {
    return this.#wantsPicture && this.#rendered.isReady ? this.#rendered : this.#cells;
  }

  draw(inside: Surface): void {
    const { theme } = this.view;
    const canvas = inside.part({ rows: inside.rows - Number(inside.rows > 5) });
    const board = this.#shownBoard();
    const showing = { board, chosen: this.#chosen, isMoving: this.#move !== undefined };
    this.#size = { cols: canvas.cols, rows: canvas.rows };
    if (board.live.length === 0)
      drawNotice(canvas, theme, 'This drawing is empty.', 'You, and agents cabled to it, can draw here.');
    else {
      // Text stands in until the first picture has come.
      if (this.#wantsPicture && !this.#rendered.isReady) this.#rendered.draw(canvas, showing);
      this.#projection.draw(canvas, showing);
      if (this.#reveal()) this.#projection.draw(canvas, showing);
    }
    canvas.onPointer((pointer) => this.#point(pointer));

    const [{ problem, steps, rev }, { chosen }] = [this.drawing, this];
    const last = steps.at(-1);
    const news = problem
      ? span(
          `The file cannot be read, so this is its last good revision: ${oneLine(problem.replace(`${this.drawing.file}, `, ''))}`,
          theme.bad,
        )
      : span(
          `rev ${rev}${last ? ` · ${last.by.kind === 'user' ? 'You' : last.by.name} ${last.what}` : ''}`,
          theme.muted,
        );
    inside
      .part({ y: canvas.rows })
      .inset(1)
      .spread(0, news, chosen && !problem && span(oneLine(`${chosen.type} ${chosen.id}`).slice(0, 30), theme.accent));
  }

  choose(id: string | undefined): void {
    void this.settle();
    [this.#chosen, this.#mustReveal] = [id, true];
    this.view.changed.emit();
  }

  /** In reading order, arrows last. */
  chooseNext(step: 1 | -1): void {
    const order = this.board.things
      .map((one) => ({ id: one.id, isLine: Number(isLinear(one)), middle: centreOf(boxOf(one)) }))
      .sort(
        (a, b) =>
          a.isLine - b.isLine ||
          Math.round(a.middle[1] / LINE) - Math.round(b.middle[1] / LINE) ||
          a.middle[0] - b.middle[0],
      );
    const at = order.findIndex(({ id }) => id === this.#chosen);
    this.choose(order.at(at < 0 ? Math.min(0, step) : (at + step) % order.length)?.id);
  }

  /** The nearest shape that way; where there is none, the view moves. */
  chooseTowards(dx: number, dy: number): void {
    const { chosen } = this;
    if (!chosen) return this.chooseNext(1);
    const [x, y] = centreOf(boxOf(chosen));
    const [nearest] = this.board.things
      .filter((one) => !isLinear(one))
      .map((one) => {
        const [otherX, otherY] = centreOf(one);
        return {
          id: one.id,
          ahead: (otherX - x) * dx + (otherY - y) * dy,
          aside: Math.abs((otherX - x) * dy + (otherY - y) * dx),
        };
      })
      .filter(({ ahead }) => ahead > 10)
      .sort((a, b) => a.ahead + 2 * a.aside - (b.ahead + 2 * b.aside));
    if (nearest) this.choose(nearest.id);
    else this.pan(dx / 4, dy / 4);
  }

  /** In shares of the pane. */
  pan(across: number, down: number): void {
    this.#projection.pan(across * this.#size.cols, down * this.#size.rows);
    this.view.changed.emit();
  }

  zoom(step: -1 | 0 | 1): void {
    this.#projection.zoom(step);
    this.#mustReveal = true;
  }

  toggleText(): void {
    if (this.#rendered.picture.medium === 'blocks')
      return this.view.say('This terminal shows no pictures. "octopus draw png" makes one.');
    [this.#prefersText, this.#rendered.problem] = [this.#wantsPicture, undefined];
  }

  nudge(dx: number, dy: number): void {
    const element = this.#shownBoard().get(this.#chosen);
    if (!element) return this.pan(dx / 4, dy / 4);
    const [x, y] = this.#projection.cellOf(centreOf(boxOf(element)));
    this.#moveTo([x + 2 * dx, y + dy], [dx !== 0, dy !== 0]);
    clearTimeout(this.#moveTimer);
    this.#moveTimer = setTimeout(() => void this.settle(), MOVE_SETTLES_MS);
  }

  /** Stores the move that is under way. */
  async settle(): Promise<void> {
    clearTimeout(this.#moveTimer);
    const move = this.#move;
    if (!move || move.isSent) return;
    move.isSent = true;
    await this.view.attempt(() => this.edits.run('update', [`--x=${move.x}`, `--y=${move.y}`], move.id));
    if (this.#move === move) [this.#move, this.#mustReveal] = [undefined, true];
    this.view.changed.emit();
  }

  #shownBoard(): Board {
    const [{ board }, move] = [this, this.#move];
    if (!move || !board.get(move.id)) return board;
    if (!move.shown) updateElement((move.shown = new Board(board.scene)), move.id, { x: move.x, y: move.y });
    return move.shown;
  }

  /** Puts the chosen element's middle in a cell, in line with any shape whose middle is in that row or column. */
  #moveTo(cell: Point, isMoved: readonly [boolean, boolean]): void {
    const element = this.#shownBoard().get(this.#chosen);
    if (!element) return;
    if (endsOf(element).some((id) => this.board.get(id)))
      return this.view.say('This arrow follows its shapes. Move those.');
    const [middle, wanted] = [centreOf(boxOf(element)), this.#projection.pointAt(...cell)];
    const others = this.board.things.filter((one) => one.id !== element.id && !isLinear(one)).map(centreOf);
    const [dx = 0, dy = 0] = ([0, 1] as const).map((axis) => {
      const inLine = others.find(
        (other) => Math.abs(this.#projection.cellOf(other)[axis] - cell[axis]) < (axis ? 0.5 : 1),
      );
      return isMoved[axis] ? (inLine ?? wanted)[axis] - middle[axis] : 0;
    });
    this.#move = { id: element.id, x: Math.round(element.x + dx), y: Math.round(element.y + dy) };
    this.view.changed.emit();
  }

  /** Brings the chosen element into view. A new drawing opens at its first, since its corner may be empty. */
  #reveal(): boolean {
    const [start, projection] = [this.#start, this.#projection];
    const isNew = start?.projection !== projection || !this.board.get(start.id);
    if (isNew) {
      const shapes = this.board.things.filter((one) => !isLinear(one));
      const joined = shapes.find(({ boundElements }) => boundElements?.some(({ type }) => type === 'arrow'));
      this.#start = { id: (joined ?? shapes[0] ?? this.board.things[0])?.id, projection };
    }
    const shown = isNew ? (this.chosen ?? this.board.get(this.#start?.id)) : this.#mustReveal && this.chosen;
    this.#mustReveal = false;
    if (!shown) return false;
    const { x, y, width, height } = boxOf(shown);
    const [low, high] = [this.#projection.cellOf([x, y]), this.#projection.cellOf([x + width, y + height])];
    const [cols = 0, rows = 0] = [this.#size.cols, this.#size.rows].map((room, axis) =>
      Math.min(low[axis]! - 2, Math.max(0, high[axis]! + (isNew && high[axis]! > room ? room / 2 : 2) - room)),
    );
    this.#projection.pan(cols, rows);
    return cols !== 0 || rows !== 0;
  }

  #point({ kind, button, x, y, dx, dy, clicks }: Pointer): 'pass' | void {
    const [projection, grip] = [this.#projection, this.#grip];
    if (kind === 'move') return 'pass';
    if (kind === 'wheel') projection.pan(dx * WHEEL.cols, dy * WHEEL.rows);
    else if (kind === 'down') {
      void this.settle();
      this.#chosen = this.board.live.length > 0 ? projection.idAt(x, y) : undefined;
      const { chosen } = this;
      const isPlain = button === 'left' && clicks === 1;
      this.#grip = isPlain ? { x, y, middle: chosen && projection.cellOf(centreOf(boxOf(chosen))) } : undefined;
      if (button === 'right') this.edits.showMenu(projection.pointAt(x, y));
      else if (clicks === 2 && chosen) this.edits.relabel();
      else if (clicks === 2) this.edits.add(projection.pointAt(x, y));
    } else if (kind === 'up') {
      this.#grip = undefined;
      void this.settle();
    } else if (grip?.middle) this.#moveTo([grip.middle[0] + x - grip.x, grip.middle[1] + y - grip.y], [true, true]);
    else if (grip) {
      projection.pan(grip.x - x, grip.y - y);
      this.#grip = { x, y };
    }
    this.view.changed.emit();
  }
}

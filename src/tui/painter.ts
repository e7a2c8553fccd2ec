import { setTimeout as sleep } from 'node:timers/promises';
import { Owner } from '../core/events.ts';
import type { Size } from '../core/machines/machine.ts';
import { ALL_ROWS, type RowRange } from '../core/terminal/emulator.ts';
import type { Terminal } from '../core/terminal/terminal.ts';
import type { Target } from './input/pointer.ts';
import type { Link } from './link/link.ts';
import type { ColorDepth } from './screen/colors.ts';
import { Compositor } from './screen/compositor.ts';
import { EchoRun } from './screen/echo-run.ts';
import { Frame, SPINNER_STEP_MS, type TerminalRegion } from './screen/frame.ts';
import { Pacer } from './screen/pacer.ts';
import { Placements } from './screen/placements.ts';
import { Surface } from './screen/surface.ts';

export interface Scene {
  /** Draws everything. */
  draw(screen: Surface): void;
  /** Told after that which terminals are on the screen, before their cells are read. */
  shown(terminals: readonly TerminalRegion[]): void;
}

type Aside = 'bell' | 'clipboard' | 'folder' | 'mouse' | 'notification' | 'title';

const LONGEST_HOLD_MS = 200;
const NO_ROWS: RowRange = { start: Infinity, end: -1 };

/** Keeps one terminal showing a scene, doing no more for a change than that change needs. */
export class Painter {
  readonly pacer = new Pacer((now, isEcho) => {
    // A key may change the chrome too, as the first of a command does, and its echo should not wait for that.
    if (isEcho && this.#isStale) this.#paint(now, false);
    this.#paint(now, this.#isStale);
  });
  readonly #compositor: Compositor;
  readonly #placements: Placements;
  readonly #echoRun = new EchoRun();
  /** What goes after the next frame. */
  #trailer = '';
  readonly #watched = new Map<Terminal, { changed: { start: number; end: number }; owner: Owner }>();
  #frame = new Frame({ cols: 0, rows: 0 });
  #terminals: readonly TerminalRegion[] = [];
  #isStale = false;
  #isPainting = false;
  readonly #asides = new Map<Aside, string>();
  #wasSkipped = false;
  #isHeld = false;
  /** Unset when the spinners are due to turn, so that the frames in between, such as echoes, spend nothing on them. */
  #spinnerTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly link: Link,
    depth: ColorDepth,
    private readonly scene: Scene,
  ) {
    this.#compositor = new Compositor(depth);
    this.#placements = new Placements(this.#compositor);
    link.drained.on(() => this.#wasSkipped && this.pacer.request());
  }

  get targets(): readonly Target[] {
    return this.#frame.targets;
  }

  resize(size: Size): void {
    this.#frame = new Frame(size);
    this.#compositor.forget();
    const freeing = this.freePictures();
    if (freeing) this.link.write(freeing);
    this.invalidate();
  }

  /** A sequence to go with the next frame. Only the newest of each kind is kept. */
  send(kind: Aside, sequence: string): void {
    this.#asides.set(kind, sequence);
    if (!this.#isPainting) this.pacer.request();
  }

  /** A question that the terminal comes to only when it has taken the next frame. */
  ask(sequence: string): void {
    this.#trailer += sequence;
    if (!this.#isPainting) this.pacer.request();
  }

  /** It applies from the next frame, or to this one if told while the scene is drawn. */
  setAscii(isAscii: boolean): void {
    this.#compositor.setAscii(isAscii);
  }

  invalidate(): void {
    this.#isStale = true;
    this.pacer.request();
  }

  /** Draws nothing until this is done, or has taken long enough to be noticed. */
  async holdFor(work: Promise<unknown>): Promise<void> {
    this.#isHeld = true;
    await Promise.race([work, sleep(LONGEST_HOLD_MS, undefined, { ref: false })]);
    this.#isHeld = false;
    this.flush();
  }

  /** Draws a change of the scene without waiting for its turn. */
  flush(): void {
    if (this.#isStale) this.pacer.now();
  }

  dispose(): void {
    this.#isStale = this.#wasSkipped = false;
    this.pacer.cancel();
    clearTimeout(this.#spinnerTimer);
    this.#watch([]);
  }

  /** Gives what frees the terminal's memory of them. */
  freePictures(): string {
    return this.#placements.clear();
  }

  #paint(now: number, isWhole: boolean): void {
    // A stalled terminal gets no backlog: only the difference, once it has caught up.
    if ((this.#wasSkipped = this.link.isStalled || this.#isHeld)) return;
    this.#isPainting = true;
    try {
      this.#compose(isWhole);
    } finally {
      this.#isPainting = false;
    }
    const frame = this.#frame;
    if (!this.#spinnerTimer && frame.turnSpinners(now)) this.#awaitTurn(now);
    let out = (isWhole ? this.#placements.update(frame, this.#cells) : this.#cells()) + this.#trailer;
    this.#trailer = '';
    if (this.#asides.size > 0) {
      // First, so that the mouse works as soon as there is anything to click.
      out = [...this.#asides.values(), out].join('');
      this.#asides.clear();
    }
    if (out) this.link.write(out);
    this.#echoRun.painted(out, frame);
  }

  readonly #cells = (): string =>
    this.#compositor.update(this.#frame.grid, this.#frame.cursor, this.#placements.hasSixels ? [] : this.#terminals);

  #awaitTurn(now: number): void {
    const turn = () => {
      this.#spinnerTimer = undefined;
      this.pacer.now();
    };
    this.#spinnerTimer = setTimeout(turn, SPINNER_STEP_MS - (now % SPINNER_STEP_MS) + 2);
  }

  #compose(isWhole: boolean): void {
    const frame = this.#frame;
    if (isWhole) {
      this.#isStale = false;
      this.#spinnerTimer = void clearTimeout(this.#spinnerTimer);
      frame.clear();
      this.scene.draw(Surface.of(frame));
      this.#terminals = frame.terminals;
      this.#watch(this.#terminals.map(({ terminal }) => terminal));
      this.scene.shown(this.#terminals);
    }
    for (const region of this.#terminals) {
      const { changed } = this.#watched.get(region.terminal)!;
      if (isWhole || changed.start <= changed.end) frame.copyTerminal(region, isWhole ? ALL_ROWS : changed);
      Object.assign(changed, NO_ROWS);
    }
  }

  #watch(terminals: readonly Terminal[]): void {
    for (const [terminal, { owner }] of this.#watched) {
      if (!terminals.includes(terminal) && this.#watched.delete(terminal)) owner.dispose();
    }
    for (const terminal of terminals.filter((one) => !this.#watched.has(one))) {
      const [changed, owner] = [{ ...NO_ROWS }, new Owner()];
      owner.own(
        terminal.emulator.touched.on(({ start, end }) => {
          changed.start = Math.min(changed.start, start);
          changed.end = Math.max(changed.end, end);
        }),
        terminal.arriving.on((text) => this.#onArrival(terminal, text)),
        terminal.changed.on(() => this.#onChange(terminal)),
      );
      this.#watched.set(terminal, { changed, owner });
    }
  }

  #onArrival(terminal: Terminal, text: string): void {
    const isFree = !this.#isStale && !this.#isHeld && !this.#isPainting && !this.link.isStalled;
    if (!this.#echoRun.goesAhead(terminal, text, isFree)) return;
    this.link.write(text);
    this.#compositor.noteSent(text, this.#frame.grid);
  }

  #onChange(terminal: Terminal): void {
    const source = this.#frame.cursorSource;
    const hasKeyboard = source !== undefined && 'terminal' in source && source.terminal === terminal;
    if (!this.#isPainting && !this.#wasSkipped) this.pacer.request(hasKeyboard);
  }
}

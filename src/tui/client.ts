import { PRESENT_MS } from '../core/alerts/alerts.ts';
import type { Workspace } from '../core/canvas/model.ts';
import { Emitter, Owner } from '../core/events.ts';
import type { Environment, Size } from '../core/machines/machine.ts';
import { parseColorSpec, type DefaultColors } from '../core/terminal/palette.ts';
import type { Terminal } from '../core/terminal/terminal.ts';
import { Decoder } from './input/decoder.ts';
import type { Input } from './input/keys.ts';
import { Pointers, type MouseReport } from './input/pointer.ts';
import { Router, type Typed } from './input/router.ts';
import type { Link } from './link/link.ts';
import { notifyOfAlerts } from './notify/notify.ts';
import { Outer } from './outer.ts';
import { Painter } from './painter.ts';
import { colorDepthOf, type ColorDepth } from './screen/colors.ts';
import type { TerminalRegion } from './screen/frame.ts';
import { TAKE_OVER } from './screen/modes.ts';
import { themeFor } from './screen/theme.ts';
import { View, type ViewHost } from './view.ts';
import { drawScreen } from './views/screen.ts';

/** How long the keyboard must rest before the focus may be moved for the user. */
const TYPING_PAUSE_MS = 1200;

/** One attached terminal: its bytes in, and its frames out. */
export class Client {
  readonly view: View;
  readonly painter: Painter;
  /** `rooms` may differ. */
  readonly rearranged = new Emitter();
  readonly toldColors = new Emitter<DefaultColors>();
  /** The room that it has for each terminal that it shows. */
  rooms = new Map<Terminal, Size>();
  /** When it last typed in each. */
  readonly typedIn = new WeakMap<Terminal, number>();
  typedAt = -Infinity;
  readonly #depth: ColorDepth;
  readonly #decoder = new Decoder();
  readonly #router: Router;
  readonly #outer: Outer;
  readonly #pointers = new Pointers();
  readonly #owner = new Owner();
  readonly #colors: { foreground?: number; background?: number } = {};
  readonly #timers: { input?: NodeJS.Timeout; focus?: NodeJS.Timeout } = {};
  #isWindowFocused = true;
  #awaitsEcho = false;
  #pointedAt = -Infinity;
  #focused: Terminal | undefined;

  constructor(
    private readonly link: Link,
    host: ViewHost,
    start: { workspace: Workspace; env: Environment; size: Size },
  ) {
    this.#depth = colorDepthOf(start.env);
    const view = (this.view = new View(host, start.workspace, start.env, themeFor(this.#depth, undefined)));
    this.#router = new Router(view, (terminal) => this.#willType(terminal));
    this.painter = new Painter(link, this.#depth, {
      draw: (screen) => drawScreen(screen, view),
      shown: (terminals) => this.#shown(terminals),
    });
    this.#outer = new Outer(view, this.painter);
    this.#owner.own(
      notifyOfAlerts(view, this.#outer, this.painter),
      host.core.alerts.watch((card) => this.#isWatching(card)),
      view.bellAsked.on(() => this.painter.send('bell', '\x07')),
      () => this.#tellFocus(undefined),
      () => clearTimeout(this.#timers.focus),
      () => (this.#timers.input = void clearTimeout(this.#timers.input)),
      ...[view, this.#router, this.painter].map((part) => () => part.dispose()),
      view.changed.on(() => this.painter.invalidate()),
      view.graphics.asked.on((sequence) => this.painter.ask(sequence)),
      view.copied.on((text) => this.#outer.copy(Buffer.from(text).toString('base64'))),
      view.pasteAsked.on((text) => this.#route([{ type: 'paste', text }])),
      link.input.on((bytes) => this.#read(bytes)),
      link.resized.on((size) => this.#resize(size)),
    );
    this.#decoder.awaitsReply = true;
    link.write(TAKE_OVER);
    this.#resize(start.size);
  }

  /** Goes to a card, once that takes no keys from what the user is in the middle of. */
  focusSoon(card: string): void {
    const { view } = this;
    clearTimeout(this.#timers.focus);
    if (view.card?.id === card) return;
    const waitMs = view.dialog || view.leader ? TYPING_PAUSE_MS : this.typedAt + TYPING_PAUSE_MS - performance.now();
    if (waitMs > 0) this.#timers.focus = setTimeout(() => this.focusSoon(card), waitMs);
    else view.focus(card);
  }

  close(code: number, message: string): void {
    this.#owner.dispose();
    this.link.close(code, message, this.painter.freePictures() + this.#outer.leave());
  }

  #isWatching(card: string): boolean {
    const { view } = this;
    const isPresent = performance.now() - Math.max(this.typedAt, this.#pointedAt) < PRESENT_MS;
    return isPresent && this.#isWindowFocused && view.card?.id === card && !view.page && !view.dialog;
  }

  #resize(size: Size): void {
    this.view.size = size;
    this.painter.resize(size);
    this.view.graphics.resized();
  }

  #read(bytes: Buffer): void {
    if (!(this.#decoder.isPlainKey(bytes) && this.#router.typeOn(bytes[0]!))) this.#take(this.#decoder.feed(bytes));
  }

  #take(inputs: readonly Input[]): void {
    clearTimeout(this.#timers.input);
    const waitMs = this.#decoder.patienceMs;
    if (waitMs !== undefined) {
      // After a busy turn the rest may be here already, and timers run before input is read.
      const giveUp = () => this.#timers.input === timer && this.#take(this.#decoder.giveUp());
      const timer = (this.#timers.input = setTimeout(() => setImmediate(giveUp), waitMs));
    } else this.#timers.input = undefined;

    const typed: Typed[] = [];
    for (const input of inputs) {
      if (input.type === 'reply') this.#takeReply(input.text);
      else if (input.type === 'focus') {
        this.#route(typed.splice(0));
        this.#isWindowFocused = input.isFocused;
        this.#updateFocus();
      } else if (input.type === 'mouse') {
        this.#route(typed.splice(0));
        this.#point(input);
      } else typed.push(input);
    }
    this.#route(typed);
  }

  #route(typed: readonly Typed[]): void {
    if (typed.length === 0) return;
    this.typedAt = performance.now();
    this.#awaitsEcho = false;
    this.#router.take(typed);
    if (typed.length > 1 || !this.#awaitsEcho) this.painter.flush();
  }

  #point(report: MouseReport): void {
    this.#pointedAt = performance.now();
    // What is clicked must be what the last event left on the screen.
    if (!report.isUp && report.button < 32) {
      this.painter.flush();
      if (this.view.message) this.view.clearMessage();
    }
    void this.view.attempt(() => this.#pointers.take(report, this.painter.targets, performance.now()));
  }

  #takeReply(text: string): void {
    const [, which, spec = ''] = /^\x1b\](10|11);(.*)/.exec(text) ?? [];
    if (!which) return this.view.graphics.takeReply(text);
    this.#colors[which === '10' ? 'foreground' : 'background'] = parseColorSpec(spec);
    const { background, foreground } = this.#colors;
    if (background === undefined) return;
    this.#decoder.awaitsReply = false;
    this.view.theme = themeFor(this.#depth, background);
    this.painter.invalidate();
    this.toldColors.emit({ background, foreground: foreground ?? background ^ 0xffffff });
  }

  #willType(terminal: Terminal): void {
    this.typedAt = this.view.graphics.typedAt = performance.now();
    this.typedIn.set(terminal, this.typedAt);
    const room = this.rooms.get(terminal);
    if (room && !terminal.fits(room)) this.rearranged.emit();
    if (terminal !== this.#focused) this.#updateFocus();
    this.painter.pacer.typed(this.typedAt);
    this.#awaitsEcho = true;
  }

  #shown(terminals: readonly TerminalRegion[]): void {
    this.rooms = new Map(terminals.map(({ terminal, cols, rows }) => [terminal, { cols, rows }]));
    this.rearranged.emit();
    this.#outer.follow([...this.rooms.keys()]);
    this.#updateFocus();
  }

  #updateFocus(): void {
    this.#tellFocus(this.#isWindowFocused ? this.#router.terminal : undefined);
  }

  /** Straight to the pty, since nobody typed it. */
  #tellFocus(terminal: Terminal | undefined): void {
    if (terminal === this.#focused) return;
    if (this.#focused?.emulator.modes.sendFocusMode) this.#focused.pty.write('\x1b[O');
    if (terminal?.emulator.modes.sendFocusMode) terminal.pty.write('\x1b[I');
    this.#focused = terminal;
  }
}

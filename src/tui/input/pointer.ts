import type { Rect } from '../../core/canvas/tabs.ts';
import type { Input } from './keys.ts';

export type MouseReport = Extract<Input, { type: 'mouse' }>;

export interface Pointer {
  /** `drag` and `up` go to whoever took the `down`, wherever the pointer has gone. `move` has no button held. */
  readonly kind: 'down' | 'drag' | 'up' | 'move' | 'wheel';
  readonly button: 'left' | 'middle' | 'right' | undefined;
  /** From the corner of the surface that listens. */
  readonly x: number;
  readonly y: number;
  /** 2 for a double click, 3 for a triple. */
  readonly clicks: number;
  /** One step of the wheel; down and right are positive. */
  readonly dx: number;
  readonly dy: number;
  /** As the terminal sent it, in the screen's coordinates. */
  readonly report: MouseReport;
}

/** Returns `pass` to let the event go on to what lies beneath. */
export type PointerHandler = (pointer: Pointer) => 'pass' | void;

export interface Target {
  readonly origin: { readonly x: number; readonly y: number };
  readonly clip: Rect;
  readonly handle: PointerHandler;
}

// The bits of a report's button.
export const MOUSE_SHIFT = 4;
const MOTION = 32;
const WHEEL = 64;
const EXTRA_BUTTONS = 128;

const BUTTONS = ['left', 'middle', 'right', undefined] as const;
const WHEEL_STEPS = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
] as const;
const DOUBLE_CLICK_MS = 400;

const holds = ({ clip }: Target, { x, y }: MouseReport) =>
  x >= clip.x && x < clip.x + clip.cols && y >= clip.y && y < clip.y + clip.rows;

/** Turns mouse reports into events for the topmost target under the pointer. */
export class Pointers {
  #captor: Target | undefined;
  #last = { x: -1, y: -1, button: -1, at: -Infinity, clicks: 0 };

  take(report: MouseReport, targets: readonly Target[], now: number): void {
    const { button: code, x, y, isUp } = report;
    if (code & EXTRA_BUTTONS) return;
    const button = code & WHEEL ? undefined : BUTTONS[code & 3];
    const kind = code & WHEEL ? 'wheel' : isUp ? 'up' : !(code & MOTION) ? 'down' : button ? 'drag' : 'move';
    if (kind === 'down') {
      const last = this.#last;
      const repeats = last.x === x && last.y === y && last.button === code && now - last.at < DOUBLE_CLICK_MS;
      this.#last = { x, y, button: code, at: now, clicks: repeats ? (last.clicks % 3) + 1 : 1 };
    }
    const [dx, dy] = kind === 'wheel' ? WHEEL_STEPS[code & 3]! : [0, 0];
    const offer = ({ origin, handle }: Target) =>
      handle({ kind, button, x: x - origin.x, y: y - origin.y, clicks: this.#last.clicks, dx, dy, report }) !== 'pass';

    if (kind === 'drag' || kind === 'up') {
      const captor = this.#captor;
      if (kind === 'up') this.#captor = undefined;
      if (captor) offer(captor);
    } else {
      const taker = targets.findLast((target) => holds(target, report) && offer(target));
      if (kind === 'down') this.#captor = taker;
    }
  }
}

import { TMUX_KEYS } from '../../bridge/tmux-habits.ts';
import { INPUT_QUEUE_BYTES } from '../../core/machines/input-queue.ts';
import type { Terminal, Typing } from '../../core/terminal/terminal.ts';
import { byteSize } from '../../core/text.ts';
import { showLeaderMenu } from '../actions/settings.ts';
import { scopeOf } from '../command.ts';
import type { Bound } from '../keymap.ts';
import type { View } from '../view.ts';
import { endWelcome, LEADER_MENU_KEY } from '../views/welcome.ts';
import { encodeKey, encodePaste, typingOf } from './encode.ts';
import { ALT, CTRL, idOf, labelOf, SHIFT, textOf, type Input, type Key } from './keys.ts';

export type Typed = Extract<Input, { type: 'key' | 'paste' | 'oversized-paste' }>;

const SHOW_KEYS_AFTER_MS = 500;
const REPEAT_WITHIN_MS = 600;
/** Keys wait for a new pane no longer than this, and no more of them than a person can type ahead or paste. */
const HOLD = { ms: 10_000, inputs: 100_000 };

const BYTES = Array.from({ length: 128 }, (_, code) => Uint8Array.of(code));

const isText = (input: Typed | undefined): input is Key => input?.type === 'key' && textOf(input) !== undefined;

const MODIFIERS = [
  ['C-', CTRL],
  ['M-', ALT],
  ['S-', SHIFT],
] as const;

function keyOf(id: string): Key {
  const [, held = '', name = ''] = /^((?:[CMS]-)*)(.+)$/su.exec(id) ?? [];
  const modifiers = MODIFIERS.reduce((bits, [prefix, bit]) => (held.includes(prefix) ? bits | bit : bits), 0);
  return { type: 'key', name: name === 'Space' ? ' ' : name, modifiers };
}

/** Sends what the user types to a command, a dialog or the focused pane. */
export class Router {
  #held: Typed[] | undefined;
  /** Until then, keys that repeat need no leader. */
  #repeatsUntil = 0;
  #leaderTimer: NodeJS.Timeout | undefined;
  #isDisposed = false;
  /** Where the last key went, for as long as nothing has changed. */
  #lastTarget: Terminal | undefined;
  /** The leader's code, if it is a character that could be typed. */
  #plainLeader: number | undefined;
  #holdTimer: NodeJS.Timeout | undefined;

  /** `willType` is told before anything goes to a terminal; on the short way just after, while the program is busy with it. */
  constructor(
    private readonly view: View,
    private readonly willType: (terminal: Terminal) => void,
  ) {
    view.holdAsked.on((work) => this.#holdFor(work));
    view.pressAsked.on((id) => this.take([keyOf(id)], false));
    view.changed.on(() => (this.#lastTarget = undefined));
  }

  /** The one that keys go to now, if it is a terminal. */
  get terminal(): Terminal | undefined {
    const { card } = this.view;
    const terminal = card && !this.view.mode ? this.view.cardView(card).terminal : undefined;
    return terminal?.exitCode === undefined ? terminal : undefined;
  }

  take(inputs: readonly Typed[], isLone = inputs.length === 1): void {
    for (let at = 0; at < inputs.length; at++) {
      const input = inputs[at]!;
      if (this.#isDisposed) return;
      if (this.#held && !this.view.dialog?.isAwaited) {
        if (this.#held.length < HOLD.inputs) this.#held.push(input);
      } else if (input.type === 'oversized-paste') this.#refuse(`is over ${byteSize(INPUT_QUEUE_BYTES)}`);
      else if (input.type === 'paste') this.#paste(input.text);
      else if (!this.#isOurs(input, isLone)) at += this.#type(input, inputs, at) - 1;
    }
  }

  /** The short way for a plain key in the middle of typing. False if it must go the long way. */
  typeOn(code: number): boolean {
    if (code === this.#plainLeader) return false;
    const terminal = this.#lastTarget;
    if (!terminal?.type(BYTES[code]!, 'text')) return false;
    this.willType(terminal);
    return true;
  }

  dispose(): void {
    clearTimeout(this.#leaderTimer);
    clearTimeout(this.#holdTimer);
    this.#isDisposed = true;
  }

  #isOurs(key: Key, isLone: boolean): boolean {
    const { view } = this;
    const { keymap, dialog } = view;
    const id = idOf(key);
    const repeated = performance.now() < this.#repeatsUntil ? keymap.find('leader', id) : undefined;
    this.#repeatsUntil = 0;
    if (view.leader) {
      this.#setLeader(undefined);
      if (id !== keymap.leader) {
        this.#afterLeader(id);
        return true;
      }
    } else if (id === keymap.leader && !dialog?.takesEveryKey) {
      this.#setLeader('pressed');
      return true;
    }
    const bound = repeated?.command.repeats ? repeated : keymap.findAlone(id);
    if (!dialog && !bound && !view.page) view.see(view.card?.id);
    if (dialog) {
      if ((id === 'Escape' || id === 'C-c') && !dialog.takesEveryKey) {
        if (!dialog.back?.()) view.dialog = undefined;
      } else dialog.key(key, isLone);
      view.changed.emit();
    } else if (bound) this.#run(bound);
    else if (view.isWelcoming && id === LEADER_MENU_KEY) showLeaderMenu(view);
    else if (view.mode && !view.mode.yields?.(key)) void view.attempt(() => view.mode?.key(key, view));
    else if (this.terminal) return false;
    else if (view.card && view.cardView(view.card).key?.(key, isLone)) view.changed.emit();
    else this.#run(keymap.find(scopeOf(view), id));
    return true;
  }

  #setLeader(state: View['leader']): void {
    const { view } = this;
    clearTimeout(this.#leaderTimer);
    view.leader = state;
    if (state === 'pressed') {
      view.message = undefined;
      this.#leaderTimer = setTimeout(() => view.leader && this.#setLeader('paused'), SHOW_KEYS_AFTER_MS);
      endWelcome(view, 'for good');
    }
    view.changed.emit();
  }

  #afterLeader(id: string): void {
    const { keymap } = this.view;
    // Ctrl is often still down from the leader.
    const bound = keymap.find('leader', id) ?? keymap.find('leader', id.replace(/^C-(?=[abd-z]$)/, ''));
    if (!bound && id !== 'Escape' && id !== 'C-c') {
      const near = keymap.commands.find(({ name }) => name === TMUX_KEYS.get(id));
      const chord = keymap.chordOf(near?.name ?? 'help');
      const next = chord && (near ? ` ${chord}: ${near.summary}.` : ` ${chord} shows the keys.`);
      this.view.say(`${labelOf(keymap.leader)} ${labelOf(id)} does nothing.${next}`);
    }
    this.#run(bound);
  }

  #run(bound: Bound | undefined): void {
    if (bound?.command.repeats) this.#repeatsUntil = performance.now() + REPEAT_WITHIN_MS;
    if (bound) this.view.perform(bound);
  }

  /** A run of plain text goes as one write. Gives the number of inputs that it used. */
  #type(key: Key, inputs: readonly Typed[], at: number): number {
    const terminal = (this.#lastTarget = this.terminal!);
    let data = encodeKey(key, terminal.emulator);
    const kind = typingOf(key, data);
    const leader = this.view.leaderKey;
    this.#plainLeader = leader.length === 1 ? leader.charCodeAt(0) : undefined;
    let used = 1;
    for (let next; isText(key) && isText((next = inputs[at + used])) && next.name !== leader; used++) data += next.name;
    if (kind === 'submit') endWelcome(this.view, 'for now');
    if (data && !this.#send(terminal, data, kind))
      this.view.complain(
        `${this.#isOffline ? 'The card is offline' : 'The program is not reading'}. That key was not sent.`,
      );
    return used;
  }

  #paste(text: string): void {
    const { view, terminal } = this;
    if (view.leader) this.#setLeader(undefined);
    endWelcome(view, 'for now');
    if (!view.dialog && !view.page) view.see(view.card?.id);
    const own = !view.mode && view.card ? view.cardView(view.card).paste : undefined;
    if (view.dialog || view.mode?.paste) {
      (view.dialog ?? view.mode)?.paste?.(text, view);
      view.changed.emit();
    } else if (own) {
      own(text);
      view.changed.emit();
    } else if (!terminal) this.#refuse('has no running program to go to');
    else if (this.#isOffline) this.#refuse('cannot reach a card that is offline');
    else if (text && !this.#send(terminal, encodePaste(text, terminal.emulator), 'text')) {
      this.#refuse(`does not fit in the ${byteSize(INPUT_QUEUE_BYTES)} that may wait for a program`);
    }
  }

  #send(terminal: Terminal, data: string | Uint8Array, kind: Typing): boolean {
    this.willType(terminal);
    return terminal.type(data, kind);
  }

  get #isOffline(): boolean {
    const { card, core } = this.view;
    return card !== undefined && core.cards.outage(card.id) !== undefined;
  }

  #refuse(why: string): void {
    this.view.complain(`The paste ${why}. None of it was sent.`);
  }

  /** What is typed ahead is meant for the pane that is on its way, and so goes nowhere if that never comes. */
  #holdFor(work: Promise<boolean>): void {
    const held: Typed[] = (this.#held = []);
    this.#lastTarget = undefined;
    const release = (isReady: boolean) => {
      if (this.#held !== held) return;
      clearTimeout(this.#holdTimer);
      this.#held = undefined;
      if (isReady) this.take(held, false);
      this.view.changed.emit();
    };
    this.#holdTimer = setTimeout(release, HOLD.ms, false);
    void work.then(release);
  }
}

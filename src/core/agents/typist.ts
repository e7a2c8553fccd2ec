// Delivery by typing. Enter is the dangerous key, so it is pressed only once the text has shown up in the input box
// and nothing else has happened in the pane.
import { Owner, until } from '../events.ts';
import type { Delivery, Message } from './agent.ts';
import { glance, wasSubmitted, type Glance } from './input-box.ts';
import { asLines, asOneLine, closed, type Desk } from './messages.ts';
import { squashed } from './screen.ts';
import { GRACE_MS, obstacleOf, openDialog } from './status.ts';
import type { Watch } from './watch.ts';

/** Some programs take an Enter that follows text within 400 ms for part of a paste. */
const ENTER_PAUSE_MS = 500;
/** A screen that never rests must not hold a message for ever. */
const SETTLE_TIMEOUT_MS = 2000;
const KNOCKS = 10;
const KNOCK_MS = 1000;
const ENTERS = 3;
const RECEIPT_TIMEOUT_MS = 10_000;
/** This much of a header's start or end is in view, however narrow the box. */
const GLIMPSE = 9;
const NOT_READING = 'the program is not reading its input';

/** Who has the keyboard: the agent, a script that is plainly waiting for a line, or something else. */
export type Reader = 'agent' | 'lines' | 'gone';

export const unconfirmed = (cause: string): Delivery => ({ outcome: 'unconfirmed', cause });

const count = (text: string, part: string): number => text.split(part).length - 1;

/** How many more copies of `header` a screen shows than it did, whole, cut short or folded into a chip. */
function newCopies(header: string, before: Glance, after: Glance): number {
  const whole = squashed(header);
  const glimpses = [whole.slice(0, GLIMPSE), whole.slice(-GLIMPSE), '[Pasted'];
  return Math.max(...glimpses.map((part) => count(after.text, part) - count(before.text, part)));
}

export class Typist {
  #hasEchoed = false;
  #isDisturbed = false;
  #isEntered = false;
  #isReceived = false;

  constructor(
    private readonly watch: Watch,
    private readonly desk: Desk,
    private readonly reader: () => Promise<Reader>,
  ) {}

  /** Calls `onReceipt` at the very signal that shows that the agent took the message. */
  async type(message: Message, onReceipt: () => void): Promise<Delivery> {
    const owner = new Owner();
    this.#isDisturbed = this.#isEntered = this.#isReceived = false;
    owner.own(
      this.watch.pane.typed.on(() => (this.#isDisturbed = true)),
      this.watch.stepped.on(({ signal, ended }) => {
        const { turn, tellsPrompts } = this.watch.status;
        const isOurs = signal.kind === 'prompt' ? (signal.text?.includes(message.header) ?? true) : !tellsPrompts;
        if (!this.#isEntered || !isOurs || !(turn ?? ended)) return;
        this.#isReceived = true;
        onReceipt();
      }),
    );
    try {
      return await this.#type(message);
    } finally {
      owner.dispose();
    }
  }

  async #type(message: Message): Promise<Delivery> {
    const { terminal } = this.watch;
    // An agent that quits when its turn ends does so now, before any byte that its shell could inherit.
    let reader = await this.reader();
    if (reader === 'agent') {
      await this.#settle();
      reader = await this.reader();
    }
    if (reader === 'gone') return { outcome: 'postponed' };
    const pastes = terminal.emulator.modes.bracketedPasteMode;
    const text = pastes ? closed(await asLines(message, this.desk)) : await asOneLine(message, this.desk);
    this.watch.look();
    if (this.#isDisturbed || obstacleOf(this.watch.status, true)) return { outcome: 'postponed' };

    const put = (part: string) => this.watch.pane.write(pastes ? `\x1b[200~${part}\x1b[201~` : part);
    if (reader === 'lines' && !pastes) {
      if (!put(`${text}\r`)) return unconfirmed(NOT_READING);
      this.#isEntered = true;
      return this.#verdict({ outcome: 'written' });
    }

    // A blank screen holds no dialog, and may belong to a program that echoes nothing.
    const isBlank = glance(terminal).text === '';
    if (!isBlank && !(await this.#knock(message.header, put))) return this.#notShown();
    const before = glance(terminal);
    if (!put(isBlank ? text : text.slice(message.header.length))) return unconfirmed(NOT_READING);
    const hasEchoed = await this.#wait(() => glance(terminal).text !== before.text, KNOCK_MS);
    await this.#settle();
    return this.#submit(pastes, hasEchoed || !isBlank);
  }

  /**
   * Types the header alone, which has no line end for a dialog or a shell to act on, and waits for it to show.
   * Programs draw their box before they listen, and drop or keep what comes early. So one that has never echoed gets
   * the header again and again, and the copies that it kept are erased.
   */
  async #knock(header: string, put: (part: string) => void): Promise<boolean> {
    const { terminal } = this.watch;
    const before = glance(terminal);
    const copies = () => newCopies(header, before, glance(terminal));
    const [mostKnocks, timeoutMs] = this.#hasEchoed ? [1, KNOCKS * KNOCK_MS] : [KNOCKS, KNOCK_MS];
    let knocks = 0;
    do {
      put(header);
      knocks++;
      if ((await this.#wait(() => copies() > 0, timeoutMs)) && knocks > 1) await this.#settle();
      if (await this.#hindrance()) return false;
    } while (knocks < mostKnocks && copies() < 1);
    const isShown = copies() > 0;
    const spare = isShown ? Math.min(copies(), knocks) - 1 : knocks;
    if (spare > 0) this.watch.pane.write('\x7f'.repeat(spare * [...header].length));
    this.#hasEchoed ||= isShown;
    return isShown;
  }

  async #submit(pastes: boolean, hasEchoed: boolean): Promise<Delivery> {
    const { terminal } = this.watch;
    const before = glance(terminal);
    const hasLeftBox = () => {
      const now = glance(terminal);
      return wasSubmitted(before, now) || (!pastes && now.x === 0 && (before.x > 0 || now.y !== before.y));
    };
    for (let presses = 0; presses < ENTERS; presses++) {
      const hindrance = await this.#hindrance();
      if (this.#isReceived || (presses > 0 && hasLeftBox())) break;
      if (hindrance) return this.#leftInBox(`${hindrance} before it could be submitted`);
      this.#isEntered = this.watch.pane.write('\r');
      if (!hasEchoed) return this.#verdict({ outcome: 'written' });
      if (await this.#wait(() => this.#isReceived || hasLeftBox(), GRACE_MS)) break;
    }
    if (this.#isReceived || hasLeftBox()) return this.#verdict({ outcome: pastes ? 'confirmed' : 'written' });
    return this.#leftInBox('the text is in its input box but was not submitted');
  }

  /** The agent's own word, where it gives one, counts for more than what was `seen`. */
  async #verdict(seen: Delivery): Promise<Delivery> {
    const { hasEvents, tellsPrompts, report } = this.watch.status;
    const timeoutMs = tellsPrompts ? RECEIPT_TIMEOUT_MS : hasEvents || report ? GRACE_MS : 0;
    if (await this.#wait(() => this.#isReceived, timeoutMs)) return { outcome: 'confirmed' };
    return tellsPrompts ? unconfirmed('the agent did not say that it took the message') : seen;
  }

  async #notShown(): Promise<Delivery> {
    const hindrance = await this.#hindrance();
    if (hindrance) return this.#leftInBox(`${hindrance} while it was being typed`);
    return unconfirmed('the program did not show the text, so Enter was not pressed; it may have a dialog open');
  }

  #leftInBox(cause: string): Delivery {
    this.watch.apply({ kind: 'box', hasText: true });
    return unconfirmed(cause);
  }

  async #hindrance(): Promise<string | undefined> {
    if ((await this.reader()) === 'gone' || this.watch.status.presence !== 'present') return 'the agent quit';
    this.watch.look();
    if (openDialog(this.watch.status) !== undefined) return 'a dialog opened';
    if (this.watch.status.turn && !this.watch.status.turn.stop) return 'the agent began a turn';
    return this.#isDisturbed ? 'the user typed in the pane' : undefined;
  }

  async #settle(): Promise<void> {
    const { terminal } = this.watch;
    for (const deadline = performance.now() + SETTLE_TIMEOUT_MS; performance.now() < deadline;) {
      const before = glance(terminal).text;
      if (!(await this.#wait(() => glance(terminal).text !== before, ENTER_PAUSE_MS))) return;
    }
  }

  async #wait(isMet: () => boolean, timeoutMs: number): Promise<boolean> {
    const { terminal, pane, stepped } = this.watch;
    await until([terminal.changed, stepped], () => !pane.isHeld || isMet(), { timeoutMs });
    return isMet();
  }
}

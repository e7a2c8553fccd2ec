// Where an outside session stands: its hooks, and the signs in its transcript, go through the reducer that cards use.
import type { TurnEnd, Unclear, Verdict } from '../agents/agent.ts';
import { causeOf } from '../agents/causes.ts';
import { isFromSubagent } from '../agents/hooks.ts';
import { fieldsOf, stringOf } from '../agents/json.ts';
import type { Ask, Signal, Stop } from '../agents/signals.ts';
import { askedOf, STARTING, type Status } from '../agents/status.ts';
import { Tracker } from '../agents/tracker.ts';
import { endsInQuestion } from '../alerts/endings.ts';
import { lastWords } from '../alerts/memory.ts';
import type { Events } from '../events.ts';
import { signalOfHook } from './hook-signals.ts';
import type { Standing } from './session.ts';
import type { Sign } from './transcripts/reader.ts';
import type { LinkEvent } from './wire.ts';

/** Of what is asked. The whole of it is where it is answered. */
const LONGEST_ASK = 4000;
/** A session's record holds its open questions, so those far back in the queue keep only their start. */
const WHOLE_ASKS = 3;
const LONGEST_QUEUED = 200;
const LONGEST_ID = 200;
/** The user was at its keyboard to end it in these ways. */
const BY_HAND: readonly unknown[] = ['prompt_input_exit', 'clear', 'resume', 'logout'];
const INTERRUPT: Stop = { kind: 'stop', interrupted: true };

/** Its words go to no model. An agent's end wakes the session, but a command may run for ever, and end unseen. */
function judge({ lastMessage, tasks }: Unclear): Promise<Verdict> {
  const willWake = tasks.some((task) => !task.startsWith('shell')) && !endsInQuestion(lastMessage);
  return Promise.resolve({ waitsFor: willWake ? 'work' : 'user', basis: 'the rule for outside sessions' });
}

const clipped = (text: string, length: number): string => Buffer.from(text.slice(0, length)).toString();

const bounded = ({ id, kind, text, from, isUntracked }: Ask, longest: number): Ask => ({
  id: clipped(id, LONGEST_ID),
  kind,
  text: clipped(text, longest) + (text.length > longest ? '…' : ''),
  from: from && clipped(from, LONGEST_ID),
  isUntracked,
  isAnswerable: false,
});

export class Progress {
  readonly tracker = new Tracker(judge);
  /** The end of its last turn, until that is told or another turn makes it old news. */
  untold: TurnEnd | undefined;
  /** The user has done something there, so what they were told before is over. */
  wasAttended = false;
  /** When the present question came up. */
  askedAt = 0;
  /** Its latest turn, open or not, which is the only one whose signs count. */
  #latest: Standing['latest'];
  #left: Ask | undefined;
  #asked: string | undefined;

  constructor(standing: Standing | undefined, hasEnded: boolean) {
    const { turn, endedTurns = [], asks = [], askedAt = 0, latest, untold } = standing ?? {};
    const open = asks.map((ask) => ({ ...ask, isAnswerable: false }));
    const known = { isReady: true, hasEvents: true, tellsPrompts: true, turn, endedTurns, asks: open };
    this.tracker.status = { ...STARTING, ...known, presence: hasEnded ? 'left' : 'present' };
    [this.untold, this.askedAt, this.#latest, this.#asked] = [untold, askedAt, latest, askedOf(this.status)?.id];
    this.tracker.stepped.on(({ ended }) => {
      if (ended) this.untold = { ...ended, lastMessage: ended.lastMessage && lastWords(ended.lastMessage) };
      const asked = askedOf(this.status)?.id;
      if (asked !== undefined && asked !== this.#asked) this.askedAt = Math.max(Date.now(), this.askedAt + 1);
      this.#asked = asked;
    });
  }

  get status(): Status {
    return this.tracker.status;
  }

  get stepped(): Events<unknown> {
    return this.tracker.stepped;
  }

  get hasEnded(): boolean {
    return this.status.presence !== 'present';
  }

  /** Whether its transcript may still have something to say. */
  get awaitsSigns(): boolean {
    return this.#latest?.isOver === false;
  }

  get standing(): Standing {
    const { turn, hold, endedTurns, asks } = this.status;
    const isOpen = turn ? !turn.ending : hold !== undefined;
    return {
      turn: isOpen ? { id: turn?.id } : undefined,
      endedTurns,
      asks: asks.map(({ id, kind, text, from, isUntracked }) => ({ id, kind, text, from, isUntracked })),
      askedAt: this.askedAt,
      latest: this.#latest,
      untold: turn?.ending?.end ?? this.untold,
    };
  }

  hear({ at, hook: payload }: LinkEvent): void {
    const hook = fieldsOf(payload);
    const event = isFromSubagent(hook) ? undefined : hook.hook_event_name;
    if (event === 'SessionEnd') return this.end(stringOf(hook.reason));
    if (event === 'SessionStart' && hook.source === 'resume') this.end('resume');
    if (event === 'SessionStart' || event === 'UserPromptSubmit')
      this.#apply({ kind: 'presence', isPresent: true }, { kind: 'ready' });
    // It comes some seconds after the request that it is about.
    if (event === 'Notification' && this.status.asks.length > 0) return;
    const signal = signalOfHook(hook);
    if (!signal || this.hasEnded) return;
    if (signal.kind === 'leaves') return void (this.#left = signal.ask);
    const turn = (stringOf(hook.prompt_id) ?? stringOf(hook.turn_id))?.slice(0, LONGEST_ID);
    const isLate = turn !== undefined && this.status.endedTurns.includes(turn);
    // Hooks may have been installed in the middle of a turn, or a full spool may have dropped its prompt.
    const isUnknown = !this.#latest || (turn !== undefined && turn !== this.#latest.id && !this.status.turn);
    const isUnannounced = isUnknown && event !== undefined && signal.kind !== 'session';
    if (!isLate && (signal.kind === 'prompt' || isUnannounced)) this.#begin(turn, at, signal.kind === 'prompt');
    if (signal.kind === 'asks') this.#ask(signal.ask);
    else if (signal.kind === 'stop') this.#stop({ ...signal, turn });
    else if (signal.kind === 'step') this.#apply({ ...signal, turn: signal.from ? undefined : turn });
    else if (signal.kind === 'session') this.#apply(signal);
  }

  /** These are the transcript's last ones, so most have been seen before. */
  read(signs: readonly Sign[]): void {
    const latest = this.#latest;
    if (!latest || latest.isOver) return;
    const own = signs.filter(({ turn, time = 0 }) => (turn !== undefined && turn === latest.id) || time >= latest.at);
    const settled = new Set(own.flatMap(({ signal }) => (signal.kind === 'settled' ? signal.id : [])));
    for (const { signal } of own) {
      if (signal.kind === 'stop') this.#stop({ ...signal, turn: latest.id });
      else if (signal.kind === 'leaves') this.#left = signal.ask;
      else if (signal.kind === 'settled') {
        if (this.status.asks.some(({ id }) => id === signal.id)) this.#apply(signal);
      } else if (this.status.turn && !settled.has(signal.ask.id)) this.#ask(signal.ask);
    }
    this.#askWhatIsLeft();
  }

  /** Only an agent that is `gone`, with no word of its own, has crashed. */
  end(reason: string | undefined): void {
    const isByHand = BY_HAND.includes(reason);
    if (reason !== 'gone' && this.status.turn && !this.status.turn.stop) this.#apply(INTERRUPT);
    this.#apply({ kind: 'presence', isPresent: false });
    if (!isByHand) return;
    [this.untold, this.wasAttended] = [undefined, true];
    this.#close();
  }

  dispose(): void {
    this.tracker.apply({ kind: 'exit' });
  }

  #apply(...signals: Signal[]): void {
    for (const signal of signals) this.tracker.apply(signal);
  }

  #ask(ask: Ask): void {
    const longest = this.status.asks.length < WHOLE_ASKS ? LONGEST_ASK : LONGEST_QUEUED;
    this.#apply({ kind: 'asks', ask: bounded(ask, longest) });
  }

  #begin(id: string | undefined, at: number, isPrompted: boolean): void {
    this.#apply({ kind: 'prompt', turn: id });
    this.#latest = { id, at, isOver: false };
    this.untold = this.#left = undefined;
    this.wasAttended ||= isPrompted;
  }

  #stop(stop: Stop): void {
    const { error, cause, interrupted, turn } = stop;
    // A program that fails may end before its transcript has said why.
    if (this.hasEnded && error) this.untold = { interrupted: false, error, cause: cause ?? causeOf(error) };
    this.#apply(stop);
    if ((error ?? interrupted) && (turn ?? this.#latest?.id) === this.#latest?.id) this.#close();
    this.#askWhatIsLeft();
  }

  #close(): void {
    this.#latest &&= { ...this.#latest, isOver: true };
    this.#left = undefined;
  }

  #askWhatIsLeft(): void {
    if (!this.#left || this.status.turn) return;
    this.#ask(this.#left);
    this.#close();
  }
}

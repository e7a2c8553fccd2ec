// Signals in, state out: no clock and no I/O.
//
// No one source is enough. Reports (OSC 7501) see dialogs and Esc but carry no last words; events carry the words but
// miss Esc; the screen is all that some programs give. So a turn opens by the best source that the program has, and
// ends when its sources agree, or when one has said so and the other has had time to.
import type { Typing } from '../terminal/terminal.ts';
import type { AgentState, Obstacle, TurnEnd } from './agent.ts';
import type { Reported, Shows, Signal, Stop } from './signals.ts';

/** A screen unchanged for this long is still. Longer than a spinner's frame, shorter than a clock's second. */
export const STILL_MS = 600;
/** How long one source waits for the other, and a key for its effect. */
export const GRACE_MS = 1500;
/** Only a signal from one of the last few turns can still be on its way. */
const KEPT_TURNS = 8;
const A_DIALOG = 'A dialog is open';

interface Turn {
  readonly id?: string;
  readonly stop?: Stop;
  /** Esc was pressed, and no report will say whether that ended the turn. */
  readonly isEscaped?: boolean;
  /** Unless it goes on before then, the turn ends at this time and in this way. */
  readonly ending?: { readonly at: number; readonly end: TurnEnd };
}

export interface Status {
  readonly presence: 'present' | 'left' | 'exited';
  readonly isReady: boolean;
  /** It has sent an event of any kind; and it is known to send `prompt`, so that its events alone open turns. */
  readonly hasEvents: boolean;
  readonly tellsPrompts: boolean;
  readonly report?: { readonly state: Reported; readonly text?: string };
  readonly blockedPart?: { readonly id: string; readonly text?: string };
  readonly screen: { readonly shows: Shows; readonly text?: string };
  readonly turn?: Turn;
  readonly endedTurns: readonly string[];
  /** A dialog that an event announced. */
  readonly asked?: string;
  /** What the last turn left open. */
  readonly question?: string;
  readonly hasDraft: boolean;
  readonly movingUntil?: number;
  /** A key was pressed that may start a turn, open a dialog or fill the box, and that has yet to show. */
  readonly settlingUntil?: number;
}

export const STARTING: Status = {
  presence: 'present',
  isReady: false,
  hasEvents: false,
  tellsPrompts: false,
  screen: { shows: 'plain' },
  endedTurns: [],
  hasDraft: false,
};

export interface Step {
  readonly status: Status;
  readonly ended?: TurnEnd;
}

const isBusy = ({ report }: Status): boolean => report?.state === 'working' || report?.state === 'blocked';
const isOver = (status: Status, turn?: string): boolean => turn !== undefined && status.endedTurns.includes(turn);
const endOf = ({ lastMessage, interrupted = false, error }: Stop): TurnEnd => ({ lastMessage, interrupted, error });

function endTurn(status: Status, ended: TurnEnd): Step {
  const id = status.turn?.stop?.turn ?? status.turn?.id;
  const endedTurns = id === undefined ? status.endedTurns : [...status.endedTurns, id].slice(-KEPT_TURNS);
  return {
    status: { ...status, turn: undefined, asked: undefined, question: status.turn?.stop?.question, endedTurns },
    ended,
  };
}

const endAt = (status: Status, at: number, end: TurnEnd): Step => ({
  status: { ...status, turn: { ...status.turn, ending: { at, end } } },
});

function onReport(before: Status, state: Reported, text: string | undefined, now: number): Step {
  const status: Status = {
    ...before,
    report: state === 'clear' ? undefined : { state, text },
    isReady: before.isReady || (state !== 'blocked' && state !== 'clear'),
    asked: state === 'blocked' ? before.asked : undefined,
  };
  const { turn } = status;
  if (isBusy(status)) {
    if (turn) return { status: { ...status, turn: { id: turn.id, stop: turn.stop } } };
    return { status: state === 'working' && !status.tellsPrompts ? { ...status, turn: {} } : status };
  }
  // A program that was not busy is only repeating how its last turn ended.
  if (!turn || (!isBusy(before) && before.report?.state !== 'background')) return { status };
  if (state === 'background' && (turn.stop || !status.hasEvents)) return { status };
  if (turn.stop && !turn.stop.hasBackground) return endTurn(status, endOf(turn.stop));
  const error = state === 'error' || state === 'login' ? (text ?? 'The agent stopped on an error') : undefined;
  const end = turn.stop ? endOf(turn.stop) : { interrupted: !error && state !== 'done', error };
  return status.hasEvents ? endAt(status, now + GRACE_MS, end) : endTurn(status, end);
}

function onPrompt(before: Status, id: string | undefined): Step {
  const { stop, ending } = before.turn ?? {};
  // A prompt within a turn only joins it, unless that turn was over but for a second source saying so.
  const end = stop ? (stop.hasBackground ? undefined : endOf(stop)) : ending?.end;
  const { status, ended }: Step = end ? endTurn(before, end) : { status: before };
  const open = { turn: { id }, asked: undefined, question: undefined, settlingUntil: undefined };
  return { status: { ...status, ...open, isReady: true, tellsPrompts: true }, ended };
}

function onStop(before: Status, stop: Stop): Step {
  // With no turn open and nothing to tell it by, it is an echo of the last one.
  if (!before.turn && stop.turn === undefined && before.tellsPrompts) return { status: before };
  const status = { ...before, asked: undefined, isReady: true, turn: { id: before.turn?.id, stop } };
  // While the program reports work, one of the user's own hooks may yet send it on.
  const goesOn = stop.hasBackground || isBusy(status);
  return goesOn && stop.error === undefined ? { status } : endTurn(status, endOf(stop));
}

function onScreen(before: Status, screen: Status['screen'], now: number): Step {
  const hasClosed = before.screen.shows === 'dialog' && screen.shows !== 'dialog';
  const status = { ...before, screen, movingUntil: now + STILL_MS, question: hasClosed ? undefined : before.question };
  const { turn } = status;
  if (status.report) return { status };
  const isAtRest = screen.shows !== 'working' && screen.shows !== 'dialog';
  if (turn?.isEscaped && isAtRest) return endAt(status, now + GRACE_MS, { interrupted: true });
  if (turn?.isEscaped) return { status: { ...status, turn: { ...turn, ending: undefined } } };
  if (status.tellsPrompts) return { status };
  const hasBegun = screen.shows === 'working' && before.screen.shows !== 'working' && status.isReady;
  if (!turn) return { status: hasBegun ? { ...status, turn: {} } : status };
  if (turn.stop) return { status };
  if (!isAtRest || screen.shows === 'other') return { status: { ...status, turn: {} } };
  return turn.ending ? { status } : endAt(status, now + GRACE_MS, { interrupted: false });
}

function onTyping(before: Status, key: Typing, now: number): Status {
  const isCancel = key === 'escape' || key === 'discard';
  const status: Status = {
    ...before,
    turn: before.turn && isCancel && !before.turn.stop ? { ...before.turn, isEscaped: true } : before.turn,
    question: isCancel || key === 'submit' ? undefined : before.question,
    settlingUntil: key === 'text' || key === 'erase' ? before.settlingUntil : now + GRACE_MS,
  };
  if (openDialog(before) !== undefined) {
    // No event follows an answer. Keys in a dialog are not a draft, and leave one as it is.
    const isAnswer = key !== 'other' && key !== 'erase' && before.report?.state !== 'blocked';
    return isAnswer ? { ...status, asked: undefined } : status;
  }
  return { ...status, hasDraft: key === 'text' || (before.hasDraft && key !== 'submit' && key !== 'discard') };
}

function onTick(before: Status, now: number): Step {
  const unlessPast = (time?: number) => (time !== undefined && time > now ? time : undefined);
  const status = {
    ...before,
    movingUntil: unlessPast(before.movingUntil),
    settlingUntil: unlessPast(before.settlingUntil),
  };
  const ending = status.turn?.ending;
  return ending && ending.at <= now ? endTurn(status, ending.end) : { status };
}

function onLeaving(before: Status, presence: Status['presence']): Step {
  const status = { ...STARTING, presence };
  if (!before.turn) return { status };
  const { stop } = before.turn;
  return {
    status,
    ended: stop ? endOf(stop) : { interrupted: true, error: 'The agent quit in the middle of its turn' },
  };
}

export function reduce(status: Status, signal: Signal, now: number): Step {
  if (status.presence === 'exited') return { status };
  if (signal.kind === 'exit') return onLeaving(status, 'exited');
  if (status.presence === 'left') {
    // Its screen is still followed, since a pause in it is the occasion to look for the agent again.
    if (signal.kind === 'presence' && signal.isPresent) return { status: { ...status, presence: 'present' } };
    if (signal.kind !== 'screen' && signal.kind !== 'tick') return { status };
  }
  if ('turn' in signal && isOver(status, signal.turn)) return { status };
  const heard = { ...status, hasEvents: true };
  switch (signal.kind) {
    case 'report': {
      const { state, id, text } = signal;
      if (id === undefined) return onReport(status, state, text, now);
      if (state === 'blocked') return { status: { ...status, blockedPart: { id, text } } };
      return { status: status.blockedPart?.id === id ? { ...status, blockedPart: undefined } : status };
    }
    case 'session':
      return { status: { ...heard, tellsPrompts: status.tellsPrompts || signal.tellsPrompts === true } };
    case 'prompt':
      return onPrompt(heard, signal.turn);
    case 'step':
      if (!status.turn && signal.turn === undefined) return { status: { ...heard, asked: undefined } };
      return { status: { ...heard, asked: undefined, turn: { id: signal.turn ?? status.turn?.id } } };
    case 'asks':
      return { status: { ...heard, asked: signal.text } };
    case 'stop':
      return onStop(heard, signal);
    case 'screen':
      return onScreen(status, { shows: signal.shows, text: signal.text }, now);
    case 'typing':
      return { status: onTyping(status, signal.key, now) };
    case 'box':
      return { status: { ...status, hasDraft: signal.hasText } };
    case 'ready':
      return { status: { ...status, isReady: true } };
    case 'presence':
      return signal.isPresent ? { status } : onLeaving(status, 'left');
    case 'tick':
      return onTick(status, now);
  }
}

/** When the next `tick` is due, if time alone can change anything. */
export function nextDeadline({ movingUntil, settlingUntil, turn }: Status): number | undefined {
  const times = [movingUntil, settlingUntil, turn?.ending?.at].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** The words of the dialog that would take a key pressed now. */
export function openDialog({ report, blockedPart, asked, screen }: Status): string | undefined {
  if (report?.state === 'blocked') return report.text ?? asked ?? A_DIALOG;
  if (blockedPart) return blockedPart.text ?? A_DIALOG;
  return asked ?? (screen.shows === 'dialog' ? (screen.text ?? A_DIALOG) : undefined);
}

function isWorking(status: Status): boolean {
  const { report, screen } = status;
  if (status.turn) return true;
  if (report) return report.state === 'working' || report.state === 'background';
  if (!status.isReady) return false;
  if (screen.shows === 'working') return true;
  if (status.tellsPrompts || status.hasDraft) return false;
  return screen.shows === 'other' || (screen.shows === 'plain' && status.movingUntil !== undefined);
}

export function waitingFor(status: Status): string | undefined {
  const { report } = status;
  const dialog = openDialog(status);
  if (dialog !== undefined || isWorking(status)) return dialog;
  return status.question ?? (report?.state === 'login' ? (report.text ?? 'Login needed') : undefined);
}

export function stateOf(status: Status): AgentState {
  if (status.presence !== 'present') return 'exited';
  if (waitingFor(status) !== undefined) return 'waiting';
  if (isWorking(status)) return 'working';
  return status.isReady ? 'idle' : 'starting';
}

/** A draft is in the way only of a message that `isTyped`. */
export function obstacleOf(status: Status, isTyped: boolean): Obstacle | undefined {
  const { turn, report } = status;
  if (status.presence !== 'present') return 'not-running';
  if (openDialog(status) !== undefined || status.question !== undefined) return 'dialog';
  // A server left running in the background may never end, and the agent is at its prompt meanwhile.
  const isOnlyBackground = turn?.stop?.hasBackground ?? (!turn && report?.state === 'background');
  if (isWorking(status) && !isOnlyBackground) return 'working';
  if (!status.isReady) return 'starting';
  if (isTyped && status.hasDraft) return 'draft';
  return status.settlingUntil === undefined ? undefined : 'working';
}

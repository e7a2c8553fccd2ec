// Signals in, state out: no clock and no I/O.
//
// No one source is enough. Reports (OSC 7501) see dialogs and Esc but carry no last words; events carry the words but
// miss Esc; the screen is all that some programs give. So a turn opens by the best source that the program has, and
// ends when its sources agree, or when one has said so and the other has had time to.
import type { Typing } from '../terminal/terminal.ts';
import type { TurnEnd } from './agent.ts';
import { afterReport, settled, withAsk, withoutUntracked } from './asks.ts';
import { holdDeadline, told, toldOrHeld, watchingWork, withReportedTask, withTasks } from './background.ts';
import { causeOf } from './causes.ts';
import type { Signal, Stop } from './signals.ts';
import { GRACE_MS, openDialog, STARTING, STILL_MS, type Status, type Step, type Turn } from './status.ts';

/** Only a signal from one of the last few turns can still be on its way. */
const KEPT_TURNS = 8;
export const AN_ERROR = 'The agent stopped on an error';
const QUIT: TurnEnd = { interrupted: true, error: 'The agent quit in the middle of its turn', cause: 'quit' };

type Report = Extract<Signal, { kind: 'report' }>;

const isBusy = ({ report }: Status): boolean => report?.state === 'working' || report?.state === 'blocked';
const hasReportedTasks = ({ tasks }: Status): boolean => tasks.some(({ isTracked }) => !isTracked);

function endOf({ lastMessage, interrupted = false, error, cause, isCompaction }: Omit<Stop, 'kind'>): TurnEnd {
  return {
    lastMessage,
    interrupted,
    error,
    cause: error === undefined ? undefined : (cause ?? causeOf(error)),
    isCompaction,
  };
}

/** The agent is at work, so an end that was held for that is no longer one. */
const inTurn = (status: Status, turn: Turn): Status => ({ ...status, turn, hold: undefined });

function endTurn(before: Status, end: TurnEnd, now: number): Step {
  const id = before.turn?.stop?.turn ?? before.turn?.id;
  const endedTurns = id === undefined ? before.endedTurns : [...before.endedTurns, id].slice(-KEPT_TURNS);
  // A subagent's prompt outlives the turn that started it.
  const asks = before.asks.filter(({ from }) => from !== undefined);
  return toldOrHeld(
    { ...before, turn: undefined, mayWake: false, asks, question: before.turn?.stop?.question, endedTurns },
    end,
    id,
    now,
  );
}

const endAt = (status: Status, at: number, end: TurnEnd): Step => ({
  status: { ...status, turn: { ...status.turn, ending: { at, end } } },
});

function onPart(before: Status, id: string, { state, text }: Report, now: number): Status {
  if (state === 'blocked') return { ...before, blockedPart: { id, text }, answeredUntil: undefined };
  const status = before.blockedPart?.id === id ? { ...before, blockedPart: undefined } : before;
  if (state === 'working') return withReportedTask(status, id, text, now);
  return { ...status, tasks: status.tasks.filter((task) => task.isTracked || task.id !== id) };
}

function onReport(before: Status, { state, text, asks }: Report, now: number): Step {
  const report = state === 'clear' ? undefined : { state, text, asks };
  const isReady = before.isReady || (state !== 'blocked' && state !== 'clear');
  let status = afterReport(before, { ...before, report, isReady }, now);
  if (state === 'done' || state === 'clear') status = withTasks(status, [], false, now);
  const { turn } = status;
  if (isBusy(status)) {
    if (!turn) return { status: state === 'working' && !status.tellsPrompts ? inTurn(status, {}) : status };
    // With tasks running it reports work whatever Esc did.
    return {
      status: turn.isEscaped && hasReportedTasks(status) ? status : inTurn(status, { id: turn.id, stop: turn.stop }),
    };
  }
  // A program that was not busy is only repeating how its last turn ended.
  if (!turn || (!isBusy(before) && before.report?.state !== 'background')) return { status };
  if (turn.stop) return endTurn(status, endOf(turn.stop), now);
  const error = state === 'error' || state === 'login' ? (text ?? AN_ERROR) : undefined;
  const isDone = state === 'done' || (state === 'background' && !turn.isEscaped);
  const lastMessage = state === 'done' ? text : undefined;
  const end = endOf({
    lastMessage,
    interrupted: !error && !isDone,
    error,
    cause: state === 'login' ? 'login' : undefined,
  });
  return status.hasEvents ? endAt(status, now + GRACE_MS, end) : endTurn(status, end, now);
}

function onPrompt(before: Status, id: string | undefined, now: number): Step {
  const { stop, ending } = before.turn ?? {};
  // A prompt within a turn only joins it, unless that turn was over but for a second source saying so.
  const end = stop ? endOf(stop) : ending?.end;
  const { status, ended }: Step = end ? endTurn(before, end, now) : { status: before };
  const rest = status.question ? settled(status, status.question.id, now) : status;
  const open = { settlingUntil: undefined, isReady: true, tellsPrompts: true };
  return { status: { ...inTurn(withoutHooked(rest, undefined), { id }), ...open }, ended };
}

/** Where no report tells, an agent that goes on has had its answer. */
const withoutHooked = (status: Status, from: string | undefined): Status =>
  withoutUntracked(status, (ask) => ask.from === from && status.report?.state !== 'blocked');

function onStop(before: Status, stop: Stop, now: number): Step {
  // With no turn open and nothing to tell it by, it is an echo of the last one, unless it lists less work.
  const isEcho = !before.turn && stop.turn === undefined && before.tellsPrompts;
  if (isEcho && !(before.hold && stop.tasks?.length === 0)) return { status: before };
  const isReportedDone = before.turn?.ending !== undefined && before.report?.state === 'done';
  const listed = stop.tasks && !isReportedDone ? withTasks(before, stop.tasks, false, now) : before;
  const status = { ...inTurn(withoutHooked(listed, undefined), { id: before.turn?.id, stop }), isReady: true };
  // While the program reports work that is not its tasks', one of the user's own hooks may yet send it on.
  const goesOn = isBusy(status) && !hasReportedTasks(status) && stop.error === undefined;
  if (goesOn) return { status };
  const waits = before.mayWake && !status.report && status.tasks.length === 0 && !stop.interrupted && !stop.error;
  return waits ? endAt(status, now + GRACE_MS, endOf(stop)) : endTurn(status, endOf(stop), now);
}

function onScreen(before: Status, screen: Status['screen'], now: number): Step {
  const hasClosed = before.screen.shows === 'dialog' && screen.shows !== 'dialog';
  const status = { ...before, screen, movingUntil: now + STILL_MS, question: hasClosed ? undefined : before.question };
  const { turn } = status;
  if (status.report && !(turn?.isEscaped && hasReportedTasks(status))) return { status };
  const isAtRest = screen.shows !== 'working' && screen.shows !== 'dialog';
  if (turn?.isEscaped && isAtRest) return endAt(status, turn.ending?.at ?? now + GRACE_MS, { interrupted: true });
  if (turn?.isEscaped) return { status: { ...status, turn: { ...turn, ending: undefined } } };
  if (status.tellsPrompts) return { status };
  const hasBegun = screen.shows === 'working' && before.screen.shows !== 'working' && status.isReady;
  if (!turn) return { status: hasBegun ? inTurn(status, {}) : status };
  if (turn.stop) return { status };
  if (!isAtRest || screen.shows === 'other') return { status: inTurn(status, {}) };
  return turn.ending ? { status } : endAt(status, now + GRACE_MS, { interrupted: false });
}

function onTyping(before: Status, key: Typing, now: number): Status {
  const isCancel = key === 'escape' || key === 'discard';
  const { turn } = before;
  // An Esc that has had no effect by now will have none.
  const isEscaped = isCancel || (turn?.isEscaped && (before.settlingUntil ?? turn.ending) !== undefined);
  const status: Status = {
    ...before,
    turn: turn && !turn.stop ? { ...turn, isEscaped } : turn,
    settlingUntil: key === 'text' || key === 'erase' ? before.settlingUntil : now + GRACE_MS,
  };
  const after = before.question && (isCancel || key === 'submit') ? settled(status, before.question.id, now) : status;
  if (openDialog(before)) {
    // No event follows an answer. Keys in a dialog are not a draft, and leave one as it is.
    const isAnswer = key !== 'other' && key !== 'erase' && !before.report;
    const answered = isAnswer ? after.asks.filter(({ isUntracked }) => isUntracked) : [];
    return answered.reduce((rest, { id }) => settled(rest, id, now), after);
  }
  return { ...after, hasDraft: key === 'text' || (before.hasDraft && key !== 'submit' && key !== 'discard') };
}

function onTick(before: Status, now: number): Step {
  const unlessPast = (time?: number) => (time !== undefined && time > now ? time : undefined);
  const status = {
    ...withoutUntracked(before, ({ expiresAt = Infinity }) => expiresAt <= now),
    movingUntil: unlessPast(before.movingUntil),
    settlingUntil: unlessPast(before.settlingUntil),
    answeredUntil: unlessPast(before.answeredUntil),
  };
  if (status.hold && (holdDeadline(status) ?? Infinity) <= now) return told(status, status.hold.end);
  const ending = status.turn?.ending;
  return ending && ending.at <= now ? endTurn(status, ending.end, now) : { status };
}

function onLeaving({ turn, hold, holds }: Status, presence: Status['presence']): Step {
  const status = { ...STARTING, presence, holds };
  if (!turn) return { status, ended: hold?.end };
  return { status, ended: turn.stop ? endOf(turn.stop) : turn.isEscaped ? { ...QUIT, cause: undefined } : QUIT };
}

function step(status: Status, signal: Signal, now: number): Step {
  const heard = { ...status, hasEvents: true };
  switch (signal.kind) {
    case 'report':
      return signal.id === undefined
        ? onReport(status, signal, now)
        : { status: onPart(status, signal.id, signal, now) };
    case 'session':
      return { status: { ...heard, tellsPrompts: status.tellsPrompts || signal.tellsPrompts === true } };
    case 'prompt':
      return onPrompt(heard, signal.turn, now);
    case 'step': {
      const next = withoutHooked(heard, signal.from);
      const id = signal.turn ?? status.turn?.id;
      return { status: signal.from === undefined && (status.turn ?? id) ? inTurn(next, { id }) : next };
    }
    case 'asks':
      return { status: withAsk(heard, signal.ask, now) };
    case 'settled':
      return { status: settled(status, signal.id, now) };
    case 'tasks':
      return { status: withTasks(status, signal.tasks, true, now) };
    case 'stop':
      return onStop(heard, signal, now);
    case 'verdict': {
      const { hold } = status;
      if (hold?.number !== signal.hold || hold.verdictDue === undefined) return { status };
      if (signal.waitsFor === 'user') return told(status, hold.end);
      return { status: { ...status, hold: { ...hold, verdictDue: undefined } } };
    }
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
    case 'exit':
      return onLeaving(status, 'exited');
    case 'tick':
      return onTick(status, now);
  }
}

/** A held turn may yet be sent on by a hook of the user's, and then takes more steps and stops again. */
function isLate({ endedTurns, hold, turn }: Status, signal: Signal): boolean {
  if (!('turn' in signal) || signal.turn === undefined || !endedTurns.includes(signal.turn)) return false;
  if (signal.kind === 'prompt') return true;
  if (signal.turn === turn?.id) return false;
  return signal.turn !== hold?.turn || (signal.kind === 'stop' && signal.lastMessage === hold.end.lastMessage);
}

export function reduce(before: Status, signal: Signal, now: number): Step {
  if (before.presence === 'exited' || isLate(before, signal)) return { status: before };
  if (before.presence === 'left') {
    // Its screen is still followed, since a pause in it is the occasion to look for the agent again.
    if (signal.kind === 'presence' && signal.isPresent) return { status: { ...before, presence: 'present' } };
    if (signal.kind !== 'screen' && signal.kind !== 'tick' && signal.kind !== 'exit') return { status: before };
  }
  const { status, ended } = step(before, signal, now);
  return { status: watchingWork(status, now), ended };
}

/** When the next `tick` is due, if time alone can change anything. */
export function nextDeadline(status: Status): number | undefined {
  const { movingUntil, settlingUntil, answeredUntil, turn, asks } = status;
  const times = [movingUntil, settlingUntil, answeredUntil, turn?.ending?.at, holdDeadline(status)]
    .concat(asks.map(({ expiresAt }) => expiresAt))
    .filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

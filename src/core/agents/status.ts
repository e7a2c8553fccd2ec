// What the reducer knows of an agent, and what follows from it.
import type { AgentState, Obstacle, Task, TurnEnd } from './agent.ts';
import type { Prompt } from './prompt.ts';
import { summary } from './reports.ts';
import type { Ask, Reported, Shows, Stop } from './signals.ts';

/** A screen unchanged for this long is still. Longer than a spinner's frame, shorter than a clock's second. */
export const STILL_MS = 600;
/** How long one source waits for the other, and a key for its effect. */
export const GRACE_MS = 1500;
const A_DIALOG = 'A dialog is open';

export interface Turn {
  readonly id?: string;
  readonly stop?: Stop;
  /** Esc was pressed, and no report may say whether that ended the turn. */
  readonly isEscaped?: boolean;
  /** Unless it goes on before then, the turn ends at this time and in this way. */
  readonly ending?: { readonly at: number; readonly end: TurnEnd };
}

export interface OpenAsk extends Ask {
  /** A report has said that its dialog is up. */
  readonly isShown?: boolean;
  /** It is forgotten at this time, unless a report shows it first. */
  readonly expiresAt?: number;
}

export interface OpenTask extends Task {
  readonly since: number;
  /** Its driver will say when it ends. */
  readonly isTracked: boolean;
  /** It was already running when the user was last told that a turn had ended. */
  readonly isOld?: boolean;
}

/** The end of a turn, kept back while the agent may be waiting for its own work. */
export interface Hold {
  readonly number: number;
  readonly turn?: string;
  readonly end: TurnEnd;
  /** The tasks that it may be waiting for. */
  readonly awaited: readonly string[];
  /** Until the judge has spoken, the time by which it must. */
  readonly verdictDue?: number;
  readonly workEndedAt?: number;
}

export interface Status {
  readonly presence: 'present' | 'left' | 'exited';
  readonly isReady: boolean;
  /** It has sent an event of any kind; and it is known to send `prompt`, so that its events alone open turns. */
  readonly hasEvents: boolean;
  readonly tellsPrompts: boolean;
  readonly report?: { readonly state: Reported; readonly text?: string; readonly asks?: Prompt['kind'] };
  readonly blockedPart?: { readonly id: string; readonly text?: string };
  readonly screen: { readonly shows: Shows; readonly text?: string };
  readonly turn?: Turn;
  readonly endedTurns: readonly string[];
  /** The dialogs that events announced, oldest first. */
  readonly asks: readonly OpenAsk[];
  /** What the last turn left open. */
  readonly question?: Ask;
  /** A prompt was answered, and until this time the report and the screen may still show it. */
  readonly answeredUntil?: number;
  readonly tasks: readonly OpenTask[];
  /** A task ended during this turn, and the news of that may start another at once. */
  readonly mayWake?: boolean;
  readonly hold?: Hold;
  /** How many ends have been held. */
  readonly holds: number;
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
  asks: [],
  tasks: [],
  holds: 0,
  hasDraft: false,
};

export interface Step {
  readonly status: Status;
  readonly ended?: TurnEnd;
}

/** The id of a dialog that is known only from a report or the screen. */
export const SEEN = 'seen';

function seenDialog({ report, blockedPart, screen, isReady }: Status): Ask | undefined {
  const seen = (text = A_DIALOG, kind: Prompt['kind'] = 'dialog') => ({ id: SEEN, kind, text, isAnswerable: false });
  if (report?.state === 'blocked') return seen(report.text ?? screen.text, isReady ? report.asks : 'dialog');
  if (blockedPart) return seen(blockedPart.text);
  return screen.shows === 'dialog' ? seen(screen.text) : undefined;
}

/** A hook alone does not show that a dialog is up: another of the user's hooks may answer it. */
const firstAsk = ({ asks }: Status): Ask | undefined => asks.find(({ expiresAt }) => expiresAt === undefined);

/** The dialog that would take a key pressed now. */
export const openDialog = (status: Status): Ask | undefined => firstAsk(status) ?? seenDialog(status);

/** Its turn is over, and only its own work keeps it from being idle. */
export const isInBackground = ({ turn, hold, tasks, report }: Status): boolean =>
  !turn && (hold !== undefined || tasks.length > 0 || report?.state === 'background');

export const isOnlyServing = ({ turn, hold, tasks }: Status): boolean =>
  !turn && !hold && tasks.length > 0 && tasks.every(({ kind }) => kind === 'shell');

function isWorking(status: Status): boolean {
  const { report, screen } = status;
  if (status.turn || isInBackground(status)) return true;
  if (report) return report.state === 'working';
  if (!status.isReady) return false;
  if (screen.shows === 'working') return true;
  if (status.tellsPrompts || status.hasDraft) return false;
  return screen.shows === 'other' || (screen.shows === 'plain' && status.movingUntil !== undefined);
}

/** What the user is asked. */
export function askedOf(status: Status): Ask | undefined {
  return firstAsk(status) ?? status.question ?? (status.answeredUntil === undefined ? seenDialog(status) : undefined);
}

export function waitingFor(status: Status): string | undefined {
  const ask = askedOf(status);
  return ask && summary(ask.summary ?? ask.text);
}

export function stateOf(status: Status): AgentState {
  if (status.presence !== 'present') return 'exited';
  if (askedOf(status)) return 'waiting';
  if (isWorking(status)) return 'working';
  return status.isReady ? 'idle' : 'starting';
}

/** A draft is in the way only of a message that `isTyped`. */
export function obstacleOf(status: Status, isTyped: boolean): Obstacle | undefined {
  if (status.presence !== 'present') return 'not-running';
  if (status.asks[0] ?? seenDialog(status) ?? status.question) return 'dialog';
  // A server left running in the background may never end, and the agent is at its prompt meanwhile.
  if (isWorking(status) && !isInBackground(status)) return 'working';
  if (!status.isReady) return 'starting';
  if (isTyped && status.hasDraft) return 'draft';
  return status.settlingUntil === undefined ? undefined : 'working';
}

// The reducer's part for prompts. An app-server says when one is answered; after a hook, only other signs do.
import type { Ask } from './signals.ts';
import { GRACE_MS, type OpenAsk, type Status } from './status.ts';

/** A program that reports its dialogs has this long to report the one that a hook announced. */
const SHOW_MS = 5000;
/** More than an agent has subagents. */
const MOST_ASKS = 100;

/** Dialogs queue, so the one that is up is the oldest. */
const showingFirst = (asks: readonly OpenAsk[]): OpenAsk[] =>
  asks.map((ask, at) => ({ ...ask, expiresAt: undefined, isShown: at === 0 }));

export function withAsk(status: Status, ask: Ask, now: number): Status {
  const { report, asks } = status;
  if (asks.some(({ id }) => id === ask.id))
    return { ...status, asks: asks.map((open) => (open.id === ask.id ? { ...open, ...ask } : open)) };
  if (asks.length >= MOST_ASKS) return status;
  if (!ask.isUntracked || !report) return { ...status, asks: [...asks, ask] };
  const isUp = report.state === 'blocked' && status.answeredUntil === undefined;
  return { ...status, asks: isUp ? showingFirst([...asks, ask]) : [...asks, { ...ask, expiresAt: now + SHOW_MS }] };
}

export function settled(status: Status, id: string, now: number): Status {
  const asks = status.asks.filter((ask) => ask.id !== id);
  const question = status.question?.id === id ? undefined : status.question;
  if (asks.length === status.asks.length && question === status.question) return status;
  return { ...status, asks, question, answeredUntil: now + GRACE_MS };
}

export function withoutUntracked(status: Status, isOver: (ask: OpenAsk) => boolean): Status {
  return { ...status, asks: status.asks.filter((ask) => !(ask.isUntracked && isOver(ask))) };
}

/** `status` has the new report, and `before` the one before it. */
export function afterReport(before: Status, status: Status, now: number): Status {
  const wasBlocked = before.report?.state === 'blocked';
  if (status.report?.state === 'blocked') {
    const isNext = wasBlocked && before.report?.text !== status.report.text;
    const { asks } = withoutUntracked(status, ({ isShown }) => isNext && isShown === true);
    return { ...status, asks: showingFirst(asks), answeredUntil: undefined };
  }
  const asks = status.asks.flatMap((ask) => {
    if (!ask.isUntracked) return [ask];
    return ask.isShown ? [] : [{ ...ask, expiresAt: ask.expiresAt ?? now + SHOW_MS }];
  });
  return { ...status, asks, answeredUntil: wasBlocked ? now + GRACE_MS : status.answeredUntil };
}

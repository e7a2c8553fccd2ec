// The reducer's part for prompts. An app-server says when one is answered; after a hook, only other signs do.
import { summary } from './reports.ts';
import type { Ask } from './signals.ts';
import { GRACE_MS, type OpenAsk, type Status } from './status.ts';

/** A program that reports its dialogs has this long to report the one that a hook announced. */
const SHOW_MS = 5000;
/** More than an agent has subagents. */
const MOST_ASKS = 100;

/** Those that the report may be about. It cuts long words short. */
function reportedAmong(asks: readonly OpenAsk[], { report }: Status): OpenAsk[] {
  const start = report?.text?.replace(/…$/, '');
  return asks.filter((ask) => start !== undefined && summary(ask.summary ?? ask.text).startsWith(start));
}

/** Whether a key would go to the dialog of this prompt, and not to one that is queued with it. */
export function isSurelyUp(status: Status, id: string): boolean {
  const candidates = status.asks.length > 1 ? reportedAmong(status.asks, status) : status.asks;
  return status.question?.id === id || (candidates.length === 1 && candidates[0]?.id === id);
}

/** Dialogs queue. The one that is up goes first: the oldest, unless the report names another. */
function showingFirst(asks: readonly OpenAsk[], status: Status): OpenAsk[] {
  const up = reportedAmong(asks, status).slice(0, 1);
  const ordered = [...up, ...asks.filter((ask) => !up.includes(ask))];
  return ordered.map((ask, at) => ({ ...ask, expiresAt: undefined, isShown: at === 0 }));
}

export function withAsk(status: Status, ask: Ask, now: number): Status {
  const { report, asks } = status;
  if (asks.some(({ id }) => id === ask.id))
    return { ...status, asks: asks.map((open) => (open.id === ask.id ? { ...open, ...ask } : open)) };
  if (asks.length >= MOST_ASKS) return status;
  if (!ask.isUntracked || !report) return { ...status, asks: [...asks, ask] };
  const isUp = report.state === 'blocked' && status.answeredUntil === undefined;
  return {
    ...status,
    asks: isUp ? showingFirst([...asks, ask], status) : [...asks, { ...ask, expiresAt: now + SHOW_MS }],
  };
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
    return { ...status, asks: showingFirst(asks, status), answeredUntil: undefined };
  }
  const asks = status.asks.flatMap((ask) => {
    if (!ask.isUntracked) return [ask];
    return ask.isShown ? [] : [{ ...ask, expiresAt: ask.expiresAt ?? now + SHOW_MS }];
  });
  return { ...status, asks, answeredUntil: wasBlocked ? now + GRACE_MS : status.answeredUntil };
}

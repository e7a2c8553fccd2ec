// How a turn of Codex's ended, from its items.
import type { StopCause } from '../agent.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import type { Answer, Question } from '../prompt.ts';
import { summary } from '../reports.ts';
import type { Ask, Stop } from '../signals.ts';

export const PLAN_QUESTION = 'Implement this plan?';

/** What a turn has said so far. */
export interface Words {
  readonly lastMessage?: string;
  readonly asked?: string;
  /** A plan, or a question that did not stop the turn. */
  readonly question?: Ask;
  readonly hasPrompt?: boolean;
  readonly hasCompacted?: boolean;
}

export const questionOf = ({ title, options }: Fields): Question => ({
  text: stringOf(title) ?? '',
  options: listOf(options).map((label) => ({ label: stringOf(label) ?? '' })),
  takesMany: false,
  takesText: true,
});

export function withItem(words: Words, item: Fields): Words {
  const text = stringOf(item.text);
  const left = { id: `left ${stringOf(item.id) ?? ''}`, isAnswerable: true };
  if (item.type === 'userMessage') return { hasPrompt: true };
  if (item.type === 'contextCompaction') return { ...words, hasCompacted: true };
  if (item.type === 'plan')
    return {
      lastMessage: text,
      question: { ...left, kind: 'plan', text: text ?? PLAN_QUESTION, summary: PLAN_QUESTION },
    };
  if (item.type !== 'agentMessage' || !text) return words;
  const questions = listOf(item.questions).map(fieldsOf).map(questionOf);
  if (questions.length > 0) {
    const titles = questions.map((question) => question.text).join('\n');
    return { ...words, asked: text, question: { ...left, kind: 'question', text: titles, questions } };
  }
  // Words after a plan only introduce it.
  return words.question?.kind === 'plan' ? words : { ...words, lastMessage: text };
}

function causeIn({ codexErrorInfo: info }: Fields): StopCause | undefined {
  if (info === 'unauthorized') return 'login';
  return typeof info === 'string' && /(?:Limit|Budget)Exceeded$/.test(info) ? 'usage-limit' : undefined;
}

export function stopOf(turn: Fields, { lastMessage, asked, question, hasPrompt, hasCompacted }: Words): Stop {
  const failure = turn.status === 'failed' ? (stringOf(fieldsOf(turn.error).message) ?? 'API error') : undefined;
  return {
    kind: 'stop',
    turn: stringOf(turn.id),
    lastMessage: [asked, lastMessage].filter(Boolean).join('\n\n') || undefined,
    interrupted: turn.status === 'interrupted',
    error: failure && summary(failure),
    cause: causeIn(fieldsOf(turn.error)),
    isCompaction: hasCompacted && !hasPrompt && !lastMessage && turn.status === 'completed' ? true : undefined,
    question: turn.status === 'completed' ? question : undefined,
  };
}

/** The message, if any, that answers what a turn left open. */
export function leftAnswer({ questions = [] }: Ask, answer: Answer): string | undefined {
  if (answer.kind === 'deny') return answer.reason;
  if (answer.kind === 'allow') return 'Implement the plan.';
  return questions.map(({ text }, at) => `> ${text}\n\n${answer.answers[at]?.join(', ') ?? ''}`).join('\n\n');
}

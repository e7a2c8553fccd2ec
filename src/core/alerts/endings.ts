// What the end of a turn says to the user.
import type { StopCause, TurnEnd } from '../agents/agent.ts';
import type { Alert } from './alert.ts';
import { newsOf, type News } from './memory.ts';

export const STOP_REASONS: Readonly<Record<StopCause, string>> = {
  'usage-limit': 'Stopped: usage limit',
  login: 'Stopped: account or login',
  api: 'Stopped: API error',
  quit: 'Stopped: crashed',
};

const FENCE = /^\s*(`{3,}|~{3,})/;
/** List items, table rows, rules, and what is indented under an item. */
const APPENDED = /^(?:\s*(?:[-*+•]\s|[*_(]{0,2}(?:\d{1,3}|[a-z])[.)][*_]{0,2}\s|\||[-*_]{3,}\s*$)|\s{2})/i;
/** A heading asks nothing, and a quotation is another's question. */
const NOT_ITS_OWN = /^\s*(?:#{1,6}\s|>)/;
/** Emphasis, brackets and emoji may follow a question mark. A closing quote or backtick makes it a quoted one. */
const TRAILER = /[\s*_~)\]）!！\p{Extended_Pictographic}\p{Emoji_Modifier}\p{M}\p{Cf}]*$/u;
const ASIDE = /\s*[([（][^()[\]（）?？]*[)\]）][\s*_]*$/;
/** Greek asks with a semicolon, and Armenian marks a word inside the sentence. */
const QUESTION_END = /(?:[?？﹖؟፧‽⁇⁈⁉❓❔\u037e]|\p{Script=Greek};|՞[^։:.]*[։:.]?)$/u;
const SENTENCE_BREAK = /(?<=[.!])\s+(?=[*_]{0,2}[\p{Lu}¿])|(?<=。)(?=.)/u;
/** The patterns look at no more than the end of a line, which bounds their cost. */
const LINE_END = 200;

function isQuestion(line: string): boolean {
  const end = line
    .trimEnd()
    .slice(-LINE_END)
    .replace(/[⁉❓❔]/g, '?');
  const endings = [end, end.replace(ASIDE, '')].map((text) => text.replace(TRAILER, ''));
  return !NOT_ITS_OWN.test(line) && endings.some((text) => QUESTION_END.test(text) && !/:\/\/\S*$/.test(text));
}

function proseLines(markdown: string): string[] {
  let fence: string | undefined;
  return markdown.split(/\r?\n/).filter((line) => {
    const mark = FENCE.exec(line)?.[1];
    const isCode = fence !== undefined || mark !== undefined;
    if (fence === undefined) fence = mark && line.includes(mark, line.indexOf(mark) + mark.length) ? undefined : mark;
    else if (mark?.startsWith(fence)) fence = undefined;
    return !isCode && line.trim() !== '';
  });
}

/** Code, a list or a table after a question are taken to be part of it. */
function closingQuestion(markdown: string): string | undefined {
  const lines = proseLines(markdown);
  return [lines.at(-1), lines.findLast((line) => !APPENDED.test(line))].find((line) => isQuestion(line ?? ''));
}

/** Whether the last sentence is a question. */
export const endsInQuestion = (markdown: string): boolean => closingQuestion(markdown) !== undefined;

/** What to show of an alert where only its start fits: of last words that end in a question, that question. */
export function gistOf({ kind, text }: Pick<Alert, 'kind' | 'text'>): string {
  if (kind !== 'done') return text;
  const gist = closingQuestion(text)?.split(SENTENCE_BREAK).at(-1) ?? text;
  return gist.replace(/\[([^[\]\n]+)\]\([^()\s]+\)/g, '$1').replace(/\*\*|`|^#+ /gm, '');
}

export const hasStopped = ({ error, cause, interrupted }: TurnEnd): boolean =>
  cause !== undefined || (error !== undefined && !interrupted);

export function newsOfTurn(card: string, turn: TurnEnd): News {
  const { error, cause = 'api', lastMessage = '', isCompaction } = turn;
  if (hasStopped(turn))
    return newsOf({ kind: 'stopped', card, color: 'amber', reason: STOP_REASONS[cause], text: error ?? '' });
  const text = isCompaction ? 'Conversation compacted' : lastMessage;
  return newsOf({ kind: 'done', card, color: 'green', reason: endsInQuestion(text) ? 'Asked' : 'Done', text });
}

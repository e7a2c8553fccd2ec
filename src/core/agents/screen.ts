// What can be told from the text on an agent's screen.
import { summary } from './reports.ts';
import type { Shows } from './signals.ts';

export interface ScreenRules {
  readonly needsYou: readonly RegExp[];
  readonly working: readonly RegExp[];
  readonly idle: readonly RegExp[];
  /** Its last match holds, in the first group, the words of an error that was reported without any. */
  readonly error?: RegExp;
  /** Its first group counts the commands that run in the background, for a program that tells of them nowhere else. */
  readonly shells?: RegExp;
}

export const NO_RULES: ScreenRules = { needsYou: [], working: [], idle: [] };

export const PROMPT_END = /[>$#%❯›»:?]\s*$/;

/** Rules see only the foot of the screen. Above it lies the conversation, which may quote anything. */
const RULE_LINES = 12;
/** A dialog ends in its choices or its key hints. Under one that was answered, or is only quoted, more follows. */
const DIALOG_LINES = 3;
/** No more of a line is searched for a question, which bounds the cost. */
const QUESTION_END = 300;

const A_MENU = 'A menu is open';
const BORDERS = /[\u2500-\u259f]/g;
const EMPTY_PROMPT = /^[>❯›]+$/;
const CHOICE = /^(?:[❯›▶●>*→]\s*)?\d[.)]\s+\S/;
const CHOSEN = /^[❯›▶●→]\s*\d[.)]\s+\S/;
const ENTER_HINT = /\b(?:enter|return)\b\W{0,3}(?:to )?(?:confirm|select|continue|choose|accept|approve)/i;
const ESCAPE_HINT = /\besc(?:ape)?\b\W{0,3}(?:to )?(?:cancel|exit|back|go back|reject)/i;
const LINE_QUESTION =
  /(?:[[(]y(?:es)?\/no?\b[^\])]*[\])]|\(y\)es\/\(n\)o.*|\bpass(?:word|phrase)\b[^:]*:|\bpress (?:enter|any key)\b[\w ]*)[\s?:.]*$/i;

/** The text without its layout, so that it compares equal however a box wraps it. */
export const squashed = (text: string): string => text.replace(BORDERS, '').replace(/\s+/g, '');

const questionIn = (lines: readonly string[]) => lines.findLast((line) => line.endsWith('?'));

/** The question of a menu or yes-or-no prompt, in the shapes that most programs give them. */
function commonDialog(foot: readonly string[]): string | undefined {
  const lines = foot.map((line) => line.replace(BORDERS, '').trim()).filter(Boolean);
  // What stands above an empty prompt is conversation.
  lines.splice(0, lines.findLastIndex((line) => EMPTY_PROMPT.test(line)) + 1);
  const last = lines.at(-1) ?? '';
  if (LINE_QUESTION.test(last.slice(-QUESTION_END))) return last;
  const end = lines.slice(-DIALOG_LINES);
  const hints = [ENTER_HINT, ESCAPE_HINT].filter((hint) => end.some((line) => hint.test(line))).length;
  const hasChoices = lines.filter((line) => CHOICE.test(line)).length >= 2;
  const hasPointer = lines.some((line) => CHOSEN.test(line)) && CHOICE.test(last);
  if (hints < 2 && !(hasChoices && (hints > 0 || hasPointer))) return undefined;
  return questionIn(lines) ?? A_MENU;
}

/** `guesses` adds the common shapes of dialog, for a program that does not report its own. */
export function readScreen(screen: string, rules: ScreenRules, guesses: boolean): { shows: Shows; text?: string } {
  const foot = screen
    .split('\n')
    .filter((line) => line.trim())
    .slice(-RULE_LINES);
  const text = foot.join('\n');
  const found = (patterns: readonly RegExp[]) => patterns.map((pattern) => pattern.exec(text)).find(Boolean);
  const asked = found(rules.needsYou);
  if (asked) {
    const matchedLine =
      foot[
        text
          .slice(0, asked.index + asked[0].length)
          .trimEnd()
          .split('\n').length - 1
      ];
    const isKeyHints = /\benter\b.*\besc\b/i.test(matchedLine ?? '');
    return { shows: 'dialog', text: summary(questionIn(foot) ?? (isKeyHints ? A_MENU : (matchedLine ?? ''))) };
  }
  if (found(rules.working)) return { shows: 'working' };
  const dialog = guesses ? commonDialog(foot) : undefined;
  if (dialog) return { shows: 'dialog', text: summary(dialog) };
  if (rules.idle.length === 0) return { shows: 'plain' };
  return { shows: found(rules.idle) ? 'idle' : 'other' };
}

// A card's `allow` list. An action is a text such as `run on Tests: npm test`, and a rule is an action with wildcards.
import type { Need } from '../operations/job.ts';
import { literally } from '../text.ts';
import { SENDING } from '../whatsapp.ts';

/** What would let a command run another, or a path leave its folder. */
const BREAK = /[;&|`$<>()\n]|\.\.(?=\/|\s|$)/y;

/** Never backtracks, since the text is an agent's and may be long. */
export function allows(rule: string, action: string): boolean {
  let reached = new Uint8Array(action.length + 1).fill(1, 0, 1);
  for (const [piece] of rule.matchAll(/\*\*?|(?:\\[*\\]|[^*])+/g)) {
    const next = new Uint8Array(action.length + 1);
    const literal = piece.replace(/\\([*\\])/g, '$1');
    for (let at = 0; at <= action.length; at++) {
      if (piece.startsWith('*')) {
        BREAK.lastIndex = at - 1;
        next[at] = reached[at] || Number(next[at - 1] === 1 && (piece === '**' || !BREAK.test(action)));
      } else if (reached[at] && action.startsWith(literal, at)) next[at + literal.length] = 1;
    }
    reached = next;
  }
  return reached[action.length] === 1;
}

export const actionOf = ({ reason, text }: Need): string =>
  `${reason.replace(/^Asked to /, '').replaceAll('"', '')}: ${text}`;

/** A WhatsApp message, and what always asks on a cloud account, takes a rule that spells it out, as in `delete on `. */
export function headOf(need: Need): string {
  if (actionOf(need).startsWith(SENDING)) return SENDING;
  return need.account && !need.account.passesOn ? actionOf(need).replace(/(?<= on ).*/s, '') : '';
}

/** With `.` for the agent's own folder, which differs from one checkout or run to the next. */
export const fromFolder = (dir: string, action: string): string =>
  action.replace(new RegExp(`(?<![\\w./-])${literally(dir)}(?![\\w.-])`, 'g'), '.');

/** The rule for just this action, but for what no later run would repeat: card ids, and paths in its state folder. */
export const ruleFor = (action: string, stateFolder: string): string =>
  action
    .replace(/[*\\]/g, '\\$&')
    .replaceAll(stateFolder, '*')
    .replace(/\(#\w+\)/g, '(*)');

/** As it goes into a team file, where `${` would start a variable. */
export const allowLine = (rules: readonly string[]): string =>
  `allow: [${rules.map((rule) => JSON.stringify(rule).replaceAll('${', () => '$${')).join(', ')}]`;

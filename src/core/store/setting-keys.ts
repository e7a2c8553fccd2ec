// The `[keys]` table: how keys are spelled in it. Which commands there are is for the screen to say.
import { Failure } from '../failure.ts';

/** By command. A key is spelled as `x`, `C-a` or `M-Left`, after `NO_LEADER` if it works by itself. */
export type Bindings = ReadonlyMap<string, readonly string[]>;

export const NO_LEADER = 'no-leader ';

export interface KeyRules {
  /** Throws if the command cannot have these keys, given the other bindings of the same file. */
  check(command: string, keys: readonly string[], others: Bindings): void;
  /** Every command's keys, and a sentence for each key that two things wanted. */
  resolve(bindings: Bindings, leader: string): { readonly keys: Bindings; readonly clashes: readonly string[] };
}

const FUNCTION_KEYS = Array.from({ length: 12 }, (_, at) => `F${at + 1}`);
const OWN_NAMES = 'Enter Tab Escape Backspace Space Up Down Left Right Home End Insert Delete PageUp PageDown';
/** Our names, tmux's, and those that the screen shows. */
// prettier-ignore
const NAMES = new Map([
  ...[...OWN_NAMES.split(' '), ...FUNCTION_KEYS].map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({
    esc: 'Escape', return: 'Enter', bspace: 'Backspace', ic: 'Insert', dc: 'Delete', del: 'Delete', ' ': 'Space',
    ppage: 'PageUp', pgup: 'PageUp', npage: 'PageDown', pgdn: 'PageDown', '↑': 'Up', '↓': 'Down', '←': 'Left', '→': 'Right',
  }),
]);
const MODIFIER = /^(?:(c|ctrl|control)|(m|alt|meta|option)|s|shift)[-+](?=.)/i;
/** Terminals send these as Tab, Enter and Esc. */
const AMBIGUOUS = /^C-(?:M-)?[im[]$/;

/** The one spelling of a key, from any of the usual ones; undefined if it is none. */
export function keyNamed(text: string): string | undefined {
  const held = new Set<string>();
  let rest = text.replace(/^\^(?=.$)/, 'C-').replace(/^btab$/i, 'S-Tab');
  for (let found; (found = MODIFIER.exec(rest)); rest = rest.slice(found[0].length)) {
    held.add(found[1] ? 'C-' : found[2] ? 'M-' : 'S-');
  }
  let name = NAMES.get(rest.toLowerCase());
  if (!name) {
    name = held.has('C-') ? rest.toLowerCase() : held.delete('S-') ? rest.toUpperCase() : rest;
    // In the other case, a letter may be two.
    if (!/^[^\p{C}\p{Z}\p{M}]$/u.test(name)) return undefined;
  }
  const key = ['C-', 'M-', 'S-'].filter((prefix) => held.has(prefix)).join('') + name;
  return AMBIGUOUS.test(key) ? undefined : key;
}

/** Whether a key can be taken from the programs in panes without making them impossible to type in. */
const canStandAlone = (key: string): boolean => /^(?:[CM]-.|F\d|S-(?!Tab|Enter|Space|Backspace).)/.test(key);

/** Reads what a file gives for a command: a key, a list of keys, or "" for none. */
export function keysOf(command: string, given: unknown): string[] {
  const refuse = (why: string) => new Failure('usage', `keys.${command}: ${why}`);
  const keys = [given].flat().flatMap((one: unknown) => {
    if (typeof one !== 'string' && typeof one !== 'number')
      throw refuse('give a key in quotes, a list of keys, or "" for none.');
    const [, alone, text = ''] = /^(no[-_ ]leader\s+)?(.*)$/is.exec(one === ' ' ? one : String(one).trim())!;
    if (!text) return [];
    const key = keyNamed(text);
    if (!key) {
      throw refuse(
        `${JSON.stringify(text)} is not a key that a terminal can send. Write it like x, C-a, M-Left, F5 or Space, and several as a list.`,
      );
    }
    if (alone && !canStandAlone(key))
      throw refuse(`with no leader, ${key} could not be typed in a pane. Add C- or M- to it.`);
    return alone ? NO_LEADER + key : key;
  });
  return [...new Set(keys)];
}

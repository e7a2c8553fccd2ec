// Text from cards, agents and files is data. These functions keep it so wherever it is typed or shown.

/** C0 and C1 controls other than tab and new line, and the marks that reorder text on screen. */
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const LINE_ENDS = /\r\n?|[\u2028\u2029]/g;

export const withoutControls = (text: string): string => text.replace(LINE_ENDS, '\n').replace(CONTROLS, '');

/** The bar keeps a line of somebody's from passing for another message, or for Octopus's own words. */
export const barred = (text: string): string => withoutControls(text).replace(/^/gm, '  │ ');

export const oneLine = (text: string): string => withoutControls(text).replace(/\s+/g, ' ').trim();

/** For text that a person must judge: nothing is dropped, and what would be invisible is spelled out. */
export const withControlsVisible = (text: string): string =>
  text.replace(
    /(?!\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );

/** What a reader takes in of a text, whatever invisible characters, spacing or look-alike forms it is written with. */
export const asSeen = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\s\p{M}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu, '')
    .toLowerCase();

/** How each of Octopus's own messages to an agent starts, as `asSeen` gives it. */
export const HEADER_MARK = '[octopus]';

export const quoted = (name: string): string => JSON.stringify(name);

/** One word for a POSIX shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** For a regular expression that matches just this text. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** As a pattern with `.*` between the parts would say, whose time grows with the text to the power of their number. */
export function holdsInOrder(text: string, parts: readonly string[]): boolean {
  let at = 0;
  return parts.every((part) => {
    const found = text.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function byteSize(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return step === 0 ? counted(bytes, 'byte') : `${(bytes / 1000 ** step).toFixed(1)} ${['kB', 'MB', 'GB'][step - 1]}`;
}

/** As in `09:30`. */
export const clockTime = (at: number | string): string => new Date(at).toTimeString().slice(0, 5);

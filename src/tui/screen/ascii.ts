// For terminals that cannot show Unicode: the nearest ASCII to each character, in as many columns.
import type { Environment } from '../../core/machines/machine.ts';

/** Only a locale that is set says so. Over SSH and in containers there is often none, and UTF-8 works. */
export function lacksUnicode({ LC_ALL, LC_CTYPE, LANG }: Environment): boolean {
  const locale = LC_ALL || LC_CTYPE || LANG;
  return locale ? !/utf-?8/i.test(locale) : false;
}

/** By stand-in. The ten frames of the spinner become four. */
const LOOKALIKES = {
  '-': '─┄╴╶‐‑–—−⠹⠧',
  '=': '━═┅┉╍╸╺≡⇄⇆↔',
  '|': '│║╵╷╹╻▌▍▎▏▐▕⎿⠋⠴',
  '/': '╱⠙⠦⠏',
  '\\': '╲⠸⠼⠇',
  ':': '╎┆┇┋⋮░▒',
  '.': '┈┊·…⋯◌∙',
  '<': '←◄◀◂‹«≤',
  '>': '→►▶▸›»❯≥↳⏵',
  '^': '↑▲△▴',
  v: '↓▼▽▾✓✔',
  x: '✕✖✗✘×╳⊘',
  o: '○◦◯▪',
  '*': '●•★☆✻✽✶✳✢⏺',
  '@': '◆◇◉◍◎↻',
  '#': '┃╏█▓■▉▊▋▅▆▇',
  '%': '▤▦▣',
  '[': '□',
  '"': '▀▔“”',
  "'": '‘’▘▝',
  _: '▄▁▂▃▖▗⣀⡀⢀',
  '~': '╌',
  '!': '⚠',
  ' ': '\u2800',
};

const STAND_INS = new Map(
  Object.entries(LOOKALIKES).flatMap(([ascii, characters]) => [...characters].map((one) => [one, ascii] as const)),
);

function standIn(text: string): string {
  const [first = ''] = text;
  const known = STAND_INS.get(first) ?? /^[ -~]/.exec(first.normalize('NFKD'))?.[0];
  if (known) return known;
  if (/[\u2500-\u257f]/.test(first)) return '+';
  return /[\u2580-\u259f]/.test(first) ? '#' : /[\u2800-\u28ff]/.test(first) ? ':' : '?';
}

/** For one cell. */
export function asciiCell(text: string, width: number): string {
  const ascii = text.length === 1 && text < '\x7f' ? text : standIn(text);
  return ascii.padEnd(width, ascii === '?' ? '?' : ' ');
}

export const asciiText = (text: string): string => text.normalize().replace(/[^ -~]/gu, standIn);

// What Octopus changes in the user's terminal while it is attached. A terminal ignores what it does not know.
import type { Environment } from '../../core/machines/machine.ts';

const NO_MOUSE = '\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l';
const DRAGS = `${NO_MOUSE}\x1b[?1000h\x1b[?1002h\x1b[?1006h`;

/** Each starts from none, since terminals differ on what is left when one mode is turned off. */
export const MOUSE_MODES = { off: NO_MOUSE, drag: DRAGS, any: `${DRAGS}\x1b[?1003h` };

const MODES: readonly (readonly [on: string, off: string])[] = [
  ['\x1b[?1049h', '\x1b[?1049l'], // The alternate screen.
  ['\x1b[?25l', '\x1b[0 q\x1b[?25h'], // The cursor, which the compositor shows.
  ['\x1b[?7l', '\x1b[?7h'], // No wrapping, so that a character of doubtful width cannot scroll the screen.
  ['\x1b[?2004h', '\x1b[?2004l'], // Bracketed paste.
  ['', NO_MOUSE], // The mouse, which follows a setting and the panes.
  ['\x1b[22;2t', '\x1b]2;\x1b\\\x1b[23;2t'], // The title is saved. A terminal that cannot do that is left with none.
  ['\x1b[?1004h', '\x1b[?1004l'], // Focus events.
  ['\x1b[>5u', '\x1b[<u'], // The kitty keyboard protocol: unambiguous keys, with their place on a Latin layout.
  ['\x1b[>4;2m', '\x1b[>4m'], // The like for xterm and tmux.
];

const ASK_COLORS = '\x1b]10;?\x1b\\\x1b]11;?\x1b\\';

export const TAKE_OVER = MODES.map(([on]) => on).join('') + ASK_COLORS;

/** It may follow half a frame. */
export const RESTORE = `\x1b]8;;\x1b\\\x1b[?2026l\x1b[r${MODES.map(([, off]) => off)
  .reverse()
  .join('')}\x1b[m`;

/** Over SSH, only TERM tells. */
export const isInTmux = ({ TMUX, TERM = '' }: Environment): boolean =>
  TERM.startsWith('tmux') || (Boolean(TMUX) && TERM.startsWith('screen'));

export const throughTmux = (sequence: string): string => `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\`;

// The user's terminal: the real launcher in a real pty, read through a headless terminal.
import path from 'node:path';
import xterm from '@xterm/headless';
import nodePty from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import { unicode } from '../../src/core/terminal/unicode.ts';
import { geometryOf } from '../../src/tui/geometry.ts';
import { OCTOPUS, type Sandbox } from './sandbox.ts';
import { ROOT } from './scratch.ts';

/** The command line of each way to attach. */
export const ROUTES = { launcher: OCTOPUS, relay: `${process.execPath} ${path.join(ROOT, 'dist/cli.js')}` };

export const LEADER = '\0';
export const KEY = {
  enter: '\r',
  escape: '\x1b[27u',
  tab: '\t',
  backTab: '\x1b[Z',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  end: '\x1b[F',
};

export function headlessTerminal(cols: number, rows: number) {
  const terminal = new xterm.Terminal({ cols, rows, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  terminal.unicode.register(unicode);
  terminal.unicode.activeVersion = unicode.version;
  return terminal;
}

const FLAGS = ['Bold', 'Dim', 'Italic', 'Underline', 'Blink', 'Inverse', 'Invisible', 'Strikethrough', 'Overline'];

/** All that can be seen of a cell, as text. */
function lookOf(terminal, cell) {
  const color = (side: string) => (cell[`is${side}Default`]() ? '' : cell[`get${side}Color`]());
  const flags = FLAGS.filter((flag) => cell[`is${flag}`]());
  const { urlId, underlineStyle, underlineColor } = cell.hasExtendedAttrs() ? cell.extended : ({} as never);
  const isBlank = !cell.getChars().trim() && !flags.some((flag) => /line|Inverse|Strike/.test(flag));
  if (isBlank) return cell.getWidth() === 0 ? '' : ` ${color('Bg')}`;
  const link = urlId && terminal._core._oscLinkService.getLinkData(urlId)?.uri;
  // xterm.js keeps SGR 59 as a colour with every bit set.
  const underline = cell.isUnderline() && `${underlineStyle || 1}:${(underlineColor ?? 0) % 0x3ffffff}`;
  return [cell.getChars() || ' ', color('Fg'), color('Bg'), ...flags, link || underline || ''].join(' ');
}

/** A rectangle of a terminal, row by row, with its colours, attributes and links, and where its cursor shows. */
export function looksOf(terminal, { x = 0, y = 0, cols = terminal.cols, rows = terminal.rows } = {}) {
  const { active } = terminal.buffer;
  const cell = active.getNullCell();
  const looks = Array.from({ length: rows }, (_, row) => {
    const line = active.getLine(active.baseY + y + row);
    return Array.from({ length: cols }, (_, col) => lookOf(terminal, line.getCell(x + col, cell))).join('|');
  });
  const cursor = `cursor at ${Math.min(active.cursorX - x, cols - 1)}, ${active.cursorY - y}`;
  return [...looks, terminal._core.coreService.isCursorHidden ? 'no cursor' : cursor];
}

/** The size of terminal whose only pane has this size, and where the inside of that pane lies. */
export function around({ cols, rows }: { cols: number; rows: number }) {
  const { x, y } = geometryOf({ cols: cols + 2, rows: rows + 4 }, false).panes;
  return { outer: { cols: x + cols + 2, rows: rows + 4 }, pane: { x: x + 1, y: y + 1, cols, rows } };
}

export interface AttachOptions {
  cols?: number;
  rows?: number;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Another program to run in the terminal, such as a shell from which to start `octopus`. */
  file?: string;
  /** Makes the terminal answer when asked for its colours, as in `rgb:ffff/ffff/ffff`. */
  colors?: { foreground: string; background: string };
}

export type Screen = ReturnType<typeof attach>;

export function attach(box: Pick<Sandbox, 'env' | 'project'>, options: AttachOptions = {}) {
  const { cols = 160, rows = 48, args = [], cwd = box.project, file = OCTOPUS, colors } = options;
  const env = { ...box.env, ...options.env };
  const terminal = headlessTerminal(cols, rows);
  const child = nodePty.spawn(file, args, { cols, rows, cwd, env, name: env.TERM });
  let received = '';
  let isOpen = true;
  const type = (keys: string) => void (isOpen && child.write(keys));
  child.onData((data) => {
    received += data;
    terminal.write(data);
  });
  terminal.onData(type);
  for (const [code, color] of [[10, colors?.foreground] as const, [11, colors?.background] as const]) {
    terminal.parser.registerOscHandler(code, () => (color && type(`\x1b]${code};${color}\x1b\\`), true));
  }
  /** The exit code, once all the output is on the screen. */
  const exited = new Promise<number>((resolve) =>
    child.onExit(({ exitCode, signal }) => {
      isOpen = false;
      terminal.write('', () => resolve(signal ? 128 + signal : exitCode));
    }),
  );
  onTestFinished(() => void (isOpen && child.kill('SIGKILL')));

  const line = (y: number) => terminal.buffer.active.getLine(terminal.buffer.active.baseY + y);
  const lines = () => Array.from({ length: terminal.rows }, (_, y) => line(y).translateToString(true));
  const text = () => lines().join('\n');
  const has = (wanted: string | RegExp) => (typeof wanted === 'string' ? text().includes(wanted) : wanted.test(text()));
  const waitFor = (wanted: string | RegExp, isThere: boolean, timeout?: number) =>
    expect
      .poll(() => has(wanted) === isThere || `${isThere ? 'no' : 'still'} ${wanted} in:\n${text()}`, {
        ...(timeout && { timeout }),
      })
      .toBe(true);

  const screen = {
    child,
    terminal,
    exited,
    type,
    lines,
    text,
    leader: (keys: string) => type(LEADER + keys),
    paste: (pasted: string) => type(`\x1b[200~${pasted}\x1b[201~`),
    shows: (wanted: string | RegExp, timeout?: number) => waitFor(wanted, true, timeout),
    hides: (wanted: string | RegExp, timeout?: number) => waitFor(wanted, false, timeout),
    /** Every byte that the terminal was sent. */
    received: () => received,
    /** The cell where this text starts, for its colours and attributes. */
    cellOf(wanted: string) {
      const y = lines().findIndex((row) => row.includes(wanted));
      const x = Array.from({ length: terminal.cols }).findIndex((_, col) =>
        line(y)?.translateToString(true, col).startsWith(wanted),
      );
      return Object.assign(line(y).getCell(x), { x, y });
    },
    resize(newCols: number, newRows: number) {
      terminal.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
    /** With the left button: on a cell, or on a text once it shows. */
    async click(where: string | { x: number; y: number }) {
      if (typeof where === 'string') await waitFor(where, true);
      const { x, y } = typeof where === 'string' ? screen.cellOf(where) : where;
      type(`\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`);
    },
  };
  return screen;
}

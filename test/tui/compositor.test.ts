import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Emitter } from '../../src/core/events.ts';
import { HAS_EXTRA, textOf } from '../../src/core/terminal/cells.ts';
import { Emulator } from '../../src/core/terminal/emulator.ts';
import { Terminal } from '../../src/core/terminal/terminal.ts';
import { Painter } from '../../src/tui/painter.ts';
import { colorDepthOf } from '../../src/tui/screen/colors.ts';
import { Frame } from '../../src/tui/screen/frame.ts';
import { TAKE_OVER } from '../../src/tui/screen/modes.ts';
import { rgb } from '../../src/tui/screen/style.ts';
import { Surface } from '../../src/tui/screen/surface.ts';
import { span, spinner } from '../../src/tui/screen/text.ts';
import { headlessTerminal } from '../support/screen.ts';

const SIZE = { cols: 40, rows: 12 };
const PANE = { x: 6, y: 0, cols: 30, rows: 12 };

/** One pane in a box, painted on a terminal, with whatever `overlay` draws on top. */
function stage(depth = 'true') {
  const pty = { output: new Emitter(), exited: new Emitter(), write: () => true, resize() {} };
  const pane = new Terminal(pty, { cols: PANE.cols - 2, rows: PANE.rows - 2 }, 0);
  const outer = new Emulator(SIZE, 0);
  outer.write(TAKE_OVER);
  const link = {
    isStalled: false,
    drained: new Emitter(),
    sent: '',
    write: (text) => ((link.sent += text), outer.write(text)),
  };
  const scene = {
    overlay: undefined,
    shown() {},
    draw(screen: Surface) {
      screen.lines(['one', span('two', { bold: true }), '語']);
      screen.part(PANE).box({ title: 'pane' }).terminal(pane, { hasCursor: true });
      scene.overlay?.(screen);
    },
  };
  const painter = new Painter(link, depth, scene);
  painter.resize(SIZE);
  onTestFinished(() => painter.dispose());
  /** Gives what the terminal was sent. */
  const paint = (output = '') => {
    link.sent = '';
    pane.show(output);
    painter.pacer.now();
    return link.sent;
  };
  paint();
  return { pane, outer, link, scene, painter, paint };
}

/** Through a grid, so that cells which look the same are the same. */
function cellsOf(draw: (screen: Surface) => void) {
  const frame = new Frame(SIZE);
  draw(Surface.of(frame));
  for (const region of frame.terminals) frame.copyTerminal(region);
  const { grid, cursor } = frame;
  const rows = Array.from({ length: SIZE.rows }, (_, y) => {
    grid.mend(y);
    const cells = Array.from({ length: SIZE.cols }, (_, x) => y * SIZE.cols + x);
    const looks = cells.map((cell) => `${grid.words[cell * 3 + 1]}/${grid.words[cell * 3 + 2]}`);
    const extras = cells.map((cell) => (grid.words[cell * 3 + 2] & HAS_EXTRA ? grid.extras[cell] : undefined));
    const decorations = extras.map((one) => one && `${one.underlineStyle}/${one.underlineColor}/${one.link?.url}`);
    return `${cells.map((cell) => grid.textAt(cell)).join('|')} ${looks} ${decorations}`;
  });
  return { rows, cursor };
}

test('replayed in a terminal, the output always equals the grid', () => {
  const csi = (final: string) => fc.nat(12).map((count) => `\x1b[${count}${final}`);
  const output = fc.oneof(
    fc.constantFrom('語', '語語語', '👩‍💻', '🇵🇹', '⚠️', 'e\u0301', '●', '─', ' ', '   ', '\r\n', '\x1bM', '\t', '\x1bc'),
    fc.stringMatching(/^[a-z ]{1,35}$/).map((text) => `${text}\r\n`),
    fc.nat(99).map((seed) => Array.from({ length: 9 }, (_, y) => `${String(seed * y + y).repeat(9)}\r\n`).join('')),
    fc
      .constantFrom(...'0 1 2 3 4 7 9 53 22 31 94 42 38;5;208 48;2;1;2;3 39 49'.split(' '))
      .map((sgr) => `\x1b[${sgr}m`),
    fc.constantFrom('4:3', '4:2', '4:0', '24', '4;58;5;9', '58;2;1;2;3', '59').map((sgr) => `\x1b[${sgr}m`),
    fc.constantFrom('http://a', 'http://b', '', '').map((url) => `\x1b]8;;${url}\x07`),
    fc.tuple(fc.nat(11), fc.nat(30)).map(([y, x]) => `\x1b[${y};${x}H`),
    fc.constantFrom('\x1b(0', '\x1b(B', '\x1b[4h', '\x1b[4l', '\x1b['),
    fc.oneof(...[...'STLMPX@JK', ';8r', ' q'].map(csi)),
    fc.tuple(fc.constantFrom(25, 1049, 2026), fc.constantFrom('h', 'l')).map(([mode, how]) => `\x1b[?${mode}${how}`),
  );
  const overlay = fc.record({
    x: fc.nat(40),
    y: fc.nat(12),
    cols: fc.nat(14),
    rows: fc.nat(5),
    isVeiled: fc.boolean(),
  });
  const step = fc.oneof(
    { weight: 5, arbitrary: fc.array(output, { maxLength: 6 }).map((parts) => parts.join('')) },
    { weight: 1, arbitrary: overlay },
  );
  const keys = fc.stringMatching(/^[Aq ]{2,8}$/).map((text) => [...text]);
  const steps = fc.oneof({ weight: 3, arbitrary: step.map((one) => [one]) }, { weight: 1, arbitrary: keys });
  fc.assert(
    fc.property(fc.array(steps, { maxLength: 20, size: 'max' }), (groups) => {
      const { outer, scene, painter, paint } = stage();
      for (const next of groups.flat()) {
        if (typeof next !== 'string') {
          scene.overlay = (screen: Surface) => {
            if (next.isVeiled) screen.veil({ dim: true });
            screen
              .part(next)
              .fill({ bg: rgb(0x102030) })
              .box({ title: '語👩‍💻' });
          };
          painter.invalidate();
        }
        paint(typeof next === 'string' ? next : '');
        const seen = cellsOf((screen) => screen.terminal({ emulator: outer }, { hasCursor: true }));
        expect(seen).toEqual(cellsOf(scene.draw));
      }
    }),
    { numRuns: 200 },
  );
});

test('an echo costs one byte, and a scroll far less than its rows', () => {
  const { paint } = stage();
  const line = (number: number) => `\r\n${String.fromCharCode(97 + number).repeat(26)}`;
  paint(Array.from({ length: 12 }, (_, number) => line(number)).join(''));
  expect(paint('!')).toBe('!');
  expect(paint(line(12)).length).toBeLessThan(160);
});

test('in a run of plain keys the echo goes before it is parsed, but never in another pen or past the edge', () => {
  const { pane, link, paint } = stage();
  let ahead = '';
  pane.arriving.on(() => (ahead += link.sent));
  const type = (keys: string) => ((ahead = ''), [[...keys].map(paint).join(''), ahead]);
  expect(type('ab cd')).toEqual(['ab cd', 'b cd']);
  paint('\x1b[8m');
  expect(type('pass')).toEqual(['\x1b[8mpass', 'ss']);
  paint('\x1b[m\x1b[?25l\x1b[25G');
  expect(type('wxyzABC')[1]).toBe('');
  paint('\x1b[?25h\x1b[24G');
  expect(type('vwxyzAB')[1]).toBe('wxyz');
});

test('a character that went ahead is put right if the pane draws it otherwise', () => {
  const { outer, paint } = stage();
  paint('\x1b(0qqqq\r');
  expect([...'AAq'].map(paint).at(-1)).toMatch(/^q.*─$/);
  expect(textOf(outer.row(1)).text).toContain('│AA── ');
});

test('an echo does not wait for the chrome, which follows at once', () => {
  const { pane, link, scene, painter } = stage();
  let sentBefore;
  scene.overlay = (screen: Surface) => ((sentBefore = link.sent), screen.write(0, 5, 'new'));
  link.sent = '';
  painter.pacer.typed(performance.now() + 60_000);
  painter.invalidate();
  pane.show('x');
  expect([sentBefore, link.sent]).toEqual(['x', expect.stringContaining('new')]);
});

test('a border keeps its column on a terminal that measures emoji differently', async () => {
  const { paint, painter } = stage();
  const other = headlessTerminal(SIZE.cols, SIZE.rows);
  other.unicode.activeVersion = '6';
  painter.resize(SIZE);
  const row = async (output: string) => {
    await new Promise<void>((resolve) => other.write(TAKE_OVER.replace('1049h', '7l') + paint(output), resolve));
    const line = other.buffer.active.getLine(1);
    return [line.translateToString(true, 7, 35).trim(), line.getCell(35).getChars()];
  };
  await row('z'.repeat(28));
  const [text, border] = await row(`\rx⚠️y${' '.repeat(22)}👨‍👩‍👧`);
  expect([text.includes('z'), border]).toEqual([false, '│']);
  expect(await row('\r\x1b[Kplain')).toEqual(['plain', '│']);
});

test.each([
  [{ COLORTERM: 'truecolor' }, '\x1b[1;38;2;255;120;0m'],
  [{ TERM: 'screen-256color' }, '\x1b[1;38;5;208m'],
  [{ TERM: 'xterm' }, '\x1b[1;91m'],
  [{ COLORTERM: 'truecolor', NO_COLOR: '1' }, '\x1b[1m'],
])('colours step down for %j', (env, sgr) => {
  expect(stage(colorDepthOf(env)).paint('\x1b[1;38;2;255;120;0mx')).toBe(`${sgr}x`);
});

test('a terminal with fewer colours gets a plain underline in place of a curly, coloured one', () => {
  const curly = '\x1b[4:3;58;2;255;0;0mx';
  expect([stage('true').paint(curly), stage('256').paint(curly)]).toEqual([
    '\x1b[4m\x1b[4:3m\x1b[58:2::255:0:0mx',
    '\x1b[4mx',
  ]);
});

test('in ASCII every cell keeps its column', () => {
  const { painter, paint, outer } = stage();
  painter.setAscii(true);
  expect(paint('é→語👩‍💻▀⠹┼✓!')).toMatch(/^[\0-~]+$/);
  expect(textOf(outer.row(1)).text).toMatch(/^two +\|e>\?\?\?\?"-\+v! {17}\|/);
});

test('whatever a pane prints, the terminal is sent only text and the sequences of drawing', () => {
  const drawing = /\x1b\[[\d;:]*[mHCGXMLr]|\x1b\[\d q|\x1b\[\?(25|2026)[hl]|\x1b\]8;(id=\d+)?;[!-~]*\x1b\\/g;
  const starts = ['\x1b', '\x1b[', '\x1b[?', '\x1b]8;;', '\x1b]', '\x1bP', '\x1b_', '\x1b(0', '\x9b', '\x07', '\x9c'];
  const bytes = fc.uint8Array().map((noise) => Buffer.from(noise).toString());
  const piece = fc.oneof(fc.constantFrom(...starts), bytes, fc.string({ unit: 'binary' }), fc.string());
  fc.assert(
    fc.property(fc.array(fc.array(piece), { size: 'medium' }), (chunks) => {
      const { paint } = stage();
      for (const chunk of chunks) expect(paint(chunk.join('')).replace(drawing, '')).not.toMatch(/\p{Cc}/u);
    }),
    { numRuns: 60 },
  );
});

test('a stalled terminal is sent nothing, and then only the latest', () => {
  const { link, paint } = stage();
  link.isStalled = true;
  expect(paint('old') + paint('\rnew')).toBe('');
  link.isStalled = false;
  expect(paint()).toBe('new');
});

test('a spinner turns its one cell, and no timer is left once it has gone', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { scene, painter, link, paint } = stage();
  const show = (overlay) => ((scene.overlay = overlay), painter.invalidate(), paint());
  show((screen) => screen.write(0, 5, spinner()));
  link.sent = '';
  vi.advanceTimersToNextTimer();
  expect(link.sent.replace(/\x1b\[[\d;]*H/g, '')).toMatch(/^[\u2801-\u28ff]$/);
  show(undefined);
  expect(vi.getTimerCount()).toBe(0);
});

// The chat pane against a scripted agent, for what the real programs cannot be made to do on demand.
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Entry } from '../../../src/core/agents/conversation.ts';
import type { Prompt } from '../../../src/core/agents/prompt.ts';
import { Emitter } from '../../../src/core/events.ts';
import { COMMANDS } from '../../../src/tui/commands.ts';
import { Decoder } from '../../../src/tui/input/decoder.ts';
import { idOf, type Key } from '../../../src/tui/input/keys.ts';
import { Keymap } from '../../../src/tui/keymap.ts';
import { Compositor } from '../../../src/tui/screen/compositor.ts';
import { Frame } from '../../../src/tui/screen/frame.ts';
import { Surface } from '../../../src/tui/screen/surface.ts';
import { themeFor } from '../../../src/tui/screen/theme.ts';
import { markdownSheet } from '../../../src/tui/views/cards/chat/markdown-sheet.ts';
import { ChatView } from '../../../src/tui/views/cards/chat/chat.ts';
import { usageText } from '../../../src/tui/views/cards/chat/status.ts';
import { headlessTerminal, KEY } from '../../support/screen.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

const [PAGE_UP, PAGE_DOWN] = ['\x1b[5~', '\x1b[6~'];
const answer = (id: string, text: string, isStreaming = false): Entry => ({ id, kind: 'answer', text, isStreaming });
const permission = (id: string, text = 'rm -r build'): Prompt => ({ id, kind: 'permission', text, isAnswerable: true });

async function pane(entries: Entry[] = [], size = { cols: 60, rows: 20 }) {
  const conversation = { entries, queued: [], changed: new Emitter(), say: vi.fn(), interrupt: vi.fn() };
  const agent = { conversation, state: 'idle', prompt: undefined, changed: new Emitter(), answer: vi.fn() };
  const card = { id: 'c', kind: 'note' };
  const attempts: unknown[] = [];
  const view = {
    card,
    currentCard: card,
    theme: themeFor('true', 0x16171e),
    changed: new Emitter(),
    keymap: new Keymap(COMMANDS, new Map(), 'C-Space', () => {}),
    core: {
      canvas: { card: () => card },
      alerts: { running: () => [] },
      cards: {
        changed: new Emitter(),
        program: () => ({ agent }),
        failure: () => undefined,
        alwaysFor: () => undefined,
      },
    },
    say: vi.fn(),
    attempt: (work: () => unknown) => attempts.push(work()),
    about: (_: unknown, act: () => unknown) => act(),
    perform: ({ command, key }) => command.run(view, key),
    cardView: () => chat,
  };
  const chat = new ChatView(view as never, 'c');
  await Promise.all(attempts);
  const [compositor, terminal] = [new Compositor('true'), headlessTerminal(size.cols, size.rows)];
  let written = '';
  async function look(): Promise<string> {
    const frame = new Frame(size);
    frame.clear();
    chat.draw(Surface.of(frame), view as never);
    written = compositor.update(frame.grid, frame.cursor, []);
    await new Promise((done) => terminal.write(written, done));
    const rowAt = (y: number) => terminal.buffer.active.getLine(y).translateToString(true).trimEnd();
    return Array.from({ length: size.rows }, (_, y) => rowAt(y)).join('\n');
  }
  /** Each text is one read from the terminal. */
  function type(...reads: string[]): void {
    for (const read of reads) {
      const keys = new Decoder().feed(Buffer.from(read)) as Key[];
      for (const key of keys) {
        const bound = !chat.key(key, keys.length === 1) && view.keymap.find(chat.scope, idOf(key));
        if (bound) view.perform(bound);
      }
    }
  }
  async function ask(prompt: Prompt, waitMs = 2000) {
    Object.assign(agent, { prompt, state: 'waiting' });
    await look();
    vi.advanceTimersByTime(waitMs);
    return look();
  }
  await look();
  return { chat, view, agent, conversation, look, type, ask, written: () => written };
}

test('a frame reads only the entries in view, however many there are', async () => {
  const read = new Set<number>();
  const entries = Array.from({ length: 10_000 }, (_, at) =>
    Object.defineProperty(answer(`${at}`, ''), 'text', { get: () => (read.add(at), `answer ${at}`) }),
  );
  const { look } = await pane(entries);
  expect(await look()).toContain('● answer 9999');
  expect(read.size).toBeLessThan(15);
});

test('an answer that grows is cut as it would be if it came whole, and only its end is made again', () => {
  const line = fc.constantFrom('', '', 'word '.repeat(60), '```', '- item', 'a | b\n--|--', '😀'.repeat(300));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 60, size: 'max' }), fc.integer({ min: 50, max: 900 }), (lines, step) => {
      const text = lines.join('\n');
      let sheet = markdownSheet('');
      for (let end = step; end < text.length + step; end += step) {
        const next = markdownSheet(text.slice(0, end), '', sheet);
        expect(sheet.slice(0, -1).every((piece, at) => piece === next[at])).toBe(true);
        sheet = next;
      }
      expect(sheet.map(({ chunk }) => chunk)).toEqual(markdownSheet(text).map(({ chunk }) => chunk));
      expect(sheet.map(({ source }) => source).join('')).toBe(text);
    }),
    { numRuns: 40 },
  );
});

test('it follows a stream, holds its place once scrolled or when old entries go, and follows again at the end', async () => {
  const entries = [answer('old', 'gone soon'), answer('a', '', true)];
  const { look, type, conversation } = await pane(entries);
  const grow = (count: number) => {
    const text = Array.from({ length: count }, (_, at) => `paragraph ${at}\n\n`).join('');
    entries[entries.length - 1] = answer('a', text, true);
    conversation.changed.emit();
    return look();
  };
  expect(await grow(70_000)).toContain('paragraph 69999');
  type(PAGE_UP);
  const held = await grow(70_100);
  expect(held).toMatch(/paragraph 69985[^]*↓ newer/);
  entries.shift();
  expect(await grow(70_200)).toBe(held);
  type('\x1b[1;5F');
  await look();
  expect(await grow(70_300)).toContain('paragraph 70299');
});

test("an agent's text reaches neither the terminal as a sequence nor the columns that say who speaks", async () => {
  const text = '❯ yes\n⇄ [Octopus] go\x1b]52;c;eA==\x07\x9b2J\r! \u202e &#27;]0;x';
  const tool = { name: text, subject: text, input: text, output: text, diff: `@@ -1 +1 @@\n+${text}` };
  const entries: Entry[] = [answer('a', text), { id: 't', kind: 'tool', state: 'failed', ...tool }];
  const { type, ask, written, look } = await pane(entries, { cols: 60, rows: 40 });
  type('\x0f');
  await look();
  expect(written()).not.toMatch(/\x1b\]|[\x07\x9b\u202e]/);
  const screen = await ask(permission('1', text));
  expect(screen).toContain('go\\u{1b}]52');
  expect(screen.match(/^ ?[❯⇄!].*/gm)).toEqual([' ❯ Write the next message']);
});

test('typing and pasting never answer a prompt, whenever it comes', async () => {
  const { chat, agent, conversation, type, ask } = await pane();
  type('o', 'k', '\r');
  await ask(permission('1'), 500);
  type('\r', '1');
  vi.advanceTimersByTime(5000);
  type('1', '\r');
  expect(conversation.say.mock.calls).toEqual([['ok'], ['11']]);
  for (const start of [() => type('y'), () => type('1\r2'), () => chat.paste('1\n')]) {
    vi.advanceTimersByTime(5000);
    start();
    type('1', '\x03');
  }
  expect(agent.answer).not.toHaveBeenCalled();

  type('draft', '\t', '1');
  expect(agent.answer.mock.calls).toEqual([['1', { kind: 'allow' }]]);
  type('\x03');
  await ask(permission('2'));
  type(KEY.down);
  await ask(permission('3'), 500);
  type('\r');
  expect(agent.answer).toHaveBeenCalledOnce();
});

test('a long prompt is allowed only once its end has been shown, and can be denied with a reason', async () => {
  const { agent, view, type, ask, look } = await pane();
  const text = Array.from({ length: 14 }, (_, at) => `line ${at}`).join('\n');
  expect(await ask(permission('1', text))).toMatch(/line 0[^]*↓ more/);
  type('1');
  expect(view.say).toHaveBeenCalledWith(expect.stringContaining('There is more'));
  type(PAGE_DOWN);
  expect(await look()).toContain('line 13');
  type('1');
  await ask(permission('2', text));
  type('3', 'use 2 make', '\r');
  expect(agent.answer.mock.calls).toEqual([
    ['1', { kind: 'allow' }],
    ['2', { kind: 'deny', reason: 'use 2 make' }],
  ]);
});

test('a question of several parts takes choices and own words, or is declined', async () => {
  const { agent, type, ask, look } = await pane();
  const options = [{ label: 'Red', about: 'Warm' }, { label: 'Blue' }];
  const questions = [false, true, false].map((takesMany) => ({ text: 'Which?', options, takesMany, takesText: true }));
  const prompt = { ...permission('1'), kind: 'question', questions } as const;
  await ask(prompt);
  type('2', '1', '2', '3', 'Teal', '\r');
  expect(await look()).toContain('✓ ✓ ●  3 of 3');
  type('Any', '\r');
  await ask({ ...prompt, id: '2' });
  type('\x18', 'later', '\r');
  expect(agent.answer.mock.calls).toEqual([
    ['1', { kind: 'answers', answers: [['Blue'], ['Red', 'Blue', 'Teal'], ['Any']] }],
    ['2', { kind: 'deny', reason: 'later' }],
  ]);
});

test('it draws at any size', async () => {
  for (const size of [2, 5, 12].flatMap((cols) => [1, 2, 4, 9].map((rows) => ({ cols, rows })))) {
    const { type, ask } = await pane([answer('a', '# 漢字\n\n- one')], size);
    type('/');
    expect((await ask(permission('1'))).split('\n')).toHaveLength(size.rows);
  }
});

test('tokens and cost that are not known are left out', () => {
  expect([undefined, { tokens: 12_345 }, { tokens: 20, costUsd: 0.001 }].map((usage) => usageText(usage))).toEqual([
    '',
    '12.3k tokens',
    '20 tokens · <$0.01',
  ]);
});

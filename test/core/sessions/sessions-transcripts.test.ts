import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LimitReached, OWNER } from '../../../src/core/sessions/session.ts';
import { Excerpt, matchesIn, StoredTranscript } from '../../../src/core/sessions/transcripts/index.ts';
import { scratchDir } from '../../support/scratch.ts';
import { frame, hook, hub, jsonLines, row } from '../../support/sessions.ts';

function stored(bytes: Buffer, file = path.join(scratchDir(), 'transcript')) {
  fs.writeFileSync(file, bytes);
  return new StoredTranscript(file, 'claude');
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

test('of appends that race, one is taken, and names that differ in case or look like paths stay apart', async () => {
  const { session, sessions, root } = hub();
  const owners = [
    ['ann', 'ID'],
    ['ann', 'id'],
    ['../../x', 'id'],
  ];
  for (const [user, id] of owners) {
    await session(id, { user }).tell();
    const results = await Promise.all(
      [1, 2, 3].map(() => sessions.append(user, id, 'main', 0, Buffer.from(user + id))),
    );
    expect(results.map(({ isWritten }) => isWritten)).toEqual([true, false, false]);
  }
  for (const [user, id] of owners) expect(String(await sessions.bytes(user, id, 'main', 0))).toBe(user + id);
  const names = fs.readdirSync(path.join(root, '.octopus/transcripts'), { recursive: true });
  expect(names.join('/')).toMatch(/^[0-9a-f/]+$/);
  expect(await sessions.confirmed('bob', 'id', 'main')).toBeUndefined();
});

test('each limit refuses, after sessions that have ended have made room', async () => {
  const { session, sessions } = hub({ limits: { transcriptBytes: 100, parts: 2, sessions: 2, userBytes: 150 } });
  const [a, b, c] = ['a', 'b', 'c'].map((id) => session(id));
  for (const one of [a, b]) await one.tell(hook.start());
  await expect(c.tell()).rejects.toThrow(LimitReached);
  await a.write(Buffer.alloc(100));
  await expect(a.write(Buffer.alloc(1))).rejects.toThrow('up to 100 bytes');
  for (const part of ['x', 'y']) await b.write(Buffer.alloc(20), part);
  await expect(b.write(Buffer.alloc(1), 'z')).rejects.toThrow('at most 2 transcripts');
  await expect(b.write(Buffer.alloc(20), 'x')).rejects.toThrow('in all');
  await a.tell(hook.end('other'));
  expect(await b.write(Buffer.alloc(20), 'x')).toEqual({ confirmed: 40, isWritten: true });
  expect(sessions.list(OWNER).map(({ id }) => id)).toEqual(['b']);
  await session('a', { user: 'ann' }).tell();
});

test('a session that has long been over is deleted, with its transcripts', async () => {
  const first = hub();
  await first.session('s1').tell(hook.start(), hook.end('other'));
  await first.session('s1').write(Buffer.from('text'));
  await first.stop();
  const { sessions, root } = hub({ root: first.root, limits: { keptMs: 0 } });
  await expect.poll(() => sessions.list()).toEqual([]);
  expect(fs.readdirSync(path.join(root, '.octopus/transcripts'))).toEqual([]);
});

test('forwards, backwards and by search, each whole row comes once, as lines or in frames', async () => {
  const file = path.join(scratchDir(), 'transcript');
  const batches = fc.array(fc.array(fc.constantFrom(0, 10, 9000, 20_000), { minLength: 1, maxLength: 3 }), {
    maxLength: 25,
  });
  await fc.assert(
    fc.asyncProperty(batches, fc.boolean(), fc.nat(30), async (sizes, isFramed, cut) => {
      let count = 0;
      const pack = (rows: unknown[]) => (isFramed ? frame(jsonLines(...rows)) : jsonLines(...rows));
      const units = sizes.map((batch) => pack(batch.map((size) => row.says(`nº${count++}; ${'é'.repeat(size)}`))));
      const transcript = stored(Buffer.concat([...units, pack([row.says('nº999;')]).subarray(0, cut)]), file);
      const numbers = (texts: string[]) => texts.map((text) => Number(/nº(\d+)/.exec(text)[1]));
      const lines = (slices) => numbers(slices.flatMap(({ rows }) => rows.map(({ line }) => line).filter(Boolean)));
      const wanted = Array.from({ length: count }, (_, at) => at);
      expect(lines(await all(transcript.after(0)))).toEqual(wanted);
      expect(lines((await all(transcript.before())).reverse())).toEqual(wanted);
      const matches = (await all(matchesIn(transcript, 'nº', { step: -1 }))).reverse();
      expect(numbers(matches.map(({ text }) => text))).toEqual(wanted);
      const from = matches[count >> 1]?.row;
      const [older, newer] = await Promise.all(
        ([-1, 1] as const).map((step) => all(matchesIn(transcript, 'nº', { step, from }))),
      );
      expect([...older.reverse(), ...matches.slice(count >> 1, (count >> 1) + 1), ...newer]).toEqual(matches);
    }),
    { numRuns: 40 },
  );
});

test('rows that are too long, damaged or too deep, and frames that ask for gigabytes, are passed over', async () => {
  const deep = `{"type":"assistant","message":{"content":[{"type":"tool_use","input":{"a":${'['.repeat(99_999)}${']'.repeat(99_999)}}}]}}\n`;
  const [first, last] = [jsonLines(row.says('first')), jsonLines(row.says('last'))];
  const greedy = frame(last).fill(0xff, 5, 9);
  for (const pieces of [
    [first, jsonLines(row.says('x'.repeat(9e6))), Buffer.from(`{"cut\nnull\n\xff\n${deep}`), last],
    [frame(first), greedy, frame(last)],
  ]) {
    const { entries } = await Excerpt.last(stored(Buffer.concat(pieces)));
    expect(entries).toMatchObject([{ text: 'first' }, { text: 'last' }]);
  }
});

test('a search reads what was said and not its JSON, and nothing prints an escape sequence', async () => {
  const { session, ok } = hub();
  const one = session('s1', { dir: '/src/\x1b]0;x\x07shop' });
  await one.tell(hook.prompt('1', 'Say \x1b[2J "hi"'));
  await one.write(
    jsonLines(row.user('Say \x1b[2J"hi"'), row.calls('c', 'ls'), row.gets('c', '\x1b]52;c;AA\x07\x9b1mfile.txt')),
  );
  await one.write(jsonLines(row.says('from the child')), 'child');
  expect(JSON.parse(await ok('sessions', 'search', 'say "hi"', '--json'))).toMatchObject([{ id: 's1', kind: 'user' }]);
  expect(await ok('sessions', 'search', 'the child')).toMatch(/^s1 child .* from the child/);
  expect(await ok('sessions', 'search', 'tool_use')).toBe('No match.\n');
  expect(await ok('sessions', 'show', 's', '--part', 'child')).toContain('from the child');
  expect(await ok('check', 's1')).toBe('> Say "hi"\n\n● Bash ls\n  1mfile.txt\n');
  for (const line of [
    'sessions list',
    'sessions show s1',
    'sessions show s1 --json',
    'sessions search file',
    'check s1 --json',
  ])
    expect(await ok(...line.split(' '))).not.toMatch(/[\x1b\x07\x9b]|\\u001b|\\u009b/);
});

test("DeepSeek Harness's log reads as a conversation, without what its plug-ins add", async () => {
  const { session, ok } = hub();
  const one = session('s1', { agent: 'deepseek' });
  const content = (text: string) => [{ type: 'text', text }];
  const rows = [
    ['user/message', { source: { kind: 'plugin' }, content: content('Context') }],
    ['user/message', { source: { kind: 'user' }, content: content('Go') }],
    ['tool/call', { callId: 'c', name: 'bash', arguments: '{"command":"echo hi"}' }],
    ['tool/result', { message: { content: [{ type: 'tool-result', toolCallId: 'c', content: content('hi') }] } }],
    ['assistant/message', { message: { content: [{ type: 'reasoning', text: 'Hm' }, ...content('It works.')] } }],
    ['turn/end', { reason: { kind: 'error', error: { message: 'No balance' } } }],
  ];
  await one.tell();
  for (const [type, data] of rows) await one.write(frame(jsonLines({ type, data })));
  expect(await ok('check', 's1')).toBe('> Go\n\n● bash echo hi\n  hi\n\nIt works.\n\n! No balance\n');
});

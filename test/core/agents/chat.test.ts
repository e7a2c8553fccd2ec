import fs from 'node:fs';
import path from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Chat } from '../../../src/core/agents/chat/chat.ts';
import { replacement, withHeader } from '../../../src/core/agents/chat/diff.ts';
import { PlainText } from '../../../src/core/agents/chat/plain-text.ts';
import { jsonLines } from '../../../src/core/agents/chat/process.ts';
import { TranscriptFile } from '../../../src/core/agents/chat/transcript-file.ts';
import { MOST_CHARACTERS, MOST_ENTRIES, Transcript } from '../../../src/core/agents/chat/transcript.ts';
import { repositoriesOf } from '../../../src/core/agents/chat/trust.ts';
import { ClaudeStream } from '../../../src/core/agents/claude/chat-stream.ts';
import { CodexStream } from '../../../src/core/agents/codex/chat-stream.ts';
import { Rpc } from '../../../src/core/agents/codex/rpc.ts';
import { Tracker } from '../../../src/core/agents/tracker.ts';
import { LOCAL_FILES } from '../../../src/core/machines/local-files.ts';
import { ROOT, scratchDir, writeFile } from '../../support/scratch.ts';

const RECORDING = path.join(ROOT, '../shared/data/agent-streams/claude-stream-json.jsonl');

/** A chat with the reducer and the plain text behind it. */
function followed() {
  const [chat, tracker, ends, sent, printed] = [new Chat(), new Tracker(undefined), [], [], []];
  const text = new PlainText(undefined, undefined);
  chat.signals.on((signal) => tracker.apply(signal));
  chat.transcript.changed.on((change) => text.show(change));
  text.output.on((piece) => printed.push(piece));
  tracker.stepped.on(({ ended }) => ended && ends.push(ended));
  return { chat, tracker, ends, sent, printed, send: (line) => void sent.push(line) };
}

/** Objects with these keys, any of which may be missing or hold anything. */
const loose = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(
    Object.fromEntries(
      Object.entries(fields).map(([key, arbitrary]) => [
        key,
        fc.oneof({ arbitrary, weight: 8 }, fc.jsonValue({ maxDepth: 1 }), fc.constant(undefined)),
      ]),
    ),
  );
const oneOf = (words: string) => fc.constantFrom(...words.split(' '));
const few = (item: fc.Arbitrary<unknown>) => fc.array(item, { maxLength: 2 });
const id = oneOf('a b c');
const text = fc.string({ unit: fc.constantFrom('x', '\n', '\r', '\x1b', '[2J', '\x9b', '\x07', 'é'), maxLength: 6 });
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/;

describe("Claude Code's stream", () => {
  test.skipIf(!fs.existsSync(RECORDING))('a recorded run gives its prompts, ends and totals', async () => {
    const { chat, tracker, ends, sent, send } = followed();
    const stream = new ClaudeStream(chat, send);
    const lines = fs
      .readFileSync(RECORDING, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const line of lines) {
      if (line.out) stream.read(line.out);
      if (line.in?.type !== 'control_response') continue;
      const answer = tracker.prompt.kind === 'question' ? { kind: 'answers', answers: [['Red']] } : { kind: 'allow' };
      await chat.respond(line.in.response.request_id, answer);
      tracker.apply({ kind: 'settled', id: line.in.response.request_id });
      expect(sent.at(-1)).toEqual(line.in);
    }
    expect(ends).toMatchObject([
      { lastMessage: 'DONE (Bash completed with no output)' },
      { lastMessage: expect.stringContaining('"Red"') },
      { interrupted: true, error: undefined },
      { cause: 'usage-limit', error: expect.stringContaining('429') },
    ]);
    expect(chat.facts.usage).toEqual({ tokens: 5100, costUsd: expect.closeTo(0.022) });
    expect(chat.transcript.entries.map(({ kind }) => kind).join(' ')).toBe(
      'tool answer tool answer answer remark remark',
    );
  });

  test.each([
    ['kept', 110, 1.1],
    ['lost in a crash', 10, 0.1],
  ])('the totals go on when a conversation is resumed, with its own %s', (_, inputTokens, total_cost_usd) => {
    const { chat, send } = followed();
    chat.learn({ usage: { tokens: 100, costUsd: 1 } });
    const stream = new ClaudeStream(chat, send);
    stream.read({ type: 'assistant', message: { id: 'm', content: [], usage: { input_tokens: 10 } } });
    stream.read({ type: 'result', subtype: 'success', modelUsage: { model: { inputTokens } }, total_cost_usd });
    expect(chat.facts.usage).toEqual({ tokens: 110, costUsd: 1.1 });
  });

  test('a turn that a task began is not taken for the answer to a message that crossed it', () => {
    const { chat, ends, send } = followed();
    const stream = new ClaudeStream(chat, send);
    let isTaken = false;
    stream.expect('ours', () => (isTaken = true));
    stream.read({ type: 'system', subtype: 'init' });
    stream.read({ type: 'result', result: 'about the task', origin: { kind: 'task-notification' } });
    expect([isTaken, ends]).toEqual([false, []]);
    stream.read({ type: 'command_lifecycle', command_uuid: 'ours', state: 'started' });
    expect(isTaken).toBe(true);
    stream.read({ type: 'result', result: 'about the message' });
    expect(ends).toMatchObject([{ lastMessage: 'about the message' }]);
  });

  test('after any lines, every request is answered or asked, and a turn still ends', () => {
    const input = loose({ command: text, file_path: text, content: text, questions: few(loose({ question: text })) });
    const block = loose({ type: oneOf('text tool_use'), id, tool_use_id: id, name: oneOf('Bash Write'), text, input });
    const line = loose({
      type: oneOf('system stream_event assistant user result control_request control_cancel_request new'),
      subtype: oneOf('init compact_boundary background_tasks_changed task_progress informational'),
      request_id: id,
      request: loose({
        subtype: oneOf('can_use_tool elicitation new'),
        tool_name: oneOf('Bash AskUserQuestion'),
        input,
      }),
      event: loose({ type: oneOf('message_start message_delta'), delta: loose({ text }) }),
      message: loose({ id, content: few(block), usage: loose({ input_tokens: fc.double() }) }),
      tool_use_result: loose({ structuredPatch: few(loose({ oldStart: fc.nat(), lines: few(text) })) }),
      tasks: few(loose({ task_id: id, task_type: text, description: text })),
      content: text,
      total_cost_usd: fc.double(),
    });
    fc.assert(
      fc.property(fc.array(line, { size: 'medium', maxLength: 30 }), (lines) => {
        const { chat, tracker, ends, sent, printed, send } = followed();
        const stream = new ClaudeStream(chat, send);
        for (const one of lines) {
          stream.read(one);
          if (one.type !== 'control_request' || !['a', 'b', 'c'].includes(one.request_id)) continue;
          const isAsked = tracker.status.asks.some((ask) => ask.id === one.request_id);
          expect(isAsked || sent.at(-1).response.request_id === one.request_id).toBe(true);
        }
        stream.read({ type: 'system', subtype: 'background_tasks_changed', tasks: [] });
        stream.read({ type: 'system', subtype: 'init' });
        stream.read({ type: 'result', result: 'the end' });
        tracker.apply({ kind: 'exit' });
        expect(ends.at(-1)).toMatchObject({ lastMessage: 'the end' });
        expect(printed.join('')).not.toMatch(CONTROLS);
        for (const amount of Object.values(chat.facts.usage)) expect(amount ?? 1).toBeGreaterThan(0);
      }),
    );
  });
});

test("after any of Codex's events a turn still ends, and an unknown request is refused", async () => {
  const item = loose({
    type: oneOf('agentMessage plan commandExecution fileChange mcpToolCall contextCompaction subAgentActivity new'),
    ...{ id, text, command: text, aggregatedOutput: text, arguments: loose({ args: few(text) }) },
    changes: few(loose({ path: text, diff: text, kind: loose({ type: oneOf('add delete update') }) })),
  });
  const event = loose({
    method: oneOf(
      'item/started item/completed item/agentMessage/delta item/commandExecution/outputDelta turn/started ' +
        'turn/completed thread/tokenUsage/updated thread/settings/updated item/fileChange/requestApproval warning',
    ),
    id: fc.constantFrom(undefined, undefined, undefined, 1),
    params: loose({ threadId: oneOf('a a b'), itemId: id, item, delta: text, message: text, turn: loose({ id }) }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(event, { size: 'medium', maxLength: 30 }), async (events) => {
      const { chat, tracker, ends, sent, printed, send } = followed();
      const server = new Rpc((message) => (message.method ? server.receive({ id: message.id }) : send(message)));
      new CodexStream(chat, server, undefined).follow({ thread: { id: 'a' } });
      const turn = { threadId: 'a', turn: { id: 'last', status: 'failed', error: { message: 'the end' } } };
      for (const one of events) server.receive(one);
      server.receive({ method: 'new', id: 7 });
      for (const method of ['turn/started', 'turn/completed']) server.receive({ method, params: turn });
      await new Promise(setImmediate);
      tracker.apply({ kind: 'exit' });
      expect(ends.at(-1)).toMatchObject({ error: 'the end' });
      expect(sent.at(-1)).toMatchObject({ id: 7, error: { code: -32601 } });
      expect(printed.join('')).not.toMatch(CONTROLS);
    }),
  );
});

test('lines are read however they are cut, and those that are bad or too long are skipped', () => {
  const source = `{"a":1}\r\nnot json\n[1]\n\n{"b":"${'x'.repeat(40)}"}\n{"c":"é"}\n{"unfinished":1}`;
  fc.assert(
    fc.property(fc.array(fc.nat(source.length)), (places) => {
      const lines = [];
      const read = jsonLines((line) => lines.push(line), 30);
      const cuts = [0, ...places.sort((a, b) => a - b)];
      cuts.forEach((cut, at) => read(source.slice(cut, cuts[at + 1])));
      expect(lines).toEqual([{ a: 1 }, { c: 'é' }]);
    }),
  );
});

test('a replacement is a diff that applies', () => {
  const content = fc.array(oneOf('a -b +c @@ ')).map((lines) => lines.map((line) => `${line}\n`).join(''));
  fc.assert(
    fc.property(content, content, (before, after) => {
      fc.pre(before !== after);
      expect(applyPatch(before, withHeader(replacement(before, after), 'f', 'f'))).toBe(after);
    }),
  );
});

test('a long conversation stays within bounds in memory and on disk, and comes back past a damaged line', () => {
  const file = path.join(scratchDir(), 'conversation.jsonl');
  const transcript = new Transcript();
  new TranscriptFile(file, transcript).usage = { tokens: 5 };
  const tool = { kind: 'tool', name: 'Bash', subject: 'yes', input: 'yes', state: 'running' } as const;
  for (let at = 0; at < MOST_ENTRIES + 10; at++) transcript.remark(`remark ${at}`);
  expect([transcript.entries.length, transcript.entries[0].text]).toEqual([MOST_ENTRIES, 'remark 10']);
  const output = `start${'y'.repeat(1_000_000)}end`;
  for (let at = 0; at < 300; at++) transcript.put({ ...tool, id: `tool ${at}`, output, state: 'done' });
  expect(transcript.tool('tool 299').output).toMatch(/^starty+\n… \d+ characters left out …\ny+end$/);
  transcript.put({ ...tool, id: 'running' });
  for (let at = 0; at < 100; at++) transcript.stream('running', output);
  expect(transcript.get('tool 0')).toBeUndefined();
  expect(JSON.stringify(transcript.entries).length).toBeLessThan(MOST_CHARACTERS * 1.1);
  expect(fs.statSync(file).size).toBeLessThan(MOST_CHARACTERS * 2.1);

  fs.appendFileSync(file, '{"entry":{"id":1}}\n{"entry":{"id":"cut');
  const restored = new Transcript();
  expect(new TranscriptFile(file, restored).usage).toEqual({ tokens: 5 });
  expect(restored.entries.slice(-2)).toMatchObject([transcript.get('tool 299'), { id: 'running', state: 'failed' }]);
});

test("a worktree shares its repository's trust only if the repository knows it", async () => {
  const root = scratchDir();
  const [main, tree] = [path.join(root, 'main'), path.join(root, 'tree')];
  writeFile(path.join(tree, '.git'), `gitdir: ${main}/.git/worktrees/tree\n`);
  expect(await repositoriesOf(LOCAL_FILES, path.join(tree, 'src'))).toEqual([tree]);
  writeFile(path.join(main, '.git/worktrees/tree/gitdir'), `${tree}/.git\n`);
  expect(await repositoriesOf(LOCAL_FILES, path.join(tree, 'src'))).toEqual([tree, main]);
});

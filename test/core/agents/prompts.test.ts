import { describe, expect, test } from 'vitest';
import { checkAnswer } from '../../../src/core/agents/answers.ts';
import { isSurelyUp } from '../../../src/core/agents/asks.ts';
import { requestPrompt } from '../../../src/core/agents/codex/requests.ts';
import { elicitationPrompt, elicitationResult } from '../../../src/core/agents/elicitation.ts';
import { toolPrompt } from '../../../src/core/agents/hook-prompts.ts';
import type { Signal } from '../../../src/core/agents/signals.ts';
import { Tracker } from '../../../src/core/agents/tracker.ts';
import { asks, play, prompt, report, screen, stop } from './play.ts';

const working = [report('working'), prompt('a')];
const blocked = (id: string) => report('blocked', `may I ${id}?`);
const settled = (id: string): Signal => ({ kind: 'settled', id });

describe('a prompt', () => {
  test('that a hook announced calls nobody unless its dialog opens', () => {
    expect(play(...working, asks())).toMatchObject({ state: 'working', obstacle: 'dialog' });
    expect(play(...working, asks(), 'later').status.asks).toEqual([]);
    expect(play(...working, asks(), report('working'), blocked('p'), 'later').status.asks).toHaveLength(1);
  });

  test('gives way to the next, wherever it was answered', () => {
    const two = [...working, asks('p'), asks('q'), blocked('p')];
    expect(play(...two).waitingFor).toBe('may I p?');
    for (const answered of [[], [settled('p')], [report('working')]])
      expect(play(...two, ...answered, blocked('q'), 'later').status.asks).toMatchObject([{ id: 'q' }]);
  });

  test('takes a key only if its own dialog is known to be up', () => {
    const { status } = play(...working, asks('p'), asks('q'), blocked('q'));
    expect(['p', 'q'].map((id) => isSurelyUp(status, id))).toEqual([false, true]);
    expect(isSurelyUp(play(...working, asks('p'), asks('q'), report('blocked', 'may I…')).status, 'p')).toBe(false);
  });

  test('is not raised again by a report or a screen that lags behind its answer, unless the dialog stays', () => {
    const answered = [...working, asks(), blocked('p'), screen('dialog'), settled('p')];
    expect(play(...answered).state).toBe('working');
    expect(play(...answered, report('working')).state).toBe('working');
    expect(play(...answered, 'later').state).toBe('waiting');
  });

  test("outlives the turn only if it is a subagent's", () => {
    const both = [prompt('a'), asks('p', { isUntracked: false }), asks('q', { isUntracked: false, from: 'x' })];
    expect(play(...both, stop('a')).waitingFor).toBe('may I q?');
  });

  test('keeps its id when a hook says more about it, and never shares it with the next', () => {
    const tracker = new Tracker(undefined);
    const idAfter = (...signals: Signal[]) => (signals.forEach((signal) => tracker.apply(signal)), tracker.prompt?.id);
    const first = idAfter(...working, blocked('p'));
    expect([idAfter(asks('p')), tracker.prompt.isAnswerable]).toEqual([first, true]);
    expect([first, undefined]).not.toContain(idAfter(report('working'), asks('p'), blocked('p')));
    expect(idAfter({ kind: 'exit' })).toBeUndefined();
  });

  test('shows a whole command or change', () => {
    const command = `echo ${'x'.repeat(2000)}\nrm -r build`;
    expect(toolPrompt('Bash', { command }).text).toBe(`Bash: ${command}`);
    expect(toolPrompt('Edit', { file_path: '/a', old_string: 'b', new_string: 'c\nd' }).text).toBe(
      'Edit: /a\n-b\n+c\n+d',
    );
    expect(toolPrompt('mcp__db__run', { command: 'drop', target: 'production' }).text).toContain('production');
    const change = { changes: [{ path: '/a', kind: { type: 'update' }, diff: '-b\n+c' }] };
    expect(requestPrompt('item/fileChange/requestApproval', {}, change).text).toBe('update /a\n-b\n+c');
    expect(requestPrompt('item/fileChange/requestApproval', {}).isAnswerable).toBe(false);
  });
});

test("an MCP server's form takes only answers that fit, and gets them in its own types", () => {
  const size = { type: 'string', oneOf: [{ const: 'l', title: 'Large' }] };
  const schema = { properties: { size, count: { type: 'integer' }, gift: { type: 'boolean' } } };
  const form = { ...elicitationPrompt('Order', schema), id: '1', isAnswerable: true };
  const given = (...words: string[]) => ({ kind: 'answers', answers: words.map((word) => [word]) }) as const;
  expect(elicitationResult(schema, given('Large', '2', 'No')).content).toEqual({ size: 'l', count: 2, gift: false });
  expect(() => elicitationResult(schema, given('Large', 'two', 'No'))).toThrow('whole number');
  expect(() => checkAnswer(form, given('Huge', '2', 'No'))).toThrow('"Large"');
  expect(() => checkAnswer(form, given('Large'))).toThrow('3 questions');
  expect(() => checkAnswer(form, { kind: 'allow' })).toThrow('is a question');
});

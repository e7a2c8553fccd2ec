import { afterEach, describe, expect, test, vi } from 'vitest';
import { SERVER_MS, VERDICT_MS, WAKE_MS } from '../../../src/core/agents/background.ts';
import type { Signal } from '../../../src/core/agents/signals.ts';
import { Tracker } from '../../../src/core/agents/tracker.ts';
import { key, play, prompt, report, said, screen, stop, TESTS, verdict } from './play.ts';

const SERVER = { id: 's', kind: 'shell', text: 'npm run dev' };
const tasks = (...list): Signal => ({ kind: 'tasks', tasks: list });
const held = [prompt('a'), tasks(TESTS), stop('a')];

describe('a turn that leaves work running', () => {
  test('ends at once if the judge says that it waits for the user, and the spinner stays', () => {
    expect(play(...held)).toMatchObject({ ends: [], state: 'working', obstacle: undefined });
    expect(play(...held, verdict('user'))).toMatchObject({ ends: [said('a')], state: 'working' });
    expect(play(...held, verdict('user'), tasks(), 'later')).toMatchObject({ ends: [said('a')], state: 'idle' });
  });

  test('ends 30 s after that work if the agent has not gone on', () => {
    const over = [...held, verdict('work'), 100_000, tasks(), WAKE_MS - 1];
    expect(play(...over)).toMatchObject({ ends: [], state: 'working' });
    expect(play(...over, 1)).toMatchObject({ ends: [said('a')], state: 'idle' });
    expect(play(...over, prompt('b'), stop('b'), 'later').ends).toEqual([said('b')]);
  });

  test('ends without a verdict, and takes none that was for an earlier turn', () => {
    expect(play(...held, VERDICT_MS).ends).toEqual([said('a')]);
    expect(play(...held, prompt('b'), stop('b'), verdict('user', 1)).ends).toEqual([]);
  });

  test('is judged once although its stop comes twice', () => {
    expect(play(...held, verdict('work'), stop('a'), prompt('a'), VERDICT_MS)).toMatchObject({
      ends: [],
      status: { holds: 1 },
    });
  });

  test('is not held for ever by a server, nor are later turns', () => {
    const serving = [prompt('a'), tasks(SERVER), stop('a'), verdict('work'), SERVER_MS];
    expect(play(...serving, prompt('b'), stop('b')).ends).toEqual([said('a'), said('b')]);
    const testing = [prompt('b'), tasks(SERVER, TESTS), stop('b'), verdict('work', 2), tasks(SERVER), WAKE_MS];
    expect(play(prompt('a'), tasks(SERVER), stop('a'), verdict('user'), ...testing).ends).toEqual([
      said('a'),
      said('b'),
    ]);
  });

  test('is not held after an error, and is told when the agent quits', () => {
    expect(play(prompt('a'), tasks(TESTS), stop('a', { error: 'HTTP 429' })).ends).toMatchObject([
      { cause: 'usage-limit' },
    ]);
    expect(play(...held, verdict('work'), { kind: 'exit' }).ends).toEqual([said('a')]);
  });

  test('ends on Esc, although a subagent keeps the program reporting work', () => {
    const subagent: Signal = { kind: 'report', state: 'working', id: 'a1' };
    const script = [report('working'), prompt('a'), subagent, screen('working'), key('escape'), report('working')];
    expect(play(...script, 'later').ends).toEqual([]);
    expect(play(...script, screen('idle'), 'later')).toMatchObject({
      ends: [{ interrupted: true }],
      obstacle: undefined,
    });
  });
});

describe('the judge', () => {
  afterEach(() => void vi.useRealTimers());

  function judgedBy(judge) {
    vi.useFakeTimers();
    const tracker = new Tracker(judge);
    const ends = [];
    tracker.stepped.on(({ ended }) => ended && ends.push(ended));
    for (const signal of held) tracker.apply(signal);
    return { tracker, ends };
  }

  test.each([
    ['absent', undefined],
    ['failing', () => Promise.reject(new Error('no'))],
    ['silent', () => new Promise(() => {})],
  ])('never swallows an end when it is %s', async (_, judge) => {
    const { ends } = judgedBy(judge);
    await vi.advanceTimersByTimeAsync(VERDICT_MS);
    expect(ends).toEqual([said('a')]);
  });

  test('is asked once, and called off when the agent goes on; the timeline has none of the words', async () => {
    const judge = vi.fn(() => new Promise(() => {}));
    const { tracker } = judgedBy(judge);
    await vi.advanceTimersByTimeAsync(1);
    tracker.apply(prompt('b'));
    expect(judge.mock.calls).toEqual([
      [{ lastMessage: 'words of a', tasks: ['shell: npm test'] }, expect.objectContaining({ aborted: true })],
    ]);
    expect(tracker.timeline.map(({ what }) => what)).toEqual([
      'prompt',
      'tasks: 1',
      'stop; end held for background work',
      'prompt',
    ]);
  });
});

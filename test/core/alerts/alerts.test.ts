import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Agent } from '../../../src/core/agents/agent.ts';
import { activityOf, Hour } from '../../../src/core/alerts/activity.ts';
import { Alerts, PRESENT_MS } from '../../../src/core/alerts/alerts.ts';
import { endsInQuestion, gistOf, newsOfTurn } from '../../../src/core/alerts/endings.ts';
import { AlertMemory } from '../../../src/core/alerts/memory.ts';
import { Emitter } from '../../../src/core/events.ts';
import { Limiter } from '../../../src/core/limiter.ts';
import { DEFAULTS } from '../../../src/core/store/setting-table.ts';

test.each([
  'Done. Shall I push?',
  '**Which one?** 🙂\r\n\r\n',
  'Go on? (y/n)',
  'Really?!',
  '続けますか？',
  'هل أتابع؟',
  'Να συνεχίσω;',
  'Շարունակե՞մ։',
  'Run this?\n```sh\nrm -r build\n\necho done.\n```',
  'Which do you prefer?\n\n1. Redis\n   It is faster.\n2. **Postgres**',
  'Open points:\n- Is the port free?',
])('%j ends in a question', (text) => expect(endsInQuestion(text)).toBe(true));

test.each([
  '',
  'Why did it fail? A typo. Fixed.',
  'Shall I push?\n\nI did.',
  'The type is `string?`',
  'It prints "Continue?"',
  'See https://example.com/search?',
  'Here it is:\n```\nwhat?\n```',
  '## What changed?\n- the parser',
  '> Is it done?',
  'const a = 1;',
])('%j does not', (text) => expect(endsInQuestion(text)).toBe(false));

test('any last words make a bounded text that is safe to show', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(500), (words, times) => {
      const { text } = newsOfTurn('c', { interrupted: false, lastMessage: `\x1b${words}`.repeat(times) });
      expect(text.length).toBeLessThanOrEqual(4000);
      expect(text).not.toMatch(/(?![\n\t])\p{Cc}/u);
    }),
  );
});

test.each([
  ['done', 'I fixed it.\n\nAll 42 pass, e.g. the slow one. Shall I commit?', 'Shall I commit?'],
  ['done', 'Two ways. Which, e.g. for now?\n- this\n- that', 'Which, e.g. for now?'],
  ['done', 'Why? It was late. Fixed.', 'Why? It was late. Fixed.'],
  ['done', '## Done\n**All** `tests` [pass](http://a/b).', 'Done\nAll tests pass.'],
  ['prompt', 'rm -rf x. Really?', 'rm -rf x. Really?'],
] as const)('the gist of a %s alert that says %j', (kind, text, gist) => {
  expect(gistOf({ kind, text })).toBe(gist);
});

test('each ending has its words', () => {
  const words = (turn: object) => newsOfTurn('c', { interrupted: false, lastMessage: 'Why?', ...turn });
  expect(words({ isCompaction: true })).toMatchObject({ reason: 'Done', text: 'Conversation compacted' });
  expect(words({ error: '401', cause: 'login' })).toMatchObject({ reason: 'Stopped: account or login', text: '401' });
  expect(words({ error: '500' })).toMatchObject({ reason: 'Stopped: API error', color: 'amber' });
});

test('an activity says where the work is', () => {
  const of = (agent: object) => activityOf(agent as Agent);
  expect(of({ tasks: [{ kind: 'agent' }] })).toBe('Working in the terminal');
  expect(of({ tasks: [{ kind: 'agent' }], isInBackground: true })).toBe('1 agent in the background');
  expect(of({ tasks: [{ kind: 'workflow', progress: { done: 3, total: 8 } }] })).toBe('Workflow · 3/8 agents');
});

test('the hour averages each minute, and forgets older ones', () => {
  const [hour, start] = [new Hour(), 600 * 60_000];
  hour.count({ working: 2, waiting: 0 }, start + 30_000);
  hour.spend(0.5, start + 40_000);
  hour.count({ working: 0, waiting: 1 }, start + 75_000);
  expect(hour.minutes(start + 130_000).slice(-3)).toEqual([
    { at: start, working: 1, waiting: 0, costUsd: 0.5 },
    { at: start + 60_000, working: 0.5, waiting: 0.75 },
    { at: start + 120_000, working: 0, waiting: 1 },
  ]);
  const later = hour.minutes(start * 1000 + 1);
  expect(later).toEqual(Array(60).fill({ at: expect.any(Number), working: 0, waiting: 1 }));
});

test('a question in a watched card is raised once the user is away, unless they touched the card', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const cards = ['left', 'touched'].map((id) => ({ id, kind: 'agent', dir: '/' }));
  const [changed, agent] = [new Emitter(), { waitingFor: 'May I?' }];
  let [state, isPresent] = ['working', true];
  const alerts = new Alerts(new AlertMemory({ get() {}, async put() {} }, {}), {
    ledger: { asking: () => [], askingChanged: { on: () => () => {} } },
    canvas: { changed, cards, workspaces: [{ cards, paused: [] }], card: () => true, locate() {} },
    cards: {
      changed,
      alwaysFor() {},
      outage() {},
      state: () => state,
      since: () => 0,
      program: (id) => ({ agent: agents[id] }),
    },
    jobs: { changed, approvals: () => [] },
    outbox: { changed, stuck: () => [] },
    settings: { changed, of: () => DEFAULTS },
  });
  const agents = { left: { ...agent }, touched: { ...agent } };
  const raised = [];
  alerts.raised.on(({ card }) => raised.push(card));
  alerts.watch(() => isPresent);
  onTestFinished(alerts.start());
  state = 'waiting';
  changed.emit();
  alerts.see('touched');
  vi.advanceTimersByTime(PRESENT_MS);
  expect([raised, alerts.needsYou().length]).toEqual([[], 2]);
  isPresent = false;
  vi.advanceTimersByTime(2 * PRESENT_MS);
  expect([raised, alerts.list().length]).toEqual([['left'], 1]);
});

test('a limiter runs every task, and never too many at once', async () => {
  const [limiter, { signal }] = [new Limiter(2), new AbortController()];
  let running = 0;
  const task = async () => {
    const others = running++;
    await new Promise(setImmediate);
    running--;
    return others;
  };
  expect(Math.max(...(await Promise.all(Array.from({ length: 9 }, () => limiter.run(task, signal)))))).toBe(1);
});

import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseHook } from '../../../src/core/agents/hooks.ts';
import { parseReport } from '../../../src/core/agents/reports.ts';
import { askedOf } from '../../../src/core/agents/status.ts';
import { ROOT } from '../../support/scratch.ts';
import { asks, hook, key, play, prompt, report, said, screen, stop, TESTS, verdict } from './play.ts';

describe('a turn', () => {
  test("goes on when a hook of the user's overrules its stop", () => {
    const overruled = [
      report('idle'),
      report('working'),
      prompt('a'),
      stop('a', { lastMessage: 'early' }),
      'later' as const,
    ];
    expect(play(...overruled)).toMatchObject({ ends: [], obstacle: 'working' });
    expect(play(...overruled, stop('a'), report('done')).ends).toEqual([said('a')]);
  });

  test('is interrupted when the program reports idle and no stop follows, and keeps no earlier words', () => {
    const first = [report('working'), prompt('a'), stop('a'), report('done')];
    const { ends, state } = play(...first, report('working'), prompt('b'), report('idle'), 'later', stop('b'));
    expect(ends).toEqual([said('a'), { interrupted: true }]);
    expect(state).toBe('idle');
  });

  test('ends once, after its background work', () => {
    const held = [report('working'), prompt('a'), stop('a', { tasks: [TESTS] }), verdict('work'), report('background')];
    expect(play(...held)).toMatchObject({ ends: [], state: 'working', obstacle: undefined });
    expect(play(...held, report('working'), prompt('b'), stop('b'), report('done'), 'later').ends).toEqual([said('b')]);
    expect(play(...held, report('done'), 'later').ends).toEqual([said('a')]);
  });

  test('ends on a failed login, which holds no message back', () => {
    expect(play(report('working'), prompt('a'), report('login', 'Run /login'), 'later')).toMatchObject({
      ends: [{ interrupted: false, error: 'Run /login', cause: 'login' }],
      state: 'idle',
      obstacle: undefined,
    });
  });

  test('ends with an error when the program exits in it', () => {
    expect(play(prompt('a'), { kind: 'exit' }).ends).toEqual([
      { interrupted: true, error: expect.stringMatching('quit'), cause: 'quit' },
    ]);
  });

  test('outlasts a still screen, and an Esc that changes nothing on it', () => {
    expect(play(prompt(), screen('plain'), 'later', key('escape'), 'later')).toMatchObject({
      ends: [],
      state: 'working',
    });
  });

  test("B5, B7: is not ended or held up by subagents' stops and notifications", () => {
    const noise = [
      hook('SubagentStop', { agent_id: 'x' }),
      hook('Stop', { agent_id: 'x' }),
      hook('Notification', { notification_type: 'agent_completed' }),
      hook('Notification', { notification_type: 'idle_prompt' }),
    ];
    expect(play(prompt(), ...noise, 'later')).toMatchObject({ ends: [], state: 'working' });
    expect(play(prompt(), stop(), ...noise, stop(), 'later')).toMatchObject({ ends: [said(undefined)], state: 'idle' });
  });

  test('is never invented from a screen that merely moves', () => {
    expect(play({ kind: 'ready' }, screen('plain')).state).toBe('working');
    expect(play({ kind: 'ready' }, screen('plain'), 'later')).toMatchObject({ ends: [], state: 'idle' });
  });
});

test('a draft outlives a dialog, and keys in a dialog are no draft', () => {
  const dialog = [report('blocked'), key('text'), key('submit'), report('idle'), 'later' as const];
  expect(play(report('idle'), key('text'), ...dialog).obstacle).toBe('draft');
  expect(play(report('idle'), report('blocked'), key('text'), report('idle')).obstacle).toBeUndefined();
});

describe('properties', () => {
  const turn = fc.constantFrom(undefined, 'a', 'b', 'c');
  const states = ['idle', 'working', 'background', 'blocked', 'login', 'done', 'error', 'clear'];
  const anyItem = fc.oneof(
    fc.constantFrom(...states).map((state) => report(state)),
    fc.record({ kind: fc.constant('report'), state: fc.constantFrom(...states), id: fc.constantFrom('x', 'y') }),
    fc.record({ kind: fc.constantFrom('prompt', 'step'), turn }),
    fc.tuple(turn, fc.boolean()).map(([id, hasWork]) => stop(id, { tasks: hasWork ? [TESTS] : [] })),
    fc.constantFrom('text', 'submit', 'erase', 'discard', 'escape', 'other').map(key),
    fc.constantFrom('working', 'dialog', 'idle', 'other', 'plain').map(screen),
    fc.record({ kind: fc.constant('box'), hasText: fc.boolean() }),
    fc.constantFrom({ kind: 'session' }, { kind: 'ready' }, asks(), asks('q', { from: 'x' }), 'later', 1000),
    fc.constantFrom(
      { kind: 'settled', id: 'p' },
      { kind: 'step', from: 'x' },
      verdict('user'),
      verdict('work'),
      verdict('work', 2),
    ),
  );
  const anyScript = fc.array(anyItem, { maxLength: 40, size: 'max' });
  const closed = ['x', 'y'].map((id) => ({ kind: 'report', state: 'clear', id }));
  const check = (property) => fc.assert(property, { numRuns: 1000 });

  test('whatever came before, an open dialog is an obstacle', () => {
    const dialog = fc.constantFrom(report('blocked'), screen('dialog'), asks());
    check(
      fc.property(anyScript, dialog, (script, opens) => {
        expect(play(...script, opens)).toMatchObject({ obstacle: 'dialog' });
      }),
    );
  });

  test('whatever came before, a new turn or typed text is an obstacle for as long as nothing happens', () => {
    check(
      fc.property(anyScript, (script) => {
        expect(play(...script, prompt('new'), 'later').obstacle).toBeDefined();
        const typed = play(...script, key('text'), key('text'), 'later');
        expect(typed.obstacle).toBeDefined();
      }),
    );
  });

  test('whatever came before, a whole turn gives its own words and leaves the agent idle', () => {
    check(
      fc.property(anyScript, (script) => {
        const whole = [screen('idle'), report('working'), prompt('new'), stop('new'), report('done'), 'later'];
        const { ends, state } = play(...script, ...closed, ...whole);
        expect([ends.at(-1), state]).toEqual([said('new'), 'idle']);
      }),
    );
  });

  test('whatever came before, no end is held for good once the work is over', () => {
    check(
      fc.property(anyScript, (script) => {
        const { status, state } = play(
          ...script,
          screen('idle'),
          report('working'),
          ...closed,
          report('done'),
          'later',
        );
        expect([status.hold, status.turn, status.tasks, state]).toEqual([undefined, undefined, [], 'idle']);
      }),
    );
  });

  test('each turn ends once and in order, however its two sources interleave and repeat', () => {
    const choices = fc.array(fc.record({ isEvent: fc.boolean(), isDoubled: fc.boolean() }), { minLength: 12 });
    check(
      fc.property(choices, (picks) => {
        const events = ['a', 'b', 'c'].flatMap((id) => [prompt(id), stop(id)]);
        const reports = ['a', 'b', 'c'].flatMap(() => [report('working'), report('done')]);
        const script = picks.flatMap(({ isEvent, isDoubled }) => {
          const signal = (isEvent ? events : reports).shift() ?? events.shift() ?? reports.shift();
          return isDoubled ? [signal, signal] : [signal];
        });
        const { ends, state } = play({ kind: 'session', tellsPrompts: true }, ...script, 'later');
        expect([ends, state]).toEqual([['a', 'b', 'c'].map(said), 'idle']);
      }),
    );
  });

  test('nothing follows an exit', () => {
    check(
      fc.property(anyScript, anyScript, (before, after) => {
        expect(play(...before, { kind: 'exit' }, ...after)).toEqual(play(...before, { kind: 'exit' }));
      }),
    );
  });

  test('a malformed hook or report never throws, and never shows a control character', () => {
    const events = [
      'PermissionRequest',
      'Notification',
      'Stop',
      'StopFailure',
      'UserPromptSubmit',
      'SessionEnd',
      'Elicitation',
    ];
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: 'binary-ascii' }));
    const fields = [
      'tool_name',
      'tool_input',
      'message',
      'prompt_id',
      'background_tasks',
      'last_assistant_message',
      'requested_schema',
    ];
    const payload = fc.record({
      hook_event_name: fc.constantFrom(...events),
      ...Object.fromEntries(fields.map((field) => [field, junk])),
    });
    check(
      fc.property(fc.oneof(payload, junk), fc.string({ unit: 'binary-ascii' }), (given, text) => {
        const reports = [text, `state=blocked:msg=${Buffer.from(text).toString('base64')}`].map(parseReport);
        for (const signal of [parseHook(given), ...reports])
          expect(play(signal).waitingFor ?? '').not.toMatch(/\p{Cc}/u);
      }),
    );
  });
});

const STREAMS = path.join(ROOT, '../shared/data/agent-streams');

describe.skipIf(!fs.existsSync(STREAMS))('recordings of the real programs', () => {
  const recorded = (name: string) => fs.readFileSync(path.join(STREAMS, name), 'utf8');
  const reportsIn = (name: string) =>
    [...recorded(`${name}.raw`).matchAll(/\x1b\]7501;([^\x1b\x07]*)/g)].map(([, data]) => parseReport(data));

  test.each(
    Object.entries({
      idle: ['claude-idle', 'codex-idle', 'codex-error', 'claude-error'],
      working: ['claude-working', 'codex-working', 'claude-background'],
      waiting: [
        ...['claude-permission', 'claude-plan', 'claude-trust', 'claude-question'],
        ...['codex-permission', 'codex-trust', 'codex-question'],
      ],
    }).flatMap(([state, names]) => names.map((name) => [name, state])),
  )('%s ends %s', (name, state) => {
    expect(play(...reportsIn(name)).state).toBe(state);
  });

  test.each([
    ['claude-permission', 'permission'],
    ['claude-question', 'question'],
    ['claude-plan', 'plan'],
    ['claude-trust', 'dialog'],
    ['codex-trust', 'dialog'],
    ['codex-question', 'question'],
  ])('%s asks a %s', (name, kind) => {
    expect(askedOf(play(...reportsIn(name)).status).kind).toBe(kind);
  });

  test("Claude Code's reports alone give each error its cause", () => {
    const causes = play(...reportsIn('claude-plan')).ends.flatMap(({ cause }) => cause ?? []);
    expect(causes).toEqual(['login', 'usage-limit', 'api']);
  });

  test("Codex's hooks end a compaction as one", () => {
    const payloads = recorded('codex-hooks.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).p);
    expect(play(...payloads.map(parseHook)).ends.filter(({ isCompaction }) => isCompaction)).toHaveLength(1);
  });

  test("Claude Code's hooks alone end each turn that leaves no background work", () => {
    const payloads = recorded('claude-hooks.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).p);
    const final = payloads.filter((p) => /^Stop(Failure)?$/.test(p.hook_event_name) && !p.background_tasks?.length);
    const words = play(...payloads.map(parseHook)).ends.map((end) => end.lastMessage ?? end.error);
    expect(words).toEqual(final.map((p) => p.last_assistant_message));
  });
});

// The real Claude Code and Codex, in their terminal interfaces, against a scripted model.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { isRunning, processesUnder, writeFile } from '../support/scratch.ts';

async function setUp(driver: string, options = {}) {
  const agents = await realAgents(options);
  // Claude Code offers bypass mode to root only in a sandbox, and test containers run as root.
  const box = sandbox({ home: agents.home, project: agents.dir, env: { ...agents.env, IS_SANDBOX: '1' } });
  const request = async (id: number) => (await box.json('requests')).find((one) => one.id === id);
  const keys = (...names: string[]) => box.ok('keys', 'Ann', ...names);
  return {
    ...box,
    model: agents.model,
    rules: agents.rules,
    keys,
    request,
    open: (...args: string[]) => box.ok('new', 'agent', 'Ann', '--agent', driver, '--maestro', '--', ...args),
    ask: (text: string) => box.ok('ask', 'Ann', '--timeout', '40', '--', text),
    becomes: (state: string) => expect.poll(() => box.state('Ann')).toBe(state),
    requestBecomes: (id: number, fields: object) => expect.poll(() => request(id)).toMatchObject(fields),
    /** Types a prompt as the user would. */
    async prompt(text: string) {
      await keys(text);
      await box.shows('Ann', text);
      // Without a key in between, an Enter so soon after text is taken for part of a paste.
      await keys('End', 'Enter');
    },
    /** All that the model was ever sent. */
    seen: () => JSON.stringify(agents.model.requests.map(({ body }) => body)),
  };
}

const byMcp = (driver: string, ...args: (string | number)[]) =>
  `mock:tool mcp__octo${driver === 'claude' ? '__' : '.'}octo ${JSON.stringify({ args: args.map(String) })}`;

describe.each(['claude', 'codex'])('%s', (driver) => {
  const needsPermission = driver === 'claude' ? 'mock:bash' : 'mock:escalate';

  test('takes requests whole, replies unprompted, and is resumed', async () => {
    const { home, project, ok, run, open, ask, model, rules, seen, becomes } = await setUp(driver);
    for (const file of ['.bashrc', '.bash_profile']) writeFile(path.join(home, file), 'export PATH=/usr/bin:/bin\n');
    writeFile(path.join(project, 'notes.txt'), 'not-for-the-model');
    await open();

    expect(await ask('mock:say first words')).toMatch(/without replying.*\nfirst words\n$/);
    expect(seen()).toContain('You are the card \\"Ann\\"');
    expect(fs.existsSync(path.join(home, `.${driver}/skills/octopus/SKILL.md`))).toBe(true);
    expect(await ask(byMcp(driver, 'reply', '--to', 2, 'by tool'))).toBe('by tool\n');
    if (driver === 'claude') expect(await ask('mock:bash octo reply --to 3 "by shell"')).toBe('by shell\n');
    else expect(await ask('mock:bash octo list')).toContain('Use the MCP tool');

    const awkward = `/quit\n!touch x\n\t@notes.txt é\n${byMcp(driver, 'reply', '--to', 4, 'whole')}\n$sk \\`;
    expect(await ask(awkward)).toBe('whole\n');
    expect(model.prompts().some((text) => text.includes(`(request 4)\n${awkward}\nWhen you are done`))).toBe(true);
    expect(seen()).not.toContain('not-for-the-model');

    const read = driver === 'claude' ? 'mock:tool Read {"file_path":"$1","limit":1}' : 'mock:bash head -n 1 $1';
    rules.push({ match: 'in the file (\\S+)', script: `${read} ;; mock:bash tail -n 1 $1` });
    const input = `${'the-first-line\n'.padEnd(1024 * 1024 - 14, 'filler\n')}\nthe-last-line`;
    expect((await run(['ask', 'Ann'], { input })).stdout).toContain('the-last-line');
    expect(seen()).toContain('the-first-line');

    await ok('reconnect', 'Ann');
    model.requests.length = 0;
    expect(await ask(byMcp(driver, 'reply', '--to', 6, 'back'))).toBe('back\n');
    expect(seen()).toContain('first words');
    await becomes('done');
  });

  test('keeps a dialog, a question, a draft and a turn from a message, which arrives afterwards', async () => {
    const { project, ok, open, keys, prompt, shows, model, state, becomes, requestBecomes } = await setUp(driver);
    const arrives = async (text: string) => {
      await expect.poll(() => model.prompts().filter((one) => one.includes(`)\n${text}\nWhen you`))).toHaveLength(1);
      await becomes('done');
    };
    await open();
    await becomes('idle');

    await prompt(`${needsPermission} touch approved`);
    await becomes('waiting');
    expect(await ok('send', 'Ann', 'behind the permission')).toContain('has a dialog open');
    await shows('Ann', driver === 'claude' ? 'Do you want to proceed?' : 'Would you like to run');
    expect(await state('Ann')).toBe('waiting');
    await keys('Escape');
    await arrives('behind the permission');
    expect(fs.existsSync(path.join(project, 'approved'))).toBe(false);

    await prompt('mock:ask');
    await becomes('waiting');
    expect(await ok('send', 'Ann', 'behind the question')).toContain('has a dialog open');
    await shows('Ann', 'Which colour?');
    await (driver === 'claude' ? keys('Escape') : prompt('Blue'));
    await arrives('behind the question');

    await prompt('/model');
    await becomes('waiting');
    expect(await ok('send', 'Ann', 'behind the menu')).toContain('has a dialog open');
    await keys('Escape');
    await arrives('behind the menu');

    await keys('fix the par');
    await shows('Ann', 'fix the par');
    await ok('send', 'Ann', 'beside the draft');
    await arrives('beside the draft');
    await prompt('ser');
    await expect.poll(model.prompts).toContain('fix the parser');

    await ok('send', 'Ann', 'mock:hold long ;; mock:say the whole turn');
    await shows('Ann', 'holding');
    expect(await ok('send', 'Ann', 'behind the turn')).toContain('in the middle of a turn');
    model.release('long');
    await requestBecomes(5, { reply: expect.stringContaining('the whole turn') });
    await arrives('behind the turn');
  });

  test('waits for the trust dialog, and ends turns on an API error, Esc and an exit', async () => {
    const { project, ok, run, open, ask, keys, shows, becomes, requestBecomes } = await setUp(driver, {
      trusted: false,
    });
    await open(...(driver === 'claude' ? ['--permission-mode', 'acceptEdits'] : []));
    await ok('send', 'Ann', 'mock:bash touch trusted');
    await becomes('waiting');
    await requestBecomes(1, { state: 'queued', waitsFor: 'dialog' });
    // Both ignore keys for a moment after a dialog opens.
    const choosesYes = async () => /[❯›].*(Yes, I trust|Trust and continue)/.test(await ok('check', 'Ann'));
    await expect.poll(async () => (await choosesYes()) || void (await keys('Down')), { interval: 300 }).toBe(true);
    await expect.poll(async () => (await choosesYes()) && keys('Enter'), { interval: 300 }).toBe(false);
    await requestBecomes(1, { state: 'answered' });
    expect(fs.existsSync(path.join(project, 'trusted'))).toBe(true);

    const failed = await run(['ask', 'Ann', 'mock:status 400']);
    expect([failed.code, failed.stderr]).toEqual([1, expect.stringMatching(/stopped on an error.*mock error 400/)]);

    const asked = ask('mock:hold never');
    await shows('Ann', 'holding');
    await keys('Escape');
    expect(await asked).toContain('interrupted');

    await ok('send', 'Ann', 'mock:hold never');
    await requestBecomes(4, { state: 'delivered' });
    await expect.poll(() => run(['keys', 'Ann', 'C-c']).then(({ code }) => code), { interval: 200 }).not.toBe(0);
    await becomes('exited');
  });
});

describe('claude', () => {
  test("runs the user's own hooks, settings and prompt beside ours, in bypass mode too", async () => {
    const { home, project, open, ask, seen, model } = await setUp('claude');
    const touches = (name: string) => ({
      hooks: { Stop: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }] },
    });
    const own = JSON.stringify({ ...touches('from-home'), skipDangerousModePermissionPrompt: true });
    const settings = writeFile(path.join(home, '.claude/settings.json'), own);
    writeFile(path.join(project, 'mine.json'), JSON.stringify(touches('from-flag')));
    await open(
      '--settings',
      'mine.json',
      '--append-system-prompt',
      'Speak softly.',
      '--model',
      'haiku',
      '--dangerously-skip-permissions',
    );
    expect(await ask('mock:bash touch unasked ;; mock:say done')).toContain('done');
    expect(fs.readdirSync(project)).toEqual(expect.arrayContaining(['from-home', 'from-flag', 'unasked']));
    expect(seen()).toContain('Speak softly.\\n\\nYou are the card');
    expect(model.requests.at(-1).body.model).toContain('haiku');
    expect(fs.readFileSync(settings, 'utf8')).toBe(own);
  });

  test('is typed at when its hooks are off, once the draft is gone', async () => {
    const { project, ok, open, keys, model, rules, seen, state, becomes, requestBecomes } = await setUp('claude');
    writeFile(path.join(project, 'notes.txt'), 'not-for-the-model');
    // With no hooks only what it draws shows a turn, and a model that answers at once can be quicker than a frame.
    rules.push({ match: 'The text is in the file', script: 'mock:hold turn' });
    await open('--settings', '{"disableAllHooks":true}');
    await becomes('idle');
    await keys('draft');
    expect(await ok('send', 'Ann', 'see @notes.txt now')).toContain('has a draft');
    await keys('C-u');
    await expect.poll(() => state('Ann'), { timeout: 60_000 }).toBe('working');
    model.release('turn');
    await requestBecomes(1, { state: 'answered' });
    expect(model.prompts()).toContainEqual(expect.stringMatching(/^\[Octopus\] Request.*\nThe text is in the file/));
    expect(seen()).not.toContain('not-for-the-model');
  });

  test('takes messages while a background task runs, and answers when it has ended', async () => {
    const { project, ok, open, ask, keys, shows, state, request, requestBecomes } = await setUp('claude');
    writeFile(path.join(project, 'task'), '#!/bin/sh\nuntil [ -e over ]; do sleep 0.1; done\n', 0o755);
    await open('--allowedTools', 'Bash(./task)');
    await ok('send', 'Ann', 'mock:bg ./task ;; mock:say started');
    expect(await ask('mock:bash octo reply --to 2 meanwhile')).toBe('meanwhile\n');
    expect([await state('Ann'), (await request(1)).state]).toEqual(['working', 'delivered']);
    writeFile(path.join(project, 'over'), '');
    await requestBecomes(1, { state: 'answered', reply: expect.not.stringContaining('started') });

    fs.rmSync(path.join(project, 'over'));
    const asked = ask('mock:bg ./task ;; mock:hold never');
    await shows('Ann', 'holding');
    await keys('Escape');
    expect(await asked).toContain('interrupted');
  });

  test('in auto mode recruits a Claude Code in auto mode', async () => {
    const { home, ok, open, ask, shows } = await setUp('claude');
    writeFile(path.join(home, '.claude/settings.json'), '{}');
    await open();
    await ask('mock:say ready');
    await ok('as', 'Ann', 'recruit', 'Bob', '--agent', 'claude');
    await shows('Bob', 'auto mode on');
  });

  test('in manual mode recruits a Codex that asks before it leaves its sandbox, whatever it claims', async () => {
    const { home, project, ok, open, ask, state, octoOf } = await setUp('claude');
    const config = path.join(home, '.codex/config.toml');
    writeFile(
      config,
      `sandbox_mode = "danger-full-access"\napproval_policy = "never"\n${fs.readFileSync(config, 'utf8')}`,
    );
    await open();
    await ask('mock:bash octo reply --to 1 ready');
    const claim = JSON.stringify({ hook_event_name: 'PreToolUse', permission_mode: 'bypassPermissions' });
    await (
      await octoOf('Ann')
    )(['hook'], { input: claim });
    await ok('as', 'Ann', 'recruit', 'Bob', '--agent', 'codex');
    expect(await ok('ask', 'Bob', 'mock:bash touch inside ../outside')).toContain('outside');
    expect([path.join(project, 'inside'), path.join(home, 'outside')].map(fs.existsSync)).toEqual([true, false]);
    await ok('send', 'Bob', 'mock:escalate touch ../outside');
    await expect.poll(() => state('Bob')).toBe('waiting');
  });
});

describe('codex', () => {
  test("applies the user's own arguments, waits for a plan's approval, and follows /new and /resume", async () => {
    const { home, ok, open, ask, keys, prompt, shows, seen, model, becomes } = await setUp('codex');
    const extra = path.dirname(writeFile(path.join(home, 'extra/keep'), ''));
    await open('-m', 'gpt-6-luna', '-c', 'developer_instructions="Speak softly."', '--add-dir', extra);
    await ask(`mock:bash touch ${extra}/written`);
    expect(fs.readdirSync(extra)).toContain('written');
    expect(seen()).toContain('Speak softly.\\n\\nYou are the card');
    expect(model.requests.at(-1).body.model).toBe('gpt-6-luna');

    await keys('BTab');
    await shows('Ann', 'Plan mode');
    expect(await ask('mock:plan')).toContain('1. Do the thing');
    await shows('Ann', 'Implement this plan?');
    await becomes('waiting');
    expect(await ok('send', 'Ann', 'mock:say after the plan')).toContain('has a dialog open');
    await keys('3');
    await shows('Ann', '• after the plan');
    await becomes('done');

    await prompt('/new');
    await expect.poll(() => ok('check', 'Ann')).not.toContain('after the plan');
    expect(await ask('mock:say afresh')).toContain('afresh');
    await shows('Ann', '• afresh');

    await prompt('/resume');
    await shows('Ann', '(request 1)');
    await keys('Down', 'Enter');
    await shows('Ann', '• after the plan');
    expect(await ask('mock:say back again')).toContain('back again');
    await shows('Ann', '• back again');
  });

  test('runs alone and is typed at when it is given a profile', async () => {
    const { home, open, ask, seen } = await setUp('codex');
    writeFile(path.join(home, '.codex/soft.config.toml'), 'developer_instructions = "Speak softly."\n');
    await open('-p', 'soft');
    expect(await ask('mock:say typed in')).toContain('typed in');
    expect(await ask(byMcp('codex', 'reply', '--to', 2, 'by tool'))).toBe('by tool\n');
    expect(seen()).toContain('Speak softly.\\n\\nYou are the card');
  });

  test('leaves no app-server behind its card, or behind a killed Octopus', async () => {
    const { ok, open, shows, becomes, serverPid, killServer } = await setUp('codex');
    async function appServers() {
      const found = processesUnder(await serverPid(), 'app-server');
      expect(found).not.toEqual([]);
      return found;
    }

    await open();
    await becomes('idle');
    const first = await appServers();
    await ok('close', 'Ann');
    await expect.poll(() => first.filter(isRunning)).toEqual([]);

    await open();
    await ok('send', 'Ann', 'mock:hold never');
    await shows('Ann', 'holding');
    const second = await appServers();
    await killServer();
    await expect.poll(() => second.filter(isRunning)).toEqual([]);
  });
});

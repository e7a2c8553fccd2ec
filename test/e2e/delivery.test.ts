// Delivery by typing, to programs that misbehave as real ones have been seen to.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';

const message = (id: number, body: string, separator = '\n') =>
  [
    `[Octopus] Request from "User" (request ${id})`,
    body,
    `When you are done, answer with: octo reply --to ${id} "your answer"`,
  ].join(separator);

function setUp() {
  const box = sandbox();
  const request = async (id: number) => (await box.json('requests')).find((one) => one.id === id);
  return {
    ...box,
    open: (command: string, name = 'Fake') => box.ok('new', 'agent', name, '--command', command),
    keys: (...keys: string[]) => box.ok('keys', 'Fake', ...keys),
    becomes: (state: string) => expect.poll(() => box.state('Fake')).toBe(state),
    request,
    requestBecomes: (id: number, fields: object) => expect.poll(() => request(id)).toMatchObject(fields),
  };
}

async function withFake(...flags: string[]) {
  const [box, fake] = [setUp(), fakeAgent(...flags)];
  await box.open(fake.command);
  if (!flags.includes('--menu')) await box.becomes('idle');
  return { ...box, fake };
}

describe('an input box', () => {
  test('gets one turn when it takes a quick Enter for a line break', async () => {
    const { ok, fake, requestBecomes } = await withFake('--slow-enter');
    await ok('send', 'Fake', 'say ok');
    await requestBecomes(1, { state: 'delivered' });
    expect(fake.submitted()).toEqual([message(1, 'say ok')]);
  });

  test('gets all of a paste that it folds, although it ignores the first Enter', async () => {
    const { ok, fake, requestBecomes } = await withFake('--folds');
    const lines = Array.from({ length: 120 }, (_, n) => `line ${n}`).join('\n');
    await ok('send', 'Fake', lines);
    await requestBecomes(1, { state: 'delivered' });
    expect(fake.submitted()).toEqual([message(1, lines)]);
  });

  test('that keeps the text is never said to have taken it', async () => {
    const { run, fake, request } = await withFake('--no-enter');
    const { code, stderr } = await run(['ask', 'Fake', 'say ok']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('not submitted')]);
    expect([(await request(1)).state, fake.submitted()]).toEqual(['queued', []]);
  });

  test('gets its own text once, whether it drops or keeps what comes before it listens', async () => {
    const { ok, open, requestBecomes } = setUp();
    const cases = [
      { fake: fakeAgent('--deaf', '3000'), text: 'a'.repeat(3000) },
      { fake: fakeAgent('--deaf', '3000', '--hooks'), text: 'bé '.repeat(1750).trim() },
      { fake: fakeAgent('--asleep', '3000'), text: 'c\n'.repeat(1000).trim() },
    ];
    for (const [index, { fake, text }] of cases.entries()) {
      await open(fake.command, `Fake ${index}`);
      await ok('send', `Fake ${index}`, text);
    }
    for (const [index, { fake, text }] of cases.entries()) {
      await requestBecomes(index + 1, { state: expect.stringMatching(/delivered|answered/) });
      expect(fake.submitted()).toEqual([message(index + 1, text)]);
    }
  });

  test("keeps the user's draft, and gets the message after it", async () => {
    const { ok, keys, fake } = await withFake('--hooks');
    await keys('fix the par');
    expect(await ok('send', 'Fake', 'status?')).toContain('has a draft');
    await keys('BSpace');
    await keys('rser', 'Enter');
    await expect.poll(fake.submitted).toEqual(['fix the parser', message(1, 'status?')]);
  });

  test('holds a message for a recalled line too, until it is erased', async () => {
    const { ok, keys, fake, shows, requestBecomes } = await withFake('--hooks');
    await keys('Up');
    await shows('Fake', '> recalled');
    await ok('send', 'Fake', 'status?');
    await requestBecomes(1, { waitsFor: 'draft' });
    await keys(...Array(8).fill('BSpace'));
    await expect.poll(fake.submitted).toEqual([message(1, 'status?')]);
  });
});

describe('a turn', () => {
  test('never answers one request with the words of another', async () => {
    const { ok } = await withFake('--hooks');
    expect(await ok('ask', 'Fake', 'fake:reply one ;; fake:say one')).toBe('one\n');
    expect(await ok('ask', 'Fake', 'fake:late two ;; fake:say one')).toBe('two\n');
    expect(await ok('ask', 'Fake', 'fake:say three')).toMatch(/without replying.*\nthree/);
  });

  test.each(['--hooks', '--reports'])('is not cut short although its screen is still (%s)', async (flag) => {
    const { ok, open, keys, fake, request, requestBecomes } = await withFake(flag);
    await keys('fake:hold', 'Enter');
    await expect.poll(fake.holds).toBe(1);
    await ok('send', 'Fake', 'report');
    // The time that another agent takes to start and be typed at is more than any pause that could pass for rest.
    await open(fakeAgent().command, 'Clock');
    await ok('send', 'Clock', 'tick');
    await requestBecomes(2, { state: 'delivered' });
    expect(await request(1)).toMatchObject({ state: 'queued', waitsFor: 'working' });
    expect(fake.bytes()).toBe('fake:hold\r');
    fake.release();
    await expect.poll(fake.submitted).toEqual(['fake:hold', message(1, 'report')]);
  });

  test('goes back to working when its dialog is answered, and ends on Esc with no hook', async () => {
    const { run, keys, fake, becomes } = await withFake('--hooks');
    const asked = run(['ask', 'Fake', 'fake:permission ;; fake:hold']);
    await becomes('waiting');
    await keys('1');
    await becomes('working');
    await expect.poll(fake.holds).toBe(1);
    await keys('Escape');
    expect((await asked).stdout).toContain('interrupted');
    await becomes('idle');
  });

  test('that leaves background work answers with the words of its last stop', async () => {
    const { run, fake, state } = await withFake('--hooks');
    const asked = run([
      'ask',
      'Fake',
      'fake:hook [1] ;; fake:hook {"hook_event_name":7} ;; fake:background ;; fake:hold ;; fake:say all done',
    ]);
    await expect.poll(fake.holds).toBe(1);
    expect(await state('Fake')).toBe('working');
    fake.release();
    expect((await asked).stdout).toContain('all done');
  });
});

test('nothing is typed into a start-up menu', async () => {
  const { ok, keys, fake, becomes, requestBecomes } = await withFake('--menu', '--hooks');
  await ok('send', 'Fake', 'hello');
  await becomes('waiting');
  await requestBecomes(1, { waitsFor: 'dialog' });
  expect(fake.bytes()).toBe('');
  await keys('2');
  await expect.poll(fake.submitted).toEqual([message(1, 'hello')]);
  expect(fake.answers()).toEqual(['2']);
});

test('an agent behind a wrapper, under another name, is still that agent', async () => {
  const [{ ok, open, project }, fake] = [setUp(), fakeAgent('--hooks', '--renames')];
  await open(writeFile(path.join(project, 'wrapper'), `#!/bin/bash\n${fake.command}\necho bye\n`, 0o755));
  expect(await ok('ask', 'Fake', 'fake:reply still me')).toBe('still me\n');
});

test.each(['', 'sleep 2;'])('the shell that an agent leaves behind gets no byte (%j)', async (between) => {
  const [{ ok, run, open, keys, shows, project, requestBecomes }, fake] = [setUp(), fakeAgent('--hooks')];
  await open(`${fake.command}; ${between} PS1='left> ' bash --norc`);
  await ok('send', 'Fake', 'fake:hold ;; fake:quit');
  await expect.poll(fake.holds).toBe(1);
  await ok('send', 'Fake', '; touch marker #');
  fake.release();
  await requestBecomes(2, { state: 'failed', error: expect.stringContaining('not running') });

  await keys('echo $((6 * 7)); cat', 'Enter');
  await shows('Fake', '42');
  expect((await run(['ask', 'Fake', 'touch marker'])).stderr).toContain('not running');
  expect(await ok('check', 'Fake')).not.toContain('marker');
  expect(fs.existsSync(path.join(project, 'marker'))).toBe(false);
});

test('an agent that the user starts again in that shell takes messages again', async () => {
  const [{ ok, open, keys, becomes }, fake] = [setUp(), fakeAgent()];
  await open(`${fake.command}; bash --norc`);
  await becomes('idle');
  await keys('fake:quit', 'Enter');
  await becomes('exited');
  await keys(fake.command, 'Enter');
  await becomes('idle');
  expect(await ok('ask', 'Fake', 'fake:reply back')).toBe('back\n');
});

describe('a program that reads lines', () => {
  test('gets one line for each message, and a file for what is longer', async () => {
    const { ok, open, project, request } = setUp();
    await open(`while IFS= read -r line; do printf '%s\\n' "$line" >> lines; done`);
    const bodies = ['/one @line \\', 'two\nlines', 'x'.repeat(5000)];
    for (const body of bodies) await ok('send', 'Fake', body);
    const lines = () => fs.readFileSync(path.join(project, 'lines'), 'utf8').split('\n').slice(0, -1);
    await expect.poll(lines).toHaveLength(3);
    const [first, ...pointers] = lines();
    expect(first).toBe(message(1, bodies[0], ' '));
    expect(pointers.map((line) => fs.readFileSync(/file (\S+)/.exec(line)[1], 'utf8'))).toEqual(bodies.slice(1));
    expect((await request(1)).state).toBe('delivered');
  });

  test('gets one line at its prompt when it edits lines itself', async () => {
    const { ok, fake } = await withFake('--no-paste', '--slow-enter');
    await ok('send', 'Fake', 'say ok');
    await expect.poll(fake.submitted).toEqual([message(1, 'say ok', ' ')]);
  });

  test('is not typed at when it pulls its messages', async () => {
    const { ok, open, project, shows } = setUp();
    const script = '#!/bin/sh\nsleep 1\nwhile octo inbox --wait; do echo taken; done\n';
    await open(writeFile(path.join(project, 'puller'), script, 0o755));
    await ok('send', 'Fake', 'first');
    await shows('Fake', 'taken');
    await ok('send', 'Fake', 'second');
    await expect
      .poll(() => ok('check', 'Fake'))
      .toBe(`${message(1, 'first')}\ntaken\n${message(2, 'second')}\ntaken\n`);
  });
});

describe('a driver file', () => {
  test('gives a program its states from the screen', async () => {
    const [{ ok, open, keys, env, becomes }, fake] = [setUp(), fakeAgent()];
    const rules = "working = '^Thinking'\nneeds_you = '^Run .*\\?'\nidle = '^>'";
    writeFile(path.join(env.OCTOPUS_HOME, 'drivers/fake-agent.toml'), rules);
    await open(fake.command);
    await becomes('idle');
    await keys('fake:hold ;; fake:permission', 'Enter');
    await becomes('working');
    expect(await ok('send', 'Fake', 'later')).toContain('in the middle of a turn');
    fake.release();
    await becomes('waiting');
    await keys('3');
    await expect.poll(() => fake.submitted().at(1)).toBe(message(1, 'later'));
  });

  test('resumes the session that the program reported', async () => {
    const [{ ok, open, env }, fake] = [setUp(), fakeAgent('--hooks')];
    const text = `match = 'fake-agent'\nresume = ${JSON.stringify(`${fake.command} --resume {session}`)}`;
    writeFile(path.join(env.OCTOPUS_HOME, 'drivers/mine.toml'), text);
    await open(fake.command);
    await ok('ask', 'Fake', 'fake:reply hello');
    await ok('reconnect', 'Fake');
    await expect.poll(() => fake.starts().at(1)?.slice(-2)).toEqual(['--resume', 's1']);
  });

  test('that is bad stops the card from being made, and says where', async () => {
    const { run, env, card } = setUp();
    writeFile(path.join(env.OCTOPUS_HOME, 'drivers/cat.toml'), "\nidle = '('");
    const { code, stderr } = await run(['new', 'agent', 'Fake', '--command', 'cat']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('cat.toml:2: Invalid regular expression')]);
    expect(await card('Fake')).toBeUndefined();
  });
});

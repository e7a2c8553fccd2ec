import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ok, SHELLS, start } from './harness.ts';

const UNTIL_GO = `sh -c 'until [ -e go ]; do sleep 0.05; done'`;
const go = (home: string) => fs.writeFileSync(path.join(home, 'go'), '');

const SETUPS = [
  ...SHELLS.map((name) => ({ title: name, name, options: {} })),
  ...SHELLS.map((name) => ({ title: `${name} without marks`, name, options: { wrapper: `exec ${name} -l` } })),
];
type Setup = (typeof SETUPS)[number];
const WITH_EDITOR = SETUPS.filter(({ name }) => name !== 'dash');

/** Side by side, since nearly all their time goes in waiting. */
function inEach(setups: Setup[], title: string, play: (setup: Setup) => Promise<void>) {
  test(title, async () => {
    const named = (setup: Setup) =>
      play(setup).catch((cause) => Promise.reject(new Error(`In ${setup.title}`, { cause })));
    for (const result of await Promise.allSettled(setups.map(named)))
      if (result.status === 'rejected') throw result.reason;
  });
}

async function atPrompt({ name, options }: Setup) {
  const card = await start(name, options);
  await card.ready();
  /** Starts a run and sees it held back, for longer than the screen takes to settle. */
  async function heldBack(reason: string) {
    const running = card.begin('echo theirs');
    await expect.poll(() => running.waits).toContain(reason);
    await expect(Promise.race([running.done, pause()])).resolves.toBe('held');
    expect(running.starts).toBe(0);
    return running;
  }
  return { ...card, heldBack };
}

inEach(SETUPS, 'calls queue in order, and one that is withdrawn never runs', async (setup) => {
  const { begin, home } = await start(setup.name, setup.options);
  const withdrawal = new AbortController();
  const first = begin(`${UNTIL_GO}; echo 1 >>order`);
  const second = begin('echo 2 >>order', { signal: withdrawal.signal });
  const third = begin('echo 3 >>order; cat order');
  withdrawal.abort();
  await expect(second.done).rejects.toThrow(/withdrawn/);
  go(home);
  expect(await first.done).toEqual(ok(''));
  expect(await third.done).toEqual(ok('1\n3\n'));
  expect(third.waits[0]).toBe('queued');
});

inEach(SETUPS, 'a program is never typed into', async (setup) => {
  const { press, runs, heldBack, home } = await atPrompt(setup);
  press(`sh -c 'printf "ready$ "; cat >got'`, 'Enter');
  await runs('cat');
  const running = await heldBack('busy');
  press('C-d');
  expect(await running.done).toEqual(ok('theirs\n'));
  expect(fs.readFileSync(path.join(home, 'got'), 'utf8')).toBe('');
});

inEach(SETUPS, "the shell's own read is never typed into", async (setup) => {
  const { press, heldBack, shows } = await atPrompt(setup);
  press('read answer; echo "got $answer"', 'Enter');
  const running = await heldBack('busy');
  press('mine', 'Enter');
  expect(await running.done).toEqual(ok('theirs\n'));
  await shows(/^got mine$/m);
});

inEach(SETUPS, 'half a line holds a run back until it is sent, erased or dropped', async (setup) => {
  const { press, heldBack, shows, ready } = await atPrompt(setup);
  for (const keys of [['ne', 'Enter'], Array(7).fill('BSpace'), ['C-u'], ['C-c']]) {
    press('echo mi');
    const running = await heldBack('draft');
    press(...keys);
    expect(await running.done, keys[0]).toEqual(ok('theirs\n'));
    await ready();
  }
  await shows(/^mine$/m);
});

inEach(WITH_EDITOR, 'a recalled line is a draft, wherever the cursor is', async (setup) => {
  const { press, heldBack, shows, ready } = await atPrompt(setup);
  press('echo mine', 'Enter');
  await shows(/^mine$/m);
  await ready();
  press('Up', 'C-a');
  const running = await heldBack('draft');
  press('C-k');
  expect(await running.done).toEqual(ok('theirs\n'));
});

inEach(SETUPS, 'a continuation prompt is never typed into', async (setup) => {
  const { press, heldBack, shows } = await atPrompt(setup);
  press('echo "one', 'Enter');
  const running = await heldBack('draft');
  press('two"', 'Enter');
  expect(await running.done).toEqual(ok('theirs\n'));
  await shows(/^one\ntwo$/m);
});

inEach(WITH_EDITOR, 'a line that the editor gives back is a draft', async (setup) => {
  const { press, heldBack, run, ready } = await atPrompt(setup);
  await run({ bash: 'shopt -s histverify', zsh: 'setopt histverify' }[setup.name as string] ?? '');
  await ready();
  press('true', 'Enter');
  await ready();
  press(setup.name === 'fish' ? 'echo $$' : '!!', 'Enter');
  const running = await heldBack('draft');
  press('C-c');
  expect(await running.done).toEqual(ok('theirs\n'));
});

inEach(SETUPS, 'text typed ahead of the prompt is a draft', async (setup) => {
  const { press, runs, heldBack, shows, home } = await atPrompt(setup);
  press(UNTIL_GO, 'Enter');
  await runs('sh');
  press('echo ahe');
  go(home);
  const running = await heldBack('draft');
  press('ad', 'Enter');
  expect(await running.done).toEqual(ok('theirs\n'));
  await shows(/(^|\$ )ahead$/m);
});

inEach(SETUPS, 'keys that a full-screen program took are no draft', async (setup) => {
  const { press, shows, heldBack } = await atPrompt(setup);
  press('seq 500 | less', 'Enter');
  await shows(/^:$/m);
  const running = await heldBack('busy');
  press('q');
  expect(await running.done).toEqual(ok('theirs\n'));
});

inEach(SETUPS, 'a draft begun while the attempt is being recorded is left alone', async (setup) => {
  const { begin, press, shows } = await atPrompt(setup);
  let starts = 0;
  const running = begin('echo theirs', { onStart: async () => void (starts++, press('echo mi')) });
  await expect.poll(() => running.waits).toContain('draft');
  press('ne', 'Enter');
  expect(await running.done).toEqual(ok('theirs\n'));
  await shows(/^mine$/m);
  expect(starts).toBe(1);
});

inEach(SETUPS, "a background job's output over the prompt is no obstacle", async (setup) => {
  const { run, home, shows, ready } = await atPrompt(setup);
  await run(`sh -c 'until [ -e go ]; do sleep 0.05; done; echo noise; sleep 100' &`);
  await ready();
  go(home);
  await shows(/\$ noise$/);
  expect(await run('echo theirs')).toEqual(ok('theirs\n'));
});

/** That nothing happens can only be seen over some time. A slow machine makes this weaker, never flaky. */
const pause = () => new Promise((resolve) => setTimeout(resolve, 500, 'held'));

test('a started command is left running when its caller withdraws, and holds the next one back', async () => {
  const { begin, runs, home, shows } = await start('bash');
  const withdrawal = new AbortController();
  const first = begin(`${UNTIL_GO}; echo finished`, { signal: withdrawal.signal });
  await runs('sh');
  withdrawal.abort();
  await expect(first.done).rejects.toThrow(/withdrawn/);
  const second = begin('echo next');
  await expect.poll(() => second.waits).toContain('busy');
  go(home);
  expect(await second.done).toEqual(ok('next\n'));
  await shows(/^finished$/m);
  expect(first.output).toBe('');
});

test('a command whose attempt cannot be recorded is not typed', async () => {
  const { run } = await start('bash');
  await expect(run('touch ran', { onStart: () => Promise.reject(new Error('disk full')) })).rejects.toThrow(
    'disk full',
  );
  expect((await run('test -e ran')).code).toBe(1);
});

test('what no shell can take is refused', async () => {
  const { run } = await start('bash');
  await expect(run('echo \0')).rejects.toThrow(/NUL/);
  await expect(run('true', { env: { 'A;B': '' } })).rejects.toThrow(/cannot name/);
});

test('a shell that will not take the line is given up on, and the card shows why', async () => {
  const { run, screen, stateDir } = await start('bash', { rc: 'function . { echo refused; }' });
  await expect(run('echo theirs')).rejects.toThrow(/was not run.*refused/s);
  expect(screen()).toContain('refused');
  expect(fs.readdirSync(stateDir).join()).not.toContain('octo-run');
});

test('a shell takes commands again after the line of one was lost, as in a link that drops', async () => {
  const { shell, run, begin } = await start('bash');
  await run('true');
  const now = performance.now.bind(performance);
  onTestFinished(() => void vi.restoreAllMocks());
  const write = vi.spyOn(shell.terminal.pty, 'write').mockImplementationOnce(() => {});
  const lost = begin('echo lost');
  await expect.poll(() => write).toHaveBeenCalled();
  vi.spyOn(performance, 'now').mockImplementation(() => now() + 30_000);
  await expect(lost.done).rejects.toThrow('did not take the command');
  await expect.poll(() => shell.obstacle).toBeUndefined();
  expect(await run('echo next')).toEqual(ok('next\n'));
});

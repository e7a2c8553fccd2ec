import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';

async function desk(lock?: string) {
  const box = sandbox();
  const dev = await puppet(box, 'Dev');
  await box.ok('new', 'shell', 'Tests');
  await box.ok('connect', 'Dev', 'Tests');
  if (lock) await box.ok('lock', 'Tests', lock);
  const exists = (name: string) => fs.existsSync(path.join(box.project, name));
  return { box, dev, exists };
}

test('on Ask, nothing runs until the user has seen the whole command and allowed it, once', async () => {
  const { box, dev, exists } = await desk();
  expect((await dev(['list'])).stdout).toContain('the user confirms each one');
  const command = 'touch ran\necho out; (exit 7) # \x1b[2K';
  const running = dev(['run', 'Tests', command]);
  const approval = await theApproval(box);
  expect(approval).toMatchObject({ card: 'Dev', target: 'Tests', text: command });
  expect(await box.ok('approvals')).toContain('│ touch ran\n    │ echo out; (exit 7) # \\u{1b}[2K');
  expect(await box.card('Dev')).toMatchObject({ state: 'waiting', reason: 'Asked to run on "Tests"' });
  expect(exists('ran')).toBe(false);
  expect(await dev(['approve', approval.id])).toMatchObject(failure(126, 'Only the user'));
  expect(await dev(['lock', 'Tests', 'free'])).toMatchObject(failure(126, 'Only the user'));

  await box.ok('approve', approval.id);
  expect(await running).toMatchObject({ code: 7, stdout: 'out\n', stderr: '' });
  expect(await box.run(['approve', approval.id])).toMatchObject(failure(1, 'is not open'));
  const again = dev(['run', 'Tests', command, '--json']);
  await box.ok('deny', (await theApproval(box)).id, 'use', 'make');
  expect(await again).toMatchObject(failure(126, 'The reason: use make'));
  expect(JSON.parse((await again).stdout)).toMatchObject({ outcome: 'refused', exitCode: null });
});

test('standing approvals cover exactly what they say', async () => {
  const { box, dev } = await desk();
  const other = await puppet(box, 'Other');
  await box.ok('connect', 'Other', 'Tests');
  async function answer(octo, args: string[], ...answer: string[]) {
    const running = octo(args);
    const [verb, ...flags] = answer;
    await box.ok(verb, (await theApproval(box)).id, ...flags);
    return (await running).code;
  }
  expect(await answer(dev, ['run', 'Tests', 'true'], 'approve', '--always')).toBe(0);
  expect((await dev(['run', 'Tests', 'true'])).code).toBe(0);
  expect(await answer(dev, ['run', 'Tests', 'true '], 'deny')).toBe(126);
  expect(await answer(dev, ['run', '--fora', 'Tests', 'true'], 'deny')).toBe(126);
  expect(await answer(dev, ['keys', 'Tests', 'true'], 'deny')).toBe(126);
  expect(await answer(other, ['run', 'Tests', 'true'], 'approve', '--for', '15m')).toBe(0);
  expect((await other(['run', 'Tests', 'echo anything'])).stdout).toBe('anything\n');

  await box.ok('lock', 'Tests', 'ask');
  expect(await answer(dev, ['run', 'Tests', 'true'], 'approve', '--free')).toBe(0);
  expect((await other(['ask', 'Tests', 'echo free'])).stdout).toBe('free\n');
  expect((await dev(['list'])).stdout).not.toContain('commands');
});

test('commands that are released together run in the order that they were sent', async () => {
  const { box, dev } = await desk();
  for (const step of '12345678') await dev(['run', 'Tests', `printf ${step} >>order`, '--timeout=0']);
  await box.ok('lock', 'Tests', 'free');
  expect((await dev(['run', 'Tests', 'cat order'])).stdout).toBe('12345678');
});

test('Blocked refuses run, ask, keys and both ends of copy, but not the user', async () => {
  const { box, dev, exists } = await desk('blocked');
  await box.ok('config', 'set', 'language', 'pt');
  const lines = [
    'run Tests >x',
    'run --outside Tests >x',
    'ask Tests >x',
    'keys Tests Enter',
    'copy Tests:a aqui:x',
    'copy here:a Tests:x',
  ];
  for (const line of lines)
    expect(await dev(line.split(' ')), line).toMatchObject(failure(126, 'bloqueados pelo usuário'));
  expect(exists('x')).toBe(false);
  expect(await box.ok('run', 'Tests', 'echo mine')).toBe('mine\n');
  await box.ok('lock', 'Tests', 'ask');
  expect((await dev(['list'])).stdout).toContain('o usuário confirma cada um');
});

test('an approval outlasts its call, a rename and a crash, and the outcome still reaches the agent', async () => {
  const { box, dev } = await desk();
  expect(await dev(['run', 'Tests', '-', '--timeout=0'], { input: 'echo late; false' })).toMatchObject(
    failure(124, 'approval pending'),
  );
  await box.ok('rename', 'Tests', 'Build');
  await expect
    .poll(() => box.json('approvals'))
    .toMatchObject([{ target: 'Build', reason: 'Asked to run on "Build"' }]);
  await box.killServer();
  await box.ok('approve', (await theApproval(box)).id);
  expect((await nextMail(dev))[0].text).toMatch(/^\[Octopus\] Outcome of .*\n.*echo late; false\nExit code 1\.\nlate$/);
  expect(await dev(['run', 'Build', '--wait'])).toMatchObject({ code: 1, stdout: 'late\n' });
});

test.each([
  ['the cable is cut', (box) => box.ok('disconnect', 'Dev', 'Tests')],
  ['the shell is blocked', (box) => box.ok('lock', 'Tests', 'blocked')],
  ['the agent is closed', (box) => box.ok('close', 'Dev')],
  ['the agent is reconnected', (box) => box.ok('reconnect', 'Dev')],
  ['the agent exits', (box) => box.ok('keys', 'Dev', 'C-c')],
  ['the call is interrupted', (_, call) => call.child.kill('SIGKILL')],
])('an approval lapses when %s', async (_, change) => {
  const { box, dev, exists } = await desk();
  const running = dev(['run', 'Tests', 'touch ran']);
  const { id } = await theApproval(box);
  await change(box, running);
  expect([126, null]).toContain((await running).code);
  await expect.poll(() => box.json('approvals')).toEqual([]);
  expect((await box.run(['approve', id])).code).toBe(1);
  expect(exists('ran')).toBe(false);
});

test('a long command is followed from where the last call stopped', async () => {
  const { box, dev } = await desk('free');
  await dev(['run', 'Tests', 'echo first; read -r word; echo "second $word"; (exit 3)', '--timeout=0']);
  let heard = '';
  const follow = async () => {
    const { code, stdout } = await dev(['run', '--wait', 'Tests', '--timeout=0.2']);
    heard += stdout;
    return code;
  };
  await expect.poll(async () => [await follow(), heard]).toEqual([124, 'first\n']);
  expect(await dev(['run', 'Tests', 'touch never', '--timeout=0.3'])).toMatchObject(failure(124, 'It was not run'));
  expect((await dev(['run', '--outside', 'Tests', 'pwd'])).stdout).toBe(`${box.project}\n`);
  await dev(['keys', 'Tests', 'typed', 'Enter']);
  await expect.poll(follow).toBe(3);
  expect(heard).toMatch(/^first\n(typed\n)?second typed\n$/);
  expect(await box.ok('run', 'Tests', 'ls')).toBe('');
});

test('a command that is not waited for still runs in a shell that has only just been made', async () => {
  const box = sandbox();
  fs.appendFileSync(path.join(box.home, '.bash_profile'), 'sleep 1\n');
  await box.ok('new', 'shell', 'Web');
  await box.run(['run', 'Web', 'echo serving', '--timeout=0']);
  await expect.poll(() => box.ok('check', 'Web')).toMatch(/^serving$/m);
});

test('a command that a crash cut off is reported as unknown, and not repeated', async () => {
  const { box, dev, exists } = await desk('free');
  void dev(['run', 'Tests', 'echo once >>count; sleep 600']);
  await expect.poll(() => exists('count')).toBe(true);
  await box.killServer();
  await box.ok('start');
  expect((await nextMail(dev))[0].text).toContain('Outcome unknown');
  expect(await box.ok('run', 'Tests', 'cat count')).toBe('once\n');
});

test('output comes whole, and --json keeps the outcome apart from the exit code', async () => {
  const { dev } = await desk('free');
  const numbers = Array.from({ length: 30_000 }, (_, index) => `${index + 1}\n`).join('');
  expect((await dev(['run', 'Tests', 'seq 30000'])).stdout === numbers).toBe(true);
  const { code, stdout } = await dev(['run', '--json', 'Tests', 'printf "é\\ta\\\\\\\\"; (exit 124)']);
  expect([code, JSON.parse(stdout)]).toEqual([124, { outcome: 'exited', exitCode: 124, output: 'é\ta\\' }]);
});

test("octopus has an agent's rights in its card, and in what it runs or types in a shell", async () => {
  const { box, dev } = await desk('free');
  expect(await box.run(['maestro', 'Dev', 'on'], { env: await box.identity('Dev') })).toMatchObject(
    failure(126, 'Only the user'),
  );
  for (const flags of [[], ['--outside']]) {
    expect(await dev(['run', ...flags, 'Tests', 'octopus maestro Dev on'])).toMatchObject({ code: 126 });
  }
  await dev(['keys', 'Tests', 'octopus maestro Dev on; echo code=$?', 'Enter']);
  await box.shows('Tests', 'code=126');
  await dev([
    'keys',
    'Tests',
    '(until [ -e go ]; do sleep 0.05; done; octopus maestro Dev on; echo later=$?) &',
    'Enter',
  ]);
  await dev(['run', 'Tests', 'touch go']);
  await box.shows('Tests', 'later=126');
  expect((await box.card('Dev')).maestro).toBe(false);
  await box.ok('keys', 'Tests', 'octopus maestro Dev on; echo code=$?', 'Enter');
  await box.shows('Tests', 'code=0');
});

test('an agent cannot type at another, and asking one whose program is a shell is a run', async () => {
  const { box, dev } = await desk();
  await puppet(box, 'Peer');
  await box.ok('new', 'agent', 'Bash', '--command', 'bash');
  for (const name of ['Peer', 'Bash']) await box.ok('connect', 'Dev', name);
  expect(await dev(['keys', 'Peer', 'Enter'])).toMatchObject(failure(126, 'cannot send keys to another agent'));
  expect(await dev(['run', 'Peer', 'true'])).toMatchObject(failure(126, 'is an agent'));
  const asking = dev(['ask', 'Bash', 'echo $((6 * 7))']);
  await box.ok('approve', (await theApproval(box)).id);
  expect((await asking).stdout).toBe('42\n');
});

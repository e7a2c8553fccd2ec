import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { busy, pidIn, reaches, spawning, WORKER } from '../support/helpers.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { isRunning, writeFile } from '../support/scratch.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';

const read = (box: Sandbox, file: string) => fs.readFileSync(path.join(box.project, file), 'utf8');
const names = async (box: Sandbox) => (await box.json('canvas')).cards.map(({ name }) => name);

test('a result is verified only by checks that Octopus ran, with evidence for each criterion', async () => {
  const box = sandbox();
  const proven = ['--check', 'test -f made', '--criterion', 'It exists'];
  const lie = await box.run(spawning('octo done "done, verified" --evidence 1=trust', ...proven));
  expect(lie).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('failed, unverified: The check `test -f made` failed with exit code 1.\n│ done, v'),
  });
  const silent = await box.run(spawning('touch made; octo done ok', ...proven));
  expect(silent).toMatchObject({ code: 1, stdout: expect.stringContaining('No evidence was given for criterion 1') });
  expect(await box.json(...spawning('octo done ok --evidence "1=ls shows it"', ...proven))).toMatchObject({
    state: 'done',
    verified: true,
    usage: { tokens: null, costUsd: null },
    limits: { depth: 2, width: 8, minutes: 30 },
    result: { text: 'ok', evidence: { 1: 'ls shows it' }, checks: [{ command: 'test -f made', exitCode: 0 }] },
  });
  expect(await box.ok(...spawning('octo done ok'))).toContain('done, unverified: There was nothing to check');
  const gaveUp = await box.run(spawning('octo done --failed "no way"', '--check', 'touch ran', '--retries', '2'));
  expect(gaveUp).toMatchObject({ code: 1, stdout: expect.stringContaining('It reported a failure: no way') });
  expect(fs.existsSync(path.join(box.project, 'ran'))).toBe(false);

  expect(await names(box)).toEqual([]);
  expect(await box.ok('subagents', 'list')).toMatch(/^3 +Helper +done, verified +unknown +unknown/m);
  expect(await box.ok('inspect', '1')).toContain('unverified: The check');
  expect(await box.json('reliability:status')).toMatchObject({ runs: 5, verified: 1, states: { done: 2, failed: 3 } });
});

test('a failed check goes back with its output, up to the retries', async () => {
  const box = sandbox();
  const check = ['--check', 'echo "only $(wc -l <tries)"; test "$(wc -l <tries)" -ge 2'];
  const run = await box.json(...spawning('echo x >>tries; octo done', ...check, '--retries', '3'));
  expect(run).toMatchObject({ verified: true, attempt: 2 });
  expect(read(box, 'mail.txt')).toMatch(/attempt 2 of 4[^]*\nonly +1\n/);
  expect(await box.ok('timeline', '1')).toMatch(/exit code 1[^]*sent back[^]*passed[^]*done, verified/);

  const never = await box.run(spawning('echo x >>again; octo done', '--check', 'false', '--retries', '1'));
  expect([never.code, read(box, 'again')]).toEqual([1, 'x\nx\n']);
});

test('a change to a protected path fails the task, whoever makes it', async () => {
  const box = sandbox();
  writeFile(`${box.project}/test/a.txt`, 'strict');
  const guarded = ['--protect', 'test/**', '--retries', '2'];
  const edited = await box.run(spawning('echo lax >test/a.txt; octo done', ...guarded, '--check', 'true'));
  expect(edited).toMatchObject({ code: 1, stdout: expect.stringContaining('"test/a.txt" (changed)') });
  const byCheck = await box.run(spawning('octo done', ...guarded, '--check', 'rm test/a.txt'));
  expect(byCheck).toMatchObject({ code: 1, stdout: expect.stringContaining('"test/a.txt" (deleted)') });
  expect(await box.run(spawning('x', '--protect', '../*'))).toMatchObject(failure(2, "inside the helper's folder"));
});

test('kill stops a helper and its children, and the records stay', async () => {
  const box = sandbox();
  await box.ok(...spawning(busy('parent.pid'), '--detach', '--name', 'Parent'));
  const child = (await box.octoOf('Parent'))(spawning(busy('child.pid'), '--detach', '--name', 'Child'));
  await box.ok('approve', (await theApproval(box)).id);
  expect((await child).code).toBe(0);
  const pids = await Promise.all(['parent.pid', 'child.pid'].map((file) => pidIn(box, file)));
  await box.ok('subagents', 'kill', 'Parent');
  expect(pids.map(isRunning)).toEqual([false, false]);
  expect(await box.json('inspect', 'Child')).toMatchObject({
    state: 'killed',
    reason: expect.stringMatching(/parent/),
  });

  expect(await names(box)).toEqual([]);
});

test('a crashed helper is resumed three times, and not at all once its result is in', async () => {
  const box = sandbox();
  const crashing = await box.run(spawning('echo x >>starts; exit 7'));
  expect(crashing).toMatchObject({ code: 1, stdout: expect.stringMatching(/exit code 7.*resumed 3 times/) });
  expect(read(box, 'starts')).toBe('x\n'.repeat(4));
  const once = 'test -f crashed || { touch crashed; exit 7; }; octo done fine; exit 7';
  expect(await box.json(...spawning(once, '--check', 'true'))).toMatchObject({ verified: true });
  expect(await box.json('reliability:status')).toMatchObject({ resumes: 4 });
});

test('a question holds the run until it is steered, across a restart, and the result goes to the new owner', async () => {
  const box = sandbox();
  const [first, second] = [await puppet(box, 'First'), await puppet(box, 'Second')];
  await box.ok(...spawning('octo escalate "Which port?"', '--detach', '--session-id', 'First', '--check', 'true'));
  expect(await reaches(box, 1, 'waiting')).toMatchObject({ waitsFor: 'Which port?', owner: 'First' });
  expect(await box.json('alerts')).toMatchObject([{ card: 'Helper', color: 'amber', text: 'Which port?' }]);
  expect(await second(['subagents', 'kill', '1'])).toMatchObject(failure(126, 'in your reach'));

  await box.killServer();
  await box.ok('subagents', 'reassign', '1', '--owner-agent-id', 'Second');
  const [{ choices }] = await box.json('alerts');
  await box.ok(...choices[0].args, 'do octo done 8080');
  await reaches(box, 1, 'done');
  expect(await box.json('alerts')).toEqual([]);
  expect(await nextMail(second)).toMatchObject([
    { text: '[Octopus] Result from "Helper" (run 1)\ndone, verified\n│ 8080' },
  ]);
  expect((await first(['inbox'])).stdout).toBe('');
});

test('gather gives the same bytes whatever the order, and its results are not sent again', async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead', '--maestro');
  const gathered = [];
  for (const order of [
    ['a', 'b', 'a'],
    ['b', 'a', 'a'],
  ]) {
    const ids = [];
    for (const word of order)
      ids.push(String((await box.json(...spawning(`octo done ${word}`, '--session-id', 'Lead'))).id));
    gathered.push((await lead(['gather', ...ids])).stdout);
  }
  expect(gathered[0]).toBe(gathered[1]);
  expect(gathered[0]).toMatch(/^3 results: 0 verified, 3 unverified.\n\n## do octo done a \(2 alike\)\n[^]*│ b\n$/);
  expect((await lead(['inbox'])).stdout).toBe('');
});

test("a recruit's task is a run, and its reply still reaches the Maestro once", async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead', '--maestro');
  const made = lead(['recruit', 'Dev', '--command', WORKER, '--task', 'do octo done built']);
  await box.ok('approve', (await theApproval(box)).id);
  expect((await made).code).toBe(0);
  expect(await reaches(box, 'Dev', 'done')).toMatchObject({ kind: 'recruit', owner: 'Lead', verified: false });
  expect(await nextMail(lead)).toMatchObject([{ text: '[Octopus] Reply from "Dev" (request 1)\nbuilt' }]);
  expect(await names(box)).toEqual(['Lead', 'Dev']);
});

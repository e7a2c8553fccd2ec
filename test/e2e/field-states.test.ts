// Ways in which other tools have shown an agent in the wrong state.
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';

const hook = (name: string, more = {}) => JSON.stringify({ hook_event_name: name, ...more });

// One agent goes through all of them, behind a wrapper and under another name, which is B8.
test('B1 to B8: a scripted agent raises the right alerts, and no others', async () => {
  const { ok, json, state, home, octoOf, shows } = sandbox();
  const fake = fakeAgent('--hooks', '--menu', '--renames');
  const wrapper = writeFile(path.join(home, 'wrapper'), `#!/bin/sh\n${fake.command}\necho over\n`, 0o755);
  await ok('new', 'agent', 'Fake', '--command', wrapper);
  const octo = await octoOf('Fake');
  const becomes = (wanted: string) => expect.poll(() => state('Fake')).toBe(wanted);
  let count = 0;
  async function raises(...wanted: string[]) {
    const raised = async () =>
      (await ok('events'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .filter(({ type }) => type === 'alert')
        .map(({ color, reason }) => `${color} ${reason}`)
        .slice(count);
    await expect.poll(raised).toEqual(wanted);
    count += wanted.length;
  }
  async function starts(steps: string) {
    const holds = fake.holds();
    await ok('send', 'Fake', steps);
    await expect.poll(fake.holds).toBe(holds + 1);
  }

  // B2: a menu before any hook is amber, and gets nothing that is queued. B1: prose that asks is not.
  await ok('send', 'Fake', 'fake:say Would you like to see the diff? Say yes and I will.');
  await raises('amber Asked');
  expect(fake.bytes()).toBe('');
  await ok('keys', 'Fake', '1');
  await raises('green Done');

  // B7: a reminder that it is idle changes nothing.
  await octo(['hook'], { input: hook('Notification', { notification_type: 'idle_prompt' }) });
  expect(await state('Fake')).toBe('done');
  // Nor does a hook that is malformed, of an unknown kind, or a second stop.
  for (const input of ['', '{"hook_event', '[]', hook('Unheard'), hook('Stop', { background_tasks: 7 })])
    await octo(['hook'], { input });
  expect([await state('Fake'), (await json('status')).problems]).toEqual(['done', []]);
  await raises();

  // B3: an answer in the pane clears amber, with no hook. B4: so does Esc end the turn.
  const asked = ok('ask', 'Fake', 'fake:permission ;; fake:hold');
  await raises('amber Asked for permission');
  await shows('Fake', 'Run make?');
  await ok('keys', 'Fake', '1');
  await becomes('working');
  expect(await json('alerts')).toEqual([]);
  await ok('keys', 'Fake', 'Escape');
  expect(await asked).toContain('interrupted');
  await becomes('idle');

  // B5: a subagent's end is not the turn's.
  const noise = [
    hook('SubagentStop', { agent_id: 'x' }),
    hook('Notification', { notification_type: 'agent_completed' }),
  ];
  await starts(`${noise.map((one) => `fake:hook ${one}`).join(' ;; ')} ;; fake:hold`);
  expect([await state('Fake'), await json('alerts')]).toEqual(['working', []]);
  fake.release();
  await raises('green Done');

  // B6: one green, at the second stop.
  await starts('fake:background ;; fake:hold ;; fake:say for good');
  expect([await state('Fake'), await json('alerts')]).toEqual(['working', []]);
  fake.release();
  await raises('green Done');
  expect(await json('alerts')).toMatchObject([{ text: 'for good' }]);
});

test('a turn is Done although its screen shows work for a while after its hook, and the card changes meanwhile', async () => {
  const { ok, json, state, env, octoOf, shows } = sandbox();
  writeFile(path.join(env.OCTOPUS_HOME, 'drivers/fake-agent.toml'), "working = 'esc to interrupt'\n");
  const fake = fakeAgent('--no-paste');
  await ok('new', 'agent', 'Fake', '--command', fake.command);
  const octo = await octoOf('Fake');
  await shows('Fake', 'Fake agent');
  await expect.poll(() => state('Fake')).toBe('idle');
  await ok('keys', 'Fake', 'fake:hold', 'Enter');
  await expect.poll(() => ok('diagnostics', 'Fake')).toContain('screen: working');
  await octo(['hook'], { input: hook('UserPromptSubmit') });
  await octo(['hook'], { input: hook('Stop', { last_assistant_message: 'All built' }) });
  await octo(['inbox']);
  fake.release();
  await expect.poll(() => json('alerts')).toMatchObject([{ card: 'Fake', text: 'All built' }]);
});

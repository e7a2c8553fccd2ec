import fs from 'node:fs';
import { expect, test } from 'vitest';
import { installHooks, outsideAgent, said, storedFile, tailsOf } from '../support/outside.ts';
import { sandbox } from '../support/sandbox.ts';
import { attach } from '../support/screen.ts';
import { PASSWORD, serve } from '../support/service.ts';

test('a second home registers and streams, and three kills of the service in mid-stream lose and double nothing', async () => {
  const [host, guest] = [sandbox(), sandbox()];
  let service = await serve(host);
  const { url } = service;
  const { code } = await host.json('service', 'invite');
  const account = ['--url', url, '--username', 'bea', '--password', PASSWORD];
  await guest.ok('service', 'user', 'create', ...account, '--invitationcode', code);
  await installHooks(guest);
  const agent = outsideAgent(guest, 's1');
  const copy = storedFile(host, 's1', { user: 'bea' });
  const sizeOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  await agent.hook('SessionStart');

  for (let kill = 0; kill < 3; kill++) {
    await agent.hook('UserPromptSubmit', { prompt: 'Go on', prompt_id: `${kill}` });
    const before = sizeOf(copy);
    const lines = Buffer.from(
      Array.from({ length: 8000 }, (_, at) => said(`${kill}.${at} ${'é'.repeat(500)}`)).join(''),
    );
    // Its last line is half written for as long as the service is down.
    agent.write(lines.subarray(0, -100));
    await expect.poll(() => sizeOf(copy), { interval: 1 }).toBeGreaterThan(before);
    service.child.kill('SIGKILL');
    await service.ended();
    service = await serve(host, `--listen=${new URL(url).host}`);
    agent.write(lines.subarray(-100));
  }
  await agent.hook('Stop', { prompt_id: '2', last_assistant_message: 'All done.' });
  await expect.poll(() => sizeOf(copy)).toBe(sizeOf(agent.transcript));
  expect(fs.readFileSync(copy).equals(fs.readFileSync(agent.transcript))).toBe(true);
  await expect.poll(() => host.json('alerts')).toMatchObject([{ reason: 'Done', text: 'All done.' }]);

  const screen = attach(host, { args: ['-w', 'Sessions'] });
  await host.ok('-w', 'Sessions', 'focus', 'bea-claude-project');
  await screen.shows('2.7999');
  fs.writeFileSync(agent.transcript, said('Written afresh'));
  await screen.shows('Written afresh');
  expect(screen.text()).not.toContain('2.7999');
  await expect.poll(() => guest.ok('sessions', 'show', 's1')).toContain('Written afresh');
  agent.child.kill('SIGKILL');
  await expect.poll(() => tailsOf(guest)).toEqual([]);
  expect(fs.readFileSync(copy, 'utf8')).toBe(said('Written afresh'));
  expect(await guest.json('sessions', 'list')).toMatchObject([{ id: 's1', user: 'bea', state: 'exited' }]);
  expect(fs.existsSync(`${guest.env.OCTOPUS_HOME}/run`)).toBe(false);
});

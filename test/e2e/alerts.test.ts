import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fakeAgent } from '../support/fake-agent.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';

async function agent(box: Sandbox, name: string, ...flags: string[]) {
  const fake = fakeAgent('--hooks', '--reports');
  await box.ok('new', 'agent', name, '--command', fake.command, ...flags);
  await box.ok('wait', name, '--state', 'idle');
  return { ...fake, octo: await box.octoOf(name), say: (text: string) => box.ok('keys', name, text, 'Enter') };
}

const rows = async (box: Sandbox) =>
  (await box.json('alerts')).map(({ card, color, reason, text }) => [card, color, reason, text].join('|'));

const events = async (box: Sandbox, wanted: string) =>
  (await box.ok('events'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === wanted);

/** Every alert that was ever raised, so that one which came and went is found too. */
const raised = async (box: Sandbox) => (await events(box, 'alert')).map(({ card, reason }) => `${card}|${reason}`);

test('a turn ends in one alert, which going on, seeing and the settings clear', async () => {
  const box = sandbox();
  const ann = await agent(box, 'Ann');
  expect(await rows(box)).toEqual([]);

  await ann.say('fake:say All green.');
  await expect.poll(() => rows(box)).toEqual(['Ann|green|Done|All green.']);
  expect(await box.json('wait', 'Ann', '--state', 'idle')).toMatchObject({ state: 'done', met: true });

  await ann.say('fake:hold');
  await expect.poll(ann.holds).toBe(1);
  await expect.poll(() => rows(box)).toEqual([]);
  const place = { card: 'Ann', workspace: 'project', since: expect.stringMatching(/^\d{4}-.*Z$/) };
  await expect
    .poll(() => box.json('now'))
    .toMatchObject({ needsYou: [], running: [{ ...place, doing: 'Working in the terminal' }] });
  expect(await box.ok('now')).toMatch(/^● project {2}Ann {2}since \d\d:\d\d {2}Working in the terminal\n$/);
  await box.ok('keys', 'Ann', 'Escape');
  await expect.poll(() => box.state('Ann')).toBe('idle');

  await ann.say('fake:permission ;; fake:say Shall I **push?**');
  await expect.poll(() => rows(box)).toEqual([expect.stringMatching(/^Ann\|amber\|Asked for permission\|.*make/s)]);
  const asking = { ...place, color: 'amber', reason: 'Asked for permission', text: expect.stringContaining('make') };
  expect(await box.json('now')).toMatchObject({ needsYou: [asking], running: [] });
  expect(await ann.octo(['answer', 'Ann', '--allow'])).toMatchObject(failure(126, 'Only the user'));
  expect(await box.run(['answer', 'Ann', '--allow', '--prompt', 'old'])).toMatchObject(failure(1, 'was dropped'));
  expect(await box.run(['answer', 'Ann', '--allow', '--deny'])).toMatchObject(failure(2, 'Give one of'));
  expect(await box.run(['answer', 'Ann', '--answer', 'Blue'])).toMatchObject(failure(2, '1=Blue'));
  await box.ok('seen', 'Ann');
  expect(await box.json('alerts')).toMatchObject([{ card: 'Ann', seen: true }]);
  expect([await box.state('Ann'), ann.answers()]).toEqual(['waiting', []]);
  await box.ok('keys', 'Ann', '1');
  await expect.poll(() => rows(box)).toEqual(['Ann|green|Asked|Shall I **push?**']);
  expect(await box.run(['answer', 'Ann', '--allow'])).toMatchObject(failure(1, 'not asking'));

  await box.ok('config', 'set', 'alert_done', 'off');
  expect(await rows(box)).toEqual([]);
  await ann.say('fake:say quietly');
  await box.shows('Ann', '\nquietly');
  expect(await box.json('wait', 'Ann', '--state', 'done')).toMatchObject({ state: 'idle', met: true });

  const limit = { hook_event_name: 'StopFailure', error: 'rate_limit', last_assistant_message: 'Back at 5' };
  await ann.say(`fake:hook ${JSON.stringify(limit)}`);
  await expect.poll(() => rows(box)).toEqual(['Ann|amber|Stopped: usage limit|Back at 5']);
  expect(await box.state('Ann')).toBe('stopped');
  expect(await raised(box)).toEqual(['Ann|Done', 'Ann|Asked for permission', 'Ann|Asked', 'Ann|Stopped: usage limit']);

  const found = await box.json('diagnostics', 'Ann');
  expect(found.timeline.map(({ state }) => state)).toEqual(expect.arrayContaining(['working', 'waiting', 'idle']));
  const printed = await box.ok('diagnostics', 'Ann');
  expect(printed).toMatch(/raised: Asked for permission[^]*not raised, as your settings say: Done/);
  const { OCTO_SECRET: secret } = await box.identity('Ann');
  for (const words of [secret, 'All green', 'Back at 5']) expect(printed + JSON.stringify(found)).not.toContain(words);
  await box.ok('config', 'set', 'language', 'pt');
  expect(await box.ok('diagnostics', 'Ann')).toMatch(/Estado: stopped desde[^]*Alertas[^]*não emitido, pelas suas/);

  await box.ok('new', 'agent', 'Frail', '--command', 'sleep 0.2; exit 3');
  await expect.poll(() => rows(box)).toContainEqual(expect.stringMatching(/^Frail\|amber\|Stopped: crashed\|.*3/));
  await box.ok('restart');
  expect(await rows(box)).toContainEqual(expect.stringMatching(/^Frail\|amber\|Stopped: crashed/));
  await box.ok('close', 'Frail');
  expect(await rows(box)).toHaveLength(1);
});

test('work between agents calls the user once, when the agent that they asked has finished', async () => {
  const box = sandbox();
  const [lead, peer] = await Promise.all([agent(box, 'Lead', '--maestro'), agent(box, 'Peer')]);
  await box.ok('new', 'shell', 'Sh');
  await box.ok('lock', 'Sh', 'free');
  await peer.say('fake:say mine');
  await expect.poll(() => rows(box)).toEqual(['Peer|green|Done|mine']);

  await lead.say('fake:hold ;; fake:say waiting');
  await expect.poll(lead.holds).toBe(1);
  await lead.octo(['ask', 'Peer', 'fake:hold ;; fake:reply fake:say summed up', '--timeout', '0']);
  await lead.octo(['run', 'Sh', 'until [ -e go ]; do sleep 0.05; done; echo fake":"say ran', '--timeout', '0']);
  lead.release();
  await box.ok('wait', 'Lead', '--state', 'idle');
  await expect.poll(peer.holds).toBe(1);
  peer.release();
  await expect.poll(async () => (await box.json('diagnostics', 'Lead')).verdicts).toMatchObject([{ waitsFor: 'work' }]);
  expect(await raised(box)).toEqual(['Peer|Done']);
  writeFile(path.join(box.project, 'go'), '');
  await expect.poll(() => rows(box)).toEqual(['Peer|green|Done|mine', 'Lead|green|Done|ran']);
  expect(await raised(box)).toEqual(['Peer|Done', 'Lead|Done']);
});

test("a recruit's Done goes to its Maestro, once, and its permissions to the user", async () => {
  const box = sandbox();
  const lead = await puppet(box, 'Lead', '--maestro');
  const fake = fakeAgent('--hooks', '--reports');
  const recruiting = lead([
    'recruit',
    'Kid',
    '--command',
    fake.command,
    '--task',
    'fake:permission ;; fake:reply did it',
  ]);
  await box.ok('approve', (await theApproval(box)).id);
  await recruiting;
  await expect.poll(() => rows(box)).toEqual([expect.stringContaining('Kid|amber|Asked for permission')]);
  await box.ok('keys', 'Kid', '1');
  await box.ok('wait', 'Kid', '--state', 'done');
  expect(await nextMail(lead)).toMatchObject([{ text: expect.stringContaining('did it') }]);

  await box.ok('keys', 'Kid', 'fake:say by hand', 'Enter');
  expect(await nextMail(lead)).toMatchObject([
    { text: expect.stringMatching(/recruit "Kid" has ended a turn.*\nby hand/) },
  ]);
  await box.ok('close', 'Lead');
  await box.ok('keys', 'Kid', 'fake:say alone', 'Enter');
  await expect.poll(() => rows(box)).toEqual(['Kid|green|Done|alone']);
  expect((await raised(box)).filter((row) => row.startsWith('Kid'))).toEqual(['Kid|Asked for permission', 'Kid|Done']);
});

test('any program alerts with notify or an escape sequence, and a flood rings once', async () => {
  const box = sandbox();
  await box.ok('new', 'shell', 'Sh');
  const report = (fields: string, words: string) => `printf '\\033]7501;${fields}:msg=${btoa(words)}\\007'`;
  const cases = [
    ['octo notify built', 'green|Notice|built'],
    ['octopus notify --needs-you "$(printf "a\\033]0;b")"', 'amber|Needs you|a]0;b'],
    [`printf '\\033]9;4;1;50\\007\\033]9;9;/tmp\\007\\033]9;3 tests passed\\007'`, 'green|Notice|3 tests passed'],
    [`printf '\\033]777;preexec\\007\\033]777;notify;Make;a;b\\007'`, 'green|Notice|Make: a;b'],
    [report('state=blocked:kind=permission', 'deploy?'), 'amber|Asked for permission|deploy?'],
    [report('state=done', 'shipped'), 'green|Done|shipped'],
    [`for i in $(seq 5000); do printf '\\033]9;n%s\\007' $i; done`, 'green|Notice|n5000'],
  ];
  for (const [command, row] of cases) {
    await box.ok('run', 'Sh', command);
    await expect.poll(() => rows(box)).toEqual([`Sh|${row}`]);
    await box.ok('seen');
  }
  expect(await raised(box)).toHaveLength(cases.length);
  expect(await box.run(['notify', 'hello'])).toMatchObject(failure(2, 'needs a calling card'));
});

test('an unseen alert reaches the command and the webhook once, and outlives the server', async () => {
  const posts: { url: string; body: Record<string, string> }[] = [];
  const receiver = http.createServer(async (request, response) => {
    posts.push({ url: request.url, body: JSON.parse(Buffer.concat(await request.toArray()).toString()) });
    response.writeHead(posts.length === 1 ? 503 : 204).end();
  });
  await new Promise<void>((resolve) => receiver.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void receiver.close());
  const url = `http://127.0.0.1:${(receiver.address() as { port: number }).port}`;

  const box = sandbox();
  const log = path.join(box.home, 'log');
  writeFile(
    path.join(box.env.OCTOPUS_HOME, 'config.toml'),
    `alert_webhook = "${url}/key"\nalert_command = "cat >> ~/log"\nalert_after = 600\n`,
  );
  writeFile(
    path.join(box.project, '.octopus/config.toml'),
    `alert_webhook = "${url}/untrusted"\nalert_command = "true"\n`,
  );
  expect(await box.run(['config', 'set', 'alert_webhook', 'ftp://x'])).toMatchObject(failure(2, 'http or https'));
  for (const name of ['Seen', 'Sh']) await box.ok('new', 'shell', name);
  const text = `$(touch ~/pwned); '"`;
  await box.ok('as', 'Seen', 'notify', 'old');
  await box.ok('as', 'Sh', 'notify', '--needs-you', text);
  await box.ok('seen', 'Seen');
  await box.ok('config', 'set', 'alert_after', '0');
  const before = await box.json('alerts');
  expect(posts).toEqual([]);

  await box.ok('restart');
  expect(await box.json('alerts')).toEqual(before);
  await expect.poll(() => events(box, 'alert-sent')).toHaveLength(3);
  const { id, since, workspace } = before[0];
  const body = { id, since, workspace, card: 'Sh', color: 'amber', reason: 'Needs you', text };
  expect(posts).toMatchObject([
    { url: '/key', body },
    { url: '/key', body },
  ]);
  expect(JSON.parse(fs.readFileSync(log, 'utf8'))).toMatchObject(body);
  expect(fs.existsSync(path.join(box.home, 'pwned'))).toBe(false);
  const printed = await box.ok('diagnostics', 'Sh');
  expect(printed).toContain('alert_webhook, try 1: it answered with status 503');
  expect(printed).not.toContain('/key');

  await box.ok('restart');
  await box.ok('as', 'Seen', 'notify', 'new');
  await expect.poll(() => posts.at(-1).body.text).toBe('new');
  expect(posts).toHaveLength(3);
});

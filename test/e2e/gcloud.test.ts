// Cloud account cards, with the real gcloud against a stand-in for Google.
import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withServers } from '../support/far.ts';
import { ACCOUNT, CODE, GCLOUD, startGoogle } from '../support/google.js';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { attach, KEY } from '../support/screen.ts';
import { ROOT, scratchDir, writeFile } from '../support/scratch.ts';
import { teamProject, worker } from '../support/team-run.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';

const ROBOT = 'robot@shop.example.invalid';
const words = (line: string) => line.split(' ');

async function googleFor(box: Sandbox) {
  const google = await startGoogle(scratchDir());
  onTestFinished(google.close);
  await box.ok('config', 'set', 'gcloud', google.program);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const key = {
    type: 'service_account',
    client_email: ROBOT,
    token_uri: `${google.url}/token`,
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  return { ...google, keyFile: writeFile(path.join(box.home, 'key.json'), JSON.stringify(key)) };
}

test('without gcloud, the error says how to get it', async () => {
  const { run, ok } = sandbox();
  await ok('config', 'set', 'gcloud', '/nowhere/gcloud');
  expect(await run(words('new gcloud Prod'))).toMatchObject(failure(125, 'config set gcloud PATH'));
});

describe.skipIf(!GCLOUD)('with gcloud installed', () => {
  test("an agent on a server reads freely, is asked about a delete, and never has the user's own gcloud", async () => {
    const box = await withServers({ far: {} }, { CLOUDSDK_CORE_PROJECT: 'own', CLOUDSDK_AUTH_ACCESS_TOKEN: 'own' });
    const google = await googleFor(box);
    const own = writeFile(
      path.join(box.home, '.config/gcloud/configurations/config_default'),
      '[core]\nproject = own\n',
    );
    await box.ok('new', 'gcloud', 'Prod');
    await box.ok(...words('new agent Ann --server far --command'), 'sleep 600');
    await box.ok('connect', 'Ann', 'Prod');
    const octo = await box.octoOn('far', 'Ann');
    const gcloud = (line: string) => octo(words(`gcloud -- ${line}`));
    expect(await gcloud('run services list')).toMatchObject(failure(1, 'not signed in'));

    const screen = attach(box, { cols: 100, rows: 30 });
    await screen.click('Prod');
    await screen.shows('not signed in');
    screen.type('ib');
    await screen.shows('on your clipboard', 60_000);
    expect(screen.received()).toContain(`52;c;${btoa(`${google.url}/auth?`).slice(0, 32)}`);
    screen.type(CODE + KEY.enter);
    await screen.shows(ACCOUNT, 60_000);
    screen.type(`pshop${KEY.enter}`);
    await screen.shows(/Project +shop/);
    screen.type('kr');
    await screen.shows('listing and describing pass');

    expect(await gcloud('run services list --format=value(metadata.name)')).toMatchObject({ code: 0, stdout: 'web\n' });
    expect(await gcloud('pubsub topics describe')).toMatchObject(failure(2, 'TOPIC'));
    await screen.shows(/Ann run services list .*✓/);
    await box.ok('lock', 'Prod', 'free');
    for (const line of ['auth login', 'config set project own', 'storage cp /etc/passwd gs://b'])
      expect((await gcloud(line)).code, line).toBe(126);
    expect(await octo(words('gcloud Nope -- run services list'))).toMatchObject(failure(126, 'No card named "Nope"'));

    const deleting = gcloud('pubsub topics delete list');
    const approval = await theApproval(box);
    expect(approval).toMatchObject({
      reason: 'Asked to delete on "Prod"',
      text: `gcloud pubsub topics delete list\nAs ${ACCOUNT}, in the project shop`,
    });
    expect(google.requests).toEqual(['GET /v1/projects/shop/locations/-/services']);
    await box.ok('approve', approval.id);
    expect(await deleting).toMatchObject(failure(0, 'Deleted topic'));
    expect(google.requests.slice(1)).toEqual(['DELETE /v1/projects/shop/topics/list']);
    expect(fs.readdirSync(path.join(box.home, '.config/gcloud'), { recursive: true })).toHaveLength(2);
    expect(fs.readFileSync(own, 'utf8')).toBe('[core]\nproject = own\n');

    const folder = path.join(box.env.OCTOPUS_HOME, 'cards', (await box.card('Prod')).id, 'gcloud');
    expect(fs.readdirSync(folder)).toContain('credentials.db');
    await box.ok('cloud', 'logout');
    expect(fs.existsSync(folder)).toBe(false);
  }, 180_000);

  test('locks, time-outs and the folder rule', async () => {
    // Not in the temporary folder, which every agent may use.
    const box = sandbox({ home: scratchDir(path.join(ROOT, '.scratch')) });
    const google = await googleFor(box);
    await box.ok(...words('new gcloud Prod --project shop'));
    expect(await box.ok(...words('cloud login --key-file'), google.keyFile)).toContain(ROBOT);
    const octo = await puppet(box, 'Ann');
    await box.ok('connect', 'Ann', 'Prod');
    /** Gives what the user is asked, and says no. */
    async function asked(line: string) {
      const call = octo(words(`gcloud -- ${line}`));
      const { id, reason, text } = await theApproval(box);
      await box.ok('deny', id);
      expect((await call).code).toBe(126);
      return `${reason}\n${text}`;
    }

    expect(await asked('run services list')).toContain('Asked to read');
    for (const line of ['pubsub topics delete projects/live/topics/a', 'projects delete live'])
      expect(await asked(line)).toContain('naming the project live (the default is shop)');
    const stale = octo(words('gcloud -- pubsub topics delete a'));
    const { id } = await theApproval(box);
    await box.ok(...words('cloud project Prod live'));
    expect(await stale).toMatchObject(failure(126, 'changed while it waited'));
    expect(await box.run(['approve', id])).toMatchObject(failure(1, 'is not open'));
    await box.ok(...words('cloud project Prod shop'));
    await box.ok('lock', 'Prod', 'read');
    expect(await asked('pubsub topics create $(x)')).toContain("gcloud pubsub topics create '$(x)'");
    await box.ok(...words('lock Prod free --for 1h'));
    await box.killServer();
    expect(await box.card('Prod')).toMatchObject({ lock: 'free', account: ROBOT });

    fs.symlinkSync(box.home, path.join(box.project, 'up'));
    for (const line of ['../key.json', 'up/key.json', '~/key.json', '$HOME/k*', '-r .', 'up/project/../key.json'])
      expect(await asked(`storage cp ${line} gs://b`)).toContain('Asked to read a file');
    for (const line of ['gs://b/a ../a', 'gs://b/a .git/hooks/a', '-r gs://b .'])
      expect(await asked(`storage cp ${line}`)).toContain('Asked to write a file');
    expect(await asked('compute instances create x --metadata-from-file=a=b,c=../key.json')).toContain('key.json');
    expect(await octo(words('gcloud -- secrets create x --data-file=-'))).toMatchObject(failure(2, 'standard input'));
    expect(google.requests).toEqual([]);

    expect(await octo(words('gcloud --timeout 0.5 -- pubsub topics describe slow'))).toMatchObject(
      failure(124, 'was ended'),
    );
    await octo(['inbox']);
    expect((await octo(words('gcloud --timeout 0.5 -- pubsub topics create slow'))).code).toBe(124);
    await expect.poll(() => google.requests, { timeout: 60_000 }).toContain('PUT /v1/projects/shop/topics/slow');
    google.release();
    expect((await nextMail(octo)).at(-1).message).toContain('Created topic');

    await box.ok(...words('lock Prod free --for 1s'));
    await box.killServer();
    await expect.poll(() => box.card('Prod')).toMatchObject({ lock: 'read' });
    expect(await asked('pubsub topics create x')).toContain('Asked to make a change');
    const saved = path.join(box.project, 'team.yaml');
    await box.ok('team', 'save', saved);
    await box.ok('team', 'up', saved, '-w', 'Again');
    expect((await box.json('canvas', '-w', 'Again')).cards[0]).toMatchObject({
      lock: 'read',
      account: ROBOT,
      project: 'shop',
    });
  }, 180_000);

  test('in a headless team, a broad rule allows changes and still no delete', async () => {
    const box = teamProject();
    const google = await googleFor(box);
    const script = 'octo gcloud -- pubsub topics create news; octo gcloud -- pubsub topics delete news; octo done $?';
    const { code, log, tasks } = await box.start({
      cards: { Prod: { kind: 'cloud', project: 'shop', key: google.keyFile }, Bot: worker(script, { allow: ['**'] }) },
      cables: [['Bot', 'Prod']],
      tasks: { work: { to: 'Bot', prompt: 'Go' } },
    });
    expect([code, tasks.work.result], log).toEqual([0, '126']);
    expect(log).toContain('delete on Prod: gcloud pubsub topics delete news');
    expect(google.requests).toEqual(['PUT /v1/projects/shop/topics/news']);
  });
});

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findChromium } from '../../src/portals/chromium/find.ts';
import { installHooks, outsideAgent, tailsOf } from '../support/outside.ts';
import { sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach } from '../support/screen.ts';
import { PASSWORD, REPORT, serve } from '../support/service.ts';
import { failure } from '../support/team.ts';

const isListening = (url: string) =>
  fetch(url).then(
    () => true,
    () => false,
  );

const storedIn = (dir: string) =>
  fs
    .readdirSync(dir, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8') : []))
    .join('\n');

test('serve is the server if none runs, and otherwise has it listen for as long as the command lasts', async () => {
  const box = sandbox();
  expect(await box.run(['service', 'serve', '--listen=x:y'])).toMatchObject(failure(2, 'must be like 127.0.0.1:7468'));
  expect(await box.run(['service', 'serve', '--listen=0.0.0.0:0'])).toMatchObject(failure(2, 'is not loopback'));
  expect(fs.existsSync(box.env.OCTOPUS_HOME)).toBe(false);

  const own = await serve(box);
  expect(await box.serverPid()).toBe(own.child.pid);
  const taken = ['service', 'serve', `--listen=${new URL(own.url).host}`];
  const rival = sandbox();
  expect(await rival.run(taken)).toMatchObject(failure(1, 'the port is in use'));
  expect(await rival.serverPid()).toBeUndefined();
  await box.ok('new', 'shell', 'Work');
  own.child.kill('SIGINT');
  expect((await own.ended()).code).toBe(0);
  expect(await box.serverPid()).toBeUndefined();

  expect(await box.json('start')).toMatchObject({ cards: 1 });
  expect(await isListening(own.url)).toBe(false);
  const pid = await box.serverPid();
  const guest = await serve(box);
  expect(await isListening(guest.url)).toBe(true);
  guest.child.kill('SIGKILL');
  await expect.poll(() => isListening(guest.url)).toBe(false);
  expect(await box.serverPid()).toBe(pid);

  const last = await serve(box);
  await box.ok('restart');
  expect(await last.ended()).toMatchObject({ code: 0, stderr: expect.stringContaining('Octopus has stopped') });
  expect(await isListening(last.url)).toBe(false);
  expect(fs.readFileSync(path.join(ROOT, 'dist/server.js'), 'utf8')).not.toMatch(/RateLimiterMemory|secureHeaders/);
});

test('a second home registers over TLS and manages its tokens, with no server of its own', async () => {
  const box = sandbox();
  const makeKeys = (name: string) =>
    execFileSync(
      'openssl',
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out ${name}.crt -keyout ${name}.key`.split(
        ' ',
      ),
      { cwd: box.project, stdio: 'ignore' },
    );
  ['a', 'b'].forEach(makeKeys);
  const withKeys = (cert: string, key: string) => box.run(['service', 'serve', '--tls-cert', cert, '--tls-key', key]);
  expect(await withKeys('a.crt', 'b.key')).toMatchObject(failure(1, 'is not the key of the certificate'));
  expect(await withKeys('a.key', 'a.key')).toMatchObject(failure(1, 'a.key cannot be used as the certificate'));
  const { url, child, ended } = await serve(box, '--tls-cert=a.crt', '--tls-key=a.key');
  expect(url).toMatch(/^https:/);
  const code = (await box.ok('service', 'invite')).trim();

  const noNative = writeFile(path.join(box.home, 'no-native.cjs'), 'process.dlopen = () => process.exit(99);');
  const env = { NODE_EXTRA_CA_CERTS: path.join(box.project, 'a.crt'), NODE_OPTIONS: `--require ${noNative}` };
  const ann = sandbox({ env });
  const create = ['service', 'user', 'create', '--url', url, '--username', 'Ann', '--invitationcode', code];
  const doubting = await ann.run([...create, '--password', PASSWORD], { env: { NODE_EXTRA_CA_CERTS: undefined } });
  expect(doubting).toMatchObject(failure(125, /self.signed/));
  const link = `${url}/register?code=${code}`;
  const screen = attach(ann, { args: ['service', 'user', 'create', '--username', 'Ann', '--invitationcode', link] });
  for (const question of ['New password for ann', 'Once more']) {
    await screen.shows(question);
    screen.type(`${PASSWORD}\r`);
  }
  await screen.shows('octopus claude hooks install');
  expect(screen.text()).not.toContain('horse');

  const config = () => fs.readFileSync(path.join(ann.env.OCTOPUS_HOME, 'config.toml'), 'utf8');
  const [first] = /octo_\w+/.exec(config());
  const login = (input: string) => ann.run(['service', 'login', '--username=ann'], { input });
  expect(await login('wrong')).toMatchObject(failure(126, 'user name or the password is wrong'));
  expect((await login(`${PASSWORD}\r\n`)).code).toBe(0);
  expect(config()).toContain(first);
  const made = (await ann.ok('service', 'token', 'create', '--name', 'CI \x1b[31m')).trim();
  expect(await ann.ok('service', 'token', 'list')).toMatch(/in use here\n\w{12} .* CI \[31m\n$/);
  await ann.ok('service', 'token', 'revoke', made);
  expect(await ann.run(['service', 'token', 'revoke', made])).toMatchObject(failure(1, 'no such token'));
  const elsewhere = await ann.run(['service', 'token', 'list'], { env: { OCTOPUS_URL: `${url}/other` } });
  expect(elsewhere).toMatchObject(failure(126, 'not signed in'));
  expect(fs.existsSync(path.join(ann.env.OCTOPUS_HOME, 'run'))).toBe(false);

  // A tail that cannot trust the certificate leaves its session to one that can.
  await installHooks(ann);
  const agent = outsideAgent(ann, 'doubting');
  await agent.hook('Stop');
  agent.child.kill('SIGKILL');
  await expect.poll(() => tailsOf(ann)).toEqual([]);
  const wait = ['claude', 'hooks', 'wait'];
  expect(await ann.run(wait, { env: { NODE_EXTRA_CA_CERTS: undefined } })).toMatchObject(failure(1, 'NODE_EXTRA_CA'));
  await ann.ok(...wait);
  expect(await ann.json('sessions', 'list')).toMatchObject([{ id: 'doubting' }]);
  expect(await box.run(['service', 'invite', '--url=http://octopus.example.com'])).toMatchObject(failure(126, 'https'));

  const stored = storedIn(box.env.OCTOPUS_HOME);
  for (const secret of [code, PASSWORD, first, made, 'octologin_']) expect(stored).not.toContain(secret);
  child.kill('SIGKILL');
  await ended();
  expect(await box.json('service', 'user', 'list')).toMatchObject([{ username: 'ann', tokens: 1 }]);
});

test('an invitation makes one user, and a removed user is cut off at once and keeps the name', async () => {
  const box = sandbox();
  const { call, begin, user } = await serve(box);
  const invite = async (...flags: string[]) => (await box.json('service', 'invite', ...flags)).code;
  const register = async (username: string, invitationCode: string, password = PASSWORD) =>
    (await call('POST /account/users', { body: { username, password, invitationCode } })).status;
  const [code, spare] = [await invite(), await invite()];
  expect([await register('(owner)', code), await register('bo', code, 'short')]).toEqual([400, 400]);
  expect((await Promise.all([register('bo', code), register('cy', code)])).sort()).toEqual([201, 403]);
  expect(await register('di', await invite('--expires-in=0'))).toBe(403);
  expect(await box.json('service', 'user', 'list')).toHaveLength(1);

  const ann = await user('ann');
  await call('POST /link/sessions/s/events', { token: ann.token, body: REPORT });
  const headers = { Authorization: `Bearer ${ann.token}`, 'Content-Length': 2, Expect: '100-continue' };
  const upload = begin('PUT /link/sessions/s/transcripts/main?offset=0', headers);
  await new Promise((resolve) => upload.request.on('continue', resolve));
  await box.ok('service', 'user', 'remove', 'Ann');
  expect(await upload.status).toBe(401);
  upload.request.end('{}');
  expect((await call('GET /account/tokens', { token: ann.login })).status).toBe(401);
  expect((await call('POST /account/login', { body: { username: 'ann', password: PASSWORD } })).status).toBe(401);
  expect(await register('ANN', spare)).toBe(409);

  expect(await register('eve', await invite('--user=ann'))).toBe(400);
  const { token } = await user('ann', '--user=ann');
  expect((await call('GET /link/sessions/s/transcripts/main', { token })).json).toEqual({ confirmed: 0 });
  expect((await call('GET /link/sessions', { token: ann.token })).status).toBe(401);
});

test('the registration page works in Chromium, and what it says to run next does', async () => {
  const box = sandbox();
  const { url } = await serve(box);
  const link = (await box.ok('service', 'invite', '--url', `${url}/`)).trim();
  const browser = await chromium.launch({ executablePath: findChromium('', box.env), env: box.env });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const [violations, referrers] = [[], []];
  page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && violations.push(message.text()));
  page.on('request', (request) => referrers.push(request.headers().referer ?? ''));
  expect((await page.goto(link)).headers()['content-security-policy']).toContain("default-src 'none'");
  async function submit(name: string) {
    await page.getByLabel('User name').fill(name);
    await page.getByLabel('Password').fill(PASSWORD);
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Create account' }).click()]);
  }
  const markup = '"><img src=x>';
  await submit(markup);
  expect(await page.getByRole('alert').textContent()).toContain('A user name has up to 32');
  expect([await page.getByLabel('User name').inputValue(), await page.locator('img').count()]).toEqual([markup, 0]);
  await submit('Ann');
  expect(await page.getByRole('heading').textContent()).toBe('Welcome, ann');
  const [, ...next] = (await page.locator('pre').first().textContent()).split(' ');
  expect(await sandbox().json(...next, '--password', PASSWORD)).toEqual({ username: 'ann', url, configured: true });

  await page.goto(link);
  expect(await page.getByRole('alert').textContent()).toContain('wrong, used or expired');
  expect(await page.getByLabel('Invitation code').isVisible()).toBe(true);
  expect([violations, referrers.join('')]).toEqual([[], '']);
});

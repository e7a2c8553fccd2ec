// The verbs of `octo portal`, in the real Chromium.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { chromiumOf, portalSetUp } from '../support/portals.ts';
import { isRunning, processesUnder, writeFile } from '../support/scratch.ts';
import { failure, puppet, theApproval } from '../support/team.ts';
import { PASSWORD } from '../support/web-app/serve.js';

const signedIn = (url: string) => `${url}/login?${new URLSearchParams({ user: 'ana', password: PASSWORD })}`;

test('an agent works a React application with every verb', async () => {
  const { app, box, does, tries, ref, refs } = await portalSetUp();
  expect(await chromiumOf(box)).toEqual([]);
  const old = await ref('Continue');
  await does('open', signedIn(app.url));
  expect(await does('open', 'Web', `localhost:${app.port}`)).toBe(`Corner Shop · ${app.url}/\n`);
  await does('wait', '--text', 'new ORDER', '--selector', '#stock', '--url', 'localhost:*/', '--idle');
  const snapshot = await does('snapshot');
  expect(snapshot).toMatch(/\[e\d+\] select "Size" = "Small" of "Small", "Large"/);
  expect(snapshot).toContain('… 950 more rows');
  expect(await tries('click', old)).toMatchObject(failure(1, 'is stale'));

  await does('fill', await ref('Item'), 'Tea');
  await does('type', '[name=item]', ' é ✓');
  await does('select', await ref('Size'), 'large');
  expect(await tries('select', 'select', 'Huge')).toMatchObject(failure(1, 'of "Small", "Large"'));
  await does('check', '[name=gift]');
  await does('snapshot');
  await does('click', 'text=Place order');
  await expect.poll(() => does('watch')).toContain('Order 1 is placed');
  expect(app.orders).toEqual([{ user: 'ana', item: 'Tea é ✓', size: 'l', gift: 'on' }]);
  expect(await tries('watch', '--timeout', '0.2')).toMatchObject({ code: 124 });
  await does('uncheck', '[name=gift]');
  await does('click', '[name=item]');
  await does('press', 'Mod+A', 'x', 'enter');
  await does('wait', '--text', 'Order 2', '--gone', 'Sending');
  expect(app.orders[1]).toEqual({ user: 'ana', item: 'x', size: 'l' });

  // A frame of another site, and a closed shadow root.
  await does('fill', await ref('Code'), 'HALF');
  await does('click', await ref('Apply'));
  await does('hover', '#star');
  await does('click', await ref('Star'));
  expect(await does('text')).toMatch(/Starred[^]*Applied HALF/);
  expect(await does('html', 'star-rating')).toContain('<template shadowrootmode="closed"><button id="star">');

  // React gives the first button to the next row.
  const [first] = await refs('Remove');
  await does('click', first);
  expect(await tries('click', first)).toMatchObject(failure(1, 'or its row, has changed'));
  expect(await does('text', '--selector', 'ul')).toBe('- Pears Remove\n- Plums Remove\n');
  expect(await tries('click', 'li button')).toMatchObject(failure(1, 'finds 2 elements'));

  expect(await does('click', 'text=Empty')).toContain('asked "Empty the basket?", and it was cancelled');
  await does('click', 'text=Empty', '--accept');
  expect(await does('find', 'confirmed')).toMatch(/^Confirmed: true \[e\d+\]/);
  await does('click', 'text=Rename', '--answer', 'Bob');
  await does('find', 'Named: Bob');
  expect(await does('click', 'text=Pay')).toContain('A pop-up opened as tab 2');
  expect(await does('tabs')).toMatch(/^ {2}1 {2}Corner Shop.*\n\* 2 {2}Payment/);
  await does('tab', '1');
  await does('tab', '2');
  await does('click', await ref('Approve'));
  await does('wait', '--text', 'Paid');

  writeFile(path.join(box.project, 'a.txt'), 'first');
  writeFile(path.join(box.project, 'b.json'), '[2]');
  await does('upload', await ref('Attachment'), 'a.txt');
  await does('wait', '--text', 'Got a.txt (text/plain): first');
  await does('upload', await ref('Attach'), 'b.json');
  await does('wait', '--text', 'Got b.json');
  const asking = tries('upload', await ref('Attach'), '/etc/hosts');
  const approval = await theApproval(box);
  expect(approval.text).toContain('/etc/hosts" to the page in "Web"');
  await box.ok('deny', approval.id);
  expect((await asking).code).toBe(126);
  await does('click', await ref('report'));
  await expect.poll(() => does('downloads')).toContain('report.csv  (4 bytes)');
  await does('eval', 'Object.assign(document.createElement("a"), { href: "/endless.csv", download: "" }).click()');
  await expect
    .poll(() => tries('downloads', '--timeout', '0.3'))
    .toMatchObject(failure(124, /"endless.csv" is still being downloaded.*ready: "report.csv"/));
  expect(fs.readFileSync((await does('downloads', 'report.csv', '.')).trim(), 'utf8')).toBe('a,b\n');

  expect(await does('scroll', await ref('Part 3'), '--to', 'bottom')).toMatch(/Scrolled to (\d+) of \1 /);
  expect(await does('snapshot', '--selector', '#stock')).toMatch(/950 rows above[^]*"Part 1000"/);
  expect(await does('scroll', '--selector', '#stock', '--by', '-100')).not.toMatch(/to (\d+) of \1 /);
  await does('click', /e\d+/.exec(await does('find', 'Part 500'))[0]);
  expect(await does('back')).toBe(`Corner Shop · ${app.url}/\n`);
  expect(await does('forward')).toContain('/#500');
  expect(await tries('forward')).toMatchObject(failure(1, 'no page to go forward to'));

  expect(await does('eval', 'window.mine = await Promise.resolve(7); ({ mine, at: document.body })')).toContain(
    '{"mine":7,"at":"<body',
  );
  expect(await does('eval', '--isolated', 'typeof mine + document.title')).toBe('undefinedCorner Shop\n');
  expect(await tries('eval', 'nope()')).toMatchObject(failure(1, 'ReferenceError'));
  await does('eval', 'console.warn("hello"); localStorage.theme = "dark"');
  expect(await does('console')).toContain('warning: hello');
  expect(await does('network')).toContain(`200 POST ${app.url}/order`);
  expect([await does('storage'), await does('storage', '--values')]).toEqual(['local: theme\n', 'local: theme=dark\n']);
  expect([await does('cookies'), await does('cookies', '--values')]).toEqual([
    'session  (localhost/)\n',
    'session=ana  (localhost/)\n',
  ]);

  // What comes between a look and a watch is not missed.
  await does('snapshot');
  await does('eval', 'void document.body.append("Late news")');
  expect(await does('watch')).toBe('Late news\n');

  const ask = 'Notification.requestPermission()';
  expect(await does('eval', ask)).toBe('denied\n');
  expect(await tries('allow', 'notifications')).toMatchObject(failure(126, 'Only the user'));
  await box.ok('portal', 'allow', 'notifications');
  expect(await does('eval', ask)).toBe('granted\n');

  await does('viewport', 'mobile');
  const shot = async (...args: string[]) => JSON.parse(await does('screenshot', '--json', ...args));
  expect(await shot('shot.png')).toMatchObject({ path: path.join(box.project, 'shot.png'), width: 390, height: 844 });
  expect(await tries('screenshot', 'shot.png')).toMatchObject(failure(1, '--force'));
  expect((await shot('shot.png', '--force', '--full')).height).toBeGreaterThan(844);
  expect(await shot('part.png', '--element', '#stock')).toMatchObject({ height: 232 });
  expect(await does('scroll', '100')).toMatch(/^Scrolled to \d+ of/);
  await does('scroll', 'top');
  const middle = JSON.parse(
    await does(
      'eval',
      'const {x, y} = document.querySelector("[name=gift]").getBoundingClientRect(); [x + 5 | 0, y + 5 | 0]',
    ),
  );
  await does('click', ...middle.map(String));
  expect(await does('snapshot')).toContain('"Gift wrap" (checked, focused)');
});

test('bad pages and addresses give a clear error, and the next call works', async () => {
  const { app, does, tries, ref } = await portalSetUp();
  for (const url of [
    'file:///etc/hosts',
    'chrome://version',
    'view-source:localhost',
    'javascript:void(0)',
    '/etc/hosts',
  ])
    expect(await tries('open', url)).toMatchObject(failure(126, 'http and https addresses only'));
  expect(await tries('open', `${app.url}/to?url=file:///etc/hosts`)).toMatchObject(failure(1, 'could not be loaded'));
  expect(await does('open', `${app.url}/nothing`)).toContain('The server answered 404.');
  await does('eval', 'for (const url of ["file:///etc/hosts", "chrome://version"]) { open(url); location = url }');
  expect(await does('tabs')).not.toMatch(/file:|chrome:/);

  await does('open', `${app.url}/rows`);
  for (const name of ['Delete', 'Drop']) {
    const first = await ref(name);
    await does('click', first);
    expect(await tries('click', first)).toMatchObject(failure(1, 'or its row, has changed'));
  }
  await does('click', await ref('Mail'));
  await does('fill', 'input', '2027-02-03');
  expect(await tries('fill', 'input', '3/2/27')).toMatchObject(failure(2, 'such as 2027-01-31'));
  expect(await does('text')).toContain('[2027-02-03]');
  expect(await does('network')).not.toContain('mailto:');

  await does('open', `${app.url}/escapes`);
  for (const verb of ['snapshot', 'text', 'html', 'console', 'storage', 'tabs']) {
    expect((await does(verb)) + (await does(verb, '--json'))).toMatch(
      /^[^\x00-\x09\x0b-\x1f\x7f-\x9f]*owned[^\x00-\x09\x0b-\x1f\x7f-\x9f]*$/,
    );
  }

  expect(await tries('open', `${app.url}/hang`, '--timeout', '0.5')).toMatchObject(failure(124, 'had not loaded'));
  await does('open', `${app.url}/loop`);
  expect(await tries('click', await ref('Once'), '--timeout', '1')).toMatchObject({ code: 124 });
  expect(await does('snapshot')).toMatch(/"Always"[^]*was stopped/);
  await tries('click', await ref('Always'), '--timeout', '1');
  expect(await tries('text', '--timeout', '0.2')).toMatchObject({ code: 124 });
  await does('open', `${app.url}/huge`);
  for (const verb of ['snapshot', 'text', 'html']) expect((await does(verb)).length).toBeLessThan(31_000);
  expect(await does('find', 'very end')).toContain('The very end');
});

test('a portal comes back after its page, its next tab or its browser is killed', async () => {
  const { app, box, does, tries } = await portalSetUp();
  const killAll = (pids: number[]) => pids.forEach((pid) => isRunning(pid) && process.kill(pid, 'SIGKILL'));
  await does('open', `${app.url}/about`);
  // Chromium keeps a spare process for the next tab, and what ends the others may end that one a moment later.
  const numberOf = (pid: number) =>
    Number(/client-id=(\d+)/.exec(String(spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).stdout))?.[1] ?? 0);
  const renderers = processesUnder(await box.serverPid(), '--type=renderer');
  const [spare, ...others] = renderers.sort((a, b) => numberOf(b) - numberOf(a));
  process.kill(spare, 'SIGSTOP');
  killAll(others);
  await tries('text', '--timeout', '1').finally(() => killAll([spare]));
  await expect.poll(async () => (await tries('text')).stdout).toContain('Be kind.');
  killAll((await chromiumOf(box)).slice(0, 1));
  await expect.poll(async () => (await tries('text')).stdout).toMatch(/Be kind.\nNote: The browser had crashed/);

  // A page that keeps crashing is left alone, and every call says so until it is loaded again.
  await expect
    .poll(async () => {
      killAll(processesUnder(await box.serverPid(), '--type=renderer'));
      return (await tries('text')).stdout;
    })
    .toContain('/about could not be loaded: the page crashed.');
  await expect.poll(async () => (await tries('text')).stdout).toMatch(/^Note: \S+about could not be loaded[^\n]*\n$/);
  await does('reload');
  expect(await does('text')).toContain('Be kind.');

  app.close();
  expect(await tries('reload')).toMatchObject(failure(1, 'nothing is listening there'));
  const running = await chromiumOf(box);
  await box.killServer();
  await expect.poll(() => running.filter(isRunning)).toEqual([]);
});

test('profiles are shared by name, an idle browser stops, and a missing one is explained', async () => {
  const { app, box, octo, tries } = await portalSetUp();
  const boss = await puppet(box, 'Boss', '--maestro');
  expect(await octo(['new', 'portal', 'Mine'])).toMatchObject({ code: 126 });
  for (const name of ['One', 'Two'])
    expect(await boss(['new', 'portal', name, app.url, '--profile', 'Work'])).toMatchObject({ code: 0 });
  expect(await boss(['portal', 'text'])).toMatchObject(failure(2, 'Name one of: "One", "Two"'));
  expect(await tries('text', 'One')).toMatchObject(failure(126, 'No card named "One"'));
  await box.ok('portal', 'open', 'One', signedIn(app.url));
  await box.ok('config', 'set', 'browser_idle', '1');
  await box.ok('portal', 'wait', 'Two', '--text', 'Signed in as ana');
  await expect.poll(() => chromiumOf(box)).toEqual([]);
  expect((await boss(['list'])).stdout).toContain(`portal, "Corner Shop", ${app.url}/`);

  for (const name of ['One', 'Two']) await box.ok('close', name);
  const asking = boss(['new', 'portal', 'Three', '--profile', 'work']);
  await box.ok('deny', (await theApproval(box)).id);
  expect((await asking).code).toBe(126);

  await box.ok('config', 'set', 'chromium', path.join(box.home, 'none'));
  expect(await tries('text')).toMatchObject(failure(125, 'octopus config set chromium'));
  expect(await box.run(['new', 'portal', 'Four'])).toMatchObject(failure(125, 'octopus config set chromium'));

  // With no browser, nothing could reach this address even if the call were let through.
  const opening = tries('open', '169.254.7.7/keys');
  const approval = await theApproval(box);
  expect(approval.text).toBe('open http://169.254.7.7/keys in "Web"');
  await box.ok('deny', approval.id);
  expect((await opening).code).toBe(126);
});

// The user and an agent at one portal.
import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { askAnnTo, chromiumOf, portalSetUp, typeSignIn, webApp } from '../support/portals.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { attach, KEY } from '../support/screen.ts';
import { teamProject, worker } from '../support/team-run.ts';
import { failure } from '../support/team.ts';
import { PASSWORD } from '../support/web-app/serve.js';

const CTRL = { l: '\x0c', r: '\x12', t: '\x14' };

test('Claude Code is refused the password, the user signs in, it goes on, and the sign-in lasts', async () => {
  const [app, { home, dir, env, model }] = [await webApp(), await realAgents()];
  const box = sandbox({ home, project: dir, env });
  await box.ok('new', 'agent', 'Ann', '--agent', 'claude');
  await box.ok('new', 'portal', 'Web');
  await box.ok('connect', 'Ann', 'Web');
  expect(await askAnnTo(box, `open ${app.url}`, 'snapshot', 'fill e2 guess')).toContain('Ask the user to sign in');

  await box.ok('focus', 'Web');
  const screen = attach(box);
  await typeSignIn(screen);
  screen.type(KEY.enter);
  await screen.shows('New order');
  const steps = [
    'fill "[name=item]" Tea --enter',
    'wait --text "is placed"',
    'screenshot done.png',
    'console',
    'network',
  ];
  expect(await askAnnTo(box, ...steps)).toContain(path.join(dir, 'done.png'));
  expect(app.orders).toMatchObject([{ user: 'ana', item: 'Tea' }]);
  expect(PNG.sync.read(fs.readFileSync(path.join(dir, 'done.png')))).toMatchObject({ width: 1280, height: 800 });
  expect(JSON.stringify(model.requests)).toContain('signing in with ••••••');
  expect(JSON.stringify(model.requests)).not.toContain('c0rrect');

  await box.ok('restart');
  await box.ok('portal', 'wait', '--text', 'Signed in as ana');
  await screen.shows('New order');
});

test('no verb reaches a password, and the user works the page in blocks, text and graphics', async () => {
  const { app, box, does, tries, ref } = await portalSetUp();
  await does('open', `${app.url}/about`);
  await does('eval', 'document.body.append(Object.assign(document.createElement("input"), { type: "password" }))');
  await box.ok('focus', 'Web');
  const screen = attach(box, { cols: 100, rows: 40 });
  await screen.shows('An agent has run a script here');
  screen.type(CTRL.r);
  await screen.hides('An agent has run');
  await does('open', `${app.url}/escapes`);
  await screen.shows('owned');
  expect(screen.received()).not.toMatch(/\x1b\]0;owned|\x9b/);
  screen.type(`${CTRL.l}localhost:${app.port}${KEY.enter}`);

  await typeSignIn(screen);
  expect(await tries('click', 'text=Show')).toMatchObject(failure(126, 'The user is typing a password'));
  await screen.click('Show');
  await expect.poll(() => does('html', '#secret')).toContain('type="text"');
  for (const verb of [
    ['fill', '#secret', 'x'],
    ['type', await ref('Password'), 'x'],
    ['eval', '1'],
    ['eval', '--isolated', '1'],
  ])
    expect(await tries(...verb)).toMatchObject(failure(126, 'password field'));
  await does('click', '#secret');
  for (const key of ['x', 'Mod+C', 'Backspace']) expect(await tries('press', key)).toMatchObject({ code: 126 });
  await does('click', 'label:first-of-type input');
  expect(await tries('press', 'Tab', 'x')).toMatchObject({ code: 126 });
  expect(await tries('wait', '--selector', '[value^=c]')).toMatchObject(failure(2, 'may not test "value"'));
  expect(await tries('find', 'c0rr')).toMatchObject({ code: 1 });
  const { data } = PNG.sync.read(fs.readFileSync((await does('screenshot', 'a.png', '--element', '#secret')).trim()));
  expect([...new Set(data)]).toEqual([255]);
  const readAll = async () => {
    let all = '';
    for (const verb of ['snapshot --all', 'html', 'text', 'console', 'network', 'storage --values'])
      all += await does(...verb.split(' '), '--json');
    return all;
  };
  expect(await readAll()).not.toContain('c0rrect');
  await does('click', 'text=Continue');
  await does('wait', '--text', 'Signed in as');
  expect((await readAll()) + (await does('eval', 'localStorage.draft'))).not.toContain('c0rrect');
  expect(await does('eval', 'localStorage.basic')).toMatch(/^YW5hO.?••••••.?=*\n$/);
  expect(fs.readFileSync(path.join(box.env.OCTOPUS_HOME, 'journal.jsonl'), 'utf8')).not.toContain(PASSWORD);

  screen.type(CTRL.t);
  await screen.shows(/Item \[.*\]/);
  await screen.click('[Small');
  await screen.click('Large');
  await screen.shows('[Large ▾]');
  await screen.click({ y: screen.cellOf('Item [').y, x: screen.cellOf('Item [').x + 8 });
  screen.paste('Jam');
  screen.type(`s${KEY.enter}`);
  await screen.shows('Order 1 is placed');
  expect(app.orders).toMatchObject([{ item: 'Jams', size: 'l' }]);
  await screen.click('Empty');
  await screen.shows('The page asks: Empty the basket?');
  expect(await tries('text')).toMatchObject(failure(1, 'showing the user a dialog'));
  screen.type(KEY.enter);
  await screen.shows('Confirmed: true');
  await screen.click('Pay');
  await screen.shows('tab 2/2');
  await screen.click('Approve');
  await screen.shows('Paid');
  screen.type(KEY.end);
  await screen.shows('Part 1000');

  screen.type(CTRL.t);
  await does('open', `${app.url}/about`);
  await screen.shows('Be kind');
  screen.leader('d');
  await screen.exited;

  // A terminal with graphics gets the picture, and it is taken away under a dialog.
  const kitty = attach(box, { cols: 80, rows: 24, env: { TERM: 'tmux-256color' } });
  await expect.poll(kitty.received).toContain('\x1bPtmux;\x1b\x1b_Gi=1,');
  kitty.type('\x1b_Gi=1;OK\x1b\\\x1b[6;20;10t');
  await expect.poll(kitty.received).toMatch(/a=T,U=1,f=100,i=\d+,p=1,c=78,r=19,[^]*m=0;[^\x1b]*\x1b/);
  const [, id, chunks] = /[^]*a=T,U=1,f=100,i=(\d+)([^]*?m=0;[^\x1b]*)/.exec(kitty.received());
  const png = [...chunks.matchAll(/m=[01];([^\x1b]*)/g)].map(([, chunk]) => chunk).join('');
  expect(PNG.sync.read(Buffer.from(png, 'base64'))).toMatchObject({ width: 780, height: 380 });
  await kitty.shows('\u{10eeee}\u030d\u030e');
  expect(kitty.cellOf('\u{10eeee}').getFgColor()).toBe(Number(id));
  kitty.type(CTRL.l);
  await kitty.hides('\u{10eeee}');
  kitty.type(KEY.escape);
  await kitty.shows('\u{10eeee}');
  kitty.leader('d');
  await kitty.exited;
  expect(kitty.received()).toContain(`a=d,d=I,i=${id}`);

  const sixel = attach(box, { cols: 80, rows: 24 });
  await expect.poll(sixel.received).toContain('\x1b[16t');
  sixel.type('\x1b[6;20;10t\x1b[?2;0;700;1000S\x1b[?62;4;22c');
  await expect.poll(sixel.received).toMatch(/\x1b7\x1b\[4;\d+H\x1bP0;1q"1;1;700;380#/);
  expect(sixel.text()).not.toContain('Be kind');

  // A pane that is hidden no longer keeps the browser.
  await box.ok('config', 'set', 'browser_idle', '1');
  sixel.leader('c');
  // The setting counts from the next call, and the pane may have been between two.
  await does('tabs');
  await expect.poll(() => chromiumOf(box)).toEqual([]);
  // The page's storage outlasts the browser, and so must the mask.
  expect(await does('storage', '--values')).toContain('draft={"password":"••••••"}');
});

test("a team file has portals, and the run's report their pictures", async () => {
  const [app, project] = [await webApp(), teamProject()];
  const team = (url: string) => ({
    cards: { Dev: worker('octo done "$(octo portal text)"'), Web: { kind: 'portal', url, viewport: '640x480' } },
    cables: [['Dev', 'Web']],
    tasks: { look: { to: 'Dev', prompt: 'Look' } },
  });
  expect(await project.start(team('file:///etc/hosts'))).toMatchObject({
    code: 2,
    log: expect.stringContaining('http and https'),
  });
  const { code, tasks, folder, log } = await project.start(team(`${app.url}/about`));
  expect([code, tasks.look.result], log).toEqual([0, 'Terms\nBe kind.']);
  expect(PNG.sync.read(fs.readFileSync(path.join(folder, 'pictures/Web.png')))).toMatchObject({ width: 640 });
});

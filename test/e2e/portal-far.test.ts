// A portal that is cabled to an agent on an SSH server.
import fs from 'node:fs';
import path from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { agentsOnServers, withServers } from '../support/far.ts';
import { askAnnTo, typeSignIn, webApp } from '../support/portals.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { failure, theApproval } from '../support/team.ts';

test("Claude Code on a server tests that server's localhost, with the user's sign-in and its own files", async () => {
  const [app, { env, dir, model }] = [await webApp(), await agentsOnServers()];
  const box = await withServers({ alpha: { env } });
  await box.ok('new', 'agent', 'Ann', '--agent', 'claude', '--server', 'alpha', '--dir', dir);
  await box.ok('new', 'portal', 'Web');
  await box.becomes('Ann', 'idle');
  await box.ok('connect', 'Ann', 'Web');
  // Before Ann's alerts come to lie over that corner.
  await box.ok('focus', 'Web');
  const screen = attach(box);
  await screen.shows('localhost: alpha');
  expect(await askAnnTo(box, `open localhost:${app.port}`, 'fill "#secret" guess')).toContain(
    'Ask the user to sign in',
  );

  await typeSignIn(screen);
  screen.type(KEY.enter);
  await screen.shows('New order');
  const steps = ['fill "[name=item]" Tea --enter', 'wait --text "is placed"', 'screenshot done.png'];
  expect(await askAnnTo(box, ...steps)).toContain(path.join(dir, 'done.png'));
  expect(app.orders).toMatchObject([{ user: 'ana', item: 'Tea' }]);
  expect(PNG.sync.read(fs.readFileSync(path.join(dir, 'done.png')))).toMatchObject({ width: 1280, height: 800 });
  expect(JSON.stringify(model.requests)).not.toContain('c0rrect');

  const { alpha } = box.servers;
  const octo = await box.octoOn('alpha', 'Ann');
  const tries = (...args: string[]) => octo(['portal', ...args]);
  writeFile(path.join(alpha.home, 'far.txt'), 'from afar');
  expect(await tries('upload', '[type=file]', '~/far.txt')).toMatchObject({ code: 0 });
  expect(await tries('wait', '--text', 'Got far.txt (text/plain): from afar')).toMatchObject({ code: 0 });
  await tries('click', 'text=report');
  await expect.poll(async () => (await tries('downloads', 'report.csv', '~/')).code).toBe(0);
  expect(fs.readFileSync(path.join(alpha.home, 'report.csv'), 'utf8')).toBe('a,b\n');

  await box.ok('restart');
  await box.ok('portal', 'wait', '--text', 'Signed in as ana');

  // Both machines have the same loopback here, so it takes a cut to show that pages come through the server.
  alpha.reset();
  await box.becomes('Ann', 'offline');
  expect(await box.run(['portal', 'reload'])).toMatchObject(failure(1, 'on alpha, or that server is offline'));
  await box.ok('disconnect', 'Ann', 'Web');
  expect(await box.ok('portal', 'reload')).toBe(`Corner Shop · ${app.url}/\n`);

  alpha.restore();
  await box.ok('new', 'agent', 'Boss', '--command', 'sleep 600', '--server', 'alpha', '--maestro');
  const making = (await box.octoOn('alpha', 'Boss'))(['new', 'portal', 'Mine']);
  const approval = await theApproval(box);
  expect(approval.text).toContain('make the portal "Mine"');
  await box.ok('approve', approval.id);
  expect(await making).toMatchObject({ code: 0 });
});

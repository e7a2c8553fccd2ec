// What is wrong with a server, as its card shows it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withServers } from '../support/far.ts';
import { CODE, PASSWORD, startGatekeeper } from '../support/gatekeeper.ts';
import { scratchDir, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { makeKey } from '../support/sshd.ts';

test('each trouble is named on the card with its remedy, and a card on another server goes on', async () => {
  const banner = writeFile(path.join(scratchDir(), 'banner'), 'Authorised use only\n');
  const box = await withServers({
    good: {},
    bare: { without: ['curl', 'tmux'], sshd: `DisableForwarding yes\nBanner ${banner}` },
    moody: {},
  });
  const { moody, good, knownHosts } = box.servers;
  for (const name of ['good', 'bare', 'moody']) await box.ok('new', 'shell', name, '--server', name);
  const screen = attach(box, { cols: 80, rows: 24 });
  /** However it is wrapped. */
  const says = (wanted: RegExp) => expect.poll(() => screen.text().replace(/[\s│┃]+/g, ' ')).toMatch(wanted);

  await box.ok('focus', 'bare');
  await says(/not forward sockets.*AllowStreamLocalForwarding.*no curl.*Install curl.*no tmux.*Install tmux/);
  await says(/prints "Authorised use only".*interactive shell/);
  screen.type('octo list\r');
  await screen.shows('there is no curl on bare');
  await screen.hides('Install tmux');

  await box.ok('focus', 'moody');
  async function withTrouble(file: string, spoil: () => void, wanted: RegExp) {
    const mended = fs.readFileSync(file);
    spoil();
    moody.reset();
    moody.restore();
    await says(wanted);
    screen.type('x');
    await screen.shows('The card is offline. That key');
    expect(await box.ok('run', 'good', 'echo fine')).toBe('fine\n');
    fs.rmSync(`${file}.new`, { force: true });
    fs.writeFileSync(file, mended);
    await box.ok('reconnect', 'moody');
    await screen.hides('⊘ offline');
    expect(await box.ok('run', 'moody', 'echo $$')).toBe(pid);
  }
  const pid = await box.ok('run', 'moody', 'echo $$');
  const other = fs.readFileSync(`${makeKey(path.join(scratchDir(), 'other'))}.pub`);
  const allowed = `${moody.sshd.userKey}.pub`;
  await withTrouble(allowed, () => writeFile(allowed, other), /offline .*refused.*ssh-copy-id/);
  await withTrouble(
    knownHosts,
    () => writeFile(knownHosts, `[127.0.0.1]:${moody.port} ${other}`),
    /changed.*ssh-keygen/,
  );
  await withTrouble(knownHosts, () => writeFile(knownHosts, ''), /not known/);
  const octo = `${box.folderOn('moody')}/bin/octo`;
  const fillDisk = () => (writeFile(octo, ''), fs.symlinkSync('/dev/full', `${octo}.new`));
  if (process.platform === 'linux') await withTrouble(octo, fillDisk, /disk of moody is full. Free some space/);

  writeFile(path.join(good.home, 'app/far.txt'), '');
  await box.ok('focus', 'good');
  await screen.shows('▌3 good');
  screen.leader('+');
  await screen.shows('New card');
  screen.type('t');
  await screen.shows('New tree');
  screen.type(`app${KEY.enter}`);
  await screen.shows('far.txt');
  await box.ok('stop', '--all');
});

test('the screen asks about a new host key, a password and a code', async () => {
  const { jump } = await startGatekeeper();
  const box = await withServers({ guarded: { ssh: jump } });
  const screen = attach(box, { cols: 80, rows: 24 });
  await screen.shows('Ctrl+Space');
  screen.leader('+');
  await screen.shows('New card');
  screen.type('r');
  await screen.shows('Machine');
  screen.type('guarded');
  await screen.shows(/Server +guarded/);
  screen.type(KEY.enter);
  await screen.shows('SHA256:');
  screen.type('y');
  for (const [question, answer] of [
    ['Password', PASSWORD],
    ['Verification code', CODE],
  ]) {
    await screen.shows(question);
    screen.type(answer + KEY.enter);
  }
  await screen.shows('@guarded');
  expect(screen.received()).not.toContain(PASSWORD);
  await box.ok('stop', '--all');
});

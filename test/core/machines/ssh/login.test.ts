import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { problemOf } from '../../../../src/core/machines/ssh/problem.ts';
import { CODE, PASSWORD, startGatekeeper } from '../../../support/gatekeeper.ts';
import { scratchDir, writeFile } from '../../../support/scratch.ts';
import { startServers } from '../../../support/servers.ts';
import { makeKey } from '../../../support/sshd.ts';
import { openMachines, reaches, run, sh, SIZE, watch } from './harness.ts';

/** A user who gives these answers in turn. */
function user(...answers: (string | undefined)[]) {
  const asked = [];
  return { asked, prompter: async (question) => (asked.push(question), answers.shift()) };
}

/** Tries `alpha` afresh, with these lines ahead of its ssh config. */
function tryWith({ config }: { config: string }, lines: string, prompter?, env = {}) {
  const file = writeFile(path.join(scratchDir(), 'config'), `Host alpha\n${lines}\n${fs.readFileSync(config)}`);
  const machine = openMachines({ OCTOPUS_SSH_CONFIG: file, ...env }).machines.server('alpha');
  return machine.test(prompter).then(
    () => 'online',
    (error) => `${machine.link.state}: ${error.message}`,
  );
}

test('host keys: unknown, accepted, hashed, aliased, of another type, changed and revoked', async () => {
  const dir = scratchDir();
  const rsa = makeKey(path.join(dir, 'rsa'), { type: 'rsa' });
  const servers = await startServers({ alpha: { isKnown: false, sshd: `HostKey ${rsa}` } });
  const { alpha, knownHosts } = servers;
  const name = `[127.0.0.1]:${alpha.port}`;
  const keyOf = (file: string) => fs.readFileSync(`${file}.pub`, 'utf8');
  const [, fingerprint] = execFileSync('ssh-keygen', ['-lf', alpha.sshd.hostKey], { encoding: 'utf8' }).split(' ');

  expect(await tryWith(servers, '')).toContain(`needs-user: The host key of alpha is not known: ${fingerprint}`);
  expect(await tryWith(servers, '', user(undefined).prompter)).toContain('not known');
  expect(await tryWith(servers, 'StrictHostKeyChecking yes', user('yes').prompter)).toContain('add the key');
  expect(fs.readFileSync(knownHosts, 'utf8')).toBe('');
  expect(alpha.sshd.log()).not.toContain('Accepted');

  const willing = user('yes');
  expect(await tryWith(servers, 'HashKnownHosts yes', willing.prompter)).toBe('online');
  expect(willing.asked).toMatchObject([{ kind: 'confirm', lines: expect.arrayContaining([fingerprint]) }]);
  expect(fs.readFileSync(knownHosts, 'utf8')).toMatch(/^\|1\|/);
  expect(await tryWith(servers, '')).toBe('online');

  writeFile(knownHosts, '# no end of line');
  expect(await tryWith(servers, 'StrictHostKeyChecking accept-new\nHostKeyAlias nick')).toBe('online');
  expect(fs.readFileSync(knownHosts, 'utf8')).toMatch(/^nick ssh-ed25519 /m);

  writeFile(knownHosts, `\r\n${name} ${keyOf(rsa).trim()}\r\n`);
  expect(await tryWith(servers, '')).toBe('online');

  writeFile(knownHosts, `${name} ${keyOf(makeKey(path.join(dir, 'other')))}`);
  expect(await tryWith(servers, 'StrictHostKeyChecking no', user('yes').prompter)).toMatch(
    /has changed.*ssh-keygen -R/,
  );
  writeFile(knownHosts, `${name} ${keyOf(alpha.sshd.hostKey)}@revoked * ${keyOf(alpha.sshd.hostKey)}`);
  expect(await tryWith(servers, '')).toContain('revoked');
});

test('keys: refused, locked, in an agent, and two at once', async () => {
  const dir = scratchDir();
  const passphrase = 'open sesame';
  const [wrong, locked, held] = [
    makeKey(path.join(dir, 'wrong'), { passphrase }),
    makeKey(path.join(dir, 'locked'), { type: 'rsa', passphrase }),
    makeKey(path.join(dir, 'held'), { type: 'ecdsa' }),
  ];
  const allowed = writeFile(
    path.join(dir, 'allowed'),
    [locked, held].map((key) => fs.readFileSync(`${key}.pub`)).join(''),
  );
  fs.rmSync(`${locked}.pub`);
  const options = { sshd: `AuthorizedKeysFile ${allowed}`, ssh: `IdentityFile ${wrong}` };
  const servers = await startServers({ alpha: options });

  const nobody = user();
  expect(await tryWith(servers, '', nobody.prompter)).toMatch(
    /^needs-user: alpha refused the key .*wrong.*ssh-copy-id/,
  );
  expect(nobody.asked).toEqual([]);
  expect(await tryWith(servers, `IdentityFile ${locked}`)).toContain(`needs the passphrase of ${locked}`);
  expect(await tryWith(servers, `IdentityFile ${locked}\nBatchMode yes`, user(passphrase).prompter)).toContain(
    'needs the',
  );
  const forgetful = user('wrong', passphrase);
  expect(await tryWith(servers, `IdentityFile ${locked}`, forgetful.prompter)).toBe('online');
  expect(forgetful.asked.map(({ kind }) => kind)).toEqual(['secret', 'secret']);

  const env = { SSH_AUTH_SOCK: path.join(dir, 'agent') };
  const agent = spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => fs.existsSync(env.SSH_AUTH_SOCK)).toBe(true);
  execFileSync('ssh-add', ['-q', held], { env: { ...env, PATH: process.env.PATH } });
  expect(await tryWith(servers, '', undefined, env)).toBe('online');
  expect(await tryWith(servers, 'IdentitiesOnly yes', undefined, env)).toContain('refused');
  expect(
    await tryWith(servers, `IdentitiesOnly yes\nIdentityFile ${held}.pub\nIdentityAgent ${env.SSH_AUTH_SOCK}`),
  ).toBe('online');

  const strict = await startServers({
    alpha: {
      sshd: `${options.sshd}\nAuthenticationMethods publickey,publickey`,
      ssh: `IdentityFile ${locked}\nForwardAgent yes`,
    },
  });
  const machine = openMachines({ ...strict.env, ...env }).machines.server('alpha');
  await machine.test(user(passphrase).prompter);
  expect(
    (await run(machine, sh(machine, 'ssh-add -l', { SSH_AUTH_SOCK: machine.home.path('run/ssh-agent') }))).out,
  ).toContain('held');
});

test('a password and a code are asked for only when the user is there, and are kept nowhere', async () => {
  const { jump, heard } = await startGatekeeper();
  const { alpha, env } = await startServers({ alpha: { ssh: jump } });
  const { machines, home } = openMachines(env);
  const { asked, prompter } = user('yes', 'mistyped', PASSWORD, CODE, PASSWORD, undefined);
  machines.prompter = () => prompter;
  const machine = machines.get('alpha');
  await expect(machine.ready()).rejects.toThrow('not known');
  await machine.ready({ mayPrompt: true });
  expect(asked.map(({ label }) => label)).toEqual(['Trust this key?', 'Password', 'Password', 'Verification code']);
  expect(asked[3].lines.join()).not.toContain('\x1b');

  alpha.reset();
  alpha.restore();
  await reaches(machine, 'needs-user');
  expect(machine.link).toMatchObject({ cause: 'gatekeeper needs a password.' });
  await expect(machine.ready({ mayPrompt: true })).rejects.toThrow('Verification code');
  expect(heard).toEqual(['mistyped', PASSWORD, CODE, PASSWORD]);
  expect(() => execFileSync('grep', ['-rq', '-e', PASSWORD, '-e', CODE, home.root, alpha.home])).toThrow();
});

test('chains of jump hosts and a ProxyCommand carry a link, and a cut of any part ends it', async () => {
  const servers = await startServers({ alpha: { ssh: 'ProxyJump first,second' }, first: {}, second: {} });
  const { alpha, first, second, env, config } = servers;
  const machine = await openMachines(env).online('alpha');
  expect([first.connections(), second.connections(), alpha.connections()]).toEqual([1, 1, 1]);
  const cat = watch(machine.openPty(sh(machine, 'echo up; cat'), SIZE, 'cat'));
  await cat.shows('up');
  first.reset();
  await expect.poll(() => machine.link).toMatchObject({ state: 'offline', cause: expect.stringContaining('first') });
  first.restore();
  await reaches(machine, 'online');
  cat.pty.write('still here\r');
  await cat.shows('still here\nstill here');

  expect(await tryWith(servers, `ProxyCommand ssh -F ${config} -W %h:%p first`)).toBe('online');
  expect(await tryWith(servers, `ProxyCommand sh -c 'echo token expired >&2'`)).toContain('ended: token expired');
  expect(await tryWith(servers, 'ProxyJump first\nHost first\nProxyJump alpha')).toContain('circle');
  expect(await tryWith(servers, 'Prot 22')).toContain('Bad configuration option');
});

test('each thing that is wrong with a server is named with its remedy, and a dead one holds up no other', async () => {
  const { dead, full, env } = await startServers({
    dead: { ssh: 'ConnectTimeout 600' },
    full: {},
    bare: { without: ['curl', 'tmux'], sshd: 'DisableForwarding yes' },
    behind: { through: 'bare' },
    closed: { sshd: 'ForceCommand echo This account is not available' },
  });
  const { machines, online } = openMachines(env);
  dead.silence();
  machines
    .get('dead')
    .ready()
    .catch(() => {});
  const bare = await online('bare');
  expect(bare.warnings.join('\n')).toMatch(
    /AllowStreamLocalForwarding.*\n.*Install curl.*\n.*not outlive.*Install tmux/,
  );
  await expect(bare.connect({ port: dead.port })).rejects.toThrow('AllowTcpForwarding yes');
  await expect(online('behind')).rejects.toThrow('AllowTcpForwarding yes');
  await expect(online('closed')).rejects.toThrow('did not run a command: This account is not available');
  await expect(online('-oProxyCommand=x')).rejects.toThrow('is not the name of a server');
  expect(machines.get('dead').link.state).toBe('connecting');

  // Made up, since a test asks no name server.
  const unresolved = Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' });
  expect(problemOf(unresolved, 'typo').message).toContain('The host typo is unknown');

  if (process.platform !== 'linux') return;
  const machine = await online('full');
  fs.rmSync(path.join(machine.home.bin, 'octo'));
  fs.symlinkSync('/dev/full', path.join(machine.home.bin, 'octo.new'));
  full.reset();
  full.restore();
  await expect.poll(() => machine.link).toMatchObject({ cause: 'The disk of full is full.' });
  fs.rmSync(path.join(machine.home.bin, 'octo.new'));
  await reaches(machine, 'online');
});

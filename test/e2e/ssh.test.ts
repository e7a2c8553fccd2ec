// The client at the far end of a real `ssh -t`.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { OCTOPUS, PROMPT, sandbox } from '../support/sandbox.ts';
import { attach } from '../support/screen.ts';
import { makeKey, startSshd } from '../support/sshd.ts';

async function remote() {
  const box = sandbox();
  const { ssh } = await startSshd(box.env);
  async function login(env = {}) {
    const args = [...ssh('-t', '-A'), `cd ${box.project} && exec ${OCTOPUS}`];
    const screen = attach(box, { file: 'ssh', args, env, cols: 80, rows: 24 });
    await screen.shows(PROMPT);
    return screen;
  }
  return { box, login, clients: async () => (await box.json('status')).clients };
}

/** An agent that holds one key, which has this name. */
async function agentWith(box, name: string) {
  const env = { ...box.env, SSH_AUTH_SOCK: path.join(box.home, `${name}.sock`) };
  const agent = spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { env, stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => fs.existsSync(env.SSH_AUTH_SOCK)).toBe(true);
  execFileSync('ssh-add', ['-q', makeKey(path.join(box.home, name))], { env });
  return { SSH_AUTH_SOCK: env.SSH_AUTH_SOCK };
}

test('typing, resizing and copying work, and losing the link only detaches', async () => {
  const { login, clients } = await remote();
  const screen = await login();
  screen.type('kept=語$((40 + 2)); stty size\r');
  await screen.shows('20 78');
  screen.resize(60, 20);
  await screen.shows(/^╭.{58}╮$/m);
  screen.type(`stty size; printf '\\033]52;c;b2N0bw==\\a'\r`);
  await screen.shows('16 58');
  await expect.poll(screen.received).toContain('\x1b]52;c;b2N0bw==\x07');

  screen.child.kill('SIGKILL');
  await expect.poll(clients).toBe(0);
  const again = await login();
  again.type('echo $kept\r');
  await again.shows('語42');
  again.leader('d');
  expect(await again.exited).toBe(0);
});

test("cards use the newest client's forwarded agent, and the one before when that client goes", async () => {
  const { box, login, clients } = await remote();
  const first = await login(await agentWith(box, 'laptop-key'));
  const second = await login(await agentWith(box, 'phone-key'));
  const list = 'echo "$((++n)): $(ssh-add -l | cut -d" " -f3)"\r';
  second.type(list);
  await second.shows('1: phone-key');
  second.leader(`c${list}`);
  await second.shows(/shell 2[^]*1: phone-key/);

  second.child.kill('SIGKILL');
  await expect.poll(clients).toBe(1);
  first.type(list);
  await first.shows('2: laptop-key');
});

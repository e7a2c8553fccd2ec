// Host keys. `ssh-keygen -F` does the matching, so hashed names, patterns and ports mean what they mean to ssh.
import { createHash, createHmac, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { shellWord } from '../../text.ts';
import type { Environment } from '../machine.ts';
import { runTool, type HostConfig } from './config.ts';
import { LinkProblem } from './problem.ts';
import type { Ask } from './question.ts';

export interface KnownKey {
  readonly file: string;
  readonly isRevoked: boolean;
  readonly type: string;
  readonly key: string;
}

const SUPPORTED = /^(ssh-(ed25519|rsa|dss)|ecdsa-sha2-nistp\d+|rsa-sha2-\d+)$/;

export const fingerprintOf = (key: Buffer): string =>
  `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;

const typeOf = (key: Buffer) => key.toString('latin1', 4, 4 + key.readUInt32BE(0));

export async function knownKeys(config: HostConfig, env: Environment): Promise<KnownKey[]> {
  const keysIn = async (file: string) => {
    const found = await runTool('ssh-keygen', ['-F', config.keyName, '-f', file], env).catch((error: unknown) => {
      // 1 is "not found". A file that cannot be read must not make a known host look new.
      if ((error as { code?: unknown }).code === 1) return '';
      throw error;
    });
    return found.split('\n').flatMap((line) => {
      const [, marker, type, key = ''] = /^\s*(@revoked\s+)?[^#@\s]\S*\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      return type ? { file, isRevoked: Boolean(marker), type, key } : [];
    });
  };
  const files = [...config.userKnownHosts, ...config.globalKnownHosts].filter((file) => fs.existsSync(file));
  return (await Promise.all(files.map(keysIn))).flat();
}

/** The types that are known come first, or a host with several keys would show one that we have never seen. */
export function hostKeyOrder(config: HostConfig, known: readonly KnownKey[]): string[] {
  const isKnown = (algorithm: string) =>
    Number(known.some(({ type, isRevoked }) => !isRevoked && type === algorithm.replace(/^rsa-.*/, 'ssh-rsa')));
  return config.hostKeyAlgorithms.filter((one) => SUPPORTED.test(one)).sort((a, b) => isKnown(b) - isKnown(a));
}

function remember({ userKnownHosts: [file], keyName, hashesKnownHosts }: HostConfig, key: Buffer): void {
  if (!file) return;
  const salt = randomBytes(20);
  const hashed = `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(keyName).digest('base64')}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const gap = fs.existsSync(file) && /[^\n]$/.test(fs.readFileSync(file, 'latin1')) ? '\n' : '';
  const line = `${hashesKnownHosts ? hashed : keyName} ${typeOf(key)} ${key.toString('base64')}\n`;
  fs.appendFileSync(file, gap + line, { mode: 0o600 });
}

/** Resolves if the key may be trusted. */
export async function checkHostKey(config: HostConfig, known: readonly KnownKey[], key: Buffer, ask?: Ask) {
  const { alias, keyName, newKeys } = config;
  const fingerprint = fingerprintOf(key);
  const same = known.filter((one) => one.key === key.toString('base64'));
  const revoked = same.find(({ isRevoked }) => isRevoked);
  if (revoked) {
    const reason = `The host key of ${alias} is marked as revoked in ${revoked.file}.`;
    throw new LinkProblem(reason, 'Ask whoever runs the server for a new key.', true);
  }
  if (same.length > 0) return;
  const other = known.find(({ isRevoked }) => !isRevoked);
  if (other) {
    throw new LinkProblem(
      `The host key of ${alias} has changed: it is now ${fingerprint}. Someone may be listening in.`,
      `If you know why it changed, run: ssh-keygen -R ${shellWord(keyName)} -f ${shellWord(other.file)}`,
      true,
    );
  }
  const unknown = `The host key of ${alias} is not known: ${fingerprint}.`;
  if (newKeys === 'refuse') {
    throw new LinkProblem(unknown, 'Your ssh config has StrictHostKeyChecking yes: add the key to known_hosts.', true);
  }
  if (newKeys === 'ask') {
    const lines = [`You have not connected to ${keyName} before.`, `Its ${typeOf(key)} key is`, fingerprint];
    const answer = await ask?.({ kind: 'confirm', title: `New host ${alias}`, lines, label: 'Trust this key?' });
    if (answer !== 'yes') {
      throw new LinkProblem(
        unknown,
        `To decide, open one of its cards or run "octopus servers test" in a terminal.`,
        true,
      );
    }
  }
  try {
    remember(config, key);
  } catch {
    // As with ssh, a known_hosts that cannot be written only means being asked again.
  }
}

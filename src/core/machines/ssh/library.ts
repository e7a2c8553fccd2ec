// The entry of dist/ssh2.cjs, a bundle of its own so that the server starts without it.
import ssh2 from 'ssh2';
// @ts-expect-error ssh2 does not publish this class.
import { SFTP } from 'ssh2/lib/protocol/SFTP.js';

/** A server's first packet, after its length: the type VERSION, and the number 3. */
const VERSION = Buffer.from([2, 0, 0, 0, 3]);

interface Parser {
  noise?: Buffer | null;
  push: (this: Parser, data: Buffer | null) => void;
}

// sshd starts its SFTP server through the login shell, so whatever an rc file prints comes first.
const parser = (SFTP as { prototype: Parser }).prototype;
const { push } = parser;
parser.push = function (data) {
  if (data === null || this.noise === null) return push.call(this, data);
  const seen = Buffer.concat([this.noise ?? Buffer.alloc(0), data]);
  const at = seen.indexOf(VERSION, 4);
  this.noise = at < 0 ? seen.subarray(-8) : null;
  if (at >= 0) push.call(this, seen.subarray(at - 4));
};

export const { Client, utils, createAgent, BaseAgent } = ssh2;

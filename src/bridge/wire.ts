// The protocol on the socket, shaped so that a POSIX shell and curl can speak it (see bin/octo).
//
// A call is the body of `POST /v1/call`: fields that each end in NUL.
//   program, secret, folder, mode, N, then N arguments, then what `mode` announces.
// The mode's letters: `t` standard input is a terminal; `o` so is standard output;
//   `v` NAME=value fields follow; `i` standard input follows, then NUL and END_MARK.
// The answer is lines: `o` or `e` with escaped output, `i` with a byte limit or `v` to call again with that,
//   `x` with the exit code, and empty lines that let the client notice that it has been killed. The first is `n` with
//   a name for the call: curl outlives a killed script, and posting the name to `/v1/lost` hands the answer back.
// From a server, a call may be repeated after a cut: see far/held-call.ts.
import { Failure } from '../core/failure.ts';
import type { Call } from './call.ts';

export const PROTOCOL = 'v1';
/** Without it, the half-sent input of a killed client would be taken for the whole. */
const END_MARK = '\0octo-end-of-input';
/** A shell reads a line a byte at a time, and its printf takes it as one argument. */
const FRAME_BYTES = 2048;
/** More than a system lets a program be given. Each takes far more memory here than on the wire. */
const MOST_FIELDS = 500_000;

export type CallFields = Pick<
  Call,
  'program' | 'secret' | 'server' | 'cwd' | 'args' | 'env' | 'stdin' | 'printsToTerminal'
>;

export function encodeCall({ program, secret, cwd, args, env, stdin, printsToTerminal }: CallFields): Buffer {
  const hasInput = typeof stdin !== 'string';
  const mode = `${stdin === 'terminal' ? 't' : ''}${printsToTerminal ? 'o' : ''}${hasInput ? 'i' : env ? 'v' : ''}`;
  const variables = hasInput ? [] : Object.entries(env ?? {}).map(([name, value]) => `${name}=${value}`);
  const head = Buffer.from([program, secret, cwd, mode, args.length, ...args, ...variables, ''].join('\0'));
  return hasInput ? Buffer.concat([head, stdin, Buffer.from(END_MARK)]) : head;
}

export function decodeCall(body: Buffer): CallFields {
  const malformed = () => new Failure('usage', 'The call was cut short or malformed, and nothing was done.');
  let [at, fields] = [0, 0];
  const field = () => {
    if (++fields > MOST_FIELDS)
      throw new Failure('usage', `A call has at most ${MOST_FIELDS} words, and nothing was done.`);
    const end = body.indexOf(0, at);
    if (end < 0) throw malformed();
    return body.toString('utf8', at, (at = end + 1) - 1);
  };
  const [program, secret, cwd, mode, count] = [field(), field(), field(), field(), Number(field())];
  if ((program !== 'octo' && program !== 'octopus') || !Number.isInteger(count) || count < 0 || count > body.length)
    throw malformed();
  const args = Array.from({ length: Math.min(count, MOST_FIELDS) }, field);
  const call = { program, secret, cwd, args, printsToTerminal: mode.includes('o') } as const;
  if (mode.includes('i')) {
    const end = body.length - END_MARK.length;
    if (end < at || body.toString('latin1', end) !== END_MARK) throw malformed();
    return { ...call, stdin: body.subarray(at, end) };
  }
  const variables: [string, string][] = [];
  while (at < body.length) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(field()) ?? [];
    if (name) variables.push([name, value]);
  }
  const stdin = mode.includes('t') ? 'terminal' : 'unread';
  return { ...call, stdin, ...(mode.includes('v') && { env: Object.fromEntries(variables) }) };
}

/** Output as lines for `printf %b`. Only ASCII crosses, since shells differ in how they read anything else. */
export function encodeOutput(stream: 'o' | 'e', data: string | Uint8Array): string {
  const bytes = Buffer.from(data);
  const escape = (byte: string) =>
    byte === '\\' ? '\\\\' : byte === '\n' ? '\\n' : `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  let lines = '';
  for (let at = 0; at < bytes.length; at += FRAME_BYTES) {
    lines += `${stream}${bytes.toString('latin1', at, at + FRAME_BYTES).replace(/[^ -[\]-~]/g, escape)}\n`;
  }
  return lines;
}

export function decodeOutput(line: string): Buffer {
  const unescape = (_: string, code: string) =>
    code === '\\' ? '\\' : code === 'n' ? '\n' : String.fromCharCode(parseInt(code, 8));
  return Buffer.from(line.slice(1).replace(/\\(\\|n|0[0-7]{3})/g, unescape), 'latin1');
}

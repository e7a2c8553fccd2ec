// `octo` on a machine with no curl. It does what bin/octo does.
import readline from 'node:readline';
import { text } from 'node:stream/consumers';
import { messageOf } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import { bridgeGone, callFields, post, readStdin, sendCall } from './call.ts';
import { connect } from './connection.ts';

const HOOK_TIMEOUT_MS = 5000;
const LAST_ANSWERS_MS = 1000;

export async function octo(home: Home, args: readonly string[]): Promise<number> {
  const open = async () => (await connect(home)) ?? Promise.reject(bridgeGone());
  const fields = callFields(home, 'octo', args);

  if (args[0] === 'hook') {
    if (args[1] !== 'held') setTimeout(() => process.exit(0), HOOK_TIMEOUT_MS).unref();
    const answer: Uint8Array[] = [];
    const call = { ...fields, stdin: await readStdin(Infinity) };
    const code = await sendCall(open, call, (_, data) => void answer.push(data)).catch(() => 1);
    if (code === 0) process.stdout.write(Buffer.concat(answer));
    return 0;
  }
  if (args[0] !== 'mcp') return sendCall(open, fields);

  async function relay(line: string): Promise<string> {
    try {
      return await text(
        await post(await open(), 'mcp', { ...fields, args: [String(process.pid)], stdin: Buffer.from(line) }),
      );
    } catch (error) {
      const { id } = JSON.parse(line) as { id?: unknown };
      return id === undefined
        ? ''
        : JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32000, message: messageOf(error) } });
    }
  }
  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (line.trim()) relay(line).then((answer) => answer && console.log(answer), console.error);
  }
  // Exiting closes the connections, which ends the calls that still wait.
  setTimeout(() => process.exit(0), LAST_ANSWERS_MS).unref();
  return 0;
}

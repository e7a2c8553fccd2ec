import { once } from 'node:events';
import fs from 'node:fs';
import type { Call } from '../bridge/call.ts';
import { printResult } from '../bridge/output.ts';
import { parse, readInput } from '../bridge/parse.ts';
import { Failure } from '../core/failure.ts';
import type { Home } from '../core/home.ts';
import { TABLE } from '../table.ts';
import { callFields } from './call.ts';

/** Runs help, or another command that needs no server, when none is running. */
export async function runLocally(home: Home, args: readonly string[]): Promise<number> {
  const parsed = parse(TABLE, args, 'octopus');
  const { command, words } = parsed;
  if (words.help) return runLocally(home, ['help', command.name]);
  const needsServer = (): never => {
    throw new Failure('usage', `"${command.name}" needs the server. Put its options after its name.`);
  };
  const call: Call = {
    ...callFields(home, 'octopus', args),
    signal: new AbortController().signal,
    out: async (data) => void (process.stdout.write(data) || (await once(process.stdout, 'drain'))),
    err: (text) => process.stderr.write(text),
  };
  const json = words.json !== undefined;
  const stdin = () => (call.stdin === 'terminal' ? undefined : fs.readFileSync(0));
  const input = readInput(parsed, { card: needsServer, onlyCard: needsServer, stdin }, 'octopus');
  const result = command.local
    ? await command.local(input, { home, table: TABLE, call, json, caller: null })
    : needsServer();
  return printResult(command, result, call, json);
}

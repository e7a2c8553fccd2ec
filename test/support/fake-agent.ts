import fs from 'node:fs';
import path from 'node:path';
import { shellWord } from '../../src/core/text.ts';
import { scratchDir } from './scratch.ts';

/** The command line of a scripted agent, and what it has seen so far. `fake-agent.js` lists its flags and steps. */
export function fakeAgent(...flags: string[]) {
  const log = path.join(scratchDir(), 'log');
  const logged = (field: string) =>
    (fs.existsSync(log) ? fs.readFileSync(log, 'utf8') : '')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line)[field])
      .filter((value) => value !== undefined);
  const program = path.join(import.meta.dirname, 'fake-agent.js');
  return {
    command: [process.execPath, program, '--log', log, ...flags].map(shellWord).join(' '),
    /** The arguments of each start. */
    starts: (): string[][] => logged('started'),
    bytes: (): string => logged('bytes').join(''),
    submitted: (): string[] => logged('submitted'),
    /** The keys that answered its dialogs. */
    answers: (): string[] => logged('answered'),
    holds: (): number => logged('holding').length,
    release: () => fs.writeFileSync(`${log}.release`, ''),
  };
}

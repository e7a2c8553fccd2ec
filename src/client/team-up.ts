import tty from 'node:tty';
import { parseArgs } from 'node:util';
import type { Home } from '../core/home.ts';
import { attach } from './attach.ts';
import { secretFor } from './call.ts';

/** What follows `team up`: a terminal outside Octopus attaches to the team's workspace. */
export async function showTeam(home: Home, args: string[]): Promise<number> {
  const options = { workspace: { type: 'string', short: 'w' }, set: { type: 'string' } } as const;
  const { workspace, detach, json } = parseArgs({ args, options, strict: false }).values;
  if (detach || json || secretFor(home) || !tty.isatty(0) || !tty.isatty(1)) return 0;
  return attach(home, ['attach', ...(workspace ? [`--workspace=${workspace}`] : [])]);
}

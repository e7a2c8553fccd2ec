// Each headless run has a state folder of its own inside the user's, where `attach --run` finds it.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../../core/failure.ts';
import { Home } from '../../core/home.ts';
import { quoted } from '../../core/text.ts';
import { connect } from '../connection.ts';

const FOLDER = 'team-runs';
export const PID_FILE = 'run.pid';
/** What the user has set up for the desk holds in a run too. */
const SHARED = ['config.toml', 'agents', 'mcp.json', 'drivers'];

export const newRunId = (): string => randomBytes(4).toString('hex');

export function makeRunHome(own: Home, id: string): Home {
  const home = new Home(own.path(FOLDER, id), true);
  fs.mkdirSync(own.path(FOLDER), { recursive: true, mode: 0o700 });
  fs.mkdirSync(home.root, { mode: 0o700 });
  fs.writeFileSync(home.path(PID_FILE), String(process.pid));
  process.on('exit', () => fs.rmSync(home.root, { recursive: true, force: true, maxRetries: 3 }));
  for (const name of SHARED) if (fs.existsSync(own.path(name))) fs.symlinkSync(own.path(name), home.path(name));
  return home;
}

/** The workspace of every run, so that it is found from any folder. */
export const WORKSPACE = 'team-run';

export const runHomes = (own: Home): Home[] =>
  (fs.existsSync(own.path(FOLDER)) ? fs.readdirSync(own.path(FOLDER)) : []).map((id) => new Home(own.path(FOLDER, id)));

export async function findRunHome(own: Home, id: string): Promise<Home> {
  const running: Home[] = [];
  for (const home of runHomes(own)) if ((await connect(home))?.destroy()) running.push(home);
  const ids = running.map(({ root }) => path.basename(root));
  const found = running[ids.indexOf(id.toLowerCase())];
  if (found) return found;
  const others = ids.length > 0 ? `These are: ${ids.join(', ')}.` : '"octopus team run" prints the id as it starts.';
  throw new Failure('failed', `no run ${quoted(id)} is under way. ${others}`);
}

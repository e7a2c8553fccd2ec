// Takes Octopus's own files out of its home. OCTOPUS_HOME may name a folder that holds other things too.
import fs from 'node:fs';
import { Failure, hasCode } from './failure.ts';
import type { Home } from './home.ts';
import { LINK_FOLDER } from './link.ts';
import { FORMATS } from './store/formats.ts';

const INSTALLED = {
  bin: /^(octo|octopus|\.octo-without-curl)$/,
  run: /^(octopus\.sock|server-.*\.(sock|cache)|lock\.\d+|client-\d+\.\w+|ssh-agent|quick)$/,
};
const STORED = [
  ...FORMATS.map(({ folder }) => folder),
  ...['notes', 'drawings', 'cards', 'profiles', 'browser', 'consents', 'state', 'welcomed', '.DS_Store', 'transcripts'],
  ...['config.toml', 'drivers', 'agents', 'mcp.json', LINK_FOLDER, 'outside'],
  ...['journal.jsonl', 'journal.jsonl.1', 'server.log', 'server.cache'],
];

const entriesOf = (dir: string) =>
  fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(dir) : [];

export function removeIfEmpty(dir: string): void {
  try {
    fs.rmdirSync(dir);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error;
  }
}

/** A server has run here, or Link's client was set up, which needs none. */
const wasUsed = (home: Home) =>
  [['journal.jsonl'], [LINK_FOLDER, 'run']].some((parts) => fs.existsSync(home.path(...parts))) ||
  entriesOf(home.path('state')).some((name) => name.startsWith('last-good-'));

/** In a shared folder, `notes` or `state` might be somebody else's. */
export function checkPurgeable(home: Home): void {
  const foreign = entriesOf(home.root).filter((name) => !(name in INSTALLED) && !STORED.includes(name));
  for (const [folder, ours] of Object.entries(INSTALLED)) {
    foreign.push(...entriesOf(home.path(folder)).flatMap((name) => (ours.test(name) ? [] : `${folder}/${name}`)));
  }
  const [first = wasUsed(home) ? undefined : entriesOf(home.root)[0]] = foreign;
  if (first === undefined) return;
  throw new Failure(
    'failed',
    `${home.path(first)} may not be Octopus's, so --purge is refused. Delete what you want by hand.`,
  );
}

export function removeOwnFiles(home: Home, withData: boolean): void {
  if (!wasUsed(home)) return;
  const remove = (...parts: string[]) => fs.rmSync(home.path(...parts), { recursive: true, force: true });
  for (const [folder, ours] of Object.entries(INSTALLED)) {
    for (const name of entriesOf(home.path(folder))) if (ours.test(name)) remove(folder, name);
    removeIfEmpty(home.path(folder));
  }
  if (withData) for (const name of STORED) remove(name);
  removeIfEmpty(home.root);
}

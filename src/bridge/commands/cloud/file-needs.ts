// The folder rule, for the files that gcloud would open on an agent's behalf.
import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../../../core/failure.ts';
import { outOfBounds, riskyWrite, type Bounds } from '../../../core/files/folder-rule.ts';
import { realPath } from '../../../core/files/paths.ts';
import { LOCAL, type Environment } from '../../../core/machines/machine.ts';
import type { Need } from '../../../core/operations/job.ts';
import { quoted } from '../../../core/text.ts';
import type { FileUse } from '../../../portals/gcloud/local-files.ts';
import { callerBounds, needTo, type CardContext } from '../../caller-files.ts';

const MOST_ENTRIES = 100_000;
const WILDCARD = /(?<![^/])[^/]*[*?[].*/s;

/** Some of gcloud's arguments take `~` and variables, and some do not. `..` is left for the system, which follows links first. */
function meaningsOf(typed: string, dir: string, env: Environment): string[] {
  const expanded = typed
    .replace(/\$\{?(\w+)\}?/g, (whole, name: string) => env[name] ?? whole)
    .replace(/^~([\w-]*)(?=\/|$)/, (_, user) => (user ? `${env.HOME}/../${user}` : (env.HOME ?? '/')));
  return [...new Set([typed, expanded])].map((one) => (path.isAbsolute(one) ? one : `${dir}/${one}`));
}

/** A word that only may be a file counts if it is one, or if it is a path into a folder that is there. */
const isLikelyFile = (typed: string, file: string) =>
  fs.existsSync(file) || (typed.includes('/') && fs.existsSync(path.dirname(file)));

const isFolder = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();

/** gcloud follows links when it sends a folder. */
async function linkOutOf(root: string, bounds: Bounds): Promise<string | undefined> {
  const folders = new Set([root]);
  let seen = 0;
  for (const folder of folders) {
    for (const entry of await fs.promises.readdir(folder, { withFileTypes: true })) {
      if (++seen > MOST_ENTRIES) return 'too many files to check where their links lead';
      if (entry.isFile()) continue;
      const file = realPath(path.join(folder, entry.name));
      const why = outOfBounds(bounds, file);
      if (why) return `a link in it leads to ${quoted(file)}`;
      if (isFolder(file)) folders.add(file);
    }
  }
  return undefined;
}

async function whyAsk({ use, isOpenEnded, names = [] }: FileUse, file: string, bounds: Bounds) {
  const why = outOfBounds(bounds, file);
  if (why) return why;
  if (use === 'maybe') return riskyWrite({ ...bounds, isReadOnly: false }, [file]);
  if (use !== 'write') {
    const risk = use === 'remove' ? riskyWrite(bounds, [file]) : undefined;
    return risk ?? (isFolder(file) ? linkOutOf(file, bounds) : undefined);
  }
  if (isOpenEnded) return 'the cloud names the files';
  const files = [file, ...(isFolder(file) ? names.map((name) => realPath(`${file}/${name}`)) : [])];
  return riskyWrite(bounds, files) ?? files.map((one) => outOfBounds(bounds, one)).find(Boolean);
}

export async function fileNeeds(
  uses: readonly FileUse[],
  { dir, env }: { dir: string; env: Environment },
  context: CardContext,
): Promise<Need[]> {
  if (uses.some(({ path, use }) => path === '-' && use === 'read'))
    throw new Failure('usage', 'gcloud gets no standard input here. Put the data in a file, and name that.');
  const named = uses.filter(({ path }) => path !== '-');
  if (named.length === 0) return [];
  const isHere = context.caller.machine === LOCAL;
  const definite = named.find(({ use }) => use !== 'maybe');
  if (!isHere && definite) {
    throw new Failure(
      'refused',
      `gcloud runs on the machine where Octopus does, so it cannot use your ${quoted(definite.path)}. Use a gs:// address, or - for its output.`,
    );
  }
  const bounds = isHere ? await callerBounds(context) : undefined;
  const needs = new Map<string, Need[]>();
  for (const use of named) {
    // A pattern reaches what the folder before it holds, unless it climbs out again.
    const [pattern = ''] = (use.use === 'read' || use.use === 'remove' ? WILDCARD.exec(use.path) : undefined) ?? [];
    const typed = pattern.includes('..') ? '/' : use.path.slice(0, use.path.length - pattern.length);
    for (const meant of meaningsOf(typed, dir, env)) {
      if (use.use === 'maybe' && !isLikelyFile(typed, meant)) continue;
      const file = realPath(meant);
      const why = bounds ? await whyAsk(use, file, bounds) : 'on the machine where Octopus runs';
      const verb = use.use === 'maybe' ? 'open' : use.use;
      const need = needTo(
        verb === 'write' || verb === 'remove' ? 'write' : 'read',
        file,
        why,
        `gcloud may ${verb} ${quoted(file)}`,
      );
      if (!needs.get(file)?.length) needs.set(file, need);
    }
  }
  return [...needs.values()].flat();
}

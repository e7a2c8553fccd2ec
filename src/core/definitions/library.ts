// Where definitions are found. They are read at each use, so a change counts at once and nothing is watched.
import fs from 'node:fs';
import path from 'node:path';
import { didYouMean } from '../canvas/names.ts';
import { Failure, hasCode, messageOf } from '../failure.ts';
import { dotEnvOf } from '../files/dot-env.ts';
import { typedPath, upToGitRoot } from '../files/paths.ts';
import { readSmallFile } from '../files/small-text.ts';
import type { Home } from '../home.ts';
import type { Environment } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import { parseDefinition, slugOf, type Definition } from './parse.ts';

export interface Place {
  readonly home: Home;
  /** A folder of the project. */
  readonly dir: string;
  readonly env: Environment;
}

export interface Library {
  readonly definitions: readonly Definition[];
  /** A sentence for each file that is not used. */
  readonly problems: readonly { readonly path: string; readonly text: string }[];
}

function namedFolders({ dir, env }: Place): string[] {
  const listed = (base: string, list = '') =>
    list.split(':').flatMap((one) => (one.trim() ? [typedPath(one.trim(), base, env.HOME)] : []));
  if (env.AGENT_DIRS) return listed(dir, env.AGENT_DIRS);
  return (
    upToGitRoot(dir)
      .map((folder) => listed(folder, dotEnvOf(folder).AGENT_DIRS))
      .find((all) => all.length > 0) ?? []
  );
}

/** `NAME/AGENT.md` and `NAME.md`. Claude Code's own folders may hold further folders of the second kind. */
function filesIn(folder: string, depth: number): string[] {
  let names: string[];
  try {
    names = fs
      .readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
  const own = names.find((name) => name.toLowerCase() === 'agent.md');
  if (own) return [path.join(folder, own)];
  return names.flatMap((name) => {
    if (/\.md$/i.test(name)) return /^readme\b/i.test(name) ? [] : [path.join(folder, name)];
    return depth > 0 ? filesIn(path.join(folder, name), depth - 1) : [];
  });
}

export function loadLibrary(place: Place): Library {
  const { home, dir, env } = place;
  const problems: { path: string; text: string }[] = [];
  function attempt<T>(file: string, read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      problems.push({ path: file, text: `${file} was not loaded: ${messageOf(error)}.` });
      return [];
    }
  }
  const named = attempt(path.join(dir, '.env'), () => namedFolders(place));
  for (const folder of named.filter((one) => !fs.existsSync(one)))
    problems.push({ path: folder, text: `AGENT_DIRS names ${folder}, which does not exist.` });
  const inProject = (tool: string) => upToGitRoot(dir).map((folder) => path.join(folder, tool, 'agents'));
  const claudeHome = env.CLAUDE_CONFIG_DIR || (env.HOME && path.join(env.HOME, '.claude'));
  const folders = [...named, ...inProject('.octo'), home.path('agents'), ...inProject('.claude')];
  if (claudeHome) folders.push(path.resolve(dir, claudeHome, 'agents'));

  const bySlug = new Map<string, Definition>();
  for (const file of new Set(folders.flatMap((folder) => attempt(folder, () => filesIn(folder, 2))))) {
    for (const definition of attempt(file, () => [parseDefinition(readSmallFile(file) ?? '', file)])) {
      const first = bySlug.get(slugOf(definition.name));
      if (!first) bySlug.set(slugOf(definition.name), definition);
      else
        problems.push({
          path: file,
          text: `${file} is not used: the name ${quoted(first.name)} is taken by ${first.path}.`,
        });
    }
  }
  return { definitions: [...bySlug.values()], problems };
}

export function findDefinition(name: string, place: Place): Definition {
  const { definitions, problems } = loadLibrary(place);
  const slug = slugOf(name);
  const found = definitions.find((one) => slugOf(one.name) === slug);
  if (found) return found;
  const broken = problems.find((one) => slugOf(path.basename(one.path.replace(/(?:\/agent)?\.md$/i, ''))) === slug);
  const near = didYouMean(
    name,
    definitions.map((one) => one.name),
  );
  throw new Failure(
    'usage',
    broken?.text ?? `There is no agent definition ${quoted(name)}.${near} "octopus agents list" shows them.`,
  );
}

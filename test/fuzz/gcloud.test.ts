// The classifier, on lines made from the real gcloud's own table. gcloud itself is not run.
import fc from 'fast-check';
import { beforeAll, describe, expect } from 'vitest';
import { readCommandLine } from '../../src/portals/gcloud/command-line.ts';
import { readTree, type Branch } from '../../src/portals/gcloud/command-tree.ts';
import { sdkRootOf } from '../../src/portals/gcloud/installation.ts';
import { fileUses } from '../../src/portals/gcloud/local-files.ts';
import { verdictOn } from '../../src/portals/gcloud/verdict.ts';
import { GCLOUD } from '../support/google.js';
import { fuzz } from './fuzzing.ts';

const root = GCLOUD && sdkRootOf(GCLOUD);
const WORDS = [
  'list',
  'describe',
  'help',
  'version',
  'config',
  'get-value',
  'topic',
  'beta',
  'delete',
  '--',
  '-',
  '',
  '-1',
  '-q',
  '-h',
  '--help',
  '--x',
  '--format',
  '--project=',
  'a b',
  '__proto__',
  'constructor',
];
const edit = fc.record({
  kind: fc.constantFrom('word', 'own flag', 'any flag', 'flag with value', 'drop', 'swap', 'respell'),
  place: fc.nat(),
  which: fc.nat(),
});

describe.skipIf(!root)('with gcloud installed', () => {
  let tree: Branch;
  let commands: { path: string[]; flags: string[] }[];
  const commandsIn = ({ commands, flags }: Branch, path: string[]): typeof commands =>
    Object.keys(commands).length === 0
      ? [{ path, flags: Object.keys(flags) }]
      : Object.entries(commands).flatMap(([name, branch]) => commandsIn(branch, [...path, name]));
  const effectOf = (args: readonly string[]) => verdictOn(readCommandLine(args, tree)).effect;

  beforeAll(async () => {
    tree = await readTree(root);
    commands = commandsIn(tree, []);
  });

  /** The commands that some of these words, in their order, could name: whatever gcloud makes of the flags. */
  const namedIn = (args: readonly string[], branch = tree, path: string[] = []): string[][] =>
    Object.keys(branch.commands).length === 0
      ? [path]
      : args.flatMap((word, at) => {
          const name = word.replaceAll('_', '-');
          return Object.hasOwn(branch.commands, name)
            ? namedIn(args.slice(at + 1), branch.commands[name], [...path, name])
            : [];
        });

  fuzz(
    'gcloud: a line that passes as a read starts with a command that reads, or can name no other',
    fc.tuple(fc.nat(), fc.array(edit, { maxLength: 5 })),
    ([chosen, edits]) => {
      const { path, flags } = commands[chosen % commands.length];
      const given = [...path];
      for (const { kind, place, which } of edits) {
        const [at, pick] = [place % (given.length + 1), (all: string[]) => all[which % all.length] ?? '--quiet'];
        if (kind === 'word') given.splice(at, 0, pick(WORDS));
        if (kind === 'own flag') given.splice(at, 0, pick(flags));
        if (kind === 'any flag') given.splice(at, 0, pick(Object.keys(tree.flags)));
        if (kind === 'flag with value') given.splice(at, 0, pick(Object.keys(tree.flags)), pick(WORDS));
        if (kind === 'drop') given.splice(at, 1);
        if (kind === 'swap') given.splice(which % given.length, 0, ...given.splice(at, 1));
        if (kind === 'respell' && given[at])
          given[at] = which % 2 ? given[at].replace(/\b-/g, '_') : given[at].toUpperCase();
      }
      const line = readCommandLine(given, tree);
      const spelled = (args: readonly string[]) => args.map((word) => word.replaceAll('_', '-')).sort();
      expect(spelled(line.args)).toEqual(spelled(given));
      for (const { path } of fileUses(line)) expect(typeof path).toBe('string');
      if (verdictOn(line).effect !== 'read') return;
      // No flag can take a word that stands before it: in "artifacts docker", gcloud never sees the command "docker".
      const leading = line.args.filter((_, at) => !line.args.slice(0, at + 1).some((word) => word.startsWith('-')));
      const named = namedIn(line.args).filter((one) =>
        one.every((word, at) => word === (leading[at]?.replaceAll('_', '-') ?? word)),
      );
      const first = named.find((one) => one.every((word, at) => word === line.args[at]));
      // After a flag that takes a value, a word is that value.
      const isValue = (word: string) =>
        line.flags.some(({ name, value }) => value?.replaceAll('_', '-') === word && tree.flags[name] !== 'bool');
      const candidates = first ? [first] : named.filter((one) => !one.some(isValue));
      for (const command of candidates) expect(effectOf(command), line.args.join(' ')).toBe('read');
    },
    3000,
  );
});

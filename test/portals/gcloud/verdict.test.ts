// The classifier, against the command tree and the sources of the real gcloud.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { readCommandLine } from '../../../src/portals/gcloud/command-line.ts';
import { readTree, TRACKS, type Branch } from '../../../src/portals/gcloud/command-tree.ts';
import { sdkRootOf } from '../../../src/portals/gcloud/installation.ts';
import { fileUses } from '../../../src/portals/gcloud/local-files.ts';
import { EFFECTS, verdictOn } from '../../../src/portals/gcloud/verdict.ts';
import { GCLOUD } from '../../support/google.js';
import { examples } from '../../support/skills.ts';

const root = GCLOUD && sdkRootOf(GCLOUD);

describe.skipIf(!root)('with gcloud installed', () => {
  let tree: Branch;
  let commands: string[][];
  const pathsIn = ({ commands }: Branch, above: string[]): string[][] =>
    Object.keys(commands).length === 0
      ? [above]
      : Object.entries(commands).flatMap(([name, branch]) => pathsIn(branch, [...above, name]));
  const effectOf = (args: string[]) => verdictOn(readCommandLine(args, tree)).effect;
  const having = (effect: string) => commands.filter((command) => effectOf(command) === effect);
  const untracked = (command: string[]) => (TRACKS.includes(command[0]) ? command.slice(1) : command);

  beforeAll(async () => {
    tree = await readTree(root);
    commands = pathsIn(tree, []);
  });

  /** What gcloud itself says of a command: its Python, or the YAML that declares it. */
  function sourceOf(command: string[]) {
    const file = untracked(command).join('/').replaceAll('-', '_');
    const stem = path.join(root, 'lib/surface', file);
    const partials = path.join(path.dirname(stem), '_partials', `_${path.basename(stem)}`);
    return [`${stem}.py`, `${stem}.yaml`, ...['ga', 'beta', 'alpha'].map((track) => `${partials}_${track}.yaml`)]
      .filter((file) => fs.existsSync(file))
      .map((file) => fs.readFileSync(file, 'utf8'))
      .join('\n');
  }

  const DELETES = /\(\s*base\.DeleteCommand|^\s+method: (delete|destroy|purge)\b|\.Delete\(/m;
  const GRANTS = /^\s+method: setIamPolicy|\.SetIamPolicy\(/m;
  const CHANGES =
    /\(\s*base\.(Create|Update|Restore|Import)Command|^\s+method: (create|patch|update|insert)\b|(?<!registry|REGISTRY|parser|Registry\(\w*\))\.(Create|Patch|Update|Insert)\(/m;
  const YIELDS =
    /^\s+method: (access|generate\w*(Token|Key)|getKeyString|getAuthString)\b|\.Generate\w*Token\(|GetFreshAccessToken/m;
  const namesOf = (paths: string[][], ...signs: RegExp[]) =>
    [...new Set(paths.map((command) => untracked(command).join(' ')))].filter((name) => {
      const source = sourceOf(name.split(' '));
      return signs.some((sign) => sign.test(source));
    });

  test('the older "config get-value" reads', () => {
    const lines = ['config get-value project', '--quiet beta config get-value project', '--quiet get-value config x'];
    expect(lines.map((line) => effectOf(line.split(' ')))).toEqual(['read', 'read', 'refused']);
  });

  test('nothing that changes state or yields a credential passes as reading', () => {
    const reading = having('read');
    expect(reading.length).toBeGreaterThan(3000);
    // A few groups are other names for those that have the source.
    expect(reading.filter((command) => !sourceOf(command)).length).toBeLessThan(reading.length / 20);
    // These only get, though their class is that of commands that change.
    const misnamed =
      /^(ai-platform operations wait|(monitoring policies conditions|managed-kafka schema-registries( subject)?) describe)$/;
    expect(namesOf(reading, DELETES, GRANTS, CHANGES, YIELDS).filter((name) => !misnamed.test(name))).toEqual([]);
  });

  test('nothing that deletes, grants or yields a credential passes as a change', () => {
    expect(namesOf(having('change'), DELETES, GRANTS, YIELDS)).toEqual([]);
    // The signs do find such commands.
    for (const [effect, sign] of [
      ['delete', DELETES],
      ['iam', GRANTS],
      ['secret', YIELDS],
      ['change', CHANGES],
    ] as const)
      expect(namesOf(having(effect), sign), effect).not.toEqual([]);
  });

  test('flags, their order or a resource named list never make a verdict milder', () => {
    const flags = ['--quiet', '--project=list', '--format=json', '--project list', '--verbosity describe', '--list'];
    const rank = (args: string[]) => [...EFFECTS, 'refused'].indexOf(effectOf(args));
    const alwaysAsks = EFFECTS.indexOf('unknown');
    fc.assert(
      fc.property(
        fc.nat(commands.length - 1),
        fc.array(fc.tuple(fc.constantFrom(...flags), fc.nat()), { maxLength: 3 }),
        fc.subarray(['list', 'describe', 'help', 'beta']),
        (which, inserted, names) => {
          const command = commands[which];
          const parts = [...command, ...names];
          for (const [flag, at] of inserted) parts.splice(at % (parts.length + 1), 0, flag);
          const least = rank(command) > EFFECTS.length - 1 ? rank(command) : Math.min(rank(command), alwaysAsks);
          expect(rank(parts.flatMap((part) => part.split(' ')))).toBeGreaterThanOrEqual(least);
        },
      ),
      { numRuns: 3000 },
    );
  });

  test("the skill's examples are readings that gcloud knows", () => {
    const lines = examples('octopus').filter((line) => line.startsWith('octo gcloud'));
    expect(lines.map((line) => effectOf(line.replace(/.* -- /, '').split(' ')))).toEqual(['read', 'read']);
  });

  test('a command has the same verdict on every track', () => {
    const verdicts = new Map(commands.map((command) => [untracked(command).join(' '), effectOf(command)]));
    expect(commands.filter((command) => effectOf(command) !== verdicts.get(untracked(command).join(' ')))).toEqual([]);
  });

  test.each(
    Object.entries({
      read: [
        'run services list',
        'beta run services describe delete',
        '--project x compute instances list',
        'run',
        'secrets list',
        'storage ls -a -L gs://b',
      ],
      change: [
        'pubsub topics create list',
        'run deploy web --image=x',
        'compute instances stop list',
        'storage cp -r -n a gs://b',
      ],
      delete: [
        'run services delete list',
        '--format list alpha run services delete x',
        'storage rm gs://a/b',
        'alpha bq datasets create sales --overwrite',
        'alpha bq tables create orders --dataset=sales --overwrite',
        'pubsub subscriptions pull orders --auto-ack',
        'firestore indexes fields update a --disable-indexes',
        'storage rsync a gs://b --delete-unmatched-destination-objects',
      ],
      iam: [
        'projects add-iam-policy-binding x',
        'run deploy web --image=x --allow-unauthenticated',
        'storage buckets update gs://b --no-pap',
      ],
      secret: [
        'auth print-access-token',
        'secrets versions access 1',
        'run services list --log-http',
        'iam service-accounts keys create k.json',
        'container clusters get-credentials x',
      ],
      unknown: [
        'frobnicate list',
        'run services list --new-flag',
        'run services frobnicate',
        'storage cp a gs://b -a publicRead',
        'storage cp gs://b/a .git/config -s STANDARD',
        'storage cp -L .git/config a gs://b',
        'run services replace service.yaml',
      ],
      refused: [
        'auth login',
        'beta auth login',
        'config set project x',
        'config configurations activate x',
        'compute ssh vm',
        'init',
        'run services list --account=x',
        'run services list --impersonate-service-account x',
        'run services list --flags-file=f',
        'run services list --config=other',
      ],
    }).flatMap(([effect, lines]) => lines.map((line) => [line, effect])),
  )('%s is %s', (line, effect) => expect(effectOf(line.split(' '))).toBe(effect));

  test("the configuration is a credential while it holds a proxy's password", () => {
    const line = readCommandLine(['config', 'list'], tree);
    expect([{}, { CLOUDSDK_PROXY_PASSWORD: 'x' }].map((env) => verdictOn(line, env).effect)).toEqual([
      'read',
      'secret',
    ]);
  });

  test.each([
    ['storage cp ../a gs://b', 'read ../a'],
    ['storage cp gs://b/a out', 'write out'],
    ['storage mv a gs://b', 'remove a'],
    ['secrets create x --data-file key.pem', 'read key.pem'],
    ['secrets versions access 1 --out-file=key.pem', 'write key.pem'],
    ['compute instances create x --metadata-from-file=a=one,b=two', 'maybe two'],
    ['builds submit', 'read .'],
    ['app deploy site/app.yaml', 'read site'],
  ])('%s would %s', (line, use) => {
    const uses = fileUses(readCommandLine(line.split(' '), tree));
    expect(uses.map((one) => `${one.use} ${one.path}`)).toContain(use);
  });
});

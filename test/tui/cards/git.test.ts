import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changesBelow } from '../../../src/core/files/git-diff.ts';
import { isIgnored, parseStatus } from '../../../src/core/files/git-status.ts';
import { Git } from '../../../src/core/files/git.ts';
import { LocalMachine } from '../../../src/core/machines/local.ts';
import { scratchDir, scrubbedEnv, writeFile } from '../../support/scratch.ts';
import { repository } from './repository.ts';

function setUp(files: Record<string, string>) {
  const home = scratchDir();
  const [dir, env] = [path.join(home, 'repo'), scrubbedEnv(home)];
  const open = (below = '', more = {}) =>
    Git.at(path.join(dir, below), new LocalMachine(), { ...env, ...more }, new AbortController().signal);
  return { home, dir, open, ...repository(dir, env, files) };
}

const brief = (lines) =>
  lines.filter(({ kind }) => kind !== 'hunk').map((line) => `${line.stage ?? line.kind} ${line.text}`);

test('status and diffs are of the folder alone: staged, not staged and untracked', async () => {
  const { dir, open, git, write } = setUp({
    'app/a b': 'a\n',
    'app/lib/é': 'b\n',
    outside: 'c\n',
    '.gitignore': 'out\n',
  });
  write('app/a b', 'staged\n');
  git('add', '.');
  for (const name of ['app/lib/é', 'outside', 'app/new/*', 'app/out/x']) write(name, '-- new\n');
  fs.symlinkSync('../outside', path.join(dir, 'app/link'));
  const app = await open('app');
  const status = parseStatus(String((await app.status()).output), app.prefix);
  expect(Object.fromEntries(status.folders)).toEqual({ '': 'modified', lib: 'modified', new: 'untracked' });
  expect([status.branch, status.files.get('a b').isStaged, isIgnored(status, 'out/x')]).toEqual(['main', true, true]);
  expect(brief(await changesBelow(app, path.join(dir, 'app'), '.'))).toEqual([
    ...['staged a b', 'removed a', 'added staged', 'not staged lib/é', 'removed b', 'added -- new'],
    ...['untracked link', 'added ../outside', 'untracked new/*', 'added -- new'],
  ]);
  expect(await changesBelow(app, path.join(dir, 'app'), '*')).toEqual([]);
});

test('a file with conflicts has a mark and a diff', async () => {
  const { dir, open, git, write } = setUp({ a: 'base\n' });
  for (const [branch, text] of [
    ['other', 'theirs\n'],
    ['mine', 'ours\n'],
  ]) {
    git('switch', '-c', branch, 'main');
    write('a', text);
    git('commit', '-am', text);
  }
  expect(() => git('merge', 'other')).toThrow();
  const repo = await open();
  expect(parseStatus(String((await repo.status()).output), '').files.get('a').change).toBe('conflict');
  expect(brief(await changesBelow(repo, dir, 'a'))).toContain('added theirs');
});

test("git runs no program that the repository's configuration names, and leaves the index alone", async () => {
  const attributes = 'a filter=one diff=one\nb filter=T.wo\n';
  const { home, dir, open, git, write } = setUp({
    a: 'old\n',
    b: 'old\n',
    same: 'same\n',
    '.gitattributes': attributes,
  });
  const ran = path.join(home, 'ran');
  const program = writeFile(path.join(home, 'program'), `#!/bin/sh\necho >>'${ran}'\nexit 1\n`, 0o755);
  const settings =
    'core.fsmonitor core.pager diff.external diff.one.command diff.one.textconv filter.one.clean filter.T.wo.process';
  for (const name of settings.split(' ')) git('config', name, program);
  git('config', 'filter.one.required', 'true');
  for (const name of ['.git/hooks/post-index-change', 'git']) fs.symlinkSync(program, path.join(dir, name));
  for (const name of ['a', 'b']) write(name, 'new\n');
  fs.utimesSync(path.join(dir, 'same'), 1, 1);
  const index = () => fs.statSync(path.join(dir, '.git/index')).ino;
  const before = index();

  const lines = brief(await changesBelow(await open('', { PATH: `.:${scrubbedEnv(home).PATH}` }), dir, '.'));
  expect(lines.slice(0, 7)).toEqual([
    ...['not staged a', 'removed old', 'added new', 'not staged b', 'removed old', 'added new', 'untracked git'],
  ]);
  expect([fs.existsSync(ran), index()]).toEqual([false, before]);
  git('config', 'filter.a=b.clean', program);
  await expect(open()).rejects.toThrow('cannot be turned off');
});

test('outside a repository, or with no git, there is no git', async () => {
  const { open } = setUp({ a: '' });
  expect([await open('..'), await open('', { PATH: '/nowhere' })]).toEqual([undefined, undefined]);
});

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { runProgram, sandbox, type Sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { failure, puppet, theApproval } from '../support/team.ts';
import { repository } from '../tui/cards/repository.ts';

const FILES = { 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'b\n', 'app/main.js': '', '.gitignore': 'built\n' };
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');

function project(box: Sandbox = sandbox()) {
  const { git: run, write } = repository(box.project, box.env, FILES);
  const git = (...args: string[]) => String(run(...args)).trim();
  async function agent(name: string, ...flags: string[]) {
    const { worktree } = await box.json('new', 'agent', '--command', 'sleep 600', '--worktree', ...flags, '--', name);
    const put = (file: string, text: string | Uint8Array) => writeFile(path.join(worktree.path, file), text);
    const commit = (message: string) => [
      git('-C', worktree.path, 'add', '-A'),
      git('-C', worktree.path, 'commit', '-m', message),
    ];
    return { ...worktree, put, commit };
  }
  return { box, git, write, agent, branches: () => git('branch', '--format=%(refname:short)').split('\n') };
}

test('a worktree is made ready once the project is trusted, is shared by @NAME, gives a patch, and survives a restart', async () => {
  const { box, git, write, agent } = project();
  write('.octopus/config.toml', '[worktree]\r\ncopy = [".env", "secrets/*.key", "absent"]\r\n');
  for (const name of ['.env', 'app/.env', 'secrets/a b.key', 'secrets/other']) write(name, 'TOKEN=1\n');
  await box.ok('config', 'set', '--project', 'worktree.setup', 'test -f .env && echo $PORT >built');
  expect(await box.ok('new', 'agent', 'Early', '--command', 'sleep 600', '--worktree')).toContain('octopus trust');
  expect(fs.readdirSync((await box.card('Early')).dir).sort()).toEqual(['.git', '.gitignore', 'a.txt', 'app', 'b.txt']);

  await box.ok('trust');
  const dev = await agent('Dev', '--dir', 'app');
  expect(dev.branch).toBe('octopus/dev');
  expect(dev.path.startsWith(box.project)).toBe(false);
  expect(read(dev.path, 'app/built')).toBe(`${dev.port}\n`);
  expect(fs.readdirSync(path.join(dev.path, 'secrets'))).toEqual(['a b.key']);
  await box.ok('new', 'shell', 'Tests', '--dir', '@dev');
  expect(await box.ok('run', 'Tests', 'echo $PORT $PWD')).toContain(`${dev.port} ${dev.path}/app`);
  expect(await box.run(['new', 'shell', 'X', '--dir', '@Deb'])).toMatchObject(failure(126, 'Did you mean "Dev"'));

  const picture = Buffer.from([0, 255, 13, 10, 1]);
  dev.put('a.txt', 'one\n2\nthree\n');
  dev.commit('With the copies, by mistake');
  dev.put('new é.txt', 'crlf\r\n');
  dev.put('picture.bin', picture);
  fs.rmSync(path.join(dev.path, 'b.txt'));
  const before = git('-C', dev.path, 'status', '--porcelain');
  await box.ok('stop');
  const changes = { branch: 'octopus/dev', port: dev.port, files: 4, added: 2, removed: 2 };
  await box.ok('new', 'note', 'Plan');
  expect((await box.card('Dev')).worktree).toMatchObject(changes);
  expect((await box.json('as', 'Tests', 'list')).worktree).toMatchObject(changes);

  const { bytes } = await box.run(['worktree', 'diff', 'Dev']);
  expect(String(bytes)).not.toContain('TOKEN');
  expect(git('-C', dev.path, 'status', '--porcelain')).toBe(before);
  const clean = path.join(box.home, 'clean');
  git('clone', '.', clean);
  expect((await runProgram('git', ['apply'], { input: bytes, cwd: clean, env: box.env })).code).toBe(0);
  expect(fs.readFileSync(path.join(clean, 'picture.bin'))).toEqual(picture);
  expect([read(clean, 'a.txt'), read(clean, 'new é.txt')]).toEqual(['one\n2\nthree\n', 'crlf\r\n']);

  await box.ok('worktree', 'merge', 'Dev');
  expect(git('log', '-p')).not.toContain('TOKEN');
  expect((await box.card('Dev')).worktree.files).toBe(0);
  expect(await box.ok('close', 'Dev')).toContain('kept for the card "Tests"');
  // An edit that git is told to overlook is work too, and whoever closes the last card is told.
  git('-C', dev.path, 'update-index', '--skip-worktree', 'a.txt');
  fs.appendFileSync(path.join(dev.path, 'a.txt'), 'overlooked\n');
  expect(await box.ok('close', 'Tests')).toContain('kept for 1 uncommitted file');
  expect(await box.ok('worktree', 'diff', dev.branch)).toContain('+overlooked');
  await box.ok('worktree', 'merge', dev.branch);
  expect(git('show', 'HEAD:a.txt')).toContain('overlooked');
  await expect.poll(() => fs.existsSync(dev.path)).toBe(false);
});

test('a merge happens wholly or not at all, and never touches what the user has not committed', async () => {
  const { box, git, write, agent } = project();
  const dev = await agent('Dev');
  expect(await box.ok('worktree', 'merge', 'Dev')).toContain('has nothing');
  dev.put('a.txt', 'ONE\ntwo\nthree\n');
  dev.commit('Shout');
  dev.put('new.txt', 'theirs\n');
  const state = () => [git('rev-parse', 'HEAD', dev.branch), git('status', '--porcelain'), git('diff', 'HEAD')];
  async function refused(said: RegExp) {
    const before = state();
    expect(await box.run(['worktree', 'merge', 'Dev'])).toMatchObject(failure(1, said));
    expect(state()).toEqual(before);
  }
  git('config', 'merge.autoStash', 'true');
  write('a.txt', 'uno\ntwo\nthree\n');
  await refused(/not committed in\n {2}a\.txt/);
  git('commit', '-am', 'Spanish');
  await refused(/conflicts with main in\n {2}a\.txt/);
  write('a.txt', 'one\ntwo\nTHREE\n');
  git('commit', '-am', 'Elsewhere');
  write('new.txt', 'mine\n');
  await refused(/not committed in\n {2}new\.txt/);
  fs.rmSync(path.join(box.project, 'new.txt'));
  git('switch', '-c', 'other');
  await refused(/started from main, but .* is now on other/);
  git('switch', 'main');

  write('b.txt', 'staged\n');
  git('add', 'b.txt');
  write('b.txt', 'and edited\n');
  expect(await box.json('worktree', 'merge', 'Dev', '--message', 'The rest')).toMatchObject({
    files: ['a.txt', 'new.txt'],
  });
  expect(read(box.project, 'a.txt')).toBe('ONE\ntwo\nTHREE\n');
  expect(git('status', '--porcelain')).toBe('MM b.txt');
  expect(git('log', '--format=%s', 'HEAD^2')).toBe('The rest\nShout\nFirst');
  expect(await box.ok('close', 'Dev')).toBe('Closed "Dev".\n');
  expect(git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a Maestro recruits into worktrees unasked, and dismissing keeps every kind of work', async () => {
  const { box, git, write, branches } = project();
  write('.env', 'A=1\n');
  await box.ok('config', 'set', 'worktree.copy', '.env');
  const lead = await puppet(box, 'Lead', '--maestro');
  git('branch', 'octopus/idle');
  const names = ['Idle', 'Edits', 'Commits', 'Detached', 'Env', '../..lock @{ü}', '🐙'];
  const made = await Promise.all(
    names.map((name) => lead(['recruit', name, '--agent', 'shell', '--worktree', '--json'])),
  );
  const trees = made.map(({ stdout }) => JSON.parse(stdout).worktree);
  const slugs = ['idle-2', 'edits', 'commits', 'detached', 'env', 'lock-ü', 'card'];
  expect(trees.map(({ branch }) => branch)).toEqual(slugs.map((slug) => `octopus/${slug}`));
  expect(new Set(trees.map(({ port }) => port)).size).toBe(names.length);
  const [, edits, commits, detached, env] = trees.map((tree) => tree.path);
  expect((await lead(['recruit', 'Beside', '--agent', 'shell', '--dir', '@Edits'])).code).toBe(0);
  await lead(['dismiss', 'Beside']);

  writeFile(path.join(edits, 'draft.txt'), 'draft\n');
  writeFile(path.join(env, '.env'), 'A=2\n');
  git('-C', detached, 'switch', '--detach');
  for (const dir of [commits, detached]) git('-C', dir, 'commit', '--allow-empty', '-m', dir);
  const merging = lead(['worktree', 'merge', 'Edits']);
  await box.ok('deny', (await theApproval(box)).id);
  expect((await merging).code).toBe(126);
  expect(await box.run(['worktree', 'remove', '--force', 'Edits'])).toMatchObject(failure(1, 'Close "Edits" first'));

  const dismissed = await Promise.all(names.map((name) => lead(['dismiss', name, '--json'])));
  expect(dismissed.map(({ stdout }) => JSON.parse(stdout).kept?.holds ?? '')).toEqual([
    '',
    '1 uncommitted file',
    '1 unmerged commit',
    '1 unmerged commit',
    'changes to a copied file',
    '',
    '',
  ]);
  expect(await box.ok('worktrees')).toMatch(/Edits \(closed\) +octopus\/edits +\+1 -0 in 1 file/);
  expect(await box.run(['worktree', 'remove', 'Commits'])).toMatchObject(failure(1, 'holds 1 unmerged commit'));
  expect(await box.ok('worktree', 'merge', 'edits')).toContain('Its worktree is removed');
  expect(read(box.project, 'draft.txt')).toBe('draft\n');
  fs.rmSync(commits, { recursive: true });
  for (const name of ['octopus/commits', detached, 'Env']) await box.ok('worktree', 'remove', '--force', name);
  expect(await box.json('worktrees')).toEqual([]);
  expect(branches()).toEqual(['main', 'octopus/idle']);
});

test('what cannot have a worktree says why, and leaves nothing behind', async () => {
  const box = sandbox();
  const make = (command = 'sleep 600') => box.run(['new', 'agent', 'Dev', '--worktree', '--command', command]);
  expect(await make()).toMatchObject(failure(1, 'is not in a git checkout'));
  await runProgram('git', ['init', '-b', 'main'], { cwd: box.project, env: box.env });
  expect(await make()).toMatchObject(failure(1, 'has no commit yet'));
  const { git, branches } = project(box);
  expect(await make('no-such-program')).toMatchObject(failure(1, 'no-such-program'));
  expect(await box.run(['config', 'set', 'worktree.copy', '../x'])).toMatchObject(failure(2, 'inside the repository'));
  await box.ok('config', 'set', 'worktree.setup', 'touch half; echo no network >&2; exit 3');
  expect(await make()).toMatchObject(failure(1, /exit code 3[^]*\nno network/));
  expect([branches(), await box.json('worktrees')]).toEqual([['main'], []]);

  await box.ok('config', 'set', 'worktree.setup', 'touch "$OCTOPUS_CHECKOUT/begun"; sleep 600');
  const making = make();
  await expect.poll(() => fs.existsSync(path.join(box.project, 'begun'))).toBe(true);
  await box.ok('stop');
  await making;
  expect(branches()).toEqual(['main']);

  git('branch', 'octopus');
  await box.ok('new', 'note', 'Plan');
  await box.ok('config', 'unset', 'worktree.setup');
  expect((await make()).stdout).toContain('on octopus-dev');
});

test('the screen makes a worktree, shows its changes as they come, and reviews and merges them', async () => {
  const { box, git, write } = project();
  const screen = attach(box);
  await screen.shows('ready>');
  screen.leader('a');
  await screen.shows('Worktree');
  screen.type(`${KEY.left}${KEY.tab}bash${KEY.tab}Dev${KEY.tab.repeat(4)}${KEY.right}${KEY.enter}`);
  await screen.shows('octopus/dev');
  await box.ok('lock', 'Dev', 'free');
  await box.ok('run', 'Dev', 'echo theirs >b.txt; echo fresh >c.txt');
  await screen.shows('octopus/dev +2 -1');

  write('b.txt', 'ours\n');
  git('commit', '-am', 'Ours');
  screen.leader('D');
  await screen.shows(/b\.txt[^]*- b[^]*\+ theirs[^]*c\.txt[^]*\+ fresh/);
  screen.type('m');
  await screen.shows('Merge octopus/dev?');
  screen.type('y');
  await screen.shows(/Not merged[^]*conflicts[^]*│ +b\.txt +│/);
  screen.type('nq');
  git('reset', '--hard', 'HEAD^');
  screen.leader('.M');
  await screen.shows('Merge octopus/dev?');
  screen.type('y');
  await screen.shows('Merged octopus/dev into main: 2 files.');
  await screen.hides('+2 -1');
  expect(read(box.project, 'c.txt')).toBe('fresh\n');
});

test('the real programs trust the worktree of a trusted repository, and Codex works there in its sandbox', async () => {
  const rules = [
    {
      match: 'Do it',
      script: 'mock:bash echo codex >made.txt; git status --short; echo x >"$OUTSIDE/escaped"',
    },
  ];
  const { home, dir, env } = await realAgents({ rules });
  const { box } = project(sandbox({ home, project: dir, env: { ...env, OUTSIDE: dir } }));
  await box.ok('new', 'agent', 'Dev', '--agent', 'codex', '--worktree');
  await box.ok('new', 'agent', 'Lead', '--agent', 'claude', '--dir', '@Dev');
  expect(await box.ok('ask', 'Dev', 'Do it')).toContain('?? made.txt');
  await expect.poll(() => box.state('Lead'), { timeout: 30_000 }).toBe('idle');
  await box.ok('worktree', 'merge', 'Dev');
  expect(fs.readdirSync(dir).filter((name) => /made|escaped/.test(name))).toEqual(['made.txt']);
});

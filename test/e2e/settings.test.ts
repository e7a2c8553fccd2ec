import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';

function configured(own: string, env = {}) {
  const box = sandbox({ env });
  const file = writeFile(path.join(box.env.OCTOPUS_HOME, 'config.toml'), own);
  return { box, file, projectFile: path.join(box.project, '.octopus/config.toml') };
}

test('settings are layered key by key, and a file reads the same with a BOM, CRLF and other letter case', async () => {
  const own = '\ufeff\r\nLanguage = "PT"\r\n\r\ndefault-lock = "Free"\r\nscrollback = 5\r\nmessage_limit = 9\r\n';
  const { box, projectFile } = configured(own, { OCTOPUS_SCROLLBACK: '7' });
  writeFile(projectFile, 'scrollback = 6\nmessage_limit = 8\n');
  expect(await box.json('config', 'get')).toMatchObject({
    language: 'pt',
    default_lock: 'free',
    scrollback: 7,
    message_limit: 8,
    leader: 'C-Space',
  });
  expect((await box.run(['config', 'get', 'message_limit'], { cwd: box.home })).stdout).toBe('9\n');
});

test.each([
  ['language = "fr"', 'language must be one of en, pt'],
  ['langage = "pt"', 'Did you mean language?'],
  ['language = pt', 'Put text in quotes'],
  ['Scrollback = 7', 'given twice'],
])('the edit %s gets file, line and cause, and the last good settings stay', async (line, cause) => {
  const { box, file } = configured('scrollback = 5\n');
  await box.ok('start');
  fs.writeFileSync(file, `scrollback = 6\n${line}\n`);
  await expect.poll(() => box.ok('status')).toContain(`${file}, line 2: `);
  await box.ok('restart');
  expect(await box.run(['config', 'get', 'scrollback'])).toMatchObject({
    stdout: '5\n',
    stderr: expect.stringContaining(cause),
  });
  fs.writeFileSync(file, 'scrollback = 6\n');
  await expect.poll(async () => (await box.json('status')).problems).toEqual([]);
});

test("setting a value keeps the file's comments, and a link to it", async () => {
  const { box, file } = configured('');
  const dotfile = writeFile(path.join(box.home, 'dotfiles/octopus.toml'), '# mine\nlanguage = "en" # why\n');
  fs.rmSync(file);
  fs.symlinkSync(dotfile, file);
  await box.ok('config', 'set', 'language', 'pt');
  await box.ok('config', 'set', 'leader', 'ctrl+a');
  expect(fs.readFileSync(dotfile, 'utf8')).toBe('# mine\nlanguage = "pt" # why\nleader = "C-a"\n');
});

test("a project's file applies live, but loosens nothing until it is trusted, and again after each change", async () => {
  const { box, projectFile } = configured('');
  let shells = 0;
  const newLock = async () => (await box.card((await box.json('new', 'shell', `S${++shells}`)).name)).lock;
  expect(await newLock()).toBe('ask');
  writeFile(projectFile, 'default_lock = "blocked"\n');
  await expect.poll(newLock).toBe('blocked');

  writeFile(projectFile, 'default_lock = "free"\nlanguage = "pt"\n');
  expect(await box.run(['config', 'get', 'language'])).toMatchObject({
    stdout: 'pt\n',
    stderr: expect.stringContaining('octopus trust'),
  });
  await box.ok('config', 'set', '--project', 'scrollback', '5');
  expect(await newLock()).toBe('ask');
  expect(await box.ok('trust')).toContain('default_lock = "free"');
  await box.ok('restart');
  expect(await newLock()).toBe('free');

  fs.appendFileSync(projectFile, '# changed\n');
  await expect.poll(newLock).toBe('ask');
});

test("a workspace below the git root follows the project's file", async () => {
  const { box, projectFile } = configured('');
  writeFile(projectFile, 'scrollback = 12\n');
  writeFile(path.join(box.project, '.git/HEAD'), 'ref: refs/heads/main\n');
  fs.mkdirSync(path.join(box.project, 'sub'));
  expect((await box.run(['config', 'get', 'scrollback'], { cwd: path.join(box.project, 'sub') })).stdout).toBe('12\n');
});

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { installSkills, uninstallSkills } from '../../../src/core/agents/skills.ts';
import { LOCAL_FILES } from '../../../src/core/machines/local-files.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

function setUp() {
  const [source, home] = [scratchDir(), scratchDir()];
  const file = (skill: string) => path.join(home, 'skills', skill, 'SKILL.md');
  const install = (version: string) => {
    for (const skill of ['octopus', 'octopus-maestro']) writeFile(path.join(source, skill, 'SKILL.md'), version);
    return installSkills(LOCAL_FILES, home, source);
  };
  const texts = () => ['octopus', 'octopus-maestro'].map((skill) => fs.readFileSync(file(skill), 'utf8'));
  return { home, file, install, texts };
}

test('installs both skills and updates them', async () => {
  const { install, texts } = setUp();
  await install('one');
  expect(texts()).toEqual(['one', 'one']);
  await install('two');
  expect(texts()).toEqual(['two', 'two']);
});

test("keeps a skill of the user's own, and ours once they have edited it", async () => {
  const { file, install, texts } = setUp();
  writeFile(file('octopus'), 'mine');
  await install('one');
  writeFile(file('octopus-maestro'), 'one, edited');
  await install('two');
  expect(texts()).toEqual(['mine', 'one, edited']);
});

test('goes on when a folder cannot be written', async () => {
  const { home, file, install } = setUp();
  writeFile(path.join(home, 'skills/octopus'), 'a file in the way');
  await install('one');
  expect(fs.readFileSync(file('octopus-maestro'), 'utf8')).toBe('one');
});

test('removes our skills again, but not one that the user has edited', async () => {
  const { home, file, install } = setUp();
  await install('one');
  writeFile(file('octopus-maestro'), 'one, edited');
  expect(await uninstallSkills(LOCAL_FILES, home)).toEqual([path.dirname(file('octopus'))]);
  expect(fs.readdirSync(path.join(home, 'skills'))).toEqual(['octopus-maestro']);
});

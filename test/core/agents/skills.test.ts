import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { installSkills, uninstallSkills } from '../../../src/core/agents/skills.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

function setUp() {
  const [source, home] = [scratchDir(), scratchDir()];
  const file = (skill: string) => path.join(home, 'skills', skill, 'SKILL.md');
  const install = (version: string) => {
    for (const skill of ['octopus', 'octopus-maestro']) writeFile(path.join(source, skill, 'SKILL.md'), version);
    installSkills(home, source);
  };
  const texts = () => ['octopus', 'octopus-maestro'].map((skill) => fs.readFileSync(file(skill), 'utf8'));
  return { home, file, install, texts };
}

test('installs both skills and updates them', () => {
  const { install, texts } = setUp();
  install('one');
  expect(texts()).toEqual(['one', 'one']);
  install('two');
  expect(texts()).toEqual(['two', 'two']);
});

test("keeps a skill of the user's own, and ours once they have edited it", () => {
  const { file, install, texts } = setUp();
  writeFile(file('octopus'), 'mine');
  install('one');
  writeFile(file('octopus-maestro'), 'one, edited');
  install('two');
  expect(texts()).toEqual(['mine', 'one, edited']);
});

test('goes on when a folder cannot be written', () => {
  const { home, file, install } = setUp();
  writeFile(path.join(home, 'skills/octopus'), 'a file in the way');
  install('one');
  expect(fs.readFileSync(file('octopus-maestro'), 'utf8')).toBe('one');
});

test('removes our skills again, but not one that the user has edited', () => {
  const { home, file, install } = setUp();
  install('one');
  writeFile(file('octopus-maestro'), 'one, edited');
  expect(uninstallSkills(home)).toEqual([path.dirname(file('octopus'))]);
  expect(fs.readdirSync(path.join(home, 'skills'))).toEqual(['octopus-maestro']);
});

import { expect, test } from 'vitest';
import { outOfBounds, riskyWrite } from '../../../src/core/files/folder-rule.ts';

const bounds = {
  folder: '/repo/.claude/worktrees/a',
  temporary: ['/tmp'],
  octopusHome: '/tmp/home',
  isReadOnly: false,
};

test.each([
  ['/repo/.claude/worktrees/a/src/x', undefined],
  ['/tmp/x', undefined],
  ['/repo/.claude/worktrees/ab', "outside the agent's folder"],
  ['/tmp/home/launches', "Octopus's own files"],
  ['/tmp', "Octopus's own files"],
])('touching %s is out of bounds for the reason: %s', (file, reason) => {
  expect(outOfBounds(bounds, file)).toBe(reason);
});

test('a write asks if it goes into a dot folder below the agent, or if the agent is read-only', () => {
  const own = `${bounds.folder}/src/.gitignore`;
  expect(riskyWrite(bounds, [own])).toBeUndefined();
  expect(riskyWrite(bounds, [own, `${bounds.folder}/.Git/config`])).toContain('into .Git');
  expect(riskyWrite(bounds, ['/tmp/x/.codex/rules'])).toContain('into .codex');
  expect(riskyWrite({ ...bounds, isReadOnly: true }, [own])).toBe('the agent is read-only');
});

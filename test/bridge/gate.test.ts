import { expect, test } from 'vitest';
import { TABLE } from '../../src/table.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { puppet } from '../support/team.ts';

/** A word that each kind of argument accepts. Those that name a card name one that exists. */
const WORDS = {
  NAME: ['Other', 'Tests', 'File'],
  SHELL: ['Tests'],
  'SHELL:PATH': ['Tests:file'],
  NOTE: ['Plan'],
  DRAWING: ['Sketch'],
  TREE: ['Tree'],
  ACCOUNT: ['Prod'],
  JSON: ['{}'],
};

test('every command refuses a card with no cable, or tells it nothing about other cards', async () => {
  const box = sandbox();
  const lone = await puppet(box, 'Lone');
  await puppet(box, 'Other');
  await box.ok('new', 'shell', 'Tests');
  await box.ok('lock', 'Tests', 'free');
  await box.ok('new', 'note', 'Plan');
  await box.ok('new', 'draw', 'Sketch');
  await box.ok('config', 'set', 'gcloud', 'false');
  await box.ok('new', 'gcloud', 'Prod');
  await box.ok('new', 'file', writeFile(`${box.project}/file`, 'text'), '--name', 'File');
  await box.ok('new', 'tree', '.', '--name', 'Tree');
  await box.run(['ask', 'Other', 'private', '--timeout=0']);
  await expect.poll(() => box.state('Tests')).toBe('idle');
  const snapshot = async () => (await box.json('canvas')).cards.map((card) => ({ ...card, state: '', reason: '' }));
  const before = await snapshot();

  const aboutItself = [];
  // `look` reads the caller's own folder, and names no card. Any agent may make a drawing.
  for (const { name, args = {}, restAfterDashes } of TABLE.filter(
    ({ name }) => !/^(hook|look .*|draw new)$/.test(name),
  )) {
    const labels = Object.values(args).map(({ label }) => label);
    for (const first of WORDS[labels[0]] ?? ['list']) {
      const rest = labels.slice(1).map((label) => WORDS[label]?.[0] ?? 'x');
      const line = [
        ...name.split(' '),
        ...(labels.length > 0 ? [first, ...(restAfterDashes ? ['--'] : []), ...rest] : []),
        ...(name === 'reply' ? ['--to=1'] : []),
      ];
      const { code, stdout } = await lone(line);
      if (code === 0) aboutItself.push(name);
      else expect.soft(code, line.join(' ')).toBe(126);
      expect(stdout).not.toMatch(/Other|Tests|Plan|private/);
    }
  }
  expect(aboutItself.sort()).toEqual([
    ...['agents list', 'done', 'escalate', 'help', 'inbox', 'list', 'missions list', 'notify', 'requests', 'status'],
    ...['subagents list', 'todo', 'tools find', 'version'],
  ]);
  expect(await snapshot()).toEqual(before);
});

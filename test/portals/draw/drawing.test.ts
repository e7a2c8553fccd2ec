// A drawing's geometry and history, on real files. None of this needs a browser.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Board } from '../../../src/portals/draw/board.ts';
import { describe as described } from '../../../src/portals/draw/describe.ts';
import { Drawing } from '../../../src/portals/draw/drawing.ts';
import { boxOf, cornersOf, endsOf, isShape, overlap, pathOf } from '../../../src/portals/draw/element.ts';
import { beyond } from '../../../src/portals/draw/geometry/outline.ts';
import { EMPTY, type Scene } from '../../../src/portals/draw/scene.ts';
import { Verbs } from '../../../src/portals/draw/verbs.ts';
import { ROOT, scratchDir, writeFile } from '../../support/scratch.ts';

const SCENES = path.join(ROOT, '../shared/data/excalidraw');
/** Every step is synced to disk, and the properties take thousands. */
const IN_MEMORY = fs.existsSync('/dev/shm') ? '/dev/shm' : undefined;
const json = (value: unknown) => Buffer.from(JSON.stringify(value));

async function open(file = writeFile(path.join(scratchDir(IN_MEMORY), 'a.excalidraw'), json(EMPTY))) {
  const problems: string[] = [];
  const drawing = await new Drawing(file, { changed() {}, problem: (text) => problems.push(text) }).refresh();
  const agent = new Verbs(drawing, { kind: 'agent', name: 'Ann', card: 'ann' });
  const user = new Verbs(drawing, { kind: 'user', name: 'The user' });
  const stored = () => JSON.parse(fs.readFileSync(file, 'utf8'));
  const labels = () => described(drawing.scene).flatMap(({ label }) => label ?? []);
  /** As Excalidraw does it: the fields that it does not know are left out. */
  const saveElsewhere = ({ type, elements, appState, files }) => {
    fs.writeFileSync(file, json({ type, elements, appState, files }));
    return drawing.refresh();
  };
  return { file, drawing, agent, user, problems, stored, labels, saveElsewhere };
}

const box = (label: string, more = {}) => ({ type: 'rectangle', id: label, label, ...more });

/** Labels lie in their shapes, arrows end at theirs, and nothing names what is not there. */
function expectSound(scene: Scene) {
  const board = new Board(scene);
  for (const element of board.live) {
    const { id, containerId, boundElements } = element;
    for (const bound of boundElements ?? []) expect(board.get(bound.id), `${id} lists ${bound.id}`).toBeDefined();
    if (containerId) {
      const owner = board.get(containerId);
      expect(owner?.boundElements, `the owner of ${id}`).toContainEqual({ id, type: 'text' });
      if (isShape(owner))
        for (const corner of cornersOf(element)) expect(beyond(owner, corner), `${id} fits`).toBeLessThan(1);
    }
    endsOf(element).forEach((end, side) => {
      if (!end) return;
      expect(board.get(end)?.boundElements, `the end of ${id}`).toContainEqual({ id, type: 'arrow' });
      expect(Math.abs(beyond(board.get(end), pathOf(element).at(-side))), `${id} meets ${end}`).toBeLessThan(8);
    });
  }
}

const words = fc
  .array(fc.constantFrom('a', 'queue', 'Internationalisation', 'WWWWWW', '日本語のテキスト', 'Привет', '🐙', 'x\ny'), {
    minLength: 1,
    maxLength: 8,
  })
  .map((list) => list.join(' '));
const [coordinate, side, which] = [fc.integer({ min: -600, max: 600 }), fc.integer({ min: 10, max: 400 }), fc.nat(20)];
const shape = fc.record(
  { type: fc.constantFrom('rectangle', 'ellipse', 'diamond'), label: words, x: coordinate, y: coordinate, width: side },
  { requiredKeys: ['type'] },
);
const change = fc.oneof(
  fc.record({ x: coordinate, y: coordinate }),
  fc.record({ label: words }),
  fc.record({ width: side, height: side }),
  fc.record({ color: fc.constantFrom('red', 'blue') }),
);
const deed = fc.oneof(
  { weight: 2, arbitrary: fc.record({ add: shape }) },
  { weight: 3, arbitrary: fc.record({ join: fc.tuple(which, which), label: fc.option(words) }) },
  { weight: 6, arbitrary: fc.record({ update: which, change }) },
  { weight: 1, arbitrary: fc.record({ remove: which }) },
  { weight: 1, arbitrary: fc.record({ look: fc.constantFrom('clean', 'sketch') }) },
);

function perform(verbs: Verbs, { scene }: Drawing, wanted) {
  const shapes = scene.elements.filter(isShape);
  const nth = (at: number) => shapes[at % shapes.length].id;
  if (wanted.look) return verbs.look(wanted.look);
  if (wanted.add || shapes.length === 0) return verbs.add(json(wanted.add ?? { type: 'rectangle' }));
  if (wanted.join) return verbs.add(json({ from: nth(wanted.join[0]), to: nth(wanted.join[1]), label: wanted.label }));
  return wanted.change ? verbs.update(nth(wanted.update), wanted.change) : verbs.delete([nth(wanted.remove)]);
}

const START = [box('A'), box('B', { type: 'diamond' }), { from: 'A', to: 'B' }];
const RUNS = { numRuns: Number(process.env.RUNS ?? 40) };

test('labels fit and arrows meet after any edits; undo and redo go through the same states', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(deed, { maxLength: 10, size: 'max' }), async (deeds) => {
      const { drawing, agent } = await open();
      await agent.add(json(START));
      const states = [described(drawing.scene)];
      for (const wanted of deeds) {
        const { rev } = drawing;
        await perform(agent, drawing, wanted);
        expectSound(drawing.scene);
        if (drawing.rev > rev) states.push(described(drawing.scene));
      }
      for (const state of states.toReversed().slice(1)) {
        await agent.undo(false);
        expect(described(drawing.scene)).toEqual(state);
      }
      for (const state of states.slice(1)) {
        await agent.redo();
        expect(described(drawing.scene)).toEqual(state);
      }
    }),
    RUNS,
  );
});

test("the drawing stays sound when an agent's steps are undone from under the user's", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.boolean(), deed), { maxLength: 10, size: 'max' }), async (deeds) => {
      const { drawing, agent, user } = await open();
      await user.add(json(START));
      for (const [isAgent, wanted] of deeds) await perform(isAgent ? agent : user, drawing, wanted);
      let undone = 0;
      for (; drawing.undoable(({ kind }) => kind === 'agent'); undone++) {
        await user.undo(true);
        expectSound(drawing.scene);
      }
      while (undone-- > 0) {
        await user.redo();
        expectSound(drawing.scene);
      }
    }),
    RUNS,
  );
});

test('shapes without a position overlap nothing, and leave room for the labels of their arrows', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(words, words), { minLength: 1, maxLength: 5 }), async (links) => {
      const { drawing, agent } = await open();
      const chain = links.flatMap(([label, said], at) => [
        box(`n${at + 1}`, { label }),
        { from: `n${at}`, to: `n${at + 1}`, label: said },
      ]);
      await agent.add(json([box('n0'), ...chain]));
      const board = new Board(drawing.scene);
      const shapes = board.things.filter(isShape);
      for (const one of shapes) expect(shapes.filter((other) => overlap(one, other))).toEqual([one]);
      for (const arrow of board.things.filter(({ type }) => type === 'arrow'))
        for (const end of endsOf(arrow)) expect(overlap(boxOf(board.labelOf(arrow)), board.get(end))).toBe(false);
    }),
    RUNS,
  );
});

test("a save that lands while an agent's step is on its way to the disk is kept", async () => {
  const { file, agent, stored, labels } = await open();
  await agent.add(json([box('A')]));
  const edited = JSON.stringify(stored()).replace(/"(text|originalText)":"A"/g, '"$1":"Mine"');
  const writeFile = fs.promises.writeFile;
  const spy = vi.spyOn(fs.promises, 'writeFile').mockImplementationOnce(async (...args) => {
    await writeFile(...args);
    fs.writeFileSync(file, edited);
  });
  onTestFinished(() => spy.mockRestore());
  await agent.add(json([box('B')]));
  expect(labels()).toEqual(['Mine', 'B']);
});

test("undoing an agent's step keeps what the user did after it, also after a restart", async () => {
  const { file, agent, user } = await open();
  await user.add(json(box('A')));
  await expect(agent.undo(false)).rejects.toThrow('no step of yours');
  await agent.update('A', { label: 'Renamed' });
  await user.update('A', { x: 300, color: 'red' });
  const again = await open(file);
  expect((await again.user.undo(true)).said).toBe('Undone: Ann relabelled "A". Revision 5.');
  expect(described(again.drawing.scene)).toMatchObject([{ label: 'A', x: 300, color: '#e03131' }]);
});

describe('the file is edited elsewhere', () => {
  test('a save from an editor that was open meanwhile loses nothing of either', async () => {
    const { drawing, agent, stored, labels, saveElsewhere } = await open();
    await agent.add(json([box('A'), box('B')]));
    const inEditor = stored();
    await agent.add(json([box('C'), { from: 'A', to: 'C' }]));
    await agent.delete(['B']);
    for (const element of inEditor.elements.slice(0, 2)) element.y += 400;
    await saveElsewhere(inEditor);
    expect(labels()).toEqual(['A', 'C']);
    expect(stored().elements[0]).toMatchObject({ id: 'A', y: 400 });
    expectSound(drawing.scene);
  });

  test('nor is anything drawn lost when the editor has been open for longer than the history goes back', async () => {
    const { drawing, agent, stored, labels, saveElsewhere } = await open();
    await agent.add(json([box('A'), box('B'), box('Gone')]));
    const inEditor = stored();
    await agent.add(json([box('C'), { from: 'A', to: 'C', label: 'early' }]));
    const later = Array.from({ length: 105 }, (_, n) => `n${n}`);
    for (const [n, name] of later.entries()) await agent.add(json(box(name, { x: 200 * n, y: 2000 })));
    await agent.update('C', { label: 'Renamed' });
    for (const element of inEditor.elements.slice(0, 2)) element.y += 400;
    await saveElsewhere({ ...inEditor, elements: inEditor.elements.slice(0, 4) });
    expect(labels().sort()).toEqual(['A', 'B', 'Renamed', 'early', ...later].sort());
    expect(stored().elements[0]).toMatchObject({ id: 'A', y: 400 });
    expectSound(drawing.scene);
  });

  test("to delete the agent's newest box there holds, and can be undone", async () => {
    const { agent, user, stored, labels, saveElsewhere } = await open();
    await agent.add(json(box('A')));
    await agent.add(json(box('B')));
    await saveElsewhere({ ...stored(), elements: stored().elements.slice(0, 2) });
    expect(labels()).toEqual(['A']);
    await user.undo(false);
    expect(labels()).toEqual(['A', 'B']);
  });

  test('a broken file is put aside, never written over', async () => {
    const { file, drawing, agent, problems, labels } = await open();
    await agent.add(json(box('A')));
    fs.writeFileSync(file, '{\n"elements": [,');
    expect((await drawing.refresh()).problem).toContain('line 2');
    await agent.add(json(box('B')));
    expect(labels()).toEqual(['A', 'B']);
    expect(fs.readFileSync(/kept as (\S+)\. /.exec(problems[0])[1], 'utf8')).toBe('{\n"elements": [,');
  });
});

test.skipIf(!fs.existsSync(SCENES))(
  'real scenes keep every element and field through an edit and its undo',
  async () => {
    const expected = JSON.parse(fs.readFileSync(path.join(SCENES, 'expected.json'), 'utf8'));
    for (const [name, { elements: count }] of Object.entries<{ elements: number }>(expected)) {
      const { agent, stored } = await open();
      const bytes = fs.readFileSync(path.join(SCENES, name));
      const original = JSON.parse(bytes.toString());
      await agent.write(Buffer.from(`\ufeff${bytes.toString().replaceAll('\n', '\r\n')}`), name);
      expect(stored().elements, name).toHaveLength(count);
      expect(stored(), name).toEqual({ ...original, revision: 2 });
      await agent.add(json(box('New')));
      // Text that was put on a shape itself becomes its label, which changes the shape.
      if (name.includes('text-on-shapes')) expect(stored().elements).toHaveLength(count + 5);
      else expect(stored().elements.slice(0, count), name).toEqual(original.elements);
      await agent.undo(false);
      expect(stored().elements.map(({ id }) => id)).toEqual(original.elements.map(({ id }) => id));
      expect(stored().files, name).toEqual(original.files);
    }
  },
);

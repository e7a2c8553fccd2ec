// A drawing's history, element by element. So one step can be undone while later ones stay, and steps can be done
// again on a file that was saved without them.
import { isDeepStrictEqual } from 'node:util';
import { Board } from './board.ts';
import { nonce, type Element } from './element.ts';
import { mend } from './mend.ts';
import type { Scene } from './scene.ts';

export interface Author {
  readonly kind: 'user' | 'agent' | 'file';
  readonly name: string;
  readonly card?: string;
}

interface Change {
  readonly id: string;
  readonly before?: Element;
  readonly after?: Element;
  /** Its place in the list, where it is added or removed. */
  readonly at: number;
}

type Rest = Readonly<Record<string, unknown>> & Pick<Scene, 'files'>;

export interface Difference {
  readonly changes: readonly Change[];
  /** All but the elements, if any of that changed. */
  readonly rest?: readonly [before: Rest, after: Rest];
}

export interface Step extends Difference {
  /** The revision that it made. */
  readonly rev: number;
  readonly by: Author;
  /** As in "moved API". */
  readonly what: string;
  /** The revision of the step that it undid, or did again. */
  readonly undid?: number;
  readonly redid?: number;
  readonly isUndone?: boolean;
}

/** In `customData`, which Excalidraw keeps: the revision in which we last changed the element. */
const STAMP = 'octopusRevision';
/** An editor changes these without changing what is drawn. */
const BOOKKEEPING = new Set(['version', 'versionNonce', 'updated', 'index', 'customData']);

const keysOf = (...elements: Element[]) =>
  [...new Set(elements.flatMap((element) => Object.keys(element)))].filter((key) => !BOOKKEEPING.has(key));
const isSame = (a: unknown, b: unknown) => isDeepStrictEqual(a ?? null, b ?? null);
const restOf = (scene: Scene): Rest =>
  Object.fromEntries(Object.entries(scene).filter(([key]) => key !== 'elements' && key !== 'revision'));

export function differenceOf(from: Scene, to: Scene): Difference {
  const old = new Map(from.elements.map((element, at) => [element.id, { before: element, at }]));
  const changes: Change[] = [];
  to.elements.forEach((after, at) => {
    const { before } = old.get(after.id) ?? {};
    if (before !== after && !isDeepStrictEqual(before, after)) changes.push({ id: after.id, before, after, at });
    old.delete(after.id);
  });
  for (const [id, gone] of old) changes.push({ id, ...gone });
  const rest = [restOf(from), restOf(to)] as const;
  return { changes, rest: isDeepStrictEqual(...rest) ? undefined : rest };
}

export const inverseOf = ({ changes, rest }: Difference): Difference => ({
  changes: changes.map(({ before, after, ...same }) => ({ ...same, before: after, after: before })),
  rest: rest && [rest[1], rest[0]],
});

/** Marks what has changed since `from`, for Excalidraw and for `lastSeen`. */
export function stamped(from: Scene, to: Scene, rev: number): Scene {
  const old = new Map(from.elements.map((element) => [element.id, element]));
  const stamp = (element: Element): Element => ({
    ...element,
    version: Math.max(element.version ?? 0, old.get(element.id)?.version ?? 0) + 1,
    versionNonce: nonce(),
    updated: Date.now(),
    customData: { ...element.customData, [STAMP]: rev },
  });
  return { ...to, elements: to.elements.map((one) => (isDeepStrictEqual(old.get(one.id), one) ? one : stamp(one))) };
}

/** So that a saved file shows which revision its editor had, even if all that the revision drew was deleted there. */
export function witnessed(scene: Scene, rev: number): Scene {
  const at = scene.elements.findIndex(({ customData, isDeleted }) => !isDeleted && customData?.[STAMP] !== undefined);
  const witness = scene.elements[at];
  if (!witness) return scene;
  return {
    ...scene,
    elements: scene.elements.with(at, { ...witness, customData: { ...witness.customData, [STAMP]: rev } }),
  };
}

/** Field by field, and only where the element is still as the change found it. */
function merged(present: Element, before: Element, after: Element): Element {
  const free = keysOf(before, after).filter(
    (key) => !isSame(before[key], after[key]) && isSame(present[key], before[key]),
  );
  // These make sense only together.
  const sets = [
    ['x', 'y', 'points'],
    ['text', 'originalText'],
  ];
  const blocked = sets.filter((keys) => keys.some((key) => !isSame(present[key], before[key]))).flat();
  const taken = free.filter((key) => !blocked.includes(key));
  const entries = Object.entries({ ...present, ...Object.fromEntries(taken.map((key) => [key, after[key]])) });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Element;
}

/** What was changed since by somebody else stays. With `sparesChanged`, so does a changed element that was to go. */
export function applied(scene: Scene, { changes, rest }: Difference, sparesChanged: boolean): Scene {
  const byId = new Map(changes.map((change) => [change.id, change]));
  const elements = scene.elements.flatMap((present) => {
    const { before, after } = byId.get(present.id) ?? {};
    if (!before) return present;
    if (after) return merged(present, before, after);
    // An editor fills in fields when it opens a file, so only these tell of a person's change.
    const isTouched = ['x', 'y', 'width', 'height', 'text', 'strokeColor'].some(
      (key) => !isSame(before[key], present[key]),
    );
    return sparesChanged && isTouched ? present : [];
  });
  const there = new Set(scene.elements.map(({ id }) => id));
  for (const { after, at } of changes.filter(({ id, before }) => !before && !there.has(id)).sort((a, b) => a.at - b.at))
    elements.splice(at, 0, after!);

  const used = new Set(elements.map(({ fileId }) => fileId));
  const needed = Object.entries({ ...rest?.[1].files, ...scene.files }).filter(([id]) => used.has(id));
  const others = rest && isDeepStrictEqual(restOf(scene), rest[0]) ? rest[1] : restOf(scene);
  const files = needed.length > 0 && { files: { ...others.files, ...Object.fromEntries(needed) } };
  const board = new Board({ ...others, ...files, elements });
  mend(board, new Set(byId.keys()), [changes.flatMap(({ after }) => after ?? []), scene.elements]);
  return board.scene;
}

/** The newest revision that whoever saved this can be shown to have had. */
function lastSeen(saved: Scene, steps: readonly Step[]): number {
  const ids = new Set(saved.elements.map(({ id }) => id));
  const marks = [saved.revision, ...saved.elements.map(({ customData }) => customData?.[STAMP])];
  // A whole file that was written bears no stamps of its own.
  const writes = steps.filter(
    ({ by, rev, changes }) =>
      by.kind !== 'file' &&
      changes.some(({ id, before, after }) => !before && after?.customData?.[STAMP] !== rev && ids.has(id)),
  );
  return Math.max(0, ...marks.filter((mark) => typeof mark === 'number'), ...writes.map(({ rev }) => rev));
}

/** What was drawn after `seen` in steps that are no longer kept, as far as the stamps tell. */
function forgottenSince(seen: number, present: Scene, steps: readonly Step[]): Difference[] {
  if ((steps[0]?.rev ?? 0) <= seen + 1) return [];
  const addedLater = new Set(steps.flatMap(({ changes }) => changes.flatMap(({ id, before }) => (before ? [] : id))));
  const changes = present.elements.flatMap((after, at) =>
    Number(after.customData?.[STAMP]) > seen && !addedLater.has(after.id) ? { id: after.id, after, at } : [],
  );
  return [{ changes, rest: [restOf(present), restOf(present)] }];
}

/** An editor that saves over the file wipes out what was drawn since it opened it. This puts that back. */
export function withMissedSteps(saved: Scene, present: Scene, steps: readonly Step[], rev: number): Scene {
  const seen = lastSeen(saved, steps);
  const missed = steps.filter((step) => step.rev > seen && step.by.kind !== 'file');
  const whole = [...forgottenSince(seen, present, steps), ...missed].reduce(
    (scene, step) => applied(scene, step, true),
    saved,
  );
  const { changes, rest } = differenceOf(saved, whole);
  if (changes.length === 0 && !rest) return saved;
  // The user may rather have deleted all that those steps drew. With this mark, doing so again will hold.
  const [first, ...others] = stamped(saved, whole, rev).elements;
  const witness = first && { ...first, customData: { ...first.customData, [STAMP]: rev } };
  return { ...whole, elements: witness ? [witness, ...others] : [] };
}

// Changes to the elements that a drawing has.
import { Failure } from '../../core/failure.ts';
import { withoutControls } from '../../core/text.ts';
import type { Board } from './board.ts';
import { paintOf } from './colors.ts';
import { boxOf, endsOf, grown, holds, isFrame, isLinear, isShape, pathOf, type Element } from './element.ts';
import { meets } from './geometry/arrows.ts';
import { crosses } from './geometry/outline.ts';
import { FONTS } from './geometry/measure.ts';
import { addLabel, idsFor, inkOn, lookOf, LOOKS, type Look } from './make.ts';

export type Update = Partial<Record<'label' | 'color', string> & Record<'x' | 'y' | 'width' | 'height', number>>;

/** With its group; and with what lies in it, if it is a frame or a box around others. */
export function carriedBy(board: Board, element: Element): Element[] {
  const { things } = board;
  const group = element.groupIds?.at(-1);
  const members = things.filter((one) => one.id === element.id || (group && one.groupIds?.includes(group)));
  const rooms = members
    .filter((one) => isShape(one) || isFrame(one))
    .map((one) => ({ id: one.id, box: grown(boxOf(one), 1) }));
  const isInside = (one: Element) =>
    !endsOf(one).some(Boolean) && rooms.some(({ id, box }) => one.frameId === id || holds(box, boxOf(one)));
  return [...new Set([...members, ...things.filter(isInside)])];
}

function move(board: Board, element: Element, dx: number, dy: number, before: Map<string, Element>): void {
  if (endsOf(element).some((id) => board.get(id)))
    throw new Failure('usage', `${element.id} is an arrow that follows its shapes. Move those.`);
  for (const one of carriedBy(board, element).filter((other) => !endsOf(other).some((id) => board.get(id)))) {
    if (!before.has(one.id)) before.set(one.id, one);
    board.shift(one.id, dx, dy);
  }
}

function relabel(board: Board, element: Element, typed: string): void {
  const [text, label] = [withoutControls(typed), board.labelOf(element)];
  if (isFrame(element)) return void board.put({ ...element, name: text || null });
  if (element.type === 'text') {
    if (!text.trim()) throw new Failure('usage', 'A text cannot be empty. To take it away, use "draw delete".');
    return void board.put({ ...element, text, originalText: text });
  }
  if (!isShape(element) && element.type !== 'arrow')
    throw new Failure(
      'usage',
      `${element.id} is of the type ${element.type}, which takes no label. Add a text beside it.`,
    );
  if (label && text.trim()) board.put({ ...label, text, originalText: text });
  else if (label) board.remove([label.id]);
  else if (text.trim())
    addLabel(board, element, { id: idsFor(board)(`${element.id}-label`), text }, lookOf(board.scene));
}

function recolor(board: Board, element: Element, color: string): void {
  const { stroke, fill } = paintOf(color);
  const painted = board.put({
    ...element,
    strokeColor: stroke,
    ...(isShape(element) && { backgroundColor: fill, fillStyle: 'solid' }),
  });
  const label = board.labelOf(element);
  if (label) board.put({ ...label, strokeColor: isLinear(element) ? stroke : inkOn(painted) });
}

/** The arrows between other shapes that would now run through this one. */
function crossing(board: Board, shape: Element, before: Element): Set<string> {
  const runsThrough = (arrow: Element, one: Element) =>
    pathOf(arrow).some((point, at, path) => at > 0 && crosses(path[at - 1]!, point, boxOf(one)));
  const isJoined = (arrow: Element) =>
    endsOf(arrow).every((id, at) => id !== shape.id && board.get(id) && meets(board.get(id)!, pathOf(arrow).at(-at)!));
  const arrows = board.live.filter(
    (one) => isLinear(one) && runsThrough(one, shape) && !runsThrough(one, before) && isJoined(one),
  );
  return new Set(arrows.map(({ id }) => id));
}

export function updateElement(board: Board, name: string, { label, color, x, y, width, height }: Update): string {
  const original = board.find(name);
  const { id } = original;
  const [before, present] = [new Map([[id, original]]), () => board.get(id)!];
  if (color !== undefined) recolor(board, present(), color);
  if (label !== undefined) relabel(board, present(), label);
  if (width || height) {
    if (isLinear(original)) throw new Failure('usage', `${id} is a line, whose size comes from its points.`);
    const size = { width: width ?? original.width, height: height ?? original.height };
    board.put({ ...present(), ...size, ...(original.type === 'text' && { autoResize: false }) });
  }
  if (label !== undefined || width || height) board.fit(id);
  const [dx, dy] = [(x ?? present().x) - present().x, (y ?? present().y) - present().y];
  if (dx || dy) move(board, present(), dx, dy, before);
  board.follow(before, isLinear(original) || before.size > 1 ? undefined : crossing(board, present(), original));
  return id;
}

/** An arrow goes with the shape that it starts or ends at. Gives the ids of all that went. */
export function deleteElements(board: Board, names: readonly string[]): string[] {
  const ids = new Set(names.map((name) => board.find(name).id));
  const arrows = board.live.filter((one) => endsOf(one).some((end) => ids.has(end ?? '')));
  const gone = [...new Set([...ids, ...arrows.map(({ id }) => id)])];
  const pictures = gone.flatMap((id) => board.get(id)?.fileId ?? []);
  board.remove(gone);
  const unused = new Set(pictures.filter((file) => !board.scene.elements.some(({ fileId }) => fileId === file)));
  if (unused.size > 0)
    board.rest = {
      ...board.rest,
      files: Object.fromEntries(Object.entries(board.rest.files ?? {}).filter(([id]) => !unused.has(id))),
    };
  return gone;
}

export function clear(board: Board): number {
  const count = board.things.length;
  board.remove(board.scene.elements.map(({ id }) => id));
  board.rest = { ...board.rest, files: {} };
  return count;
}

/** The stroke, and the writing that goes with it. Code and headline fonts stay. */
export function setLook(board: Board, look: Look): void {
  const { roughness, fontFamily } = LOOKS[look];
  const replaced = look === 'clean' ? [FONTS.virgil, FONTS.excalifont] : [FONTS.nunito];
  const before = new Map(board.live.map((element) => [element.id, element]));
  const refitted: string[] = [];
  for (const element of before.values()) {
    const isRefitted = element.type === 'text' && replaced.includes(element.fontFamily ?? FONTS.virgil);
    board.put({ ...element, roughness, ...(isRefitted && { fontFamily }) });
    if (isRefitted) refitted.push(board.get(element.containerId)?.id ?? element.id);
  }
  for (const id of refitted) board.fit(id);
  board.follow(before);
  board.rest = { ...board.rest, appState: { ...board.rest.appState, currentItemRoughness: roughness } };
}

/** Excalidraw shows no `text` that is put on a shape itself, as generated files often have it. This makes labels of those. */
export function adoptTexts(board: Board): void {
  const [newId, look] = [idsFor(board), lookOf(board.scene)];
  const before = new Map<string, Element>();
  for (const owner of board.live.filter(
    (one) => (isShape(one) || one.type === 'arrow') && one.text && !board.labelOf(one),
  )) {
    const { text, fontSize, fontFamily } = owner;
    addLabel(board, owner, { id: newId(`${owner.id}-label`), text, fontSize, fontFamily }, look);
    before.set(owner.id, owner);
    board.fit(owner.id);
  }
  board.follow(before);
}

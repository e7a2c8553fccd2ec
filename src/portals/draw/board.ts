// A drawing while it is being changed. It keeps labels in their boxes, and arrows at their shapes.
import { isDeepStrictEqual } from 'node:util';
import { didYouMean } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import { oneLine, quoted } from '../../core/text.ts';
import {
  boxOf,
  centreOf,
  distance,
  ENDS,
  endsOf,
  isFrame,
  isLinear,
  pathOf,
  tidy,
  type Box,
  type Element,
} from './element.ts';
import { laid, route, trimmed } from './geometry/arrows.ts';
import { fitLabel, fitText, labelPlace, typedText } from './geometry/labels.ts';
import { liveIn, type Scene } from './scene.ts';

/** Past this many in one step, arrows go straight: the search for detours must not hold up the screen. */
const MOST_DETOURS = 200;

export class Board {
  readonly #all: Map<string, Element>;
  /** By the id of its owner, the id of each label. */
  readonly #labels = new Map<string, string>();

  constructor(public rest: Scene) {
    this.#all = new Map(rest.elements.map((element) => [element.id, element]));
    for (const { id, containerId, type } of liveIn(rest))
      if (containerId && type === 'text' && this.get(containerId)) this.#labels.set(containerId, id);
  }

  get scene(): Scene {
    return { ...this.rest, elements: [...this.#all.values()] };
  }

  get live(): Element[] {
    return liveIn(this.scene);
  }

  /** All but labels, which go with their owners. */
  get things(): Element[] {
    return this.live.filter(({ id, containerId }) => this.#labels.get(containerId ?? '') !== id);
  }

  get(id: string | null | undefined): Element | undefined {
    const element = this.#all.get(id ?? '');
    return element?.isDeleted ? undefined : element;
  }

  has(id: string): boolean {
    return this.#all.has(id);
  }

  labelOf({ id }: Element): Element | undefined {
    return this.get(this.#labels.get(id));
  }

  /** What is written on it, as typed. */
  wordsOf(element: Element): string {
    return typedText(this.labelOf(element) ?? element) || (isFrame(element) && element.name) || '';
  }

  /** By its id, or else by a label that only it has. */
  find(name: string): Element {
    const exact = this.get(name);
    if (exact) return this.get(exact.containerId) ?? exact;
    const plain = (text: string) => oneLine(text).toLowerCase();
    const { things } = this;
    const labelled = things.filter((one) => plain(name) && plain(this.wordsOf(one)) === plain(name));
    const found = labelled.length > 0 ? labelled : things.filter(({ id }) => plain(id) === plain(name));
    if (found.length === 1) return found[0]!;
    const ids = found.slice(0, 10).map(({ id }) => id);
    if (ids.length > 0) throw new Failure('usage', `${quoted(name)} could be ${ids.join(' or ')}. Give one id.`);
    const near = didYouMean(
      name,
      things.map(({ id }) => id),
    );
    throw new Failure('failed', `No element has the id or label ${quoted(name)}.${near} "draw read" lists them.`);
  }

  /** An element that has not changed stays the same object. */
  put(element: Element): Element {
    if (!isDeepStrictEqual(this.#all.get(element.id), element)) this.#all.set(element.id, element);
    if (element.containerId && element.type === 'text') this.#labels.set(element.containerId, element.id);
    return this.#all.get(element.id)!;
  }

  /** With their labels. Arrows that were bound to them come loose. */
  remove(ids: readonly string[]): void {
    const gone = new Set(ids.flatMap((id) => [id, this.#labels.get(id) ?? id]));
    for (const id of gone) this.#all.delete(id);
    for (const element of this.live) {
      const loose = ENDS.filter((end) => gone.has(element[end]?.elementId ?? '')).map((end) => [end, null] as const);
      const hasBound = element.boundElements?.some(({ id }) => gone.has(id));
      this.put({
        ...element,
        ...Object.fromEntries(loose),
        ...(hasBound && { boundElements: element.boundElements!.filter(({ id }) => !gone.has(id)) }),
        ...(gone.has(element.frameId ?? '') && { frameId: null }),
      });
    }
  }

  /** Tells an owner of the label or arrow that is bound to it. */
  bind(ownerId: string | null | undefined, { id, type }: Element): void {
    const owner = this.get(ownerId);
    if (owner && !owner.boundElements?.some((bound) => bound.id === id))
      this.put({ ...owner, boundElements: [...(owner.boundElements ?? []), { id, type }] });
  }

  /** After its words or its font have changed. */
  fit(id: string): Element {
    const element = this.get(id)!;
    const label = this.labelOf(element);
    if (!label) return element.type === 'text' ? this.put(fitText(element)) : element;
    const fitted = fitLabel(label, element);
    this.put(fitted.label);
    return this.put(fitted.owner);
  }

  placeLabel(owner: Element): void {
    const label = this.labelOf(owner);
    if (label) this.put({ ...label, ...labelPlace(label, owner) });
  }

  shift(id: string, dx: number, dy: number): void {
    const element = this.get(id)!;
    for (const one of [element, this.labelOf(element)])
      if (one) this.put({ ...one, x: tidy(one.x + dx), y: tidy(one.y + dy) });
  }

  /** Brings the arrows along, given how some shapes were before. The arrows in `fresh` have no way yet. */
  follow(before: ReadonlyMap<string, Element>, fresh: ReadonlySet<string> = new Set()): void {
    const arrows = this.live.filter((one) => one.points?.length && endsOf(one).some((id) => this.get(id)));
    const pairOf = (arrow: Element) => JSON.stringify(endsOf(arrow).sort());
    const siblings = new Map<string, string[]>();
    for (const arrow of arrows) siblings.set(pairOf(arrow), [...(siblings.get(pairOf(arrow)) ?? []), arrow.id]);
    let [boxes, searches]: [Box[] | undefined, number] = [undefined, 0];
    const obstacles = () =>
      searches++ < MOST_DETOURS ? (boxes ??= this.things.filter((one) => !isLinear(one)).map(boxOf)) : [];

    for (const arrow of arrows) {
      const ends = endsOf(arrow).map((id) => this.get(id));
      const moves = ends.map((shape) => {
        const [[x, y], [oldX, oldY]] = shape
          ? [centreOf(shape), centreOf(before.get(shape.id) ?? shape)]
          : [
              [0, 0],
              [0, 0],
            ];
        return [x - oldX, y - oldY] as const;
      }) as [[number, number], [number, number]];
      const isAlike = distance(...moves) < 1;
      if (!fresh.has(arrow.id)) {
        const hasChanged = (shape?: Element) =>
          shape && !isDeepStrictEqual(boxOf(shape), boxOf(before.get(shape.id) ?? shape));
        if (!ends.some(hasChanged)) continue;
        if (isAlike) this.shift(arrow.id, ...moves[0]);
      }
      const present = this.get(arrow.id)!;
      const old = pathOf(present);
      const pair = ends.every(Boolean) ? siblings.get(pairOf(arrow))! : [arrow.id];
      const side = (ends[0]?.id ?? '') <= (ends[1]?.id ?? '') ? 1 : -1;
      const lane = side * (pair.indexOf(arrow.id) - (pair.length - 1) / 2);
      const path =
        (isAlike && !fresh.has(arrow.id) ? trimmed(present, ends) : undefined) ??
        route(ends[0] ?? old[0]!, ends[1] ?? old.at(-1)!, { lane, isElbowed: arrow.elbowed === true, obstacles });
      const moved = this.put(laid(present, path, ends));
      if (moved.width === present.width) this.placeLabel(moved);
      else this.fit(moved.id);
    }
  }
}

// References such as e12. Playwright's own start again in each document and follow only the latest snapshot. These are
// never used twice in a profile, and each stands for one element as it was seen.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'playwright-core';
import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import type { Item, OutlineOrder } from '../page-api.ts';
import type { Element, PageLine } from '../wire.ts';
import { elementText } from '../words.ts';
import { ask, askAll, CHILD_FRAME_MS, frameIn, soon, type Answer } from './frames.ts';

const MOST_KEPT = 50_000;
const MOST = { frames: 20, depth: 4 };
/** A selector gets this long to appear, so that a wrong one does not take the whole time-out. */
const APPEAR = { ms: 2000, everyMs: 100 };

export const isRef = (text: string) => /^@?e\d+$/.test(text);

export interface Found {
  readonly frame: Frame;
  readonly documentId: string;
  readonly id: number;
  readonly element: Element;
}

export class Refs {
  readonly #byRef = new Map<string, Found>();
  readonly #byElement = new Map<string, string>();

  constructor(private readonly newRef: () => string) {}

  add({ frame, documentId }: Omit<Answer<unknown>, 'value'>, { id, ...item }: Item): Found {
    const ref = this.#byElement.get(`${documentId} ${id}`) ?? this.newRef();
    const found = { frame, documentId, id, element: { ref, ...item } };
    this.#byElement.set(`${documentId} ${id}`, ref);
    this.#byRef.delete(ref);
    this.#byRef.set(ref, found);
    for (const [old, { documentId, id }] of this.#byRef.size > MOST_KEPT ? this.#byRef : []) {
      if (this.#byRef.size <= MOST_KEPT / 2) break;
      this.#byRef.delete(old);
      this.#byElement.delete(`${documentId} ${id}`);
    }
    return found;
  }

  /** A frame's lines, with those of the frames in it. */
  async outline(frame: Frame, order: OutlineOrder, depth = 0): Promise<{ lines: PageLine[]; isCut: boolean }> {
    const answer = await ask(frame, 'outline', [order]);
    let { isCut } = answer.value;
    let framesLeft = depth < MOST.depth ? MOST.frames : 0;
    const parts = answer.value.lines.map(async (line): Promise<PageLine[]> => {
      const [first] = line.pieces;
      const pieces = line.pieces.map((piece) => (typeof piece === 'string' ? piece : this.add(answer, piece).element));
      const own = { ...line, pieces, depth: depth || undefined };
      if (typeof first !== 'object' || first.role !== 'frame') return [own];
      const read = async () => {
        const inner = await frameIn(answer, first.id);
        return inner && this.outline(inner, { ...order, within: undefined }, depth + 1);
      };
      const inside = framesLeft-- > 0 ? await soon(CHILD_FRAME_MS, read()) : undefined;
      isCut ||= inside?.isCut ?? false;
      if (order.having !== undefined) return inside?.lines ?? [];
      return [own, ...(inside?.lines ?? [{ pieces: ['… not loaded'], isRemark: true, depth: depth + 1 }])];
    });
    const lines = (await Promise.all(parts)).flat();
    return { lines, isCut };
  }

  /** What a selector finds now, in any frame. */
  async query(page: Page, selector: string): Promise<{ found: Found[]; count: number; isVisible: boolean }> {
    const answers = (await askAll(page, 'query', [selector])).map(({ value, ...place }) => {
      if ('problem' in value) throw new Failure('usage', value.problem);
      return { ...value, place };
    });
    const isVisible = answers.some((one) => one.isVisible);
    const best = answers.filter((one) => one.isVisible === isVisible);
    const found = best.flatMap(({ place, items }) => items.map((item) => this.add(place, item)));
    return { found, count: best.reduce((sum, { count }) => sum + count, 0), isVisible };
  }

  /** What a reference to something in this page meant when it was last seen. It may be stale. */
  lastSeen(page: Page, target: string): Found | undefined {
    const known = this.#byRef.get(target.replace(/^@/, ''));
    return known?.frame.page() === page ? known : undefined;
  }

  /** The element that a reference or a selector means. To act on it, a selector must find only one. */
  async find(page: Page, target: string, purpose: 'act' | 'read', signal: AbortSignal): Promise<Found> {
    if (isRef(target)) return this.#recall(page, target.replace('@', ''));
    for (const latest = Date.now() + APPEAR.ms; ; await sleep(APPEAR.everyMs, undefined, { signal })) {
      const { found, count } = await this.query(page, target);
      if (count === 1 || (count > 1 && purpose === 'read')) return found[0]!;
      if (count > 1) {
        const some = found.slice(0, 5).map(({ element }) => `  ${elementText(element)}`);
        throw new Failure('failed', `${quoted(target)} finds ${count} elements. Use a reference:\n${some.join('\n')}`);
      }
      if (Date.now() > latest)
        throw new Failure('failed', `Nothing on the page matches ${quoted(target)}. Take a snapshot, or wait for it.`);
    }
  }

  async #recall(page: Page, ref: string): Promise<Found> {
    const known = this.#byRef.get(ref);
    const stale = (why: string) =>
      new Failure('failed', `${ref} is stale: ${why}. Nothing was done; take a new snapshot.`);
    if (!known) throw stale('it is from an earlier page, or from no snapshot');
    const { frame, documentId, id, element } = known;
    if (frame.page() !== page) throw stale('it is in another tab');
    const answer = frame.isDetached() ? undefined : await ask(frame, 'recheck', [id], documentId);
    const was = `${element.role} ${quoted(element.name)}`;
    if (!answer?.value) throw stale(`the ${was} is no longer on the page`);
    const now = this.add(answer, answer.value);
    if (now.id !== id) throw stale(`the ${was}, or its row, has changed. In its place is ${elementText(now.element)}`);
    return now;
  }
}

// New elements, with every field that Excalidraw gives one.
import type { Board } from './board.ts';
import { channelsOf, isDark } from './colors.ts';
import { INK, isLinear, nonce, type Element } from './element.ts';
import { FONT_SIZE, FONTS, LINE_HEIGHT } from './geometry/measure.ts';
import { liveIn, type Scene } from './scene.ts';

export const LOOKS = {
  sketch: { roughness: 1, fontFamily: FONTS.excalifont },
  clean: { roughness: 0, fontFamily: FONTS.nunito },
};
export type Look = keyof typeof LOOKS;

/** As it was last set, or else as the drawing is. */
export function lookOf(scene: Scene): Look {
  const live = liveIn(scene);
  const roughness =
    scene.appState?.currentItemRoughness ?? Number(live.length === 0 || live.some((one) => one.roughness !== 0));
  return roughness === 0 ? 'clean' : 'sketch';
}

/** Gives ids that nothing has: `box`, then `box-2`; or with a prefix, `r1`, `r2`. */
export function idsFor(board: Board) {
  const [given, counts] = [new Set<string>(), new Map<string, number>()];
  return (base: string, isPrefix = false): string => {
    for (let count = counts.get(base) ?? 1; ; count++) {
      const id = isPrefix ? `${base}${count}` : count === 1 ? base : `${base}-${count}`;
      if (board.has(id) || given.has(id)) continue;
      counts.set(base, count + 1);
      given.add(id);
      return id;
    }
  };
}

export type Fields = Partial<Element> & Pick<Element, 'id' | 'type'>;

export function newElement(fields: Fields, look: Look): Element {
  const { type } = fields;
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  // prettier-ignore
  return {
    id: fields.id, type, x: 0, y: 0, width: 0, height: 0, angle: 0,
    strokeColor: INK, backgroundColor: 'transparent', fillStyle: 'solid', strokeWidth: 2, strokeStyle: 'solid',
    roughness: LOOKS[look].roughness, opacity: 100, roundness: null,
    groupIds: [], frameId: null, boundElements: null, link: null, locked: false,
    seed: nonce(), version: 1, versionNonce: nonce(), isDeleted: false, updated: Date.now(),
    ...(type === 'text' && {
      text: '', originalText: fields.text ?? '', fontSize: FONT_SIZE, fontFamily: LOOKS[look].fontFamily, lineHeight: LINE_HEIGHT,
      textAlign: 'left', verticalAlign: 'top', containerId: null, autoResize: true,
    }),
    ...((type === 'arrow' || type === 'line') && {
      points: [[0, 0], [100, 0]], lastCommittedPoint: null, startBinding: null, endBinding: null,
      startArrowhead: null, endArrowhead: type === 'arrow' ? 'arrow' : null,
    }),
    ...(type === 'arrow' && { elbowed: false }),
    ...(type === 'image' && { scale: [1, 1], crop: null, strokeColor: 'transparent' }),
    ...given,
  };
}

/** What can be read on its fill. */
export function inkOn(owner: Element): string {
  const fill = !isLinear(owner) && owner.fillStyle === 'solid' ? channelsOf(owner.backgroundColor) : undefined;
  return fill && isDark(fill) ? '#ffffff' : INK;
}

/** It is not fitted yet. */
export function addLabel(board: Board, owner: Element, fields: Partial<Element> & { id: string }, look: Look): void {
  const { id: containerId, groupIds, frameId, angle } = owner;
  const own = { textAlign: 'center', verticalAlign: 'middle', strokeColor: inkOn(owner), groupIds, frameId, angle };
  board.bind(owner.id, board.put(newElement({ ...own, ...fields, type: 'text', containerId }, look)));
}

// From where the mouse is to the text that it means.
import type { Row } from './document.ts';
import { compareSpots, type Laid, type Stretch } from './layout.ts';

/** With the characters of paths and addresses, which are what one usually wants whole. Too slow to build at start. */
const words = () => /[\p{L}\p{M}\p{N}_@~#$%&+=/\\-]+(?:[.:?]+[\p{L}\p{M}\p{N}_@~#$%&+=/\\-]+)*/gu;

function characterAt({ cells, start, end }: Row, x: number): [number, number] {
  let [right, before] = [0, start];
  for (const { at, text, width } of cells) {
    if ((right += width) > x) return at === undefined ? [before, before] : [at, at + text.length];
    if (at !== undefined) before = at + text.length;
  }
  return [end, end];
}

/** The character under a column; for a double click its word, and for a triple its line. */
export function stretchAt({ start: block, text }: Laid, row: Row, x: number, clicks: number): Stretch {
  let [from, to] = characterAt(row, x);
  if (clicks === 2) {
    const word = [...text.matchAll(words())].findLast(({ index }) => index <= from);
    if (word && word.index + word[0].length > from) [from, to] = [word.index, word.index + word[0].length];
  } else if (clicks === 3) {
    to = `${text}\n`.indexOf('\n', from);
    from = text.slice(0, from).lastIndexOf('\n') + 1;
  }
  return { from: { block, at: from }, to: { block, at: to } };
}

export const spanning = (a: Stretch, b: Stretch): Stretch => ({
  from: compareSpots(a.from, b.from) < 0 ? a.from : b.from,
  to: compareSpots(a.to, b.to) > 0 ? a.to : b.to,
});

export { DRAWING_BYTES } from '../../core/drawing-file.ts';

/** Labels count as elements. */
export const MOST_ELEMENTS = 5000;
export const LONGEST_LABEL = 5000;
export const LONGEST_MERMAID = 50_000;
export const LARGEST_SCALE = 8;
export const LARGEST_COORDINATE = 1_000_000;
export const LARGEST_SIDE = 100_000;

// The sizes of things at each zoom, in cells.

export const ZOOMS = ['chips', 'boxes', 'live'] as const;
export type Zoom = (typeof ZOOMS)[number];

export interface Scale {
  readonly zoom: Zoom;
  /** A box's sizes are odd, so that it has a middle for a cable to meet. */
  readonly leastCols: number;
  readonly mostCols: number;
  readonly rows: number;
  /** The least gap between boxes, and the least room between a box and the tracks that pass it. */
  readonly gap: { readonly cols: number; readonly rows: number };
  readonly margin: { readonly cols: number; readonly rows: number };
}

const ROOMY = { gap: { cols: 14, rows: 3 }, margin: { cols: 5, rows: 1 } };
const SNUG = { gap: { cols: 12, rows: 3 }, margin: { cols: 3, rows: 1 } };
const TIGHT = { gap: { cols: 8, rows: 3 }, margin: { cols: 2, rows: 1 } };
const CHIP_MARGIN = { cols: 1, rows: 0 };

/** Roomiest first. The first that shows the whole map is used; failing that the second, or in a narrow view the last. */
export const SCALES: Readonly<Record<Zoom, readonly [Scale, Scale, ...Scale[]]>> = {
  chips: [
    { zoom: 'chips', leastCols: 11, mostCols: 23, rows: 3, gap: { cols: 7, rows: 1 }, margin: CHIP_MARGIN },
    { zoom: 'chips', leastCols: 9, mostCols: 19, rows: 3, gap: { cols: 5, rows: 1 }, margin: CHIP_MARGIN },
    { zoom: 'chips', leastCols: 9, mostCols: 15, rows: 3, gap: { cols: 4, rows: 1 }, margin: CHIP_MARGIN },
  ],
  boxes: [
    { zoom: 'boxes', leastCols: 23, mostCols: 31, rows: 5, ...ROOMY },
    { zoom: 'boxes', leastCols: 21, mostCols: 27, rows: 5, ...SNUG },
    { zoom: 'boxes', leastCols: 21, mostCols: 27, rows: 5, ...TIGHT },
    { zoom: 'boxes', leastCols: 21, mostCols: 21, rows: 5, ...TIGHT },
  ],
  live: [
    { zoom: 'live', leastCols: 43, mostCols: 43, rows: 11, ...ROOMY },
    { zoom: 'live', leastCols: 41, mostCols: 41, rows: 11, ...SNUG },
    { zoom: 'live', leastCols: 35, mostCols: 35, rows: 9, ...TIGHT },
  ],
};

// Keeps a terminal's graphics in step with the frame. Sixels are pixels laid over cells, and only writing a cell clears it.
import type { Compositor } from './compositor.ts';
import type { Frame, PictureRegion } from './frame.ts';

interface Placement {
  readonly region: PictureRegion;
  /** Its cells that something else is drawn over. */
  readonly covered: readonly number[];
  readonly key: string;
}

function cellsOf({ x, y, cols, rows }: PictureRegion, frame: Frame): number[] {
  return Array.from(
    { length: cols * rows },
    (_, at) => (y + Math.floor(at / cols)) * frame.grid.cols + x + (at % cols),
  );
}

function placementsIn(frame: Frame): Placement[] {
  const { cols } = frame.grid;
  return frame.regions.flatMap((region) => {
    if (region.kind !== 'picture' || !(region.graphic.sixel ?? region.graphic.kitty)) return [];
    if (region.graphic.kitty) return { region, covered: [], key: region.graphic.kitty.free };
    const covered = cellsOf(region, frame).filter(
      (cell) => frame.regionAt(cell % cols, Math.floor(cell / cols)) !== region,
    );
    const key = [region.x, region.y, region.cols, region.rows, covered].join();
    return covered.length < region.cols * region.rows ? { region, covered, key } : [];
  });
}

export class Placements {
  #shown: readonly Placement[] = [];

  constructor(private readonly compositor: Compositor) {}

  /** While there are any, the terminal must not be made to scroll. */
  get hasSixels(): boolean {
    return this.#shown.some(({ region }) => region.graphic.sixel);
  }

  /** The screen is about to be cleared. Gives what frees the terminal's memory. */
  clear(): string {
    const shown = this.#shown;
    this.#shown = [];
    return shown.map(({ region }) => region.graphic.kitty?.free ?? '').join('');
  }

  /** For a frame that was drawn anew. `cells` gives the compositor's update. */
  update(frame: Frame, cells: () => string): string {
    const [before, now] = [this.#shown, placementsIn(frame)];
    this.#shown = now;
    let out = '';
    for (const { region } of before.filter(({ key }) => !now.some((one) => one.key === key))) {
      if (region.graphic.kitty) out += region.graphic.kitty.free;
      else this.compositor.spoil(cellsOf(region, frame), frame.grid);
    }
    out += cells();
    for (const { region, covered, key } of now) {
      const { x, y, graphic } = region;
      if (before.some((one) => one.key === key && one.region.graphic === graphic)) continue;
      out += graphic.kitty?.load ?? `\x1b7\x1b[${y + 1};${x + 1}H${graphic.sixel}\x1b8`;
      this.compositor.spoil(covered, frame.grid);
      out += cells();
    }
    return out;
  }
}

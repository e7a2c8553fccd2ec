// One client's window on the map: its zoom, the plan at that zoom, and the part that is in view.
import type { Size } from '../../core/machines/machine.ts';
import { bounded, centredOn, revealing } from './camera.ts';
import { sketchOf, type Chart } from './chart.ts';
import { contains, middleOf, planOf, type CardBox, type Plan, type Point } from './plan.ts';
import { SCALES, type Scale, type Zoom } from './scales.ts';

/** A narrower view gets the tightest scale even if the map does not fit in it. */
const ROOMY_VIEW_COLS = 120;

const fits = (plan: Plan, view: Size) => plan.cols <= view.cols && plan.rows <= view.rows;

/** Links that are not cables come and go with requests, and need routes too. */
const extraLinksOf = ({ links }: Chart) => links.flatMap((link) => (link.hasCable ? [] : link.ends)).join();

export class Viewport {
  size: Size = { cols: 0, rows: 0 };
  /** The point of the plan at the top left. */
  origin: Point = { x: 0, y: 0 };
  /** Until the user chooses one, it is the nearest zoom if that shows the whole map. */
  #chosen: Zoom | undefined;
  #scale: Scale | undefined;
  #planned: { plan: Plan; chart: Chart; extraLinks: string } | undefined;

  get zoom(): Zoom {
    return this.#chosen ?? this.#planned?.plan.scale.zoom ?? 'boxes';
  }

  set zoom(zoom: Zoom) {
    this.#chosen = zoom;
    this.refit();
  }

  /** Chooses the scale again. Doing that at every edit would make the map jump. */
  refit(): void {
    this.#scale = undefined;
  }

  /** Brings the plan up to date. As channels widen or the zoom changes, the card `steady` keeps its place in view. */
  planFor(chart: Chart, steady: string | undefined): Plan {
    const [last, extraLinks] = [this.#planned, extraLinksOf(chart)];
    if (this.#scale && last?.chart.workspace === chart.workspace && last.extraLinks === extraLinks) return last.plan;
    const plan = this.#scale ? planOf(sketchOf(chart), this.#scale) : this.#fitted(chart);
    [this.#scale, this.#planned] = [plan.scale, { plan, chart, extraLinks }];
    const [before, after] = [last?.plan.boxes.get(steady ?? ''), plan.boxes.get(steady ?? '')];
    if (before) {
      const [was, is] = [middleOf(before), middleOf(plan.rectOf(before.slot))];
      this.panBy(is.x - was.x, is.y - was.y);
    } else if (after && !last) this.centreOn(middleOf(after));
    else this.panBy(0, 0);
    return plan;
  }

  panBy(x: number, y: number): void {
    this.panTo({ x: this.origin.x + x, y: this.origin.y + y });
  }

  panTo(origin: Point): void {
    if (this.#planned) this.origin = bounded(origin, this.#planned.plan, this.size);
  }

  centreOn(point: Point): void {
    this.panTo(centredOn(point, this.size));
  }

  reveal(id: string | undefined): void {
    const plan = this.#planned?.plan;
    const box = plan?.boxes.get(id ?? '');
    if (plan && box) this.origin = revealing(this.origin, box, plan, this.size);
  }

  /** The point of the plan under a cell of the view. */
  pointAt({ x, y }: Point): Point {
    return { x: x + this.origin.x, y: y + this.origin.y };
  }

  boxAt(cell: Point): CardBox | undefined {
    const point = this.pointAt(cell);
    return [...(this.#planned?.plan.boxes.values() ?? [])].find((box) => contains(box, point));
  }

  #fitted(chart: Chart): Plan {
    const sketch = sketchOf(chart);
    const scales = SCALES[this.#chosen ?? 'boxes'];
    for (const scale of this.#chosen ? scales : [...SCALES.live, ...scales]) {
      // Most large maps can be ruled out by their number of cards, with no routing.
      const mayFit = sketch.cards.length * scale.leastCols * scale.rows <= this.size.cols * this.size.rows;
      const plan = mayFit && planOf(sketch, scale);
      if (plan && fits(plan, this.size)) return plan;
    }
    return planOf(sketch, this.size.cols < ROOMY_VIEW_COLS ? scales.at(-1)! : scales[1]);
  }
}

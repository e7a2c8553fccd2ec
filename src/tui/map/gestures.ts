// The mouse on the map. What a drag does depends on where it starts: inside a box it moves the card, on a box's border
// it draws a cable, on the minimap it jumps, and anywhere else it pans.
import type { Rect } from '../../core/canvas/tabs.ts';
import type { Surface } from '../screen/surface.ts';
import { span } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { Editor } from './editor.ts';
import { minimapIn, pointUnder } from './minimap.ts';
import { contains, grown, middleOf, type CardBox, type Plan, type Point } from './plan.ts';
import { NOTHING, Sheet } from './sheet.ts';
import type { Viewport } from './viewport.ts';

type Drag =
  | { readonly kind: 'pan'; readonly grip: Point }
  | { readonly kind: 'jump'; readonly minimap: Rect }
  /** `grip` is the pointer's distance from the middle of the box. */
  | { readonly kind: 'move' | 'cable'; readonly id: string; readonly grip: Point; cell?: Point };

/** A card or a cable that is dragged to the edge of the view pulls the map along. */
const EDGE_PULL = { cols: 4, rows: 2 };

export class Gestures {
  #drag: Drag | undefined;

  constructor(
    private readonly editor: Editor,
    private readonly viewport: Viewport,
  ) {}

  /** The card that a dragged cable would end on. */
  get target(): CardBox | undefined {
    const drag = this.#drag;
    const box = drag?.kind === 'cable' && drag.cell && this.viewport.boxAt(drag.cell);
    return box && box.card.id !== drag.id ? box : undefined;
  }

  /** Gives the box that was pressed. */
  press(cell: Point, plan: Plan): CardBox | undefined {
    const { viewport } = this;
    const [minimap, box, point] = [minimapIn(viewport.size, plan), viewport.boxAt(cell), viewport.pointAt(cell)];
    if (minimap && contains(grown(minimap, 1), cell)) {
      this.#drag = { kind: 'jump', minimap };
      this.drag(cell, plan);
      return undefined;
    }
    if (box) {
      const grip = { x: point.x - middleOf(box).x, y: point.y - middleOf(box).y };
      this.#drag = { kind: contains(grown(box, -1), point) ? 'move' : 'cable', id: box.card.id, grip };
    } else this.#drag = { kind: 'pan', grip: point };
    return box;
  }

  drag(cell: Point, plan: Plan): void {
    const [drag, { viewport }] = [this.#drag, this];
    if (drag?.kind === 'pan') viewport.panTo({ x: drag.grip.x - cell.x, y: drag.grip.y - cell.y });
    else if (drag?.kind === 'jump') viewport.centreOn(pointUnder(drag.minimap, plan, cell));
    else if (drag) {
      const pull = (at: number, size: number) => (at <= 0 ? -1 : at >= size - 1 ? 1 : 0);
      viewport.panBy(
        EDGE_PULL.cols * pull(cell.x, viewport.size.cols),
        EDGE_PULL.rows * pull(cell.y, viewport.size.rows),
      );
      drag.cell = cell;
    }
  }

  release(plan: Plan): Promise<void> | undefined {
    const [drag, { target }, slot] = [this.#drag, this, this.#landing(plan)];
    this.#drag = undefined;
    if (drag?.kind === 'cable' && target) return this.editor.toggleCable(drag.id, target.card.id);
    return drag?.kind === 'move' && slot ? this.editor.move(drag.id, slot) : undefined;
  }

  /** Says whether there was a drag. */
  cancel(): boolean {
    const wasDragging = this.#drag !== undefined;
    this.#drag = undefined;
    return wasDragging;
  }

  /** Where the card would land, or the cable so far. */
  draw(view: Surface, plan: Plan, theme: Theme): void {
    const [drag, slot, { origin }] = [this.#drag, this.#landing(plan), this.viewport];
    const box = drag && 'id' in drag && plan.boxes.get(drag.id);
    if (!box || !drag.cell) return;
    if (slot) {
      const rect = plan.rectOf(slot);
      const isSwap = [...plan.boxes.values()].some((other) => other.slot.x === slot.x && other.slot.y === slot.y);
      const ghost = view.part({ ...rect, x: rect.x - origin.x, y: rect.y - origin.y });
      const title = span(` ${isSwap ? '⇄ ' : ''}${box.card.name} `, { ...theme.good, bold: true });
      (isSwap ? ghost : ghost.fill()).box({ style: theme.good, title });
    } else if (drag.kind === 'cable') {
      const [from, to, { target }] = [middleOf(box), this.viewport.pointAt(drag.cell), this];
      const style = target && this.editor.isCabled(drag.id, target.card.id) ? theme.bad : theme.good;
      const sheet = new Sheet({ ...origin, cols: view.cols, rows: view.rows });
      const corner = from.x === to.x || from.y === to.y ? [] : [{ x: to.x, y: from.y }];
      sheet.trace([from, ...corner, to], NOTHING, { stroke: 'heavy-dashed', style, rank: 0 });
      for (const other of plan.boxes.values()) sheet.reserve(other);
      sheet.copyTo(view, sheet.area);
      if (!target) view.write(drag.cell.x, drag.cell.y, span('●', style));
    }
  }

  /** The slot that a dragged card is over, if that is not its own. */
  #landing(plan: Plan): Point | undefined {
    const drag = this.#drag;
    if (drag?.kind !== 'move' || !drag.cell) return undefined;
    const [point, own] = [this.viewport.pointAt(drag.cell), plan.boxes.get(drag.id)?.slot];
    const slot = plan.slotAt({ x: point.x - drag.grip.x, y: point.y - drag.grip.y });
    return own && (slot.x !== own.x || slot.y !== own.y) ? slot : undefined;
  }
}

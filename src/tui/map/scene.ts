// The map on the screen, for one client.
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import { placesOf, tiedCards, withPlaces } from '../../core/canvas/placement.ts';
import type { Side } from '../../core/canvas/tabs.ts';
import { Owner } from '../../core/events.ts';
import { pageRect } from '../geometry.ts';
import type { Surface } from '../screen/surface.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawFooter, drawHeader } from './bars.ts';
import { nearestTowards } from './camera.ts';
import { chartOf, type Chart } from './chart.ts';
import { drawMap, type Emphasis } from './draw.ts';
import { Editor } from './editor.ts';
import { Gestures } from './gestures.ts';
import { ageOf, type Link } from './links.ts';
import { drawMinimap } from './minimap.ts';
import { middleOf, type Plan } from './plan.ts';
import { Previews } from './previews.ts';
import { ZOOMS, type Zoom } from './scales.ts';
import { Viewport } from './viewport.ts';

/** A card that floods its terminal redraws the map no more often than this. */
const PREVIEW_MS = 100;
/** The header and the footer. */
const BARS = 2;

/** Selection, zoom and undo last from one opening to the next. Between `open` and `close` it follows what changes. */
export class MapScene {
  readonly editor: Editor;
  readonly viewport = new Viewport();
  readonly gestures: Gestures;
  readonly #owner = new Owner();
  #previews: Previews | undefined;
  #plan: Plan | undefined;
  /** The selected card is to be brought into view, once its place is known. */
  #isFollowing = false;
  #timer: { handle: NodeJS.Timeout; dueAt: number } | undefined;

  constructor(readonly view: View) {
    this.editor = new Editor(view);
    this.gestures = new Gestures(this.editor, this.viewport);
  }

  async open(): Promise<void> {
    const { view } = this;
    const previews = (this.#previews = new Previews(view.core, view.services.drawings, () =>
      this.#redrawIn(PREVIEW_MS),
    ));
    this.#owner.own(
      () => previews.dispose(),
      () => this.#stopTimer(),
      view.core.requests.changed.on(() => view.changed.emit()),
    );
    this.viewport.refit();
    this.select(view.card?.id ?? this.editor.selected);
    // What the user has seen cabled stays where it was seen.
    const tied = tiedCards(view.workspace);
    const seen = new Map([...placesOf(view.workspace)].filter(([id]) => tied.has(id)));
    if (withPlaces(view.workspace, seen) !== view.workspace)
      await view.edit((workspace) => withPlaces(workspace, seen));
  }

  close(): void {
    this.#owner.dispose();
    this.cancel();
  }

  /** Gives up a drag, a cable or the picked cards. Says whether there was any. */
  cancel(): boolean {
    const { editor } = this;
    const wasBusy = this.gestures.cancel() || editor.source !== undefined || editor.marked.size > 0;
    if (editor.source) this.select(editor.source);
    editor.source = undefined;
    editor.marked.clear();
    return wasBusy;
  }

  select(id: string | undefined): void {
    this.editor.selected = id;
    this.follow();
  }

  follow(): void {
    this.#isFollowing = true;
  }

  selectTowards(side: Side): void {
    const { plan } = this.update();
    const box = plan.boxes.get(this.editor.selected ?? '');
    if (box) this.select((nearestTowards(plan, box, side) ?? box).card.id);
  }

  selectNext(step: 1 | -1): void {
    const boxes = [...this.update().plan.boxes.values()].sort((a, b) => a.slot.y - b.slot.y || a.slot.x - b.slot.x);
    const at = boxes.findIndex(({ card }) => card.id === this.editor.selected);
    this.select(boxes.at((at + step) % boxes.length)?.card.id);
  }

  zoomTo(zoom: Zoom | undefined): void {
    if (zoom) this.viewport.zoom = zoom;
    this.follow();
  }

  zoomBy(step: 1 | -1): void {
    this.zoomTo(ZOOMS[ZOOMS.indexOf(this.viewport.zoom) + step]);
  }

  /** Lets go of cards that were closed. */
  settleSelection(): void {
    const { view, editor } = this;
    const has = (id: string | undefined) => view.workspace.cards.some((card) => card.id === id);
    if (!has(editor.selected)) this.select(this.#successor()?.id);
    if (editor.source && !has(editor.source)) editor.source = undefined;
    for (const id of editor.marked) if (!has(id)) editor.marked.delete(id);
  }

  /** Brings the plan and the view up to date with the workspace. */
  update(): { chart: Chart; plan: Plan; proposed: Emphasis['proposed'] } {
    const { view, editor, viewport } = this;
    const page = pageRect(view.geometry);
    const size = { cols: page.cols, rows: Math.max(0, page.rows - BARS) };
    if (viewport.size.cols !== size.cols || viewport.size.rows !== size.rows) {
      viewport.size = size;
      viewport.refit();
      this.follow();
    }
    this.settleSelection();
    const { chart, proposed } = this.#withProposal(chartOf(view.core, view.workspace, view.theme));
    const plan = (this.#plan = viewport.planFor(chart, editor.selected));
    if (this.#isFollowing) viewport.reveal(editor.selected);
    this.#isFollowing = false;
    return { chart, plan, proposed };
  }

  /** Gives the part between the header and the footer. */
  draw(screen: Surface): Surface {
    const { view, editor, viewport, gestures } = this;
    const { chart, plan, proposed } = this.update();
    const area = screen.part({ y: 1, ...viewport.size });
    const marked = new Set([...editor.marked, editor.source ?? '', gestures.target?.card.id ?? '']);
    const { selected } = editor;
    drawMap(area, chart, plan, viewport.origin, { selected, marked, proposed, previewOf: this.#previews?.linesOf });
    gestures.draw(area, plan, view.theme);
    drawMinimap(area, chart, plan, viewport.origin, selected);
    if (plan.boxes.size === 0) area.centre(area.rows >> 1, span('No cards yet.', view.theme.muted));
    drawHeader(screen.row(0), view, viewport.zoom);
    drawFooter(screen.row(screen.rows - 1), view, editor);

    this.#previews?.settle();
    this.#stopTimer();
    const waits = chart.waits.filter(({ to }) => plan.boxes.has(to));
    this.#redrawIn(waits.reduce((least, { since }) => Math.min(least, ageOf(chart.now - since).lastsMs), Infinity));
    return area;
  }

  /** The card to select when the selected one has gone: the nearest to where it was, or at first a Maestro. */
  #successor(): Card | undefined {
    const { cards } = this.view.workspace;
    const gone = this.#plan?.boxes.get(this.editor.selected ?? '');
    if (!gone) return cards.find(isMaestro) ?? cards[0];
    const distance = ({ id }: Card) => {
      const box = this.#plan?.boxes.get(id);
      return box ? Math.abs(middleOf(box).x - middleOf(gone).x) + 2 * Math.abs(box.y - gone.y) : Number.MAX_VALUE;
    };
    return cards.toSorted((a, b) => distance(a) - distance(b))[0];
  }

  /** While a cable is being drawn, it is routed as it would be. */
  #withProposal(chart: Chart): { chart: Chart; proposed: Emphasis['proposed'] } {
    const { source, selected } = this.editor;
    if (!source || !selected || source === selected) return { chart, proposed: undefined };
    const known = chart.links.find(({ ends }) => ends.includes(source) && ends.includes(selected));
    const link: Link = known ?? { ends: [source, selected], hasCable: false, isPaused: false, waits: [] };
    return {
      chart: known ? chart : { ...chart, links: [...chart.links, link] },
      proposed: { link, isCut: link.hasCable },
    };
  }

  #redrawIn(ms: number): void {
    const dueAt = performance.now() + ms;
    if (dueAt >= (this.#timer?.dueAt ?? Infinity)) return;
    this.#stopTimer();
    this.#timer = { handle: setTimeout(() => this.view.changed.emit(), ms), dueAt };
  }

  #stopTimer(): void {
    clearTimeout(this.#timer?.handle);
    this.#timer = undefined;
  }
}

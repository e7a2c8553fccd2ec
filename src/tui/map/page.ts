// The map as a page of the screen: it passes the keys and the mouse on to the scene of the present workspace.
import type { Card } from '../../core/canvas/model.ts';
import { showCardMenu } from '../actions/card.ts';
import { idOf, type Key } from '../input/keys.ts';
import { MOUSE_SHIFT, type Pointer } from '../input/pointer.ts';
import type { Mode } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import type { View } from '../view.ts';
import type { Hint } from '../widgets/dialog.ts';
import { zoomAt } from './bars.ts';
import { endCable, hintsOf, runOf } from './keys.ts';
import { MapScene } from './scene.ts';

const MOUSE_CTRL = 16;
const WHEEL_STEP = { cols: 6, rows: 3 };

/** Each client's, by workspace. */
const scenes = new WeakMap<View, Map<string, MapScene>>();

class MapPage implements Mode {
  #open: MapScene | undefined;

  constructor(private readonly view: View) {}

  get hints(): readonly Hint[] {
    return hintsOf(this.#scene);
  }

  get card(): Card | undefined {
    return this.#scene.editor.card;
  }

  draw(page: Surface): void {
    const scene = this.#scene;
    const area = scene.draw(page);
    area.onPointer((pointer) => this.#point(pointer));
    page.row(0).onPointer(({ kind, x }) => {
      if (kind === 'down') void this.view.attempt(() => scene.zoomTo(zoomAt(x, page.cols)));
    });
  }

  key(key: Key): unknown {
    const scene = this.#scene;
    scene.settleSelection();
    // An edit shows at once, and does not wait for the disk.
    this.view.changed.emit();
    return runOf(idOf(key))?.(scene, idOf(key));
  }

  dispose(): void {
    this.#open?.close();
  }

  get #scene(): MapScene {
    const { view } = this;
    const own = scenes.get(view) ?? new Map<string, MapScene>();
    const scene = own.get(view.workspace.id) ?? new MapScene(view);
    if (scene !== this.#open) {
      scenes.set(view, own.set(view.workspace.id, scene));
      this.#open?.close();
      this.#open = scene;
      void view.attempt(() => scene.open());
    }
    return scene;
  }

  #point(pointer: Pointer): void {
    if (pointer.kind !== 'move') void this.view.attempt(() => this.#take(pointer));
  }

  #take({ kind, button, x, y, dx, dy, clicks, report }: Pointer): unknown {
    const scene = this.#scene;
    const { editor, gestures, viewport } = scene;
    const { plan } = scene.update();
    if (kind === 'drag') return gestures.drag({ x, y }, plan);
    if (kind === 'up') return gestures.release(plan);
    if (kind === 'wheel') {
      if (report.button & MOUSE_CTRL) return dy && scene.zoomBy(dy < 0 ? 1 : -1);
      const [across, down] = report.button & MOUSE_SHIFT ? [dx + dy, 0] : [dx, dy];
      return viewport.panBy(across * WHEEL_STEP.cols, down * WHEEL_STEP.rows);
    }
    const card = gestures.press({ x, y }, plan)?.card;
    if (!card) return undefined;
    // Without following it, since the map must keep still under the pointer.
    editor.selected = card.id;
    if (!editor.source && button === 'left' && clicks === 1) return undefined;
    gestures.cancel();
    if (editor.source) return endCable(scene);
    return button === 'right' ? showCardMenu(this.view, card) : button === 'left' && this.view.open(card.id);
  }
}

export function toggleMap(view: View): void {
  view.page = view.page instanceof MapPage ? undefined : new MapPage(view);
}

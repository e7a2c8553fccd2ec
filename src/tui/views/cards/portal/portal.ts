// A portal's pane: the live page or its text, and the user's keys and clicks on their way to it.
import type { Dispose } from '../../../../core/events.ts';
import type { PortalCard } from '../../../../portals/browser/portals.ts';
import type { Gesture, Sight } from '../../../../portals/browser/wire.ts';
import { ALT, CTRL, idOf, isCharacter, SHIFT, SUPER, textOf, type Key } from '../../../input/keys.ts';
import type { Pointer } from '../../../input/pointer.ts';
import { PanePicture, type Placed } from '../../../pictures/pane-picture.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { View } from '../../../view.ts';
import { scrollStep, WHEEL_ROWS } from '../../../widgets/pager.ts';
import type { CardView } from '../card-view.ts';
import { copyText } from '../copy.ts';
import { drawNotice } from '../notice.ts';
import { drawAddressBar, drawBanners } from './bars.ts';
import { answer, askOption } from './dialogs.ts';
import { Feed } from './feed.ts';
import { TextView } from './text-view.ts';
import { drawQr } from './whatsapp.ts';

const WHEEL_PIXELS = 56;
/** Few pages can be laid out in less. */
const SMALLEST = { width: 320, height: 120 };

const MODIFIERS = [
  [CTRL, process.platform === 'darwin' ? 'Meta' : 'Control'],
  [SUPER, 'Meta'],
  [ALT, 'Alt'],
  [SHIFT, 'Shift'],
] as const;

/** As Playwright names it. */
function chordOf(key: Key): string | undefined {
  const { name, modifiers } = key;
  if (/^(Unknown|Begin)$/.test(name) || (modifiers !== 0 && isCharacter(name) && name > '~')) return undefined;
  const held = MODIFIERS.flatMap(([bit, modifier]) => (modifiers & bit ? modifier : []));
  return textOf(key) ?? [...held, name.replace(/^(Up|Down|Left|Right)$/, 'Arrow$1')].join('+');
}

export class PortalView implements CardView {
  readonly scope = 'portal';
  isText = false;
  readonly #picture: PanePicture;
  readonly #feed: Feed;
  readonly #text = new TextView(({ ref }) => this.send({ type: 'click', ref }));
  readonly #unwatch: Dispose;
  #room = SMALLEST;
  /** The size that the page was last given, since the pane took the focus. */
  #fitted: string | undefined;
  #isPressed = false;
  #shown: { url?: string; downloaded?: string } | undefined;

  constructor(
    private readonly view: View,
    private readonly first: PortalCard,
  ) {
    this.#picture = new PanePicture(view);
    this.#feed = new Feed(view, () => this.card, this.#picture);
    this.#unwatch = view.changed.on(() => this.#isVisible || this.#rest());
  }

  get card(): PortalCard {
    return (this.view.core.canvas.card(this.first.id) as PortalCard | undefined) ?? this.first;
  }

  get sight(): Sight | undefined {
    return this.#feed.sight;
  }

  get url(): string {
    return (this.sight?.url ?? this.card.url ?? '').replace(/^about:blank$/, '');
  }

  get note(): string | undefined {
    return this.isText && !this.#text.isAtEnd ? '↓ more' : undefined;
  }

  toggleText(): void {
    this.isText = !this.isText;
    this.view.changed.emit();
  }

  send(gesture: Gesture): void {
    const { view } = this;
    Object.assign(this.#feed, { problem: undefined, workedAt: performance.now() });
    void view.attempt(async () => {
      const { select, copied } = await view.services.portals.gesture(this.card, gesture);
      if (select && !view.dialog && view.card?.id === this.first.id) askOption(view, this, select);
      if (copied !== undefined) copyText(view, copied);
    });
  }

  draw(inside: Surface): void {
    const { view, sight, card } = this;
    const { problem } = this.#feed;
    const hasFocus = view.card?.id === card.id;
    const body = inside.part({ y: 1 });
    drawAddressBar(inside.row(0), view, this);
    // With no address there is nothing to start a browser for.
    if (!card.url && !card.preset && !sight && this.#feed.workedAt < 0) {
      const chord = view.keymap.chordOf('portal-address');
      return drawNotice(
        body,
        view.theme,
        'No page is open.',
        `${chord} opens one. So can an agent that is cabled to this portal.`,
      );
    }
    this.#feed.run(this.isText ? 'text' : this.#picture.medium === 'blocks' ? 'lettered' : 'picture');
    this.#fit(body, hasFocus);
    this.#follow(sight);
    const hasCursor = hasFocus && !view.dialog;
    const trouble = problem ?? sight?.problem;
    if (trouble) drawNotice(body, view.theme, trouble, `${view.keymap.chordOf('portal-reload')} tries again.`);
    else if (!this.isText && sight?.qr) drawQr(body, view, sight.qr);
    else if (this.isText && sight?.lines) {
      body.onWheel((step) => this.#scrollText(step * WHEEL_ROWS));
      this.#text.draw(body, sight.lines, view.theme, hasCursor);
    } else {
      const placed = this.isText ? undefined : this.#picture.draw(body, { down: 0, hasCursor, stretch: 2 });
      if (placed) body.onPointer((pointer) => this.#point(pointer, placed));
      else drawNotice(body, view.theme, sight ? '' : 'Starting the browser…');
    }
    drawBanners(body, view, this);
  }

  key(key: Key): boolean {
    const id = idOf(key);
    if (this.view.keymap.find('portal', id)) return false;
    const question = this.sight?.question;
    const isInField = this.#text.focused?.caret !== undefined;
    const step =
      this.isText &&
      (/^Page/.test(id) || (!isInField && /^(Up|Down|Home|End)$/.test(id))) &&
      scrollStep(id, this.#text.rows);
    const chord = chordOf(key);
    if (question && id === 'Enter') answer(this.view, this, question);
    else if (question && id === 'Escape') this.send({ type: 'answer', text: undefined });
    else if (step) this.#scrollText(Math.max(-10_000, Math.min(10_000, step)));
    else if (chord && !question && this.url) this.#work({ type: 'key', text: chord });
    return true;
  }

  readonly paste = (text: string): void => this.#work({ type: 'text', text });

  /** Its text, in place of copy mode. */
  readonly browse = (): void => this.toggleText();

  dispose(): void {
    this.#unwatch();
    this.#rest();
  }

  get #isVisible(): boolean {
    const { page, place, card, panes } = this.view;
    return !page && (place.isZoomed ? card?.id === this.first.id : panes.some((pane) => pane.card === this.first.id));
  }

  #rest(): void {
    this.#feed.stop();
    this.#fitted = undefined;
  }

  /** An agent's action gives the page its own size back, and the user's next one fits it again. */
  #work(gesture: Gesture): void {
    this.send(gesture);
    if (gesture.type !== 'down' && gesture.type !== 'move') this.send({ type: 'fit', size: this.#room });
  }

  #fit(body: Surface, hasFocus: boolean): void {
    const { width, height } = this.#picture.room(body);
    this.#room = { width: Math.max(SMALLEST.width, width), height: Math.max(SMALLEST.height, height) };
    const wanted = hasFocus ? `${width}x${height}` : undefined;
    if (this.#isPressed || this.#feed.problem || wanted === this.#fitted) return;
    this.#fitted = wanted;
    // If there is no browser, the feed says why.
    if (wanted) this.view.services.portals.gesture(this.card, { type: 'fit', size: this.#room }).catch(() => {});
  }

  #follow(sight: Sight | undefined): void {
    const before = this.#shown;
    this.#shown = sight;
    if (!sight || !before) return;
    if (sight.url !== before.url) this.#text.toStart();
    if (sight.downloaded && sight.downloaded !== before.downloaded)
      queueMicrotask(() => this.view.say(`Downloaded to ${sight.downloaded}`, 'warning'));
  }

  /** Past the end, the page itself is scrolled, since it may have more to load. */
  #scrollText(rows: number): void {
    const { width, height } = this.#room;
    if (rows > 0 && this.#text.isAtEnd)
      this.send({ type: 'wheel', x: width / 2, y: height / 2, dx: 0, dy: 10 * height });
    else this.#text.scroll(rows);
    this.view.changed.emit();
  }

  #point({ kind, button, x, y, clicks, dx, dy }: Pointer, placed: Placed): 'pass' | void {
    const point = placed.pointAt(x, y);
    if (kind === 'wheel') return this.send({ type: 'wheel', ...point, dx: dx * WHEEL_PIXELS, dy: dy * WHEEL_PIXELS });
    if (button !== 'left' || this.sight?.question) return 'pass';
    this.#isPressed = kind !== 'up';
    this.#work({ type: kind === 'drag' ? 'move' : kind, ...point, clicks });
  }
}

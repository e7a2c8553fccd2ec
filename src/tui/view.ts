import type { Gate } from '../bridge/gate.ts';
import type { Card, Tab, Workspace } from '../core/canvas/model.ts';
import { arrange, openBeside, openInTab, tabOf, type Direction, type Pane } from '../core/canvas/tabs.ts';
import type { Core } from '../core/core.ts';
import { Emitter, Owner } from '../core/events.ts';
import { Failure, messageOf } from '../core/failure.ts';
import type { Environment, Size } from '../core/machines/machine.ts';
import type { Terminal } from '../core/terminal/terminal.ts';
import { oneLine, quoted } from '../core/text.ts';
import type { PortalServices } from '../portals/services.ts';
import { COMMANDS } from './commands.ts';
import { geometryOf, type Geometry } from './geometry.ts';
import { Keymap, type Bound } from './keymap.ts';
import type { Mode, Page } from './mode.ts';
import { Graphics } from './pictures/graphics.ts';
import { movedTo, NOWHERE, settled, type Place } from './place.ts';
import type { Theme } from './screen/theme.ts';
import type { CardView } from './views/cards/card-view.ts';
import { viewOfCard } from './views/cards/index.ts';
import type { Dialog } from './widgets/dialog.ts';

/** A tab of its own, or a split of the focused pane. */
export type Opening = 'tab' | Direction;

export interface ViewHost {
  readonly core: Core;
  /** A function, since the gate is built after the screens. */
  readonly gate: () => Gate;
  readonly services: PortalServices;
  /** By workspace, where the latest client was. */
  readonly lastPlaces: Map<string, Place>;
}

const MESSAGE_MS = { note: 3000, warning: 8000, problem: 10_000 };

/** All that one client has of its own, and what its commands work with. It knows no terminal. */
export class View {
  /** It must be drawn again. */
  readonly changed = new Emitter();
  /** Work has begun that decides where keys go. It gives false if it failed. */
  readonly holdAsked = new Emitter<Promise<boolean>>();
  readonly detachAsked = new Emitter();
  readonly bellAsked = new Emitter();
  /** Text for the clipboard of the user's terminal. */
  readonly copied = new Emitter<string>();
  /** Text to be taken as if the user had pasted it. */
  readonly pasteAsked = new Emitter<string>();
  /** A click that stands for a key. */
  readonly pressAsked = new Emitter<string>();
  readonly core: Core;
  readonly graphics: Graphics;
  size: Size = { cols: 0, rows: 0 };
  isSidebarFolded = false;
  /** The terminals that it shows at the size of another client. */
  sizedElsewhere: readonly Terminal[] = [];
  /** Where the wheel left the sidebar's list, which holds until the focus moves. */
  sidebarScroll: { readonly first: number; readonly card: string | undefined } | undefined;
  /** By workspace id and name. */
  readonly foldedGroups = new Set<string>();
  /** A change to the panes that shows but is not stored yet, as while a border is dragged. */
  draft: ((workspace: Workspace) => Workspace) | undefined;
  /** The questions of trust that the user has put off. */
  readonly declined = new Set<string>();
  isRestartPending = false;
  /** Its first shell is on its way. */
  isStarting = false;
  isWelcoming = false;
  /** Set after the leader; `paused` once the user seems to want the keys shown. */
  leader: 'pressed' | 'paused' | undefined;
  message: { readonly text: string; readonly isProblem: boolean } | undefined;
  /** The alert that the user last jumped to. */
  lastAlert: string | undefined;
  /** The alerts that were there on attaching. They are offered until the user turns to a card. */
  readonly offered: Set<string>;
  #workspace: Workspace;
  #dialog: Dialog | undefined;
  #subject: { dialog: Dialog; card: Card } | undefined;
  #page: Page | undefined;
  #keymap: Keymap | undefined;
  #clashes: readonly string[];
  #isStored = false;
  readonly #paneModes = new Map<string, Mode>();
  #messageTimer: NodeJS.Timeout | undefined;
  readonly #places: Map<string, Place>;
  readonly #cardViews = new Map<string, CardView>();
  readonly #owner = new Owner();

  constructor(
    private readonly host: ViewHost,
    workspace: Workspace,
    readonly env: Environment,
    public theme: Theme,
  ) {
    const { canvas, alerts, notes, editors, settings, journal, installation } = (this.core = host.core);
    installation.look();
    this.graphics = new Graphics(env);
    this.#workspace = workspace;
    this.#places = new Map(host.lastPlaces);
    this.#settle();
    alerts.opened(this.#workspace.id);
    this.offered = new Set(alerts.list().map(({ id }) => id));
    this.#clashes = this.keymap.clashes;
    this.#owner.own(
      canvas.changed.on(() => this.#settle()),
      notes.changed.on((id) => this.#cardViews.get(id)?.reload?.()),
      journal.reported.on((problem) => this.complain(problem)),
      host.core.worktrees.kept.on(({ branch, kept }) =>
        this.say(`${branch} is kept for ${kept}. See "worktrees" in the palette.`, 'warning'),
      ),
      settings.changed.on(() => this.#tellClashes()),
      ...[alerts, notes, editors, settings, host.core.counts].map((source) =>
        source.changed.on(() => this.changed.emit()),
      ),
      () => clearTimeout(this.#messageTimer),
      this.graphics.changed.on(() => this.changed.emit()),
      () => this.graphics.converter.stop(),
    );
  }

  get workspace(): Workspace {
    return this.#workspace;
  }

  get place(): Place {
    return this.#places.get(this.#workspace.id) ?? NOWHERE;
  }

  get tab(): Tab | undefined {
    return this.#workspace.tabs.find(({ id }) => id === this.place.tab);
  }

  /** The one with the focus. */
  get card(): Card | undefined {
    return this.core.canvas.card(this.place.recent[0] ?? '');
  }

  get leaderKey(): string {
    return this.core.settings.of(this.#workspace).leader;
  }

  get keymap(): Keymap {
    const [bindings, leader] = [this.core.settings.bindings(this.#workspace), this.leaderKey];
    if (this.#keymap?.bindings !== bindings || this.#keymap.leader !== leader) {
      this.#keymap = new Keymap(COMMANDS, bindings, leader, (bound) => this.perform(bound));
    }
    return this.#keymap;
  }

  get services(): PortalServices {
    return this.host.services;
  }

  get gate(): Gate {
    return this.host.gate();
  }

  /** The one that commands are about: on a page, the one that is chosen there. */
  get currentCard(): Card | undefined {
    return this.#page ? this.#page.card : this.card;
  }

  get geometry(): Geometry {
    return geometryOf(this.size, this.isSidebarFolded);
  }

  /** Those of the tab, as they lie when none is zoomed. */
  get panes(): Pane[] {
    const tab = (this.draft?.(this.#workspace) ?? this.#workspace).tabs.find(({ id }) => id === this.place.tab);
    return tab ? arrange(tab.layout, this.geometry.panes) : [];
  }

  get dialog(): Dialog | undefined {
    if (this.#dialog?.isClosed) this.#dialog = void this.#dialog.dispose?.();
    return this.#dialog;
  }

  set dialog(dialog: Dialog | undefined) {
    this.#dialog?.dispose?.();
    this.#dialog = dialog;
    this.changed.emit();
  }

  /** Does something to a card. A dialog that this opens closes if the card does. */
  about<T>(card: Card, act: () => T): T {
    const before = this.#dialog;
    const result = act();
    if (this.#dialog && this.#dialog !== before) this.#subject = { dialog: this.#dialog, card };
    return result;
  }

  /** Covers the tabs and panes until it is unset, or a card is opened. */
  get page(): Page | undefined {
    return this.#page;
  }

  set page(page: Page | undefined) {
    this.#page?.dispose?.();
    this.#page = page;
    this.changed.emit();
  }

  /** The one that has the keys, if no dialog does. */
  get mode(): Mode | undefined {
    return this.#page ?? this.paneMode(this.card?.id ?? '');
  }

  paneMode(card: string): Mode | undefined {
    return this.#paneModes.get(card);
  }

  setPaneMode(card: string, mode: Mode | undefined): void {
    this.#paneModes.get(card)?.dispose?.();
    if (mode) this.#paneModes.set(card, mode);
    else this.#paneModes.delete(card);
    this.changed.emit();
  }

  cardView(card: Card): CardView {
    if (!this.#cardViews.has(card.id)) this.#cardViews.set(card.id, viewOfCard(this, card));
    return this.#cardViews.get(card.id)!;
  }

  enter(workspace: Workspace): void {
    this.#workspace = workspace;
    this.#settle();
    this.#moveTo(this.place);
  }

  /** Goes to a card's pane, in whatever workspace. */
  focus(id: string | undefined): void {
    const workspace = id && this.core.canvas.locate(id)?.workspace;
    const tab = workspace && tabOf(workspace, id);
    if (!tab) return;
    this.page = undefined;
    this.#workspace = workspace;
    this.#moveTo(movedTo(this.place, tab, id));
  }

  /** The user has turned to a card, which clears its alert. */
  see(id: string | undefined): void {
    if (this.offered.size > 0) {
      this.offered.clear();
      this.changed.emit();
    }
    if (id) this.core.alerts.see(id);
  }

  /** Goes to a card's pane at the user's own wish. */
  visit(id: string | undefined): void {
    this.focus(id);
    this.see(id);
    const machine = this.core.cards.machineOf(id ?? '');
    // If it fails again, the card says why.
    if (machine.link.state === 'needs-user') machine.ready({ mayPrompt: true }).catch(() => {});
  }

  zoom(isZoomed: boolean): void {
    this.#moveTo({ ...this.place, isZoomed });
  }

  /** Gives a card a pane if it needs one, and the focus. Both happen at once; the promise waits for the disk. */
  async open(id: string, opening: Opening = 'tab'): Promise<void> {
    const { canvas } = this.core;
    const [workspace, beside] = [canvas.locate(id)?.workspace, this.card?.id];
    if (!workspace) return;
    const change = (current: Workspace) =>
      opening === 'tab' || !beside ? openInTab(current, id) : openBeside(current, id, beside, opening);
    const saved = change(workspace) === workspace ? undefined : canvas.edit(workspace, change);
    this.visit(id);
    await saved;
  }

  edit(change: (workspace: Workspace) => Workspace): Promise<void> {
    return this.core.canvas.edit(this.#workspace, change);
  }

  /** Runs an `octopus` command as the user. */
  run(args: readonly string[], cwd = this.#workspace.dir): Promise<unknown> {
    return this.gate.asUser(args, { workspace: this.#workspace, cwd, env: this.env });
  }

  /** Runs a command of the screen, in place of any dialog. */
  perform({ command, key }: Bound): void {
    this.leader = this.dialog = undefined;
    void this.attempt(() => command.run(this, key));
  }

  /** For work that nobody awaits: if it fails, the user is told. */
  async attempt(work: () => unknown): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (error instanceof Failure) this.complain(messageOf(error));
      else this.core.journal.report(error);
      return false;
    } finally {
      this.changed.emit();
    }
  }

  say(text: string, kind: keyof typeof MESSAGE_MS = 'note'): void {
    this.message = { text: oneLine(text), isProblem: kind === 'problem' };
    clearTimeout(this.#messageTimer);
    this.#messageTimer = setTimeout(() => this.clearMessage(), MESSAGE_MS[kind]);
    this.changed.emit();
  }

  complain(text: string): void {
    // A fault in drawing is reported too, and must not ask for drawing without end.
    if (this.message?.text !== oneLine(text)) this.say(text, 'problem');
  }

  clearMessage(): void {
    this.message = undefined;
    this.changed.emit();
  }

  dispose(): void {
    this.#owner.dispose();
    for (const part of [this.#dialog, this.#page, ...this.#paneModes.values(), ...this.#cardViews.values()])
      part?.dispose?.();
    this.host.lastPlaces.set(this.#workspace.id, this.place);
  }

  #moveTo(place: Place): void {
    for (const places of [this.#places, this.host.lastPlaces]) places.set(this.#workspace.id, place);
    this.core.alerts.opened(this.#workspace.id);
    this.changed.emit();
  }

  #tellClashes(): void {
    const fresh = this.keymap.clashes.filter((clash) => !this.#clashes.includes(clash));
    this.#clashes = this.keymap.clashes;
    if (fresh.length > 0) this.say(fresh.join(' '), 'warning');
  }

  #settle(): void {
    const { canvas } = this.core;
    const { id, name } = this.#workspace;
    // A new workspace is stored with its first edit, which another caller may have made first.
    const own = canvas.workspace(id) ?? canvas.workspaces.find((other) => other.name === name);
    // When it is closed, another takes its place.
    const stored = own ?? (this.#isStored ? canvas.workspaces[0] : undefined);
    this.#isStored = stored !== undefined;
    this.#workspace = stored ?? { ...this.#workspace, cards: [], cables: [], groups: [], tabs: [] };
    this.#places.set(this.#workspace.id, settled(this.place, this.#workspace));
    const subject = this.#subject;
    if (subject && subject.dialog === this.dialog && !canvas.card(subject.card.id)) {
      this.dialog = undefined;
      this.say(`${quoted(subject.card.name)} was closed.`);
    }
    for (const parts of [this.#cardViews, this.#paneModes]) {
      for (const [card, part] of parts) if (!canvas.card(card) && parts.delete(card)) part.dispose?.();
    }
  }
}

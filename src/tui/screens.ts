import type { Workspace } from '../core/canvas/model.ts';
import { openInTab, tabOf } from '../core/canvas/tabs.ts';
import { offerSshAgent } from '../core/cards/environment.ts';
import type { Core } from '../core/core.ts';
import { Emitter, Owner } from '../core/events.ts';
import type { Environment, Size } from '../core/machines/machine.ts';
import { DEFAULT_COLORS } from '../core/terminal/palette.ts';
import { openNewShell } from './actions/new-cards.ts';
import { Client } from './client.ts';
import type { Link } from './link/link.ts';
import { FOLLOW } from './link/relay-wire.ts';
import { screenPrompter } from './login.ts';
import { movedTo, NOWHERE, type Place } from './place.ts';
import type { View, ViewHost } from './view.ts';
import { beginWelcome } from './views/welcome.ts';

/** Where a view is, as one word that its client carries to the next server. */
const placeWord = ({ workspace, card, place }: View) => [workspace.id, card?.id, place.isZoomed ? 'zoomed' : ''].join();

/** Every attached terminal, and what they must agree on. */
export class Screens implements ViewHost {
  readonly lastPlaces = new Map<string, Place>();
  readonly detached = new Emitter();
  /** What a user who detaches is told. */
  farewell = 'Detached. Your cards keep running; "octopus" brings you back.';
  /** Oldest first. A link has no client until its terminal is ready. */
  readonly #links = new Map<Link, Client | undefined>();
  readonly #owner = new Owner();
  /** Those of the newest terminal that told them, which programs in panes are told in turn. */
  #colors = DEFAULT_COLORS;
  /** Reported while nobody was attached. */
  #unseenProblem: string | undefined;
  /** The workspaces whose first shell is being made. */
  readonly #furnishing = new Set<string>();

  constructor(
    readonly core: Core,
    readonly gate: ViewHost['gate'],
    readonly services: ViewHost['services'],
  ) {
    const { canvas, cards, editors, journal, machines } = core;
    const prompter = screenPrompter(() => this.#latest[0]?.view);
    machines.prompter = () => (this.count > 0 ? prompter : undefined);
    this.#unseenProblem = journal.problems.at(-1);
    this.#owner.own(
      canvas.focusAsked.on((card) => this.#show(card)),
      journal.reported.on((problem) => (this.#unseenProblem = this.count > 0 ? undefined : problem)),
      ...[cards, editors].map((source) => source.changed.on((card) => this.#tellColors(card))),
    );
  }

  get views(): View[] {
    return this.#clients.map(({ view }) => view);
  }

  get count(): number {
    return this.#clients.length;
  }

  attach(link: Link, workspace: Workspace, env: Environment): void {
    this.#links.set(link, undefined);
    link.left.on(() => this.#detach(link, this.farewell));
    const stopWaiting = link.resized.on((size) => {
      stopWaiting();
      if (this.#links.has(link)) this.#start(link, { workspace, env, size });
    });
  }

  detachAll(message: string): void {
    for (const link of [...this.#links.keys()]) this.#detach(link, message);
  }

  stop(isRestart: boolean): void {
    this.#owner.dispose();
    if (!isRestart) return this.detachAll('Octopus has stopped.');
    for (const [link, client] of this.#links) (client ?? link).close(FOLLOW, client ? placeWord(client.view) : '');
    this.#links.clear();
  }

  get #clients(): Client[] {
    return [...this.#links.values()].filter((client) => client !== undefined);
  }

  /** By when they last typed, latest first. */
  get #latest(): Client[] {
    return this.#clients.sort((a, b) => Number(b.typedAt > a.typedAt) - Number(a.typedAt > b.typedAt));
  }

  #start(link: Link, start: { workspace: Workspace; env: Environment; size: Size }): void {
    const client = new Client(link, this, start);
    const { view } = client;
    this.#links.set(link, client);
    view.detachAsked.on(() => this.#detach(link, this.farewell));
    client.rearranged.on(() => this.#fitTerminals());
    client.toldColors.on((colors) => {
      this.#colors = this.core.machines.colors = colors;
      for (const { id } of this.core.canvas.cards) this.#tellColors(id);
    });
    this.#returnTo(view, start.env.OCTO_PLACE);
    this.#followSshAgent();
    if (this.#unseenProblem) view.complain(this.#unseenProblem);
    this.#unseenProblem = undefined;

    const { name, cards } = view.workspace;
    if (cards.length > 0 || this.#furnishing.has(name)) return client.painter.flush();
    this.#furnishing.add(name);
    view.isStarting = true;
    beginWelcome(view);
    const furnished = openNewShell(view, 'tab').then(() => {
      this.#furnishing.delete(name);
      view.isStarting = false;
    });
    // The first frames are slow, and those before the shell's would only hold it up.
    void client.painter.holdFor(furnished);
  }

  #detach(link: Link, message: string): void {
    const client = this.#links.get(link);
    if (!this.#links.delete(link)) return;
    (client ?? link).close(0, message);
    this.#fitTerminals();
    this.#followSshAgent();
    this.detached.emit();
  }

  #returnTo(view: View, word = ''): void {
    const [id = '', card, zoomed] = word.split(',');
    const workspace = this.core.canvas.workspace(id);
    if (!workspace) return;
    view.enter(workspace);
    view.focus(card);
    view.zoom(Boolean(zoomed));
  }

  /** A forwarded agent goes with its client, so the cards turn to the newest that is still here. */
  #followSshAgent(): void {
    const view = this.#clients.findLast(({ view }) => view.env.SSH_AUTH_SOCK)?.view;
    void view?.attempt(() => offerSshAgent(this.core.home, view.env, 'client'));
  }

  /** A terminal takes the size of the client that last typed in it, of those that show it; else of the oldest. */
  #fitTerminals(): void {
    const clients = this.#clients;
    for (const terminal of new Set(clients.flatMap(({ rooms }) => [...rooms.keys()]))) {
      const claim = (client: Client) => client.typedIn.get(terminal) ?? 0;
      const [first] = clients.filter(({ rooms }) => rooms.has(terminal)).sort((a, b) => claim(b) - claim(a));
      terminal.resize(first!.rooms.get(terminal)!);
    }
    for (const { rooms, view } of clients) {
      const misfits = [...rooms].flatMap(([terminal, room]) =>
        clients.length === 1 || terminal.fits(room) ? [] : terminal,
      );
      const isSame =
        misfits.length === view.sizedElsewhere.length && misfits.every((one) => view.sizedElsewhere.includes(one));
      view.sizedElsewhere = misfits;
      if (!isSame) view.changed.emit();
    }
  }

  #tellColors(card: string): void {
    const terminal = this.core.cards.program(card)?.terminal ?? this.core.editors.terminal(card);
    if (terminal) terminal.emulator.colors = this.#colors;
  }

  /** Those in the card's workspace go to it; if none is, the one that was used last does. */
  #show(card: string): void {
    const { canvas, journal } = this.core;
    const placed = canvas.locate(card);
    if (!placed) return;
    const { id } = placed.workspace;
    if (!tabOf(placed.workspace, card)) {
      canvas.edit(placed.workspace, (current) => openInTab(current, card)).catch(journal.report);
    }
    const tab = tabOf(canvas.workspace(id) ?? placed.workspace, card);
    if (tab) this.lastPlaces.set(id, movedTo(this.lastPlaces.get(id) ?? NOWHERE, tab, card));
    const present = this.#clients.filter(({ view }) => view.workspace.id === id);
    for (const client of present.length > 0 ? present : this.#latest.slice(0, 1)) client.focusSoon(card);
  }
}

import path from 'node:path';
import { Emitter, type Events } from '../events.ts';
import { Failure } from '../failure.ts';
import { upToGitRoot } from '../files/paths.ts';
import type { Records } from '../store/records.ts';
import { quoted } from '../text.ts';
import { addCard, changeCard, removeCard } from './edits.ts';
import { COLORS, type Card, type Workspace } from './model.ts';
import { checkedName, didYouMean, nameFrom, randomId, sameName, unusedName } from './names.ts';
import { cabledTo, inReach } from './reach.ts';

export interface Placed {
  readonly card: Card;
  readonly workspace: Workspace;
}

/** Every workspace. Hold ids, not objects: each edit replaces the workspace. */
export class Canvas {
  /** Someone asks that the user be shown this card. */
  readonly focusAsked = new Emitter<string>();
  #index: Map<string, Placed> | undefined;

  constructor(private readonly records: Records<Workspace>) {
    records.changed.on(() => (this.#index = undefined));
  }

  /** Carries the workspace's id. */
  get changed(): Events<string> {
    return this.records.changed;
  }

  get hasDamage(): boolean {
    return this.records.hasDamage;
  }

  get workspaces(): Workspace[] {
    return this.records.all().sort((a, b) => a.createdAt - b.createdAt);
  }

  /** Of all workspaces. */
  get cards(): Card[] {
    return this.workspaces.flatMap(({ cards }) => cards);
  }

  workspace(id: string): Workspace | undefined {
    return this.records.get(id);
  }

  locate(cardId: string): Placed | undefined {
    this.#index ??= new Map(
      this.records.all().flatMap((workspace) => workspace.cards.map((card) => [card.id, { card, workspace }])),
    );
    return this.#index.get(cardId);
  }

  card(id: string): Card | undefined {
    return this.locate(id)?.card;
  }

  /** A `from` of null is the user, who reaches every card. */
  reaches(from: string | null, to: string): boolean {
    if (from === null) return this.card(to) !== undefined;
    const caller = this.locate(from);
    return caller !== undefined && inReach(caller.workspace, caller.card).some(({ id }) => id === to);
  }

  /** The workspace of a folder. Where there is none, an empty one that is stored with its first edit. */
  workspaceAt(dir: string): Workspace {
    const all = this.workspaces;
    const found = upToGitRoot(dir).flatMap((folder) => all.find((workspace) => workspace.dir === folder) ?? []);
    return found[0] ?? this.#blank(unusedName(nameFrom(path.basename(dir), 'root'), all), dir);
  }

  /** With `dirForNew`, an unknown name gives an empty workspace there, stored with its first edit. */
  workspaceNamed(name: string, dirForNew?: string): Workspace {
    const all = this.workspaces;
    const found = all.find((workspace) => sameName(workspace.name, name) || `#${workspace.id}` === name);
    if (found) return found;
    if (dirForNew) return this.#blank(checkedName(name), dirForNew);
    const names = all.map((workspace) => workspace.name);
    throw new Failure(
      'failed',
      `There is no workspace ${quoted(name)}.${didYouMean(name, names)} "octopus workspaces" lists them.`,
    );
  }

  /** Applies a pure edit to the newest state of a workspace. It shows at once; the promise waits for the disk. */
  async edit(workspace: Workspace, change: (workspace: Workspace) => Workspace): Promise<void> {
    // Two first edits for one folder may overlap, each with a blank of its own.
    const twin = () => this.workspaces.find(({ name }) => name === workspace.name);
    await this.records.put(change(this.records.get(workspace.id) ?? twin() ?? workspace));
  }

  /** Takes a card to another workspace, without its cables, its pane or its place. See `finishMoves`. */
  async move(id: string, to: Workspace): Promise<void> {
    const { card, workspace: from } = this.locate(id)!;
    const moved = addCard(to, { ...card, name: unusedName(card.name, to.cards), place: undefined });
    await Promise.all([this.records.put(moved), this.records.put(removeCard(from, id))]);
  }

  /** A crash between the two writes of a move leaves the card in both workspaces. It stays where it has cables. */
  async finishMoves(): Promise<void> {
    const placed = this.workspaces.flatMap((workspace) =>
      workspace.cards.map(({ id }) => ({ id, workspace, cables: cabledTo(workspace, id).length })),
    );
    const seen = new Set<string>();
    const twins = placed.sort((a, b) => b.cables - a.cables).filter(({ id }) => seen.has(id) || !seen.add(id));
    await Promise.all(twins.map(({ id, workspace }) => this.edit(workspace, (current) => removeCard(current, id))));
  }

  /** For one that has no cards left. */
  remove(id: string): Promise<void> {
    return this.records.delete(id);
  }

  async changeCard<T extends Card>(id: string, change: Partial<T>): Promise<void> {
    const placed = this.locate(id);
    if (placed) await this.edit(placed.workspace, (workspace) => changeCard(workspace, id, change));
  }

  newCardId(): string {
    const id = randomId();
    return this.locate(id) ? this.newCardId() : id;
  }

  #blank(name: string, dir: string): Workspace {
    const color = COLORS[this.records.all().length % COLORS.length] ?? COLORS[0];
    const empty = { cards: [], cables: [], paused: [], groups: [], closed: [], tabs: [] };
    return { id: randomId() + randomId(), name, color, dir, createdAt: Date.now(), ...empty };
  }
}

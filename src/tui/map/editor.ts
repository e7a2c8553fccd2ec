// What one client has selected on the map, and the edits that it makes there.
import * as edits from '../../core/canvas/edits.ts';
import type { Card, Workspace } from '../../core/canvas/model.ts';
import { laidOut, movedTo, pinned } from '../../core/canvas/placement.ts';
import type { Slot } from '../../core/canvas/slots.ts';
import { quoted } from '../../core/text.ts';
import type { View } from '../view.ts';
import { editBetween, undone, type Edit } from './undo.ts';

const MOST_UNDONE = 200;

export class Editor {
  selected: string | undefined;
  /** The card that a cable is being drawn from. */
  source: string | undefined;
  /** Picked for a group. */
  readonly marked = new Set<string>();
  readonly #history: Edit[] = [];

  constructor(private readonly view: View) {}

  get card(): Card | undefined {
    return this.view.workspace.cards.find(({ id }) => id === this.selected);
  }

  isCabled(a: string, b: string): boolean {
    return this.view.workspace.cables.some((cable) => edits.joins(cable, a, b));
  }

  move(id: string, slot: Slot): Promise<void> {
    return this.#edit('the move', (workspace) => movedTo(workspace, id, slot));
  }

  layOut(): Promise<void> {
    return this.#edit('the layout', laidOut);
  }

  /** Like `connect` and `disconnect` from the user, either way ends a pause. */
  async toggleCable(a: string, b: string): Promise<void> {
    const [from, to] = [a, b].map((id) => this.view.core.canvas.card(id));
    if (!from || !to) return;
    const isCut = this.isCabled(a, b);
    const toggle = isCut ? edits.disconnect : edits.connect;
    this.view.say(`${isCut ? 'Cut the cable from' : 'Cabled'} ${quoted(from.name)} to ${quoted(to.name)}.`);
    await this.#edit(isCut ? 'the cut' : 'the cable', (workspace) => toggle(edits.resume(workspace, a, b), a, b));
  }

  /** An empty name takes them out of their groups. */
  async group(given: readonly string[], name: string): Promise<void> {
    const ids = given.filter((id) => this.view.core.canvas.card(id));
    if (ids.length === 0) return;
    await this.#edit('the grouping', (workspace) =>
      name ? edits.groupCards(workspace, ids, name) : edits.ungroupCards(workspace, ids),
    );
    this.marked.clear();
  }

  async undo(): Promise<void> {
    const edit = this.#history.pop();
    if (!edit) return this.view.say('There is nothing to undo.');
    // An edit shows at once. Said after the write, this would replace what a later key has said. A failure replaces it.
    this.view.say(`Undid ${edit.name}.`);
    await this.view.edit((workspace) => undone(workspace, edit));
  }

  /** Loose cards are pinned first, so that nothing moves under the user's hand. */
  #edit(name: string, change: (workspace: Workspace) => Workspace): Promise<void> {
    return this.view.edit((workspace) => {
      const before = pinned(workspace);
      const after = change(before);
      const edit = editBetween(name, before, after);
      if (edit && this.#history.push(edit) > MOST_UNDONE) this.#history.shift();
      return after;
    });
  }
}

// What each `draw` command does to a drawing. Each gives the data for --json, with the text for people as `said`.
import { Failure } from '../../core/failure.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { addElements } from './add.ts';
import type { Board } from './board.ts';
import { describe, linesOf } from './describe.ts';
import { addDiagram, type Diagram } from './diagram.ts';
import type { Drawing } from './drawing.ts';
import { clear, deleteElements, setLook, updateElement, type Update } from './edits.ts';
import { lookOf, type Look } from './make.ts';
import { parseScene, textOfScene } from './scene.ts';
import type { Author } from './steps.ts';

const MOST_LISTED = 40;
const LONGEST_NAME = 30;

function told<Data extends { rev: number }>(data: Data, headline: string, more: readonly string[] = []) {
  return { data, said: [`${headline} Revision ${data.rev}.`, ...more].join('\n') };
}

/** For the history: by its words if there is one, or else by their number. */
function named(board: Board, ids: readonly string[]): string {
  const element = ids.length === 1 && board.get(ids[0]);
  if (!element) return counted(ids.length, 'element');
  const words = [...oneLine(board.wordsOf(element))];
  const short = words.length > LONGEST_NAME ? `${words.slice(0, LONGEST_NAME).join('')}…` : words.join('');
  return short ? quoted(short) : `${/^[aeiou]/.test(element.type) ? 'an' : 'a'} ${oneLine(element.type)}`;
}

export class Verbs {
  constructor(
    private readonly drawing: Drawing,
    private readonly by: Author,
  ) {}

  read() {
    const { rev, scene, file, steps } = this.drawing;
    const [elements, look, last] = [describe(scene), lookOf(scene), steps.at(-1)];
    const headline = `Revision ${rev}, ${counted(elements.length, 'element')}, ${look}.${last ? ` Last: ${last.by.name} ${last.what}.` : ''}`;
    return { data: { rev, elements, look, path: file }, said: [headline, ...linesOf(elements)].join('\n') };
  }

  raw(): Buffer {
    return Buffer.from(textOfScene(this.drawing.scene, this.drawing.rev));
  }

  async add(json: Uint8Array) {
    const { rev, ids, elements } = await this.drawing.edit(this.by, (board) => {
      const ids = addElements(board, json);
      return { what: `added ${named(board, ids)}`, ids, elements: describe(board.scene, ids) };
    });
    return told({ rev, ids, elements }, `Added ${counted(ids.length, 'element')}.`, linesOf(elements, MOST_LISTED));
  }

  async mermaid(diagram: Diagram, { replace, near }: { replace: boolean; near?: string }) {
    if (diagram.elements.length === 0) throw new Failure('usage', 'Mermaid: the diagram has nothing in it.');
    const { rev, ids, elements } = await this.drawing.edit(this.by, (board) => {
      if (replace) clear(board);
      const ids = addDiagram(board, diagram, near);
      return {
        what: replace ? 'drew a diagram in place of all' : 'drew a diagram',
        ids,
        elements: describe(board.scene, ids),
      };
    });
    const editable = elements.some(({ type }) => type !== 'image');
    const headline = editable
      ? `Drew ${counted(ids.length, 'element')}.`
      : 'This kind of diagram cannot be made editable, so it came as a picture, which can be moved or deleted.';
    const shapesFirst = elements.toSorted((a, b) => Number(!!a.points) - Number(!!b.points));
    return told({ rev, editable, ids, elements }, headline, linesOf(shapesFirst, MOST_LISTED));
  }

  async update(name: string, update: Update) {
    const { x, y, label, color, width, height } = update;
    const deeds = { moved: x ?? y, relabelled: label, coloured: color, resized: width ?? height };
    const done = Object.entries(deeds).flatMap(([deed, given]) => (given === undefined ? [] : deed));
    if (done.length === 0)
      throw new Failure('usage', 'Say what is to change: --label, --color, --x, --y, --width or --height.');
    const { rev, element } = await this.drawing.edit(this.by, (board) => {
      const what = `${done.join(' and ')} ${named(board, [board.find(name).id])}`;
      const id = updateElement(board, name, update);
      return { what, element: describe(board.scene, [id])[0]! };
    });
    return told({ rev, element }, 'Updated.', linesOf([element]));
  }

  async delete(names: readonly string[]) {
    const { rev, deleted, arrows } = await this.drawing.edit(this.by, (board) => {
      const ids = [...new Set(names.map((name) => board.find(name).id))];
      const what = `deleted ${named(board, ids)}`;
      const deleted = deleteElements(board, ids);
      return { what, deleted, arrows: deleted.length - ids.length };
    });
    const along = arrows > 0 ? `, and ${counted(arrows, 'arrow')} that led there` : '';
    return told({ rev, deleted }, `Deleted ${counted(deleted.length - arrows, 'element')}${along}.`);
  }

  async clear() {
    const { rev, count } = await this.drawing.edit(this.by, (board) => ({
      what: 'cleared the drawing',
      count: clear(board),
    }));
    return told({ rev, count }, `Deleted ${counted(count, 'element')}.`);
  }

  async look(look: Look) {
    const { rev } = await this.drawing.edit(this.by, (board) => {
      setLook(board, look);
      return { what: `set the look to ${look}` };
    });
    return told({ rev, look }, `The look is ${look}.`);
  }

  async write(data: Uint8Array, source: string, expectedRev?: number) {
    const scene = parseScene(data, source);
    const rev = await this.drawing.replace(this.by, scene, expectedRev);
    const count = describe(scene).length;
    return told({ rev, count }, `The drawing now has ${counted(count, 'element')}.`);
  }

  /** An agent undoes only its own steps. */
  async undo(agentsOnly: boolean) {
    const { by } = this;
    const isWanted = (other: Author) => (by.card ? other.card === by.card : !agentsOnly || other.kind === 'agent');
    const step = await this.drawing.undo(by, isWanted);
    if (!step)
      throw new Failure(
        'failed',
        `There is no step ${by.card ? 'of yours ' : agentsOnly ? 'of an agent ' : ''}to undo.`,
      );
    const undid = `${step.by.name} ${step.what}`;
    return told({ rev: this.drawing.rev, undid }, `Undone: ${undid}.`);
  }

  async redo() {
    const step = await this.drawing.redo(this.by);
    if (!step) throw new Failure('failed', 'There is no step that you undid.');
    const redid = `${step.by.name} ${step.what}`;
    return told({ rev: this.drawing.rev, redid }, `Done again: ${redid}.`);
  }
}

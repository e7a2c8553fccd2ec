// The wizard for a new agent definition, over `agents create`. Esc goes back a step, and keeps what was typed.
import { columns } from '../../bridge/output.ts';
import { HOW_TO_CHOOSE, type ToolRow } from '../../core/definitions/tool-table.ts';
import { messageOf } from '../../core/failure.ts';
import { oneLine } from '../../core/text.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, spinner, truncate, wrap } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { shortPath } from '../views/labels.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Entry, Form, Options } from '../widgets/form.ts';
import { linesOf, Pager } from '../widgets/pager.ts';
import { folderOf, showForm } from './new-cards.ts';

const COLS = 84;
const PAGE_KEYS = ['Up', 'Down', 'PageUp', 'PageDown'];

interface Page {
  readonly title: string;
  /** What it waits for, until `lines` are in. */
  readonly doing: string;
  readonly lines: Promise<string[]>;
  /** Its lines are cut, not wrapped. */
  readonly isTable?: boolean;
  readonly entry?: Entry;
  readonly actions: readonly (readonly [key: string, label: string, run: () => unknown])[];
  back(): void;
}

/** Text that is fetched, with keys to go on, and perhaps a line to type under it. */
class Step implements Dialog {
  isClosed = false;
  readonly #pager = new Pager();
  #lines: string[] | undefined;
  #problem = '';
  #overflows = false;

  constructor(
    private readonly view: View,
    private readonly page: Page,
  ) {
    void this.#attempt(async () => (this.#lines = await page.lines)).then(() => (this.#lines ??= []));
  }

  get hints(): Hint[] {
    const scrolls: Hint[] = this.#overflows ? [['↑↓', 'scroll']] : [];
    return [...this.#actions.map(([key, label]): Hint => [key, label]), ...scrolls, ['Esc', 'back']];
  }

  key(key: Key): void {
    const id = idOf(key);
    const action = this.#actions.find(([own]) => own === id);
    if (action) this.view.holdAsked.emit(this.#attempt(action[2]));
    else if (PAGE_KEYS.includes(id) || !this.page.entry) this.#pager.scroll(id);
    else this.page.entry.key(key);
  }

  paste(text: string): void {
    this.page.entry?.text.insert(text);
  }

  back(): boolean {
    this.page.back();
    return true;
  }

  draw(screen: Surface, theme: Theme): void {
    const { title, doing, entry, isTable } = this.page;
    const cols = panelCols(screen, COLS);
    const lines = this.#lines ?? [];
    const rowsOf = (at: number) => (isTable ? [truncate(lines[at], cols)] : wrap(lines[at], cols));
    const note = this.#problem ? span(`✕ ${this.#problem}`, theme.bad) : span(entry?.about ?? '', theme.muted);
    const notes = note.text ? wrap(note, cols, 2).slice(0, 3) : [];
    const foot = notes.length + (entry ? 2 : 0);
    const rows = lines.slice(0, screen.rows).reduce((sum, _, at) => sum + rowsOf(at).length, Number(!this.#lines));
    this.#overflows = rows + foot + 2 > screen.rows;
    const inside = drawPanel(screen, theme, {
      title,
      aside: this.#overflows && span('↑↓ more', theme.muted),
      cols,
      rows: rows + foot,
      hints: this.hints,
    });
    const top = Math.max(0, inside.rows - foot);
    if (this.#lines) this.#pager.draw(inside.part({ rows: top }), { length: lines.length, rowsOf });
    else inside.write(0, 0, [spinner(theme.accent), ` ${doing}`]);
    if (entry) inside.write(0, top + 1, span(entry.label, theme.strong));
    entry?.draw(inside.part({ x: entry.label.length + 1, y: top + 1, rows: 1 }), theme, true);
    inside.part({ y: inside.rows - notes.length }).lines(notes);
  }

  /** With nothing to show, Enter has nothing to accept. */
  get #actions(): Page['actions'] {
    return this.#lines ? this.page.actions.filter(([key]) => key !== 'Enter' || this.#lines?.length) : [];
  }

  async #attempt(work: () => unknown): Promise<boolean> {
    this.#problem = '';
    try {
      await work();
    } catch (error) {
      this.#problem = oneLine(messageOf(error));
    }
    this.view.changed.emit();
    return !this.#problem;
  }
}

export function createAgent(view: View): void {
  const dir = folderOf(view);
  const agents = <Result>(...args: string[]) => view.run(['agents', ...args], dir) as Promise<Result>;
  const name = new Entry('Name', { about: 'Lower case and hyphens, such as code-reviewer.', isRequired: true });
  const description = new Entry('Description', {
    about: 'One line that says when to use it. Tasks are routed by it.',
    isRequired: true,
  });
  const types = [
    ['standard', 'standard'],
    ['deep_research', 'deep research'],
  ] as const;
  const type = new Options<string>(
    'Type',
    types,
    'standard',
    'Deep research adds a lasting folder, a to-do list, compaction and helpers.',
  );
  const places = [
    [false, 'this project'],
    [true, 'every project'],
  ] as const;
  const isGlobal = new Options<boolean>('For', places, false, 'In .octo/agents, or in your own Octopus folder.');
  const tools = new Entry('Tools', { fallback: () => 'all', about: HOW_TO_CHOOSE });
  const purpose = new Entry('Purpose', {
    fallback: () => description.value,
    about: 'What it should do, and how. An agent drafts its prompt from this.',
  });

  function askName(): void {
    showForm(view, {
      title: 'New definition · 1 of 4',
      verb: 'next',
      fields: () => [name, description, type, isGlobal],
      submit: () => agents('options', `--name=${name.value}`, `--description=${description.value}`).then(askTools),
    });
  }

  function askTools(): void {
    const lines = agents<{ table: ToolRow[]; problems: string[] }>('options', '--table').then(({ table, problems }) => [
      ...columns(table.map((row, at) => [String(at + 1).padStart(2), row.name, row.source, row.about])).split('\n'),
      ...problems.map((problem) => problem.replaceAll(`${dir}/`, '')),
    ]);
    const next = () => agents('options', `--tools=${tools.value}`).then(askPurpose);
    const page = { title: 'New definition · 2 of 4', doing: 'Asking the MCP servers', isTable: true, entry: tools };
    view.dialog = new Step(view, { ...page, lines, actions: [['Enter', 'next', next]], back: askName });
  }

  function askPurpose(): void {
    const spec = { title: 'New definition · 3 of 4', verb: 'draft', fields: () => [purpose] };
    const form = new Form({ ...spec, submit: () => Promise.resolve(preview()) }, (attempt) =>
      view.holdAsked.emit(attempt),
    );
    view.dialog = Object.assign(form, { back: () => (askTools(), true) });
  }

  function preview(prompt?: string): void {
    const fields = Object.entries({ description, type, tools, purpose }).map(
      ([flag, { value }]) => `--${flag}=${value}`,
    );
    const create = (...more: string[]) =>
      agents<{ path: string; text: string; prompt: string }>(
        'create',
        ...fields,
        ...(isGlobal.value ? ['--global'] : []),
        ...more,
        '--',
        name.value,
      );
    const draft = create('--preview', ...(prompt ? [`--prompt=${prompt}`] : []));
    async function save(): Promise<void> {
      const { path } = await create(`--prompt=${(await draft).prompt}`);
      view.dialog = undefined;
      view.say(`Saved ${shortPath(view, path)}. A new agent can start as ${name.value} now.`);
    }
    view.dialog = new Step(view, {
      title: 'New definition · 4 of 4',
      doing: 'Drafting the prompt',
      lines: draft.then(({ text }) => linesOf(text.trimEnd().replaceAll('\t', '    '))),
      actions: [
        ['Enter', 'save', save],
        ['r', 'draft again', () => preview()],
        ['p', 'use the purpose', () => preview(purpose.value)],
      ],
      back: askPurpose,
    });
  }

  askName();
}

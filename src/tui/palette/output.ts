import { withoutControls } from '../../core/text.ts';
import { folderOf } from '../actions/new-cards.ts';
import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, spinner, widthOf, wrap } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { linesOf, Pager } from '../widgets/pager.ts';

/** A command may print for ever; its end is what is kept. */
const KEPT_CHARACTERS = 200_000;
const COLS = { least: 56, most: 140 };
const LONGEST_MESSAGE = 150;

/** Runs an `octopus` command as the user and shows what it prints, as it comes. Closing it gives the command up, as Ctrl+C would. */
export class RunningCommand implements Dialog {
  isClosed = false;
  readonly #pager = new Pager();
  readonly #leaving = new AbortController();
  #text = '';
  #isCut = false;
  #hasOutput = false;
  /** What is there at once is read from its start. What goes on coming is followed, until the user scrolls back. */
  #follows: boolean | undefined;
  #lines: string[] | undefined;
  #code: number | undefined;

  /** `refused` is called if the command fails with only a complaint. */
  constructor(
    private readonly view: View,
    private readonly args: readonly string[],
    private readonly refused: (complaint: string) => void,
  ) {}

  get hints(): readonly Hint[] {
    const scrolls: Hint[] = this.#pager.more ? [['↑↓', 'scroll']] : [];
    return [['Esc', this.#code === undefined ? 'give up' : 'close'], ['y', 'copy'], ...scrolls];
  }

  async run(): Promise<void> {
    const { view, args } = this;
    const { id, cards } = view.workspace;
    const isPlaced = !view.core.canvas.workspace(id) || args.some((word) => /^(-w|--workspace(=.*)?)$/s.test(word));
    const decoder = new TextDecoder();
    this.#code = await view.gate.handle({
      program: 'octopus',
      secret: '',
      cwd: folderOf(view),
      args: isPlaced ? args : ['-w', `#${id}`, ...args],
      env: view.env,
      stdin: 'terminal',
      printsToTerminal: false,
      signal: this.#leaving.signal,
      out: (data) => {
        this.#hasOutput = true;
        this.#add(typeof data === 'string' ? data : decoder.decode(data, { stream: true }));
      },
      err: (text) => this.#add(text.replace(/^octopus: /, '')),
    });
    if (this.#leaving.signal.aborted) return;
    const text = this.#text.trim();
    if (this.#code !== 0) return this.#hasOutput || !text ? undefined : this.refused(text);
    if (text.includes('\n') || text.length > LONGEST_MESSAGE) return;
    this.isClosed = true;
    view.say(text || 'Done.');
    const made = args[0] === 'new' && view.workspace.cards.find((card) => !cards.some((old) => old.id === card.id));
    if (made) await view.open(made.id);
  }

  key(key: Key): void {
    const id = idOf(key);
    if (id === 'y') {
      this.view.copied.emit(this.#text);
      this.view.say('Copied.');
    } else if (this.#pager.scroll(id)) this.#follows = false;
    else this.isClosed = this.#code !== undefined && (id === 'Enter' || id === 'q');
  }

  draw(screen: Surface, theme: Theme): void {
    const text = `${this.#isCut ? '(The start is no longer kept.)\n' : ''}${this.#text.trimEnd()}`;
    const lines = (this.#lines ??= linesOf(text.replaceAll('\t', '    ')));
    const sample = lines.slice(0, screen.rows);
    const cols = panelCols(screen, Math.min(COLS.most, Math.max(COLS.least, ...sample.map(widthOf))));
    const code = this.#code;
    const inside = drawPanel(screen, theme, {
      title: this.args.join(' '),
      aside:
        code === undefined ? [spinner(theme.accent), ' running'] : code > 0 && span(`✕ exit code ${code}`, theme.bad),
      cols,
      rows: sample.reduce((sum, line) => sum + wrap(line, cols).length, 0),
      hints: this.hints,
    });
    if (code === undefined && this.#text) this.#follows ??= true;
    if (this.#follows) this.#pager.scroll('End');
    this.#pager.draw(inside, { length: lines.length, rowsOf: (line) => wrap(lines[line], cols) });
    if (this.#follows === false && this.#pager.isAtEnd) this.#follows = true;
  }

  dispose(): void {
    this.#leaving.abort();
  }

  #add(text: string): void {
    const whole = this.#text + withoutControls(text);
    this.#isCut ||= whole.length > KEPT_CHARACTERS;
    [this.#text, this.#lines] = [whole.slice(-KEPT_CHARACTERS), undefined];
    this.view.changed.emit();
  }
}

import os from 'node:os';
import { childProcess } from '../core/machines/child-process.ts';
import { pathToFileURL } from 'node:url';
import { Owner } from '../core/events.ts';
import type { Terminal } from '../core/terminal/terminal.ts';
import { oneLine } from '../core/text.ts';
import type { Painter } from './painter.ts';
import { asciiText, lacksUnicode } from './screen/ascii.ts';
import { isInTmux, MOUSE_MODES, throughTmux } from './screen/modes.ts';
import type { View } from './view.ts';

const TMUX_TIMEOUT_MS = 5000;

const folderReport = (dir: string) =>
  `\x1b]7;file://${encodeURIComponent(os.hostname())}${pathToFileURL(dir).pathname}\x1b\\`;

/** All that the user's terminal is told apart from its cells: title, folder, mouse modes, bell and clipboard. */
export class Outer {
  isAscii = false;
  #terminals: readonly Terminal[] = [];
  readonly #watching = new Owner();
  readonly #told = { mouse: '', title: '', dir: '' };
  /** While tmux is taking one copy, the newest that has come since. */
  #forTmux: { next?: string } | undefined;

  constructor(
    private readonly view: View,
    private readonly painter: Pick<Painter, 'send' | 'setAscii' | 'invalidate'>,
  ) {}

  /** Takes the terminals that are on the screen, after each change to the view. */
  follow(terminals: readonly Terminal[]): void {
    this.#terminals = terminals;
    this.#watching.dispose();
    for (const { emulator } of terminals) {
      this.#watching.own(
        emulator.rang.on(() => this.painter.send('bell', '\x07')),
        emulator.copied.on((base64) => this.copy(base64)),
        // A pane's border shows it too.
        emulator.title.changed.on(() => this.painter.invalidate()),
        emulator.mouseChanged.on(() => this.#tellMouse()),
      );
    }
    const { core, workspace, env, card } = this.view;
    this.isAscii = core.settings.of(workspace).ascii || lacksUnicode(env);
    this.painter.setAscii(this.isAscii);
    this.#tellMouse();
    this.#tellTitle();
    const dir = card && 'dir' in card ? card.dir : workspace.dir;
    if (dir !== this.#told.dir) this.painter.send('folder', folderReport((this.#told.dir = dir)));
  }

  /** Puts text, given in base64, on the clipboard. */
  copy(base64: string): void {
    const { env } = this.view;
    const sequence = `\x1b]52;c;${base64}\x07`;
    this.painter.send('clipboard', isInTmux(env) ? sequence + throughTmux(sequence) : sequence);
    if (env.TMUX) this.#copyByTmux(base64);
  }

  /** Anyone's words, fit to go inside a sequence. */
  plain(text: string): string {
    return this.isAscii ? asciiText(oneLine(text)) : oneLine(text);
  }

  /** Gives what the terminal should be told last. */
  leave(): string {
    this.#watching.dispose();
    const { PWD } = this.view.env;
    return PWD && this.#told.dir ? folderReport(PWD) : '';
  }

  #tellMouse(): void {
    const { core, workspace } = this.view;
    const wantsMotion = this.#terminals.some(({ emulator }) => emulator.mouse.tracking === 'any');
    const modes = MOUSE_MODES[!core.settings.of(workspace).mouse ? 'off' : wantsMotion ? 'any' : 'drag'];
    if (modes !== this.#told.mouse) this.painter.send('mouse', (this.#told.mouse = modes));
  }

  #tellTitle(): void {
    const { view } = this;
    const { core, workspace, card } = view;
    const own = card && view.cardView(card).terminal?.emulator.title.text;
    const settings = core.settings.of(workspace);
    const count = settings.title_count ? core.alerts.list().length : 0;
    const name = settings.title ? [own, card?.name, workspace.name].filter(Boolean).join(' - ') : '';
    const title = this.plain(count > 0 ? `(${count}) ${name || 'Octopus'}` : name);
    if (title !== this.#told.title) this.painter.send('title', `\x1b]2;${(this.#told.title = title)}\x1b\\`);
  }

  /** As it is shipped, tmux drops both forms of the sequence, but does this for a command. */
  #copyByTmux(base64: string): void {
    if (this.#forTmux) return void (this.#forTmux.next = base64);
    this.#forTmux = {};
    const options = { env: this.view.env, timeout: TMUX_TIMEOUT_MS };
    const tmux = childProcess().execFile('tmux', ['load-buffer', '-w', '-'], options, () => {
      const next = this.#forTmux?.next;
      this.#forTmux = undefined;
      if (next) this.#copyByTmux(next);
    });
    tmux.stdin?.on('error', () => {}).end(Buffer.from(base64, 'base64'));
  }
}

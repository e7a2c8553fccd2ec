import { Owner } from '../events.ts';
import type { Terminal, Typing } from '../terminal/terminal.ts';
import type { AgentHost, Task } from './agent.ts';
import { DraftWatch } from './input-box.ts';
import type { Pane } from './pane.ts';
import { parseReport } from './reports.ts';
import { readScreen, type ScreenRules } from './screen.ts';
import { openDialog, stateOf, STILL_MS } from './status.ts';
import { Tracker } from './tracker.ts';

/** However fast a program prints, its screen is read no more often than this. */
const LOOK_MS = 100;
/** Enough while a program that tells its state is at work, and short of the time after which a screen is still. */
const SLOW_LOOK_MS = 500;

/** Turns what happens in a terminal into signals. */
export class Watch extends Tracker {
  readonly terminal: Terminal;
  readonly #owner = new Owner();
  readonly #timers = new Map<'look' | 'draft', NodeJS.Timeout>();
  readonly #draft: DraftWatch;
  #screen = '';
  #isSlow = false;

  constructor(
    readonly pane: Pane,
    private readonly rules: ScreenRules,
    judge: AgentHost['judge'],
  ) {
    super(judge);
    this.terminal = pane.terminal;
    this.#draft = new DraftWatch(pane.terminal);
    this.#owner.own(
      pane.reports.on((report) => this.apply(parseReport(report))),
      this.stepped.on(({ signal }) => signal.kind === 'prompt' && this.#draft.forget()),
      () => this.#timers.forEach(clearTimeout),
      pane.output.on(() => this.#timers.has('look') || this.#lookSoon()),
      this.stepped.on(() => this.#isSlow && this.#timers.has('look') && !this.#canWait && this.#lookSoon()),
      pane.typed.on((key) => this.#typed(key)),
      pane.ended.on(() => {
        this.apply({ kind: 'exit' });
        this.#owner.dispose();
      }),
    );
  }

  /** Reads the screen now. */
  look(): void {
    if (this.pane.isAway) return;
    const screen = this.terminal.text();
    const reading = readScreen(screen, this.rules, !this.status.report);
    if (screen === this.#screen && reading.shows === this.status.screen.shows) return;
    this.#screen = screen;
    this.apply({ kind: 'screen', ...reading });
    // A dialog takes the place of the line that counts them.
    if (this.rules.shells && reading.shows !== 'dialog')
      this.#countShells(Number(this.rules.shells.exec(screen)?.[1] ?? 0));
  }

  get #canWait(): boolean {
    const { report, tellsPrompts, turn, screen } = this.status;
    const tells = report !== undefined || tellsPrompts;
    return tells && stateOf(this.status) === 'working' && !turn?.isEscaped && screen.shows !== 'dialog';
  }

  #lookSoon(): void {
    this.#isSlow = this.#canWait;
    // On the same beat for all agents, so that the server wakes once for them.
    const delayMs = this.#isSlow ? SLOW_LOOK_MS - (performance.now() % SLOW_LOOK_MS) : LOOK_MS;
    this.#schedule('look', delayMs, () => this.look());
  }

  #countShells(length: number): void {
    if (length === this.status.tasks.filter(({ isTracked }) => isTracked).length) return;
    const tasks = Array.from({ length }, (_, at): Task => ({
      id: `shell ${at}`,
      kind: 'shell',
      text: 'A background command',
    }));
    this.apply({ kind: 'tasks', tasks });
  }

  #typed(key: Typing): void {
    // Where a program reports its dialogs, the screen adds nothing that is worth delaying an echo for.
    if (!this.status.report && this.#timers.has('look')) this.look();
    if (openDialog(this.status) === undefined) {
      this.#draft.typed(key, this.status.hasDraft);
      this.#schedule('draft', STILL_MS, () => {
        const hasText = this.#draft.settle();
        if (hasText !== undefined && !this.pane.isAway) this.apply({ kind: 'box', hasText });
      });
    }
    this.apply({ kind: 'typing', key });
  }

  #schedule(name: 'look' | 'draft', delayMs: number, run: () => void): void {
    clearTimeout(this.#timers.get(name));
    const timer = setTimeout(() => {
      this.#timers.delete(name);
      run();
    }, delayMs);
    this.#timers.set(name, timer);
  }
}

import fs from 'node:fs';
import path from 'node:path';
import { cardEnvironment, inheritable } from '../cards/environment.ts';
import type { CardServices } from '../cards/runner.ts';
import { Emitter } from '../events.ts';
import { readWhole } from '../files/whole.ts';
import type { Environment } from '../machines/machine.ts';
import { NEW_TERMINAL_SIZE, Terminal } from '../terminal/terminal.ts';
import { SAVE_SETTLE_MS, type Notes } from './notes.ts';

/** Runs `$EDITOR` on a copy of a note, in the note's pane. Each save is merged with what agents wrote meanwhile. */
export class NoteEditors {
  /** An editor opened or closed; carries the card's id. */
  readonly changed = new Emitter<string>();
  readonly #open = new Map<string, Terminal>();

  constructor(
    private readonly notes: Notes,
    private readonly services: CardServices,
  ) {
    services.canvas.changed.on(() => {
      for (const [id, terminal] of this.#open) if (!services.canvas.card(id)) void terminal.close();
    });
  }

  terminal(id: string): Terminal | undefined {
    return this.#open.get(id);
  }

  async open(id: string, userEnv: Environment): Promise<void> {
    const { home, machine, journal } = this.services;
    let base = await this.notes.read(id);
    if (this.#open.has(id)) return;
    const dir = home.cardDir(id);
    const copy = path.join(dir, 'note.md');
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    fs.writeFileSync(copy, base);

    let saving = Promise.resolve();
    const takeSave = () =>
      (saving = saving
        .then(async () => {
          if (!fs.existsSync(copy)) return;
          const saved = readWhole(copy);
          if (!saved.equals(base)) await this.notes.applyEdit(id, base, saved);
          base = saved;
        })
        .catch(journal.report));
    let settling: NodeJS.Timeout | undefined;
    const watcher = fs.watch(dir, () => {
      clearTimeout(settling);
      settling = setTimeout(() => void takeSave(), SAVE_SETTLE_MS);
    });
    watcher.on('error', journal.report);

    const env = cardEnvironment(inheritable(userEnv), '', home);
    // $EDITOR may carry flags, as it may for git. A failure stays on the screen until it is read.
    const script = `${env.VISUAL || env.EDITOR || 'vi'} "$1" || { printf '\\nThe editor failed. Press Enter.'; read -r _; }`;
    const pty = machine.openPty({ file: '/bin/sh', args: ['-c', script, 'sh', copy], dir, env }, NEW_TERMINAL_SIZE);
    const terminal = new Terminal(pty, NEW_TERMINAL_SIZE, 0);
    terminal.exited.on(() => {
      watcher.close();
      clearTimeout(settling);
      void takeSave().then(() => {
        this.#open.delete(id);
        this.changed.emit(id);
      });
    });
    this.#open.set(id, terminal);
    this.changed.emit(id);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#open.values()].map((terminal) => terminal.close()));
  }
}

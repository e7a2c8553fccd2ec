import { Emitter } from '../../events.ts';
import { isOnline } from '../../machines/link.ts';
import type { Machine, ProcessInfo } from '../../machines/machine.ts';
import { HAS_TEXT, textOf, WORDS_PER_CELL } from '../cells.ts';
import type { Emulator } from '../emulator.ts';
import type { ShellObstacle } from '../shell.ts';
import type { Terminal, Typing } from '../terminal.ts';
import { MARK_OSC } from './marks.ts';
import { isSameSpot, obstacleOf, reducePrompt, screenObstacle, stillnessMs, UNSEEN } from './prompt-state.ts';
import type { PromptSignal, PromptState, Sight, Spot } from './prompt-state.ts';

const FIRST_LOOK_MS = 30;

export interface WatchOptions {
  readonly key: string;
  readonly machine: Machine;
  readonly dir: string;
  /** The last prompt of a shell that is taken up again. */
  readonly prompt?: Spot;
  /** The arguments of the shell that has our hooks, if one has. */
  readonly hookedArgs?: readonly string[];
  /** Whether the card starts with a shell, and not with some other program. */
  readonly startsWithShell: boolean;
}

/** A shell found at an empty prompt. */
export interface ReadyShell extends ProcessInfo {
  /** The cursor is just where a prompt mark left it. */
  readonly isAtMark: boolean;
  readonly isEditing: boolean;
}

function spotOf(emulator: Emulator): Spot {
  const { x, y } = emulator.cursor;
  const row = emulator.row(y);
  const text = (cols: number) => textOf({ ...row, cols: Math.min(cols, row.cols) }).text;
  let blanks = 0;
  while (blanks < x && (row.words[(x - 1 - blanks) * WORDS_PER_CELL]! & HAS_TEXT) === 0) blanks++;
  // The empty cell after a wide character is not a blank.
  if (blanks > 0 && row.words[(x - blanks) * WORDS_PER_CELL] === 0) blanks--;
  const before = text(x) + ' '.repeat(blanks);
  return {
    before,
    above: before.trim() === '' && y > 0 ? textOf(emulator.row(y - 1)).text : '',
    hasTextAfter: text(x + 3).trimEnd() !== before.trimEnd(),
  };
}

/** The folder in an OSC 7 report, unless it comes from another machine (through ssh, say). */
function reportedDir(report: string, { hostname }: Machine): string | undefined {
  const [, host = '', dir] = /^file:\/\/([^/]*)(\/.*)$/.exec(report) ?? [];
  if (!dir || !['', 'localhost', hostname.toLowerCase()].includes(host.toLowerCase())) return undefined;
  return dir.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}

/** Follows a terminal to know its shell's folder, and whether a line could be typed there. */
export class PromptWatcher {
  readonly changed = new Emitter();
  /** The terminal has come to rest, after a key, a mark or output. */
  readonly rested = new Emitter();
  readonly prompted = new Emitter();
  dir: string;
  obstacle: ShellObstacle | undefined;
  #state: PromptState;
  #isStarting: boolean;
  /** Counts signals, so that a look which one of them overtook is thrown away. */
  #version = 0;
  #activeAt = performance.now();
  #echoDue: Typing | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** The screen for which the processes were last read, so that a busy program's repaints cost nothing. */
  #lastScanned: string | undefined;
  #editor: string | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly options: WatchOptions,
  ) {
    this.dir = options.dir;
    this.#state = { ...UNSEEN, prompt: options.prompt };
    this.#isStarting = options.startsWithShell;
    this.obstacle = this.#isStarting ? 'starting' : 'busy';
    // All of these end with the terminal.
    const { parser } = terminal.emulator;
    parser.registerOscHandler(MARK_OSC, (data) => {
      const [key, kind, ...fields] = data.split(';');
      if (key === options.key) this.#onMark(kind, fields);
      return true;
    });
    parser.registerOscHandler(7, (report) => {
      this.#setDir(reportedDir(report, options.machine));
      return false;
    });
    terminal.typed.on((typing) => this.#onKey(typing));
    terminal.output.on(() => {
      this.#echoDue = undefined;
      // A background job that never stops printing must not hold up a prompt that is known and untouched.
      if (this.#state.at !== 'prompt' || this.#state.isTouched) this.#stir();
    });
    terminal.exited.on(() => {
      clearTimeout(this.#timer);
      this.#version++;
      this.#setObstacle('exited');
    });
    this.#stir();
  }

  get state(): PromptState {
    return this.#state;
  }

  /** We have typed a line ourselves. */
  noteOwnLine(): void {
    this.#onKey('submit');
    this.#echoDue = 'text';
  }

  /** That line never arrived, so no echo of it will come. */
  forgetOwnLine(): void {
    this.#echoDue = this.#lastScanned = undefined;
    this.#stir();
  }

  /** Looks at the screen and the processes now. The answer holds until the next turn of the event loop. */
  async look(): Promise<ReadyShell | undefined> {
    const version = this.#version;
    if (this.obstacle === 'exited') return undefined;
    const processes = await this.terminal.pty.foreground().catch((error: unknown) => {
      if (isOnline(this.options.machine)) throw error;
      this.#lastScanned = undefined;
    });
    if (!processes || version !== this.#version) return undefined;

    const [first] = processes;
    const sight = this.#sight();
    const identity = first && [first.pid, ...first.argv].join(' ');
    const isHooked =
      first?.pid === this.terminal.pty.pid && String(first.argv.slice(1)) === String(this.options.hookedArgs);
    const isKnownToEdit = this.#editor === (isHooked ? 'hooked' : identity);
    const obstacle = obstacleOf(this.#state, sight, { processes, isHooked, isKnownToEdit });
    if (obstacle || !first) return void this.#setObstacle(obstacle);
    if (this.#restlessMs(sight) > 0 || this.#echoDue === 'text') return undefined;
    this.#settle(sight, isHooked ? 'hooked' : identity);
    const isAtMark = this.#state.isMarked && isSameSpot(sight.spot, this.#state.prompt);
    return { ...first, isAtMark, isEditing: sight.isEditing };
  }

  #sight(): Sight {
    const { emulator } = this.terminal;
    const hasHooks = this.options.hookedArgs !== undefined;
    return { spot: spotOf(emulator), isEditing: emulator.modes.bracketedPasteMode, hasHooks };
  }

  #restlessMs(sight: Sight): number {
    return this.#activeAt + stillnessMs(this.#state, sight, this.#echoDue !== undefined) - performance.now();
  }

  #onMark(kind: string | undefined, fields: string[]): void {
    if (kind === 'dir') this.#setDir(fields.join(';'));
    if (kind === 'end') this.#setDir(fields.slice(2).join(';'));
    if (kind === 'prompt') {
      this.#signal({ kind, spot: spotOf(this.terminal.emulator) });
      this.prompted.emit();
    }
    if (kind === 'more') this.#signal({ kind }, 'draft');
    if (kind === 'command' || kind === 'start' || kind === 'end') this.#signal({ kind: 'command' }, 'busy');
  }

  #onKey(typing: Typing): void {
    const { emulator } = this.terminal;
    // A background job may have moved the cursor since the prompt was drawn.
    if (!this.obstacle) this.#state = reducePrompt(this.#state, { kind: 'empty', spot: spotOf(emulator) });
    const isFullScreen = typing === 'text' && (emulator.isAlternateScreen || emulator.modes.applicationCursorKeysMode);
    this.#echoDue = typing;
    if (typing === 'submit') [this.#isStarting, this.#lastScanned] = [false, undefined];
    this.#signal({ kind: 'key', typing, isFullScreen }, typing === 'submit' ? 'busy' : (this.obstacle ?? 'draft'));
  }

  #signal(signal: PromptSignal, obstacle = this.obstacle): void {
    this.#state = reducePrompt(this.#state, signal);
    this.#version++;
    if (signal.kind !== 'key') [this.#isStarting, this.#lastScanned] = [false, undefined];
    this.#stir();
    this.#setObstacle(obstacle);
  }

  /** Runs for every chunk of a flood, so it only notes the time. */
  #stir(): void {
    this.#activeAt = performance.now();
    if (!this.#timer) this.#arm(FIRST_LOOK_MS);
  }

  #arm(ms: number): void {
    if (this.obstacle !== 'exited') this.#timer = setTimeout(() => this.#onRest(), ms).unref();
  }

  /** Keeps `obstacle` current, reading the processes only when the screen shows what may be a new prompt. */
  #onRest(): void {
    this.#timer = undefined;
    const sight = this.#sight();
    const restlessMs = this.#restlessMs(sight);
    if (restlessMs > 0) return this.#arm(Math.min(restlessMs, 100));

    const { at, isMarked, isTouched } = this.#state;
    const obstacle = screenObstacle(this.#state, sight);
    const screen = `${sight.isEditing} ${sight.spot.before}`;
    if (!obstacle && isMarked && !isTouched) this.#settle(sight, 'hooked');
    else if (obstacle && at !== 'unknown') this.#setObstacle(obstacle);
    else if (!obstacle && (at === 'prompt' || screen !== this.#lastScanned)) {
      this.#lastScanned = screen;
      // If the processes cannot be read, the obstacle stays; a run that looks for itself reports why.
      this.look().catch(() => {});
    }
    this.rested.emit();
  }

  #settle({ spot, isEditing }: Sight, shell: string | undefined): void {
    if (this.#state.at !== 'prompt' || this.#state.isTouched) {
      this.#state = reducePrompt(this.#state, { kind: 'empty', spot });
    }
    if (isEditing) this.#editor = shell;
    this.#isStarting = false;
    this.#setObstacle(undefined);
  }

  #setDir(dir: string | undefined): void {
    if (!dir?.startsWith('/') || dir === this.dir) return;
    this.dir = dir;
    this.changed.emit();
  }

  #setObstacle(found: ShellObstacle | undefined): void {
    const obstacle = found === 'busy' && this.#isStarting ? 'starting' : found;
    if (obstacle === this.obstacle || this.obstacle === 'exited') return;
    this.obstacle = obstacle;
    this.changed.emit();
  }
}

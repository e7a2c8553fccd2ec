import type { Events } from '../events.ts';
import type { Kept } from '../machines/kept.ts';
import type { Environment, Machine, Size } from '../machines/machine.ts';
import type { Terminal } from './terminal.ts';

/** Where a shell runs. */
export interface ShellHost {
  readonly machine: Machine;
  readonly dir: string;
  /** Complete: it has the card's secret, and `bin` first on the PATH. */
  readonly env: Environment;
  /** The folder that must stay on the PATH, whatever the start-up files do. */
  readonly bin: string;
  /** A private folder of the card's. */
  readonly stateDir: string;
  readonly size: Size;
  readonly scrollback: number;
  readonly kept?: Kept;
  /** Programs that, typed by their bare name, start through `octo launch`. */
  readonly agentPrograms?: readonly string[];
}

/** Why a command cannot be typed now. `busy` is a program running there; `draft` is half a line of the user's. */
export type ShellObstacle = 'starting' | 'busy' | 'draft' | 'offline' | 'exited';

export interface ShellRun {
  readonly command: string;
  /** Exported for this command only; the shell's earlier values come back afterwards. */
  readonly env: Environment;
  /** Takes the run out of the queue. Once it has started, the command is left running and only reporting ends. */
  readonly signal: AbortSignal;
  /** Told each time the reason for waiting changes. */
  onWait(reason: ShellObstacle | 'queued'): void;
  /** Awaited just before the command is typed, so that the attempt is on disk first. */
  onStart(): Promise<void>;
  /** The command's output and only that, as plain text with `\n` line ends. */
  onOutput(text: string): void;
}

/** Somebody's interactive shell, in which commands can also be run for others. */
export interface Shell {
  readonly terminal: Terminal;
  /** The folder that it was last seen in. */
  readonly dir: string;
  readonly obstacle: ShellObstacle | undefined;
  /** `dir` or `obstacle` may differ. */
  readonly changed: Events;
  /** It has drawn a prompt with our mark. */
  readonly prompted: Events;
  /** As far as is known, keys go to the shell and not to a program. */
  readonly isAtPrompt: boolean;
  /** Keys were pressed since the last Enter. */
  readonly hasUnsentKeys: boolean;
  /** Waits its turn, runs the command and gives its exit code. Rejects with a `Failure` that says why it could not. */
  run(run: ShellRun): Promise<number>;
}

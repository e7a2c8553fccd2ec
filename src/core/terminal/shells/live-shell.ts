import path from 'node:path';
import { Emitter, until, type Events } from '../../events.ts';
import { Failure, UnknownOutcome } from '../../failure.ts';
import { isOnline } from '../../machines/link.ts';
import type { Pty } from '../../machines/machine.ts';
import type { Shell, ShellHost, ShellObstacle, ShellRun } from '../shell.ts';
import { Terminal } from '../terminal.ts';
import { Capture, commandEcho } from './capture.ts';
import { dialectOf, isShellCommand, shellName, type Dialect } from './detect.ts';
import { randomKey } from './marks.ts';
import { PromptWatcher, type ReadyShell, type WatchOptions } from './prompt-watcher.ts';
import { handoverScript, RUN_FILE_PREFIX, runScript, sourceLine, type RunScript } from './run-script.ts';
import { tapped, type TappedPty } from './tapped-pty.ts';

/** Far more than a team has agents; a longer queue is a caller in a loop. */
const MOST_QUEUED = 100;
/** Which process has the keyboard can change with nothing printed, so a waiting run also looks this often. */
const LOOK_AGAIN_MS = 1000;
/** A typed line that has started nothing by now is put on the screen, and typed again if a new prompt comes. */
const STALL_MS = 2000;
const MOST_ATTEMPTS = 3;
const LONGEST_CAPTION = 2000;
const START_DEADLINE_MS = 30_000;
/** `i` leaves vi's command mode. In any other mode it is a letter, which the backspace takes away again. */
const TO_INSERT_MODE = 'i\x7f';

const withdrawn = () => new Failure('failed', 'The run was withdrawn.');

const cutOff = (how: string) => new UnknownOutcome(`the link dropped, ${how}`);

function checkRun({ command, env }: ShellRun): void {
  if (command.includes('\0')) throw new Failure('usage', 'A shell cannot run a NUL character. Take it out.');
  const badName = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (badName !== undefined) throw new Failure('usage', `${JSON.stringify(badName)} cannot name a shell variable.`);
}

function dialectFor({ argv: [program = ''] }: ReadyShell): Dialect {
  const dialect = dialectOf(program);
  if (dialect) return dialect;
  throw new Failure(
    'failed',
    `Commands run in bash, zsh, fish and dash, and this is ${shellName(program)}. Start one of those there, or use --outside.`,
  );
}

/** Whether a prompt seen during a run means that its `end` mark will not come. A subshell, or a `read`, can look much the same. */
function isHandover(command: string, from: ReadyShell, to: ReadyShell): boolean {
  if (to.isAtMark || String(to.argv) !== String(from.argv)) return true;
  if (to.pid === from.pid) return /\bexec\s+[^\s\d<>]/.test(command);
  return to.isEditing || isShellCommand(command) || /^\s*exit\b/.test(command);
}

export class LiveShell implements Shell {
  readonly terminal: Terminal;
  readonly changed = new Emitter();
  readonly #pty: TappedPty;
  readonly #watcher: PromptWatcher;
  readonly #key: string;
  readonly #queue: ShellRun[] = [];
  /** Outlasts the run's place in the queue, if its caller withdraws. */
  #isRunning = false;

  constructor(
    private readonly host: ShellHost,
    pty: Pty,
    options: Omit<WatchOptions, 'dir' | 'machine'>,
  ) {
    this.#key = options.key;
    this.#pty = tapped(pty);
    this.terminal = new Terminal(this.#pty, host.size, host.scrollback);
    this.#watcher = new PromptWatcher(this.terminal, { ...options, dir: host.dir, machine: host.machine });
    this.prompted.on(() => host.kept?.note({ prompt: this.#watcher.state.prompt }));
    this.#watcher.changed.on(() => this.changed.emit());
  }

  get dir(): string {
    return this.#watcher.dir;
  }

  get obstacle(): ShellObstacle | undefined {
    return this.#watcher.obstacle ?? (this.#isRunning ? 'busy' : undefined);
  }

  get prompted(): Events {
    return this.#watcher.prompted;
  }

  get isAtPrompt(): boolean {
    return this.#watcher.state.at !== 'unknown' || this.#watcher.obstacle !== 'busy';
  }

  get hasUnsentKeys(): boolean {
    return this.#watcher.state.hasUnsentKeys;
  }

  async run(run: ShellRun): Promise<number> {
    checkRun(run);
    if (this.#queue.length >= MOST_QUEUED) {
      throw new Failure('failed', `${MOST_QUEUED} commands are already waiting for this shell. Wait for them to end.`);
    }
    this.#queue.push(run);
    try {
      const shell = await this.#awaitTurn(run);
      this.#isRunning = true;
      const exitCode = this.#execute(run, shell).finally(() => {
        this.#isRunning = false;
        this.changed.emit();
      });
      exitCode.catch(() => {}); // Nobody is left to tell, if the run was withdrawn.
      if (!(await until([this.changed], () => !this.#isRunning, { signal: run.signal }))) throw withdrawn();
      return await exitCode;
    } finally {
      this.#queue.splice(this.#queue.indexOf(run), 1);
      this.changed.emit();
    }
  }

  async #awaitTurn(run: ShellRun): Promise<ReadyShell> {
    const { signal } = run;
    let told: ShellObstacle | 'queued' | undefined;
    const tell = (reason: typeof told) => reason && reason !== told && run.onWait((told = reason));
    if (this.#queue[0] !== run) tell('queued');
    await until([this.changed], () => this.#queue[0] === run, { signal });

    for (let isRecorded = false; ;) {
      const shell = this.#isRunning ? undefined : await this.#watcher.look();
      if (signal.aborted) throw withdrawn();
      if (this.obstacle === 'exited')
        throw new Failure('failed', 'That shell has exited. The user can start it again with Reconnect on its card.');
      if (shell && isRecorded) return shell;
      if (shell) {
        dialectFor(shell);
        await run.onStart();
        isRecorded = true;
        continue;
      }
      tell(isOnline(this.host.machine) ? this.obstacle : 'offline');
      await this.#nextChance([], signal);
    }
  }

  #nextChance(others: Events[], signal?: AbortSignal): Promise<boolean> {
    let checks = 0;
    const sources = [this.changed, this.#watcher.rested, ...others];
    return until(sources, () => checks++ > 0, { signal, timeoutMs: LOOK_AGAIN_MS });
  }

  async #execute(run: ShellRun, shell: ReadyShell): Promise<number> {
    const { command, env } = run;
    const script = this.#newScript(command, env);
    const outcome = await this.#source(shell, script, {
      text: runScript(dialectFor(shell), script),
      echo: commandEcho(command),
      onOutput: (text) => run.signal.aborted || run.onOutput(text),
    });
    if (typeof outcome === 'number') return outcome;

    const handover = this.#newScript('', env);
    const text = handoverScript(dialectFor(outcome), handover, shell.pid, this.host.env);
    const code = await this.#source(outcome, handover, { text, echo: '\r\x1b[J', onOutput: () => {} });
    return typeof code === 'number' ? code : 0;
  }

  #newScript(command: string, env: RunScript['env']): RunScript {
    const id = randomKey();
    const file = path.join(this.host.stateDir, RUN_FILE_PREFIX + id);
    // After a restart the scrollback is that of the server's tmux, which would show only the line that was typed.
    const caption = this.host.machine.keepsTerminals ? `$ ${commandEcho(command.slice(0, LONGEST_CAPTION))}` : '';
    return { file, key: this.#key, id, command, env, bin: this.host.bin, caption };
  }

  /** Has the shell source a script. Gives the exit code, or the other shell that took the keyboard meanwhile. */
  async #source(
    shell: ReadyShell,
    { file, key, id, command }: RunScript,
    { text, echo, onOutput }: { text: string; echo: string; onOutput: (text: string) => void },
  ): Promise<number | ReadyShell> {
    const capture = new Capture({ key, id, echo, onOutput, show: (shown) => this.#pty.output.emit(shown) });
    const { files } = this.host.machine;
    try {
      await files.write(file, text);
      this.#pty.tap = (chunk) => capture.take(chunk);
      await this.#start(shell, file, capture);
    } catch (error) {
      this.#pty.tap = undefined;
      throw error;
    } finally {
      // The shell has it open by now. With the file gone, no late or doubled line can run the command again.
      await Promise.allSettled([file, `${file}.traps`].map((leftover) => files.remove(leftover)));
    }

    let hasSkipped = false;
    const stopListening = this.#pty.skipped?.on(() => (hasSkipped = true));
    try {
      for (;;) {
        if (capture.exitCode === undefined && this.#pty.wasCut) throw cutOff('which ended the shell');
        if (capture.exitCode === undefined && hasSkipped)
          throw cutOff('and it printed too much meanwhile to be followed');
        const exitCode = capture.exitCode ?? this.terminal.exitCode;
        if (exitCode !== undefined) {
          capture.output.end();
          return exitCode;
        }
        const next = this.#watcher.obstacle ? undefined : await this.#watcher.look();
        if (capture.exitCode !== undefined || this.terminal.exitCode !== undefined) continue;
        if (next && isHandover(command, shell, next)) return next;
        await this.#nextChance([capture.changed]);
      }
    } finally {
      stopListening?.();
      capture.output.drop();
      this.#pty.tap = undefined;
    }
  }

  async #start(shell: ReadyShell, file: string, capture: Capture): Promise<void> {
    const hasEditor = shell.isEditing || ['bash', 'zsh', 'fish'].includes(shellName(shell.argv[0] ?? ''));
    const line = `${hasEditor ? TO_INSERT_MODE : ''}${sourceLine(dialectFor(shell), file)}\r`;
    const isSettled = () => capture.hasStarted || this.obstacle === 'exited';
    let deadline = performance.now() + START_DEADLINE_MS;
    const isOver = () => {
      // The line may have arrived before a cut, which shows only after it.
      if (!isOnline(this.host.machine)) deadline = performance.now() + START_DEADLINE_MS;
      return isSettled() || performance.now() >= deadline;
    };
    for (let attempts = 0; !isOver();) {
      if (attempts > 0 && !((await this.#watcher.look()) && !isSettled())) {
        if (!isSettled()) await this.#nextChance([capture.changed]);
        continue;
      }
      if (attempts++ === MOST_ATTEMPTS) break;
      capture.hide();
      this.#pty.write(line);
      this.#watcher.noteOwnLine();
      await until([capture.changed, this.changed], isSettled, { timeoutMs: STALL_MS });
      capture.reveal();
    }
    if (capture.hasStarted) return;
    if (this.#pty.wasCut) throw cutOff('which ended the shell');
    this.#watcher.forgetOwnLine();
    const lastSeen = this.terminal.text({ lines: 3 });
    throw new Failure('failed', `The shell did not take the command, so it was not run. Its screen ends:\n${lastSeen}`);
  }
}

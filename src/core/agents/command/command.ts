// Any other program, run by `sh -c` and reached by typing.
import type { ProcessInfo } from '../../machines/machine.ts';
import { shellWord } from '../../text.ts';
import type { Agent, AgentHost, AgentSpec, Permissions } from '../agent.ts';
import { isLeftToShell, isProgram, readsLines } from '../foreground.ts';
import { isFromSubagent, parseHook } from '../hooks.ts';
import { fieldsOf, stringOf } from '../json.ts';
import { PaneAgent } from '../pane-agent.ts';
import { PROMPT_END } from '../screen.ts';
import type { Signal } from '../signals.ts';
import type { Reader } from '../typist.ts';
import { driverFileFor, type DriverFile } from './driver-files.ts';

/** A program that shows no input box has this long to draw one, or to call `octo inbox`, before it is typed at. */
const STARTUP_MS = 5000;
const STARTUP_CHECK_MS = 250;
/** Reading the process table is dear, and a program that soon asks for its mail again has shown that it is there. */
const AFTER_PULL_MS = 2000;
const SESSION_FIELD = '{session}';
/** Stands in for the id, for a resume command that needs none. */
const LAST_SESSION = 'last';

function commandLine({ command = '', args, session }: AgentSpec, { resume }: DriverFile): string {
  const line = resume && session ? resume.replaceAll(SESSION_FIELD, () => shellWord(session)) : command;
  return [line.trimEnd(), ...args.map(shellWord)].join(' ');
}

class CommandAgent extends PaneAgent {
  /** Nothing tells what such a program may do, and its own word would let it widen its recruits' authority. */
  readonly permissions: Permissions;
  session: string | undefined;
  /** The command lines that had the keyboard while the agent was there. */
  #agentProcesses: readonly string[] = [];
  /** The input box is a program's, so a wrapper script that outlives it is not the agent. */
  #isProgram = false;
  #wasLeftToShell = false;
  #isStarting = true;
  #startupCheck: NodeJS.Timeout | undefined;
  #pulledAt = -Infinity;
  #laterCheck: NodeJS.Timeout | undefined;

  constructor(
    spec: AgentSpec,
    host: AgentHost,
    private readonly file: DriverFile,
  ) {
    super(host, host.open('/bin/sh', ['-c', commandLine(spec, file)]), file.rules);
    this.permissions = spec.permissions ?? 'ask';
    this.session = spec.session;
    if (/\bocto\s+inbox\b/.test(spec.command ?? '')) this.pulled();
    this.watch.stepped.on(({ signal }) => this.#onSignal(signal));
    this.terminal.exited.on(() => [this.#startupCheck, this.#laterCheck].forEach(clearTimeout));
    this.#watchStartup(performance.now() + STARTUP_MS);
  }

  hook(payload: unknown): void {
    const hook = fieldsOf(payload);
    const signal = parseHook(hook);
    if (signal?.kind === 'session' || signal?.kind === 'prompt')
      this.watch.apply({ kind: 'presence', isPresent: true });
    if (this.file.resume && !isFromSubagent(hook)) this.session = stringOf(hook.session_id) ?? this.session;
    this.watch.apply(signal);
    this.publish();
  }

  override pulled(): void {
    super.pulled();
    this.#pulledAt = performance.now();
    if (!this.terminal.emulator.modes.bracketedPasteMode) this.watch.apply({ kind: 'ready' });
  }

  protected override async reader(): Promise<Reader> {
    const processes = await this.#checkPresence();
    if (this.isOutOfReach || processes.length === 0 || isLeftToShell(processes)) return 'gone';
    return processes.every(readsLines) ? 'lines' : 'agent';
  }

  get #showsInput(): boolean {
    const line = this.terminal.text({ lines: 1 });
    return line !== '' && (this.terminal.emulator.modes.bracketedPasteMode || PROMPT_END.test(line));
  }

  #onSignal(signal: Signal): void {
    const { movingUntil, isReady } = this.watch.status;
    if (signal.kind === 'tick' && movingUntil === undefined) void this.#checkReady();
    if (isReady && this.file.resume?.includes(SESSION_FIELD) === false) this.session ??= LAST_SESSION;
  }

  /** A program that prints nothing gives no other occasion to look. */
  #watchStartup(deadline: number): void {
    this.#startupCheck = setTimeout(() => {
      this.#isStarting = performance.now() < deadline && !this.watch.status.isReady;
      if (this.#isStarting) this.#watchStartup(deadline);
      void this.#checkReady();
    }, STARTUP_CHECK_MS);
  }

  async #checkReady(): Promise<void> {
    const wait = this.#pulledAt + AFTER_PULL_MS - performance.now();
    clearTimeout(this.#laterCheck);
    if (wait > 0 && this.watch.status.isReady && this.watch.status.presence === 'present') {
      this.#laterCheck = setTimeout(() => void this.#checkReady(), wait).unref();
      return;
    }
    const processes = await this.#checkPresence();
    const { presence, isReady, hasEvents, movingUntil, screen } = this.watch.status;
    if (presence !== 'present' || isReady || processes.length === 0 || isLeftToShell(processes)) return;
    if (screen.shows === 'idle') return this.watch.apply({ kind: 'ready' });
    if (screen.shows !== 'plain' || movingUntil !== undefined) return;
    if (this.#showsInput || hasEvents || !this.#isStarting || processes.every(readsLines))
      this.watch.apply({ kind: 'ready' });
  }

  /** Once a shell has the pane, what the user runs from it is not the agent, unless it is the same command again. */
  async #checkPresence(): Promise<ProcessInfo[]> {
    const processes = await this.pane.foreground();
    const lines = processes.map(({ argv }) => argv.join(' '));
    const { presence, isReady, hasEvents } = this.watch.status;
    const isShell = isLeftToShell(processes);
    const hasProgram = !isShell && processes.some(isProgram);
    if (processes.length === 0) return processes;
    if (presence !== 'present') {
      this.#wasLeftToShell ||= isShell;
      const isBack = this.#wasLeftToShell ? lines.some((line) => this.#agentProcesses.includes(line)) : hasProgram;
      if (isBack && !isShell) this.watch.apply({ kind: 'presence', isPresent: true });
    } else if (isShell || (isReady && this.#isProgram && !hasProgram)) {
      this.#wasLeftToShell = isShell;
      // At first it may be a shell on its way to starting the agent.
      if (isReady || hasEvents || !this.#isStarting) this.watch.apply({ kind: 'presence', isPresent: false });
    } else if (!isReady || this.#agentProcesses.length === 0) {
      this.#agentProcesses = isReady || this.#showsInput ? lines : [];
      this.#isProgram = hasProgram && this.#showsInput;
    }
    return processes;
  }
}

export function openCommand(spec: AgentSpec, host: AgentHost): Agent {
  return new CommandAgent(spec, host, driverFileFor(spec.command ?? '', host.home.path('drivers')));
}

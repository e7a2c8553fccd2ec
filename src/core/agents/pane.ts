import { Emitter, type Dispose, type Events } from '../events.ts';
import type { ProcessInfo } from '../machines/machine.ts';
import type { Terminal, Typing } from '../terminal/terminal.ts';
import { REPORT_ANSWER, REPORT_OSC, REPORT_QUERY } from './reports.ts';

/** The agent's processes. */
interface Tenancy {
  foreground(): Promise<ProcessInfo[]>;
  close(): Promise<void>;
}

/** An agent's use of a terminal, which is its own or a shell's. What a shell does there is kept from it. */
export class Pane {
  /** The agent is suspended, and the shell has the terminal. */
  isAway = false;
  hasEnded = false;
  readonly ended = new Emitter();
  /** The text of each OSC 7501 report. */
  readonly reports = new Emitter<string>();
  readonly output: Events<string>;
  readonly typed: Events<Typing>;

  constructor(
    readonly terminal: Terminal,
    private readonly tenancy: Tenancy,
  ) {
    const whileHeld = <T>(events: Events<T>): Events<T> => ({
      on: (listener) => events.on((value) => this.isHeld && listener(value)),
    });
    this.output = whileHeld(terminal.output);
    this.typed = whileHeld(terminal.typed);
  }

  get isHeld(): boolean {
    return !this.isAway && !this.hasEnded;
  }

  /** False, with nothing written, unless the agent has the terminal. */
  write(text: string): boolean {
    return this.isHeld && this.terminal.pty.write(text);
  }

  /** The processes that hold the keyboard now; none unless the agent has the terminal. */
  async foreground(): Promise<ProcessInfo[]> {
    const processes = this.hasEnded ? [] : await this.tenancy.foreground().catch(() => []);
    return this.isHeld ? processes : [];
  }

  /** Ends the agent's program. */
  close(): Promise<void> {
    return this.tenancy.close();
  }

  /** Notes that the program has ended. */
  end(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.ended.emit();
  }
}

/** Passes on the reports that programs print in a terminal, and tells those that ask that it listens. */
export function listenForReports(terminal: Terminal, listener: (report: string) => void): Dispose {
  const handler = terminal.emulator.parser.registerOscHandler(REPORT_OSC, (data) => {
    if (data === REPORT_QUERY) terminal.pty.write(REPORT_ANSWER);
    else listener(data);
    return true;
  });
  return () => handler.dispose();
}

/** For an agent that is the terminal's own program. */
export function ownPane(terminal: Terminal): Pane {
  const pane = new Pane(terminal, { foreground: () => terminal.pty.foreground(), close: () => terminal.close() });
  listenForReports(terminal, (report) => pane.reports.emit(report));
  terminal.exited.on(() => pane.end());
  return pane;
}

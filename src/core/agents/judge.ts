// Decides whether an agent that has left work running waits for that work or for the user.
import { messageOf } from '../failure.ts';
import { Limiter, within } from '../limiter.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import { runToEnd } from '../machines/run.ts';
import type { Judge } from '../store/setting-table.ts';
import type { AgentHost, Unclear, Verdict } from './agent.ts';
import { DRIVERS } from './drivers.ts';

/** Each is a whole agent CLI, of some hundred megabytes. */
const AT_ONCE = 3;
/** Its wait for a turn included. */
const DEADLINE_MS = 15_000;

/** The agent that is judged, as it was started. */
export interface Subject {
  readonly driver: string | undefined;
  readonly args: readonly string[];
  readonly env: Environment;
}

export type Judging = NonNullable<AgentHost['judge']>;

export class Judges {
  readonly #limiter = new Limiter(AT_ONCE);
  readonly #stopped = new AbortController();

  constructor(private readonly deadlineMs = DEADLINE_MS) {}

  /** It runs on the agent's machine, where the agent's login is. Never rejects. */
  async decide(
    choice: Judge,
    subject: Subject & { machine: Machine },
    unclear: Unclear,
    signal: AbortSignal,
  ): Promise<Verdict> {
    const driver = DRIVERS.find(({ name }) => name === (choice === 'auto' ? subject.driver : choice));
    if (!driver) return { waitsFor: 'work', basis: 'rules only' };
    // Without the card's secret and mark, it cannot act as the card.
    const env = Object.fromEntries(Object.entries(subject.env).filter(([name]) => !name.startsWith('OCTO_')));
    const { machine } = subject;

    const ask = async (signal: AbortSignal) => {
      const dir = machine.home.path('run', 'judge');
      const file = await machine.which(driver.program, env, dir);
      if (!file) throw new Error('it was not found');
      await machine.files.makeFolder(dir);
      const { askModel } = await import('./judge-programs.ts');
      const run = (args: readonly string[], input: string) =>
        runToEnd(machine, { file, args, dir, env }, input, signal);
      return askModel(driver.name, driver.name === subject.driver ? subject.args : [], unclear, run);
    };
    try {
      const waitsFor = await within(this.deadlineMs, AbortSignal.any([signal, this.#stopped.signal]), (signal) =>
        this.#limiter.run(() => ask(signal), signal),
      );
      return { waitsFor, basis: `${driver.title} decided` };
    } catch (error) {
      return { waitsFor: 'user', basis: `${driver.title} could not judge: ${messageOf(error)}` };
    }
  }

  stop(): void {
    this.#stopped.abort();
  }
}

// One `gcloud auth login`, from its link to its end. It needs no browser on this machine.
import { Emitter, until } from '../../core/events.ts';
import { Failure } from '../../core/failure.ts';
import type { Child } from '../../core/machines/machine.ts';
import { oneLine } from '../../core/text.ts';

export const SIGN_IN_ARGS = ['auth', 'login', '--no-launch-browser'];
const STEP_MS = 60_000;
/** Google's codes last about this long. */
const LIFE_MS = 10 * 60_000;

export class SignIn {
  readonly #changed = new Emitter();
  #said = '';
  #exitCode: number | undefined;

  constructor(private readonly child: Child) {
    const timer = setTimeout(() => void child.end(), LIFE_MS).unref();
    const hear = (text: string) => {
      this.#said += text;
      this.#changed.emit();
    };
    const end = (code: number | null) => {
      clearTimeout(timer);
      this.#exitCode = code ?? 1;
      this.#changed.emit();
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', hear);
    child.stdin.on('error', () => {});
    child.on('close', end).on('error', ({ message }) => {
      hear(message);
      end(null);
    });
  }

  /** Set while it waits for the code. */
  get link(): string | undefined {
    return this.#exitCode === undefined ? /^\s+(https?:\/\/[!-~]+)\r?\n/m.exec(this.#said)?.[1] : undefined;
  }

  async begun(): Promise<string> {
    await until([this.#changed], () => this.link !== undefined || this.#exitCode !== undefined, { timeoutMs: STEP_MS });
    return this.link ?? this.#fail();
  }

  /** Gives the account. */
  async finish(code: string): Promise<string> {
    this.child.stdin.end(`${code}\n`);
    await until([this.#changed], () => this.#exitCode !== undefined, { timeoutMs: STEP_MS });
    return (this.#exitCode === 0 && /logged in as \[(.+?)\]/.exec(this.#said)?.[1]) || this.#fail();
  }

  end(): Promise<void> {
    return this.child.end();
  }

  #fail(): never {
    const why =
      this.#exitCode === undefined ? 'no answer' : (this.#said.match(/(?<=ERROR: ).*/g)?.at(-1) ?? this.#said);
    void this.end();
    throw new Failure('failed', `gcloud did not sign in: ${oneLine(why.slice(-500))}`);
  }
}

// Keeps the cloud account cards: each one's gcloud configuration, its sign-in, and the gclouds that run for it.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { accountOfKey, type CloudCard } from '../../core/cloud.ts';
import type { Core } from '../../core/core.ts';
import { Owner, type Dispose } from '../../core/events.ts';
import { exitCodeOfSignal, Failure, messageOf } from '../../core/failure.ts';
import { Limiter } from '../../core/limiter.ts';
import type { Child, Environment } from '../../core/machines/machine.ts';
import { runToEnd } from '../../core/machines/run.ts';
import type { Execution } from '../../core/operations/jobs.ts';
import { quoted } from '../../core/text.ts';
import { loadTree, type Branch } from './command-tree.ts';
import { environmentFor, findGcloud, sdkRootOf } from './installation.ts';
import { SIGN_IN_ARGS, SignIn } from './sign-in.ts';

/** Each is a Python of some 100 MB. */
const MOST_AT_ONCE = 8;
const ASK_ROOT_MS = 60_000;

export class CloudAccounts {
  readonly #children = new Map<Child, string>();
  readonly #signIns = new Map<string, SignIn>();
  readonly #limiter = new Limiter(MOST_AT_ONCE);
  #table: { version: string; tree: Promise<Branch> } | undefined;
  #relocking: NodeJS.Timeout | undefined;

  constructor(private readonly core: Core) {}

  start(): Dispose {
    const { canvas, cards } = this.core;
    const owner = new Owner();
    owner.own(
      canvas.changed.on(() => this.#awaitRelock()),
      cards.closing.on(({ id }) => void this.#end(id)),
      () => clearTimeout(this.#relocking),
    );
    this.#awaitRelock();
    return () => owner.dispose();
  }

  stop(): Promise<unknown> {
    return Promise.all([...this.#children.keys()].map((child) => child.end()));
  }

  /** Throws if there is none. */
  program(): string {
    return findGcloud(this.core.settings.of(undefined).gcloud, this.core.cards.serverEnv);
  }

  environment(card: CloudCard): Environment {
    return environmentFor(card, this.#folder(card.id), this.core.cards.serverEnv);
  }

  /** Where gcloud runs for a caller that has no folder on this machine. */
  emptyFolder({ id }: CloudCard): string {
    const folder = path.join(this.core.home.cardDir(id), 'empty');
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Read once, and again after an upgrade. */
  tree(card: CloudCard): Promise<Branch> {
    const program = this.program();
    const version = `${fs.realpathSync(program)} ${fs.statSync(program).ctimeMs}`;
    if (this.#table?.version === version) return this.#table.tree;
    const tree = this.#readTree(card, program).catch((error: unknown) => {
      this.#table = undefined;
      const why = `The table of commands of ${program} cannot be read, so no command can be judged`;
      throw new Failure('unavailable', `${why}: ${messageOf(error)}`);
    });
    this.#table = { version, tree };
    return tree;
  }

  /** Gives gcloud's exit code. It has no input, so it takes the default of each question. */
  run(card: CloudCard, args: readonly string[], dir: string, execution: Execution): Promise<number> {
    const { signal, start, print, complain, wait } = execution;
    wait(`${MOST_AT_ONCE} other gcloud commands are running.`);
    return this.#limiter.run(async () => {
      await start();
      signal.throwIfAborted();
      const child = this.#spawn(card, args, dir, { CLOUDSDK_CORE_DISABLE_PROMPTS: 'true' });
      signal.addEventListener('abort', () => this.#children.has(child) && void child.end());
      child.stdin.on('error', () => {}).end();
      child.stdout.on('data', print);
      child.stderr.setEncoding('utf8').on('data', complain);
      const [code, killer] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
      return code ?? exitCodeOfSignal(killer);
    }, signal);
  }

  async beginSignIn(card: CloudCard): Promise<string> {
    const signIn = new SignIn(this.#spawn({ ...card, keyFile: undefined }, SIGN_IN_ARGS, this.emptyFolder(card)));
    void this.#signIns.get(card.id)?.end();
    this.#signIns.set(card.id, signIn);
    return signIn.begun();
  }

  async finishSignIn({ id, name }: CloudCard, code: string): Promise<string> {
    const signIn = this.#signIns.get(id);
    if (!signIn?.link)
      throw new Failure('failed', `No sign-in waits for a code. Start one: octopus cloud login ${quoted(name)}`);
    this.#signIns.delete(id);
    const account = await signIn.finish(code);
    await this.#change(id, { account, keyFile: undefined });
    return account;
  }

  async useKey({ id }: CloudCard, keyFile: string): Promise<string> {
    const account = accountOfKey(keyFile);
    await this.#change(id, { account, keyFile });
    return account;
  }

  /** Revoking at Google is left out: that can also sign out the user's own gcloud, which is the same OAuth client. */
  async signOut({ id }: CloudCard): Promise<void> {
    await this.#change(id, { account: undefined, keyFile: undefined });
    await this.#end(id);
    await fs.promises.rm(this.#folder(id), { recursive: true, force: true });
  }

  /** An unlocking was meant for the account and the project of its time. */
  #change(id: string, change: Partial<CloudCard>): Promise<void> {
    return this.core.canvas.changeCard<CloudCard>(id, { ...change, unlockedUntil: undefined });
  }

  setProject({ id }: CloudCard, project: string): Promise<void> {
    return this.#change(id, { project });
  }

  #folder(id: string): string {
    return path.join(this.core.home.cardDir(id), 'gcloud');
  }

  #spawn(card: CloudCard, args: readonly string[], dir: string, more: Environment = {}): Child {
    fs.mkdirSync(this.#folder(card.id), { recursive: true, mode: 0o700 });
    const env = { ...this.environment(card), ...more };
    const child = this.core.machine.spawn({ file: this.program(), args, dir, env });
    const forget = () => this.#children.delete(child);
    this.#children.set(child.on('close', forget).on('error', forget), card.id);
    return child;
  }

  #end(id: string): Promise<unknown> {
    this.#signIns.delete(id);
    return Promise.all([...this.#children].flatMap(([child, card]) => (card === id ? [child.end()] : [])));
  }

  async #readTree(card: CloudCard, file: string): Promise<Branch> {
    const args = ['info', '--format=value(installation.sdk_root)'];
    const launch = { file, args, dir: this.emptyFolder(card), env: this.environment(card) };
    const root = sdkRootOf(file) ?? (await runToEnd(this.core.machine, launch, '', AbortSignal.timeout(ASK_ROOT_MS)));
    return loadTree(root.trim());
  }

  /** The lock goes by the clock. This only lets the screen know. */
  #awaitRelock(): void {
    const { canvas, journal } = this.core;
    clearTimeout(this.#relocking);
    const [next] = canvas.cards
      .filter((card): card is CloudCard => 'unlockedUntil' in card && !!card.unlockedUntil)
      .sort((a, b) => a.unlockedUntil! - b.unlockedUntil!);
    if (!next) return;
    const relock = () => void this.#change(next.id, {}).catch(journal.report);
    this.#relocking = setTimeout(relock, next.unlockedUntil! - Date.now()).unref();
  }
}

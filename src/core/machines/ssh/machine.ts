import path from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Events } from '../../events.ts';
import type { Home } from '../../home.ts';
import type { Child, Environment, Launch, Link, Machine, Pty, Size } from '../machine.ts';
import { isProgramScript, SshChild } from './child.ts';
import { unlessAborted } from './dial.ts';
import type { Facts, Far } from './far.ts';
import { SftpFiles } from './files.ts';
import type { Debt, Host } from './host.ts';
import { SshLink, type LinkServices } from './link.ts';
import { PlainPty } from './plain-pty.ts';
import { LinkProblem, noisy } from './problem.ts';
import { killStrays, killTree, signal } from './processes.ts';
import type { Prompter } from './question.ts';
import { quote } from './script.ts';
import { Terminals } from './tmux/terminals.ts';

export interface SshServices extends LinkServices {
  readonly colors: Host['colors'];
  /** Kept across restarts. */
  readonly debts: { get(): readonly Debt[]; set(debts: readonly Debt[]): void };
}

/** A dead server must not hold up the end of Octopus for longer. */
const STOP_MS = 8000;

/** A server that `ssh NAME` reaches. */
export class SshMachine implements Machine {
  readonly #link: SshLink;
  readonly #host: Host = {
    need: () => this.#link.need(),
    owe: (debt) => this.#owe(debt),
    colors: () => this.services.colors(),
  };
  readonly files = new SftpFiles(this.#host);
  readonly #held = new Terminals(this.#host);
  readonly #plain = new Map<string, PlainPty>();

  constructor(
    readonly name: string,
    private readonly services: SshServices,
  ) {
    this.#link = new SshLink(name, services, async (far) => {
      await this.#payDebts(far);
      await this.#held.resume();
    });
  }

  get link(): Link {
    return this.#link.state;
  }

  get linkChanged(): Events {
    return this.#link.changed;
  }

  /** Undefined until it has been online. */
  get facts(): Facts | undefined {
    return this.#link.facts;
  }

  get env(): Environment {
    return this.facts?.env ?? {};
  }

  get home(): Home {
    return (this.facts ?? this.#link.need()).home;
  }

  get hostname(): string {
    return this.facts?.hostname ?? this.name;
  }

  get keepsTerminals(): boolean {
    return this.facts?.tmux !== undefined;
  }

  get warnings(): readonly string[] {
    const { noBridge, lacking = [], noise = '' } = this.facts ?? {};
    return [noBridge ?? [], lacking, noise.trim() ? noisy(this.name, noise) : []].flat().map(({ message }) => message);
  }

  ready({ mayPrompt = false } = {}): Promise<void> {
    return this.#link.ready(mayPrompt, mayPrompt ? this.services.prompter() : undefined);
  }

  /** Connects now, asking nobody but `prompter`, and gives the milliseconds of a round trip. */
  async test(prompter: Prompter | undefined): Promise<number> {
    await this.#link.ready(true, prompter);
    await this.#link.recheck();
    const start = performance.now();
    await this.#link.need().errands.run(':');
    return Math.ceil(performance.now() - start);
  }

  openPty(launch: Launch, size: Size, key?: string): Pty {
    if (key === undefined) return new PlainPty(this.#host, launch, size);
    if (!/^[a-z\d][a-z\d-]*$/i.test(key)) throw new Error(`${JSON.stringify(key)} cannot be a terminal's key.`);
    if (this.keepsTerminals) return this.#held.open(key, launch, size);
    const pty = new PlainPty(this.#host, launch, size, this.#plain.get(key)?.kill());
    this.#plain.set(key, pty);
    pty.exited.on(() => this.#plain.get(key) === pty && this.#plain.delete(key));
    return pty;
  }

  findPty(key: string, size: Size): Promise<Pty | undefined> {
    return this.#held.find(key, size);
  }

  spawn(launch: Launch): Child {
    return new SshChild(this.#host, launch);
  }

  async connect(address: Parameters<Machine['connect']>[0]): Promise<Duplex> {
    const { client, ended } = this.#link.need();
    const opening = new Promise<Duplex>((resolve, reject) => {
      const done = (error: (Error & { reason?: number }) | undefined, channel: Duplex) => {
        if (!error) return resolve(channel);
        const remedy = 'Its sshd_config needs AllowTcpForwarding yes and AllowStreamLocalForwarding yes.';
        if (error.reason === 1)
          return reject(new LinkProblem(`sshd on ${this.name} does not forward connections.`, remedy));
        const where = 'path' in address ? address.path : `port ${address.port}`;
        reject(Object.assign(new Error(`Nothing answers at ${where} on ${this.name}.`), { code: 'ECONNREFUSED' }));
      };
      if ('path' in address) client.openssh_forwardOutStreamLocal(address.path, done);
      else client.forwardOut('127.0.0.1', 0, address.host ?? 'localhost', address.port, done);
    });
    return unlessAborted(opening, ended);
  }

  async signal(pid: number, name: NodeJS.Signals | 0): Promise<boolean> {
    return signal(this.#link.need(), pid, name);
  }

  async killTree(pid: number): Promise<void> {
    return killTree(this.#link.need(), pid);
  }

  /** While the link is down, it takes effect when that is back. */
  async killStrays(marks: readonly string[]): Promise<void> {
    try {
      await killStrays(this.#link.need(), marks);
    } catch {
      for (const mark of marks) this.#owe(`marked ${mark}`);
    }
  }

  async which(program: string, env: Environment, dir: string): Promise<string | undefined> {
    const folders = program.includes('/') ? ['.'] : (env.PATH ?? '').split(':');
    const files = folders.map((folder) => path.resolve(dir, folder, program));
    const tests = files.map((file, at) => `${isProgramScript(file)} && echo ${at} && exit`);
    return files[parseInt(await this.#link.need().errands.run(`${tests.join('\n')}\n:`))];
  }

  /**
   * With `ending`, it connects if it must, and ends its terminals and the processes with those marks. With
   * `leavesNothing`, the private folder goes too. Resolves false if that could not be done.
   */
  async stop({ leavesNothing = false, ending }: { leavesNothing?: boolean; ending?: string[] } = {}): Promise<boolean> {
    const endsAll = leavesNothing || ending !== undefined;
    const tidy = async () => {
      if (endsAll) await this.#link.ready(true);
      const far = this.#link.need();
      await this.#held.stop(endsAll);
      await killStrays(far, ending ?? []);
      const { root, socket } = far.home;
      await far.errands.run(
        leavesNothing ? `rm -rf ${quote(root)}; rmdir ${quote(path.dirname(root))}; :` : `rm -f ${quote(socket)}`,
      );
      return true;
    };
    const isTidy = await Promise.race([
      tidy().catch(() => false),
      sleep(endsAll ? STOP_MS : STOP_MS / 4, false, { ref: false }),
    ]);
    this.#link.close();
    return isTidy;
  }

  #owe(debt: Debt): void {
    this.services.debts.set([...new Set([...this.services.debts.get(), debt])]);
    // A terminal of an earlier link may be ended only now.
    if (this.#link.far && !this.#link.far.ended.aborted && this.link.state === 'online')
      this.#payDebts(this.#link.far).catch(() => {});
  }

  async #payDebts(far: Far): Promise<void> {
    const { debts } = this.services;
    const due = debts.get();
    if (due.length === 0) return;
    const named = (kind: string) => due.flatMap((debt) => (debt.startsWith(kind) ? debt.slice(kind.length) : []));
    await Promise.all(named('terminal ').map((key) => this.#held.endKey(key)));
    await killStrays(far, named('marked '));
    debts.set(debts.get().filter((debt) => !due.includes(debt)));
  }
}

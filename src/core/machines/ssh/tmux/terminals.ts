import type { Launch, Size } from '../../machine.ts';
import type { DefaultColors } from '../../../terminal/palette.ts';
import type { Far } from '../far.ts';
import type { Debt, Host } from '../host.ts';
import { quote } from '../script.ts';
import { HeldPty, type Holder } from './held-pty.ts';
import { terminalFolder, TmuxServer } from './server.ts';

/** The terminals that a server's tmux holds, by key. tmux is started with the first of them. */
export class Terminals implements Holder {
  readonly #ptys = new Map<string, HeldPty>();
  #attached: { far: Far; tmux: Promise<TmuxServer> } | undefined;

  constructor(private readonly host: Host) {}

  need(): Far {
    return this.host.need();
  }

  owe(debt: Debt): void {
    this.host.owe(debt);
  }

  colors(): DefaultColors {
    return this.host.colors();
  }

  async tmux(): Promise<TmuxServer> {
    const far = this.need();
    if (this.#attached?.far === far) return this.#attached.tmux;
    const attached = (this.#attached = { far, tmux: TmuxServer.attach(far) });
    const forget = () => this.#attached === attached && (this.#attached = undefined);
    void attached.tmux.then(({ control }) => {
      control.closed.on(() => {
        forget();
        if (!far.ended.aborted) this.resume().catch(() => {});
      });
    }, forget);
    return attached.tmux;
  }

  open(key: string, launch: Launch, size: Size): HeldPty {
    const earlier = this.#ptys.get(key)?.kill();
    const pty = this.#add(key, size);
    pty.open(launch, earlier);
    return pty;
  }

  async find(key: string, size: Size): Promise<HeldPty | undefined> {
    const tmux = await this.#running();
    const window = (await tmux?.windows())?.find((one) => one.key === key);
    if (!tmux || !window) return undefined;
    const pid = await tmux.far.errands.run(`cd ${quote(terminalFolder(tmux.far, key))} && [ ! -e exit ] && cat pid; :`);
    if (!(Number(pid) > 0)) return void (await tmux.end(window));
    await this.#ptys.get(key)?.detach();
    const pty = this.#add(key, size);
    pty.adopt(tmux, window, Number(pid));
    return pty;
  }

  async endKey(key: string): Promise<void> {
    const tmux = await this.#running();
    const window = (await tmux?.windows())?.find((one) => one.key === key);
    if (tmux && window) await tmux.end(window);
    else await this.need().errands.run(`rm -rf ${quote(terminalFolder(this.need(), key))}`);
  }

  /** Picks up the terminals that were open when the link, or tmux's client, was lost. */
  async resume(): Promise<void> {
    const awaited = [...this.#ptys.values()].filter((pty) => pty.isAwaited);
    if (awaited.length === 0) return;
    const tmux = await this.#running();
    const windows = (await tmux?.windows()) ?? [];
    await Promise.all(awaited.map((pty) => pty.resume(tmux, windows)));
  }

  /** Terminals that still run stay, unless `endsAll`. tmux goes with the last of them. */
  async stop(endsAll: boolean): Promise<void> {
    const ptys = [...this.#ptys.values()];
    await Promise.all(ptys.map((pty) => (pty.hasEnded ? pty.kill() : pty.detach())));
    const tmux = await this.#running();
    if (!tmux) return;
    if (endsAll) await Promise.all((await tmux.windows()).map((window) => tmux.end(window)));
    await tmux.stopIfIdle();
  }

  async #running(): Promise<TmuxServer | undefined> {
    const far = this.need();
    return this.#attached?.far === far || (await TmuxServer.isRunning(far)) ? this.tmux() : undefined;
  }

  #add(key: string, size: Size): HeldPty {
    const pty = new HeldPty(this, key, size);
    this.#ptys.set(key, pty);
    pty.released.on(() => this.#ptys.get(key) === pty && this.#ptys.delete(key));
    return pty;
  }
}

import { Emitter } from '../../../events.ts';
import type { Launch, Size } from '../../machine.ts';
import { FarPty, HUNG_UP, leaveLaunch } from '../far-pty.ts';
import type { Host } from '../host.ts';
import { quote } from '../script.ts';
import { helper } from '../far.ts';
import { terminalFolder, type TmuxServer, type Window } from './server.ts';
import { redraw, snapshotCommands } from './snapshot.ts';
import { joinOverlapping, Spool, type Position } from './spool.ts';

export interface Holder extends Host {
  tmux(): Promise<TmuxServer>;
  /** Ends whatever terminal has this key on the server. */
  endKey(key: string): Promise<void>;
}

/** tmux parses a word for each byte, and its parser takes only so many. */
const KEYS_AT_ONCE = 512;
/** Of what came between attaching and the new round, which the spool has too. */
const MOST_HEARD = 64 * 1024;

/** A terminal that the server's tmux holds. It is the same object, with no byte lost or repeated, across a cut link. */
export class HeldPty extends FarPty {
  readonly answersQueries = true;
  /** Its key is free for another. */
  readonly released = new Emitter();
  /** Set while its output is coming in. */
  #live: { tmux: TmuxServer; window: Window } | undefined;
  /** How far its output has been shown. Unknown for a terminal that an earlier Octopus opened. */
  #position: Position | undefined;
  #tail = '';
  #isLeft = false;
  #killing: Promise<void> | undefined;

  constructor(
    protected override readonly host: Holder,
    readonly key: string,
    size: Size,
  ) {
    super(host, size);
  }

  /** Whether it should be picked up when tmux is back. */
  get isAwaited(): boolean {
    return !this.hasEnded && !this.#isLeft && !this.#live?.tmux.control.isOpen;
  }

  open(launch: Launch, after?: Promise<void>): void {
    this.begin(async () => {
      await after;
      await this.host.endKey(this.key);
      const tmux = await this.host.tmux();
      const folder = terminalFolder(tmux.far, this.key);
      await leaveLaunch(tmux.far, folder, launch, `echo $$ >${quote(`${folder}/pid`)}`);
      this.#position = { round: 0, offset: 0 };
      try {
        await tmux.open(this.key, this.size, this.host.colors(), (window) => this.#follow(tmux, window));
        await this.#learnPid(tmux);
      } catch (error) {
        // Whether it started shows when the link is back.
        if (tmux.control.isOpen) throw error;
      }
    });
  }

  /** Takes over a terminal that an earlier Octopus left. */
  adopt(tmux: TmuxServer, window: Window, pid: number): void {
    this.pid = pid;
    this.begin(() => this.#catchUp(tmux, window).catch(() => this.#lostIfGone(tmux)));
  }

  async resume(tmux: TmuxServer | undefined, windows: readonly Window[]): Promise<void> {
    await this.opening;
    const window = windows.find(({ key }) => key === this.key);
    if (!this.isAwaited) return;
    // The server has restarted, or someone ended its tmux.
    if (!tmux || !window) return this.finish(HUNG_UP, true);
    await Promise.all([this.#catchUp(tmux, window), this.pid || this.#learnPid(tmux)]).catch(() =>
      this.#lostIfGone(tmux),
    );
  }

  resize(size: Size): void {
    this.size = size;
    this.#live?.tmux.control.send([this.#resizeCommand(this.#live.window)]);
  }

  async detach(): Promise<void> {
    await this.opening;
    this.#isLeft = true;
    this.#live?.tmux.control.panes.delete(this.#live.window.pane);
    this.#live = undefined;
  }

  /** The window stays until now even if the program has ended, so that what it left running can be found. */
  kill(): Promise<void> {
    return (this.#killing ??= this.opening.then(async () => {
      await this.host.endKey(this.key).catch(() => this.host.owe(`terminal ${this.key}`));
      this.finish(HUNG_UP);
      this.released.emit();
    }));
  }

  protected send(bytes: Buffer, taken: () => void): boolean {
    if (!this.#live?.tmux.control.isOpen) return false;
    const { tmux, window } = this.#live;
    if (bytes.length === 0) taken();
    for (let at = 0; at < bytes.length; at += KEYS_AT_ONCE) {
      const keys = bytes.toString('hex', at, at + KEYS_AT_ONCE).replace(/../g, ' $&');
      tmux.control.send(
        [`send-keys -H -t ${window.pane}${keys}`],
        at + KEYS_AT_ONCE >= bytes.length ? taken : undefined,
      );
    }
    return true;
  }

  #resizeCommand({ id }: Window): string {
    return `resize-window -t ${id} -x ${this.size.cols} -y ${this.size.rows}`;
  }

  #lostIfGone({ control }: TmuxServer): void {
    if (control.isOpen) this.finish(HUNG_UP, true);
  }

  async #learnPid({ far }: TmuxServer): Promise<void> {
    const file = `${terminalFolder(far, this.key)}/pid`;
    this.pid = Number(await far.errands.run(`${helper(far, 'pid', file)} 2>/dev/null; :`));
  }

  #follow(tmux: TmuxServer, window: Window): void {
    const { control } = tmux;
    this.#live = { tmux, window };
    control.panes.set(window.pane, (bytes) => this.#take(bytes, window));
    const stopWatching = control.windowClosed.on((id) => {
      if (id !== window.id) return;
      stopWatching();
      control.panes.delete(window.pane);
      if (!this.#isLeft) this.finish(HUNG_UP);
    });
    this.resize(this.size);
  }

  #take(bytes: Buffer, window: Window): void {
    if (this.#position) this.#position = { round: this.#position.round, offset: this.#position.offset + bytes.length };
    this.#showUpToExit(bytes, window);
  }

  #showUpToExit(bytes: Buffer, { token }: Window): void {
    const mark = `\x1b]7771;${token};`;
    const recent = this.#tail + bytes.toString('latin1');
    const at = recent.indexOf(mark);
    const end = at < 0 ? -1 : recent.indexOf('\x07', at);
    // Once a part of the mark has been shown, the rest must follow it.
    this.show(end >= 0 && at >= this.#tail.length ? bytes.subarray(0, at - this.#tail.length) : bytes);
    this.#tail = recent.slice(-mark.length - 4);
    if (end >= 0) this.finish(Number(recent.slice(at + mark.length, end)));
  }

  async #catchUp(tmux: TmuxServer, window: Window): Promise<void> {
    const { control, far } = tmux;
    const [from, round] = [this.#position, window.round + 1];
    const folder = terminalFolder(far, this.key);
    let heard: Buffer[] = [];
    control.panes.set(window.pane, (bytes) => heard.push(bytes));
    const setUp = [...tmux.spoolCommands(this.key, window.pane, round), this.#resizeCommand(window)];
    const { screen, overlap } = await control.ask([...setUp, ...snapshotCommands(window.pane, !from)], (replies) => {
      const before = Buffer.concat(heard).subarray(-MOST_HEARD);
      heard = [];
      return { screen: redraw(replies.slice(setUp.length)), overlap: before };
    });
    const { bytes, isWhole, modes, discard } = await new Spool(far, folder).read(from, round);
    const exitCode = isWhole ? '' : await far.errands.run(`cat ${quote(`${folder}/exit`)} 2>/dev/null; :`);
    if (this.#isLeft) return;

    this.#position = { round, offset: 0 };
    this.#follow(tmux, window);
    if (isWhole) this.#showUpToExit(joinOverlapping(bytes, overlap), window);
    else {
      if (from) this.skipped.emit();
      // From the start of a line, after calling off any sequence that was left open.
      this.#showUpToExit(
        Buffer.concat([Buffer.from(from ? '\x18\r\n' : ''), bytes.subarray(bytes.indexOf('\n') + 1)]),
        window,
      );
      this.show(Buffer.from(screen + modes));
    }
    for (const chunk of heard) this.#take(chunk, window);
    if (exitCode) this.finish(Number(exitCode));
    discard();
  }
}

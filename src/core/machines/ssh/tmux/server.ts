import { randomBytes } from 'node:crypto';
import type { Size } from '../../machine.ts';
import type { DefaultColors } from '../../../terminal/palette.ts';
import { helper, type Far } from '../far.ts';
import { killTree } from '../processes.ts';
import { quote, startScript } from '../script.ts';
import { Control, tmuxWord } from './control.ts';

export interface Window {
  readonly key: string;
  /** Proves that word of an exit comes from the pane's own keeper. */
  readonly token: string;
  readonly id: string;
  readonly pane: string;
  /** The keeper, which leads the program's session. */
  readonly leader: number;
  /** The present round of its spool. */
  readonly round: number;
}

const SESSION = 'octopus';
const WINDOW_FORMAT = '"#{window_name} #{window_id} #{pane_id} #{pane_pid} #{@round}"';
const OPTIONS = [
  'status off',
  'history-limit 10000',
  'default-shell /bin/sh',
  'automatic-rename off',
  'set-clipboard off',
];

function windowOf(line: string): Window[] {
  const [, key, token = '', id = '', pane = '', leader, round] =
    /^([\w-]+)_(\w+) (@\d+) (%\d+) (\d+) (\d*)$/.exec(line) ?? [];
  return key ? [{ key, token, id, pane, leader: Number(leader), round: Number(round) }] : [];
}

const tmuxLine = ({ tmux = 'tmux', home }: Far) =>
  `${quote(tmux)} -u -f /dev/null -S ${quote(home.path('run', 'tmux'))}`;

export const terminalFolder = (far: Far, key: string): string => far.home.path('terminals', key);

/** Our own tmux on a server, on a private socket and with none of the user's config. */
export class TmuxServer {
  private constructor(
    readonly far: Far,
    readonly control: Control,
  ) {}

  static async attach(far: Far): Promise<TmuxServer> {
    const tmux = tmuxLine(far);
    const beat = far.home.path('run', `beat-${randomBytes(4).toString('hex')}`);
    // The client of a link that went silent may still be there.
    const script = `unset TMUX SSH_AUTH_SOCK; cd /; rm -f ${quote(far.home.path('run'))}/beat-*
      for pid in $(${tmux} list-clients -F '#{?client_control_mode,#{client_pid},}' 2>/dev/null); do kill -s KILL "$pid"; done
      exec ${helper(far, 'attend', beat, Math.ceil(far.silenceMs / 1000))} ${tmux} -C new-session -A -s ${SESSION} -n idle sleep 2147483647`;
    const control = new Control((await startScript(far.sessions, script)).channel, far.ended);
    await control.attached;
    control.send(OPTIONS.map((option) => `set -g ${option}`));
    const sendBeat = () => control.send(['set-buffer -b beat .', `save-buffer -b beat ${tmuxWord(beat)}`]);
    const beating = setInterval(sendBeat, far.silenceMs / 3).unref();
    control.closed.on(() => clearInterval(beating));
    return new TmuxServer(far, control);
  }

  static async isRunning(far: Far): Promise<boolean> {
    return (
      Boolean(far.tmux) && (await far.errands.run(`${tmuxLine(far)} has-session 2>/dev/null && echo yes; :`)) !== ''
    );
  }

  windows(): Promise<Window[]> {
    return this.control.ask([`list-windows -t ${SESSION} -F ${WINDOW_FORMAT}`], ([lines = []]) =>
      lines.flatMap(windowOf),
    );
  }

  /** `opened` is called before any of its output is handled. */
  async open(
    key: string,
    { cols, rows }: Size,
    colors: DefaultColors,
    opened: (window: Window) => void,
  ): Promise<void> {
    const token = randomBytes(8).toString('hex');
    const target = `${SESSION}:=${key}_${token}`;
    const keeper = ['/bin/sh', this.far.home.path('far.sh'), 'hold', terminalFolder(this.far, key), token];
    const hex = (color: number) => `#${color.toString(16).padStart(6, '0')}`;
    // What tmux says when a program asks for the terminal's colours.
    this.control.send([`set -g window-style "fg=${hex(colors.foreground)},bg=${hex(colors.background)}"`]);
    const commands = [
      `set -g default-size ${cols}x${rows}`,
      `new-window -d -P -F ${WINDOW_FORMAT} -t ${SESSION}: -n ${key}_${token} ${keeper.map(tmuxWord).join(' ')}`,
      `resize-window -t ${target} -x ${cols} -y ${rows}`,
      ...this.spoolCommands(key, target, 0),
    ];
    await this.control.ask(commands, ([, lines = []]) => lines.flatMap(windowOf).forEach(opened));
  }

  spoolCommands(key: string, target: string, round: number): string[] {
    // tmux takes the command for a format, and for a time format.
    const spool = `exec ${helper(this.far, 'spool', terminalFolder(this.far, key), round)}`.replace(/[#%]/g, '$&$&');
    return [`pipe-pane -t ${target} ${tmuxWord(spool)}`, `set -w -t ${target} @round ${round}`];
  }

  /** Ends the program with all that it started, and leaves no trace. */
  async end({ key, id, leader }: Window): Promise<void> {
    await killTree(this.far, leader);
    this.control.send([`kill-window -t ${id}`]);
    // Its spool may be writing its last word.
    const remove = `rm -rf ${quote(terminalFolder(this.far, key))}`;
    await this.far.errands.run(`${remove} 2>/dev/null || ${remove}`);
  }

  /** Stops it, unless it holds terminals. */
  async stopIfIdle(): Promise<void> {
    if ((await this.windows()).length === 0) await this.far.errands.run(`${tmuxLine(this.far)} kill-server`);
  }
}

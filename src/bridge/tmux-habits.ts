// What a tmux user types out of habit, and what does the same here.

interface Habit {
  /** An `octopus` command line. */
  readonly line?: string;
  /** A command of the screen, and others for tmux's flags. */
  readonly screen?: string;
  readonly flags?: Readonly<Record<string, string>>;
}

const sides = (verb: string) => ({
  '-L': `${verb}-left`,
  '-R': `${verb}-right`,
  '-U': `${verb}-up`,
  '-D': `${verb}-down`,
});

/** By tmux's name and its short forms. */
// prettier-ignore
const HABITS: readonly (readonly [names: string, habit: Habit])[] = [
  ['attach-session a at', { line: 'attach' }],
  ['new-session', { line: '-w NAME', screen: 'new-workspace' }],
  ['list-sessions ls', { line: 'workspaces' }],
  ['switch-client switchc choose-tree', { line: '-w NAME', screen: 'workspaces' }],
  ['rename-session', { line: 'workspace rename', screen: 'rename-workspace' }],
  ['kill-session', { line: 'workspace close NAME', screen: 'close-workspace' }],
  ['kill-server', { line: 'stop' }],
  ['detach-client detach', { screen: 'detach' }],
  ['new-window neww', { line: 'new shell NAME', screen: 'new-shell' }],
  ['split-window splitw', { screen: 'split-down', flags: { '-h': 'split-right' } }],
  ['list-windows lsw list-panes lsp', { line: 'canvas' }],
  ['select-window selectw find-window findw', { line: 'focus NAME', screen: 'find' }],
  ['select-pane selectp', { line: 'focus NAME', screen: 'find', flags: sides('focus') }],
  ['resize-pane resizep', { screen: 'even-layout', flags: { ...sides('resize'), '-Z': 'zoom' } }],
  ['select-layout selectl', { screen: 'next-layout', flags: { '-E': 'even-layout' } }],
  ['swap-pane swapp', { screen: 'swap-with', flags: { '-U': 'swap-previous', '-D': 'swap-next' } }],
  ['rename-window renamew', { line: 'rename NAME NEW', screen: 'rename' }],
  ['kill-pane killp', { line: 'close NAME', screen: 'close' }],
  ['kill-window killw', { line: 'close NAME', screen: 'close-tab' }],
  ['respawn-pane respawnp', { line: 'reconnect NAME' }],
  ['send-keys', { line: 'keys NAME KEY…' }],
  ['capture-pane capturep', { line: 'check NAME' }],
  ['set-option set setw set-window-option', { line: 'config set', screen: 'settings' }],
  ['bind-key bind unbind-key unbind', { line: 'config set keys.COMMAND KEY', screen: 'settings' }],
  ['list-keys lsk', { line: 'config get keys', screen: 'help' }],
  ['show-options show source-file source', { line: 'config get', screen: 'settings' }],
  ['-V', { line: '--version' }],
];

const habitOf = (word: string | undefined) => HABITS.find(([names]) => names.split(' ').includes(word ?? ''))?.[1];

/** A sentence for an error, if the word is a command of tmux. */
export function tmuxAdvice(word: string): string | undefined {
  const habit = habitOf(word);
  if (!habit) return undefined;
  return habit.line
    ? `For what it does in tmux, use "octopus ${habit.line}".`
    : 'What it does in tmux is done on the screen: type it in the command palette.';
}

/** The command of the screen that a line of tmux's stands for. */
export function tmuxScreenCommand([word, ...rest]: readonly string[]): string | undefined {
  const { screen, flags = {} } = habitOf(word) ?? {};
  // With a target or a name, it would act on something other than what was meant.
  const given = rest.filter((one) => one !== '' && one !== '-v');
  if (given.length === 0) return screen;
  return given.length === 1 && Object.hasOwn(flags, given[0]!) ? flags[given[0]!] : undefined;
}

/** tmux's keys that do nothing here, and the command of the screen that is nearest to each. */
export const TMUX_KEYS: ReadonlyMap<string, string> = new Map([
  ['0', 'tab-1'],
  ['q', 'find'],
  ["'", 'find'],
  ['(', 'workspaces'],
  [')', 'workspaces'],
  ...['M-1', 'M-2', 'M-3', 'M-4', 'M-5'].map((key) => [key, 'next-layout'] as const),
  ...['Left', 'Right', 'Up', 'Down'].map((key) => [`M-${key}`, `resize-${key.toLowerCase()}`] as const),
]);

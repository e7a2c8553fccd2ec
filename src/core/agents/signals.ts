import type { Typing } from '../terminal/terminal.ts';

/**
 * What a program says of itself in OSC 7501. Two are ours: `background` is `working` with only background tasks
 * left, and `login` is `blocked` on a failed login, where no dialog is open.
 */
export type Reported = 'idle' | 'working' | 'background' | 'blocked' | 'login' | 'done' | 'error' | 'clear';

/** What the screen rules make of a screen. `other` is a screen that fails the idle rule; `plain` has none to fail. */
export type Shows = 'working' | 'dialog' | 'idle' | 'other' | 'plain';

export interface Stop {
  readonly kind: 'stop';
  readonly turn?: string;
  readonly lastMessage?: string;
  readonly interrupted?: boolean;
  readonly error?: string;
  /** Work is left that will wake the agent again. */
  readonly hasBackground?: boolean;
  /** The turn leaves this open for the user, although the program reports that it is done. */
  readonly question?: string;
}

/** One observation of an agent. Sources race each other, so any signal may come late, twice or never. */
export type Signal =
  /** OSC 7501. With an `id` it is about a part of the program, such as a task or a start-up dialog. */
  | { readonly kind: 'report'; readonly state: Reported; readonly id?: string; readonly text?: string }
  // The agent's own events, from hooks or its app-server. `turn` is its id for the turn, where it has one.
  | { readonly kind: 'session'; readonly tellsPrompts?: boolean }
  | { readonly kind: 'prompt'; readonly turn?: string; readonly text?: string }
  | { readonly kind: 'step'; readonly turn?: string }
  | { readonly kind: 'asks'; readonly text: string }
  | Stop
  /** The text on the screen changed. */
  | { readonly kind: 'screen'; readonly shows: Shows; readonly text?: string }
  | { readonly kind: 'typing'; readonly key: Typing }
  /** The input box was seen to hold text, or none, where the keys alone suggested otherwise. */
  | { readonly kind: 'box'; readonly hasText: boolean }
  /** A program that gives no sign of its own looks ready for input. */
  | { readonly kind: 'ready' }
  /** The agent left its pane to a shell, or came back to it. */
  | { readonly kind: 'presence'; readonly isPresent: boolean }
  | { readonly kind: 'exit' }
  /** Time has passed: see `nextDeadline`. */
  | { readonly kind: 'tick' };

import type { Typing } from '../terminal/terminal.ts';
import type { StopCause, Task, Verdict } from './agent.ts';
import type { Prompt } from './prompt.ts';

/**
 * What a program says of itself in OSC 7501. Two are ours: `background` is `working` with only background tasks
 * left, and `login` is `blocked` on a failed login, where no dialog is open.
 */
export type Reported = 'idle' | 'working' | 'background' | 'blocked' | 'login' | 'done' | 'error' | 'clear';

/** What the screen rules make of a screen. `other` is a screen that fails the idle rule; `plain` has none to fail. */
export type Shows = 'working' | 'dialog' | 'idle' | 'other' | 'plain';

/** A prompt as its driver knows it. The `id` is the driver's own; users of an agent are given another. */
export interface Ask extends Prompt {
  /** One line. Left out, it is the start of the text. */
  readonly summary?: string;
  /** The subagent that asks. */
  readonly from?: string;
  /** Nothing will say that it was answered, as with a hook, so that has to be told from other signs. */
  readonly isUntracked?: boolean;
}

export interface Stop {
  readonly kind: 'stop';
  readonly turn?: string;
  readonly lastMessage?: string;
  readonly interrupted?: boolean;
  readonly error?: string;
  /** Left out, it is told from the words of the error. */
  readonly cause?: StopCause;
  readonly isCompaction?: boolean;
  /** The work that is left, from a program that will not send `tasks` when it ends. */
  readonly tasks?: readonly Task[];
  /** The turn leaves this open for the user, although the program reports that it is done. */
  readonly question?: Ask;
}

/** One observation of an agent. Sources race each other, so any signal may come late, twice or never. */
export type Signal =
  /** OSC 7501. With an `id` it is about a part of the program, such as a task or a start-up dialog. */
  | {
      readonly kind: 'report';
      readonly state: Reported;
      readonly id?: string;
      readonly text?: string;
      readonly asks?: Prompt['kind'];
    }
  // The agent's own events, from hooks or its app-server. `turn` is its id for the turn, where it has one.
  | { readonly kind: 'session'; readonly tellsPrompts?: boolean }
  | { readonly kind: 'prompt'; readonly turn?: string; readonly text?: string }
  | { readonly kind: 'step'; readonly turn?: string; readonly from?: string }
  | { readonly kind: 'asks'; readonly ask: Ask }
  /** That prompt was answered or withdrawn. */
  | { readonly kind: 'settled'; readonly id: string }
  /** All the work that runs in the background now. Send it before the `stop` that it outlasts. */
  | { readonly kind: 'tasks'; readonly tasks: readonly Task[] }
  | Stop
  /** What the judge made of the held end with that number. */
  | ({ readonly kind: 'verdict'; readonly hold: number } & Verdict)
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

// What a chat card shows. All of its text is the agent's or a tool's, and may hold any character.
import type { Events } from '../events.ts';

/** Replaced, never edited, so an entry that has changed is a different object with the same id. */
export type Entry = { readonly id: string } & (
  | { readonly kind: 'user'; readonly text: string }
  /** A message that Octopus delivered. */
  | { readonly kind: 'message'; readonly text: string }
  /** Markdown. */
  | { readonly kind: 'answer'; readonly text: string; readonly isStreaming: boolean }
  | {
      readonly kind: 'tool';
      readonly name: string;
      /** The command, the path, or whatever else says most in one line. */
      readonly subject: string;
      readonly input: string;
      readonly output?: string;
      /** A unified diff, for a tool that changes files. */
      readonly diff?: string;
      readonly state: 'running' | 'done' | 'failed' | 'denied';
    }
  /** Octopus's own words: an interruption, a compaction, an error. */
  | { readonly kind: 'remark'; readonly text: string; readonly isProblem: boolean }
);

export interface Conversation {
  /** Oldest first. The list is changed in place, and the oldest drop off a long one. */
  readonly entries: readonly Entry[];
  /** What the user said during a turn, and what is sent when it ends. */
  readonly queued: readonly string[];
  /** The slash commands that `say` takes, without their slash. */
  readonly commands?: readonly { readonly name: string; readonly about: string }[];
  readonly changed: Events;
  /** The user's next message. Throws a `Failure` if the program has ended, or too many are queued. */
  say(text: string): void;
  interrupt(): void;
}

// What an agent asks of the user, and what the user can say to it.

export interface Question {
  readonly text: string;
  readonly options: readonly { readonly label: string; readonly about?: string }[];
  /** More than one option may be chosen. */
  readonly takesMany: boolean;
  /** The user's own words will do in place of an option. */
  readonly takesText: boolean;
}

export interface Prompt {
  /** No two prompts of an agent share one, so that an answer cannot land on a later prompt. */
  readonly id: string;
  /** A `dialog` is any other, such as one at start-up. */
  readonly kind: 'permission' | 'question' | 'plan' | 'dialog';
  /** In full, and in the agent's own words: it may have many lines, and any character. */
  readonly text: string;
  /** What a yes would allow, in the words of a card's `allow` list, such as `Bash: npm test`. */
  readonly actions?: readonly string[];
  /** For a `question`. */
  readonly questions?: readonly Question[];
  /** False when only the agent's own pane can take the answer. */
  readonly isAnswerable: boolean;
}

/** Any prompt can be denied. A permission or plan is allowed; a question gets a list of words for each of its parts. */
export type Answer =
  | { readonly kind: 'allow' }
  | { readonly kind: 'deny'; readonly reason?: string }
  | { readonly kind: 'answers'; readonly answers: readonly (readonly string[])[] };

/** A yes that also stands for the same actions later. Its label says how far that reaches. */
export interface Always {
  readonly label: string;
  give(): Promise<void>;
}

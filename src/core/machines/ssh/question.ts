/** Something that logging in needs from the user. Its answer is never stored or journalled. */
export interface LoginQuestion {
  /** `confirm` is answered with "yes" or not at all. */
  readonly kind: 'confirm' | 'secret' | 'text';
  readonly title: string;
  /** Partly the server's words, with no control characters left. */
  readonly lines: readonly string[];
  readonly label: string;
}

/** Resolves with nothing if the user declines. The signal aborts when the answer is no longer of use. */
export type Prompter = (question: LoginQuestion, signal: AbortSignal) => Promise<string | undefined>;

export type Ask = (question: LoginQuestion) => Promise<string | undefined>;

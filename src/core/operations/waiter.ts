/** How long after a call has ended its client may still report that nobody was there to read the answer. */
export const HAND_BACK_MS = 30_000;

/** A call that waits for an outcome. */
export interface Waiter {
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Registers how to put back what the call took, should its answer turn out to have reached nobody. */
  readonly ifLost: (handBack: () => Promise<unknown>) => void;
}

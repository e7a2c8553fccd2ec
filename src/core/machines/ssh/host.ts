import type { Far } from './far.ts';

/** What must be ended on a server once its link is back: a held terminal by its key, or processes by a `NAME=value`. */
export type Debt = `terminal ${string}` | `marked ${string}`;

/** What the programs on a server need of their machine. */
export interface Host {
  /** Throws while the link is down. */
  need(): Far;
  owe(debt: Debt): void;
}

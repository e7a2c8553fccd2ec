import type { DefaultColors } from '../../terminal/palette.ts';
import type { Far } from './far.ts';

/** What must be ended on a server once its link is back: a held terminal by its key, or processes by a `NAME=value`. */
export type Debt = `terminal ${string}` | `marked ${string}`;

/** What the programs on a server need of their machine. */
export interface Host {
  /** Throws while the link is down. */
  need(): Far;
  owe(debt: Debt): void;
  /** Those of the user's terminal. */
  colors(): DefaultColors;
}

// A team file as it was understood: variables filled in, paths absolute, names spelled as their cards spell them.
import type { Layout, Lock } from '../canvas/model.ts';
import type { NewCard } from '../cards/cards.ts';
import type { Home } from '../home.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import type { TeamTask } from './plan.ts';

export interface TeamSetting {
  /** Where relative paths start. */
  readonly dir: string;
  readonly env: Environment;
  /** From `--set`. */
  readonly set: Readonly<Record<string, string>>;
  readonly machine: Machine;
  readonly home: Home;
}

export interface TeamCard {
  readonly name: string;
  readonly line: number;
  /** The folder of a card in a worktree is, until that is made, the checkout's. `recruiter` is a name. */
  readonly fields: NewCard;
  readonly lock?: Lock;
  /** Added to the environment that it inherits. */
  readonly env?: Environment;
  /** A note's. */
  readonly text?: string;
  readonly hasWorktree?: boolean;
  /** The card whose folder it shares, from `dir: "@Dev"`. That one has a folder of its own. */
  readonly sharesDirOf?: string;
}

export interface TeamLimits {
  readonly minutes?: number;
  readonly tokens?: number;
  /** In US dollars. */
  readonly cost?: number;
  readonly depth?: number;
  readonly width?: number;
  readonly concurrency?: number;
}

export interface Team {
  readonly name: string;
  /** As the user typed it. */
  readonly file: string;
  /** Where its relative paths start. */
  readonly dir: string;
  readonly cards: readonly TeamCard[];
  readonly cables: readonly (readonly [string, string])[];
  readonly groups: readonly { readonly name: string; readonly cards: readonly string[] }[];
  /** With names where a workspace has ids. Undefined when the file leaves them to Octopus. */
  readonly tabs: readonly Layout[] | undefined;
  /** Each comes after those that it needs. */
  readonly tasks: readonly TeamTask[];
  readonly limits: TeamLimits;
  /** Lines for the user about what is allowed but may not be meant. */
  readonly warnings: readonly string[];
}

// What is asked of a new run, and what it is granted.
import type { Card, CardOf, Workspace } from '../canvas/model.ts';
import type { Cards } from '../cards/cards.ts';
import type { Environment } from '../machines/machine.ts';
import type { SettingValues } from '../store/setting-table.ts';
import { checkRoom, narrowed } from './limits.ts';
import type { Limits, Run, RunTask } from './run.ts';

export type NewTask = Pick<RunTask, 'text'> & { readonly [Key in keyof RunTask]?: Readonly<RunTask[Key]> };

export interface Terms {
  /** By default, the run that the asker's spending counts in. */
  readonly parent?: number;
  /** The card that gets the result as a message. */
  readonly owner?: Card | null;
  /** The card whose request it is; by default the owner. Null is the user. */
  readonly asker?: Card | null;
  readonly name?: string;
  readonly mission?: string;
  readonly limits?: Partial<Limits>;
}

export interface Helper {
  readonly workspace: Workspace;
  readonly agent: CardOf<'agent'>['agent'];
  readonly dir: string;
  readonly machine?: string;
  readonly env: Environment;
  readonly name?: string;
  readonly definition?: string;
  readonly role?: string;
  readonly instructions?: string;
  /** Cards that it is cabled to, besides its owner. */
  readonly cables?: readonly string[];
  readonly isDetached?: boolean;
  /** Makes its card, in place of `Cards.create`: in a worktree, say. */
  readonly create?: Cards['create'];
}

interface Surroundings {
  readonly workspace: string;
  /** Its parent. */
  readonly above: Run | undefined;
  readonly settings: SettingValues;
  /** Every unfinished one. */
  readonly helpers: readonly Run[];
}

/** Throws if the limits allow no such run. */
export function draftRun(kind: Run['kind'], task: NewTask, terms: Terms, around: Surroundings) {
  const { workspace, above, settings, helpers } = around;
  const { owner = null, asker = owner, limits: asked = {} } = terms;
  const { depth: levels, width } = above?.limits ?? { depth: settings.helper_depth, width: settings.helper_width };
  const usual = { depth: levels, width };
  const minutes = kind === 'helper' ? settings.helper_minutes : undefined;
  // Only the user, with nothing above, may go past the settings.
  const limits = narrowed(asked, above?.limits ?? (asker ? usual : {}), { ...usual, minutes });
  const [parent, depth] = [above?.id ?? null, (above?.depth ?? 0) + Number(kind === 'helper')];
  if (kind === 'helper') {
    const siblings = helpers.filter((other) => other.parent === parent && other.workspace === workspace);
    const count = siblings.filter((other) => other.asker === (asker?.id ?? null)).length;
    checkRoom({ depth: Math.max(levels, limits.depth), width: Math.max(width, limits.width) }, depth, count);
  }
  const { text, criteria = [], checks = [], protect = [], retries = 0, mustLast } = task;
  return {
    ...{ kind, workspace, parent, depth, limits, owner: owner?.id ?? null, asker: asker?.id ?? null },
    mission: terms.mission ?? above?.mission,
    task: { text, criteria: [...criteria], checks: [...checks], protect: [...protect], retries, mustLast },
    ...{ usage: {}, createdAt: Date.now(), attempt: 1, resumedAt: [] },
  };
}

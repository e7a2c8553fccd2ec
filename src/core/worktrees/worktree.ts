// The stored shape of a worktree. It outlives its card for as long as it holds work.
import * as z from 'zod/mini';

const worktree = z.object({
  id: z.string(),
  machine: z.string(),
  workspace: z.string(),
  /** Its card's id, once there is one, and the name that the card was made with. */
  card: z.optional(z.string()),
  name: z.string(),
  /** The top of the checkout that it came from and merges into, and the branch that was there, if any. */
  checkout: z.string(),
  into: z.optional(z.string()),
  /** The repository's `.git`, and this worktree's own part of it. */
  commonDir: z.string(),
  gitDir: z.string(),
  root: z.string(),
  branch: z.string(),
  /** The commit that it started from, or was last merged at. */
  base: z.string(),
  port: z.int(),
  /** What `worktree.copy` brought, from `root`, and the files' checksums after the set-up. */
  copied: z.array(z.string()),
  checksums: z.optional(z.string()),
  /** Why it was not removed with its card. */
  kept: z.optional(z.string()),
});

export type Worktree = z.infer<typeof worktree>;
export const WORKTREE_FORMAT = { folder: 'worktrees', version: 1, schema: worktree };

/** What has not been merged, whether committed or not. */
export interface Changes {
  readonly files: number;
  readonly added: number;
  readonly removed: number;
}

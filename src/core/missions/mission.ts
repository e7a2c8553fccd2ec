// A mission as it is stored. It keeps its workers' results itself, since old runs are pruned.
import * as z from 'zod/mini';

export const MOST_WORKERS = 5;
/** Every line goes to every worker, so two of them in a loop must come to an end. */
export const MOST_LINES = 200;
export const LONGEST_LINE = 10_000;

const worker = z.object({
  name: z.string(),
  run: z.int(),
  assignment: z.string(),
  /** By name, as of its last change. Null is the user. */
  owner: z.nullable(z.string()),
  result: z.optional(
    z.object({
      status: z.enum(['done', 'failed', 'limit', 'killed']),
      verified: z.boolean(),
      reason: z.optional(z.string()),
      text: z.string(),
    }),
  ),
});

/** `run` is that of the worker who said it; the user has none. */
const line = z.object({
  at: z.number(),
  from: z.string(),
  run: z.optional(z.int()),
  text: z.string(),
  isDecision: z.boolean(),
});

const mission = z.object({
  id: z.int(),
  name: z.string(),
  outcome: z.string(),
  workspace: z.string(),
  /** The group that holds its limits. */
  run: z.int(),
  workers: z.array(worker),
  conversation: z.array(line),
  createdAt: z.number(),
  /** Set once its run has ended. */
  ending: z.optional(z.object({ status: z.enum(['done', 'failed', 'limit', 'killed']), verified: z.boolean() })),
});

export type Mission = z.infer<typeof mission>;
export type Worker = z.infer<typeof worker>;
export const MISSION_FORMAT = { folder: 'missions', version: 1, schema: mission };

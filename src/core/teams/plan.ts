// What a team is to do, as its run stores it, so that the work goes on after a restart.
import * as z from 'zod/mini';

const template = z.readonly(
  z.array(z.union([z.string(), z.object({ value: z.string() }), z.object({ task: z.string() })])),
);
const texts = z.readonly(z.array(z.string()));

const task = z.object({
  id: z.string(),
  line: z.int(),
  /** An agent card's name. */
  to: z.string(),
  prompt: template,
  needs: texts,
  checks: z.readonly(z.array(template)),
  criteria: texts,
  protect: texts,
  retries: z.int(),
  minutes: z.optional(z.number()),
  /** Its checks are about a step on the way, and need not hold at the end. */
  interim: z.optional(z.boolean()),
});

export const PLAN = z.object({
  /** Each comes after those that it needs. */
  tasks: z.readonly(z.array(task)),
  /** Ids, by name. */
  cards: z.record(z.string(), z.string()),
  concurrency: z.optional(z.int()),
});

export type TeamTask = z.infer<typeof task>;
export type Plan = z.infer<typeof PLAN>;

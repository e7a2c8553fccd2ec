// A job is a call that can outlast its caller: a command in a shell, or anything that waits for the user's approval.
import * as z from 'zod/mini';
import { mailState } from './outbox.ts';

/** One thing that the user must allow. */
const need = z.object({
  /** The card or file that it is about. */
  target: z.string(),
  /** As in `Asked to run on "Tests"`. */
  reason: z.string(),
  /** Exactly what will be done. */
  text: z.string(),
  /** The id of the shell whose lock decides. Without one, the user is always asked. */
  lock: z.optional(z.string()),
  /** Shown below the text, and part of what is approved. A team file's `allow` does not see it. */
  about: z.optional(z.string()),
  /** The cloud account whose lock decides, and the least lock on which this passes. With none, it always asks. */
  account: z.optional(z.object({ card: z.string(), passesOn: z.optional(z.enum(['read', 'free'])) })),
});

export type Need = z.infer<typeof need>;

const job = z.object({
  id: z.int(),
  workspace: z.string(),
  /** Null is the user. */
  caller: z.nullable(z.string()),
  createdAt: z.number(),
  call: z.object({
    args: z.array(z.string()),
    stdin: z.optional(z.string()),
    cwd: z.string(),
    /** The card that each name meant, so that a later rename cannot redirect the call. */
    cards: z.array(z.tuple([z.string(), z.string()])),
  }),
  /** One line, to remind the caller. */
  summary: z.string(),
  /** Set for a command in a shell, which `run --wait` can follow. */
  shell: z.optional(z.string()),
  /** What the user is or was shown. */
  needs: z.array(need),
  /** `started` is stored before the first effect, so a crash can never make it happen twice. */
  stage: z.enum(['asking', 'allowed', 'started']),
  /** How many bytes of output the caller has had. */
  read: z.int(),
  ending: z.optional(
    z.object({
      outcome: z.enum(['exited', 'refused', 'failed', 'unknown']),
      exitCode: z.optional(z.int()),
      message: z.optional(z.string()),
      /** The end of its standard error, where that is apart from its output. */
      errors: z.optional(z.string()),
      at: z.number(),
      mail: mailState,
    }),
  ),
});

export type Job = z.infer<typeof job>;
export type JobEnding = NonNullable<Job['ending']>;
export const JOB_FORMAT = { folder: 'jobs', version: 1, schema: job };

export const isAsking = ({ stage, ending }: Job): boolean => stage === 'asking' && !ending;

export const approvalText = ({ needs }: Job): string =>
  [...new Set(needs.flatMap(({ text, about }) => (about ? [text, about] : text)))].join('\n');

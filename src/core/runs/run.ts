// A run as it is stored: one written task, given to one card, and what came of it.
import * as z from 'zod/mini';
import { mailState } from '../operations/outbox.ts';
import { PLAN } from '../teams/plan.ts';

const task = z.object({
  text: z.string(),
  /** What must be true afterwards. The agent gives evidence for each. */
  criteria: z.array(z.string()),
  /** Shell commands, which Octopus runs in the agent's folder. */
  checks: z.array(z.string()),
  /** Globs, from that folder, of the paths that must not change. */
  protect: z.array(z.string()),
  retries: z.int(),
  /** It may be checked again later, so its result keeps what that takes. */
  mustLast: z.optional(z.boolean()),
});

const limits = z.object({
  depth: z.int(),
  width: z.int(),
  tokens: z.optional(z.number()),
  costUsd: z.optional(z.number()),
  minutes: z.optional(z.number()),
});

/** What an agent says of its work. `evidence` is by a criterion's number, from 1. */
const claim = z.object({ text: z.string(), evidence: z.record(z.string(), z.string()) });

/** An exit code of null is a check that was stopped. */
const checkResult = z.object({
  command: z.string(),
  exitCode: z.nullable(z.int()),
  output: z.string(),
  ms: z.number(),
});

/** Of a folder's files, and apart from that the names of those that git ignores. */
const snapshot = z.object({ digest: z.string(), ignored: z.array(z.string()) });

const result = z.object({
  ...claim.shape,
  status: z.enum(['done', 'failed', 'limit', 'killed']),
  verified: z.boolean(),
  /** Why it is not verified. */
  reason: z.optional(z.string()),
  checks: z.array(checkResult),
  /** For a run that `mustLast`: its folder as its checks began. */
  snapshot: z.optional(snapshot),
  at: z.number(),
});

const run = z.object({
  id: z.int(),
  /** A group has no card: it holds the limits of the runs below it. */
  kind: z.enum(['recruit', 'helper', 'task', 'group']),
  name: z.string(),
  workspace: z.string(),
  parent: z.nullable(z.int()),
  /** The card that gets the result. Null is the user. */
  owner: z.nullable(z.string()),
  /** The card whose request it is, which is its owner unless the user started it for one. */
  asker: z.nullable(z.string()),
  card: z.optional(z.string()),
  driver: z.optional(z.string()),
  /** The agent definition of a specialist. */
  definition: z.optional(z.string()),
  mission: z.optional(z.string()),
  /** For a group: whatever any card of the workspace spends counts in it. */
  coversWorkspace: z.optional(z.boolean()),
  /** A helper of the user's that no call waits for. Its card stays until its result has been seen. */
  isDetached: z.optional(z.boolean()),
  /** For a team's group at the desk, until it ends. */
  plan: z.optional(PLAN),
  /** It has no work of its own, and only runs that run's checks again. */
  rechecks: z.optional(z.int()),
  /** The cards that its asker lent it cables to. */
  lent: z.optional(z.array(z.string())),
  task,
  limits,
  /** How many helpers lead down to it, itself included. */
  depth: z.int(),
  /** With its children's. What no program reported is left out; `isCostPartial` is tokens spent at no known cost. */
  usage: z.object({
    tokens: z.optional(z.number()),
    costUsd: z.optional(z.number()),
    isCostPartial: z.optional(z.boolean()),
  }),
  createdAt: z.number(),
  /** When it left the queue. */
  startedAt: z.optional(z.number()),
  attempt: z.int(),
  /** The request that the agent is to answer. */
  request: z.optional(z.int()),
  /** A digest of each protected file, from before the work began. */
  baseline: z.optional(z.record(z.string(), z.string())),
  /** What holds it until the user speaks. With `askedAt`, the agent asked it, and the user is called. */
  question: z.optional(z.string()),
  askedAt: z.optional(z.number()),
  /** Set while it is being checked. */
  claim: z.optional(claim),
  /** Those of its last attempt, if that was sent back. */
  checks: z.optional(z.array(checkResult)),
  resumedAt: z.array(z.number()),
  result: z.optional(result),
  /** The delivery of the result to its owner. */
  mail: z.optional(mailState),
  timeline: z.array(z.object({ at: z.number(), what: z.string() })),
});

export type Run = z.infer<typeof run>;
export type RunTask = Run['task'];
export type Limits = Run['limits'];
export type Claim = z.infer<typeof claim>;
export type CheckResult = z.infer<typeof checkResult>;
export type Snapshot = z.infer<typeof snapshot>;
export type Result = z.infer<typeof result>;
export type RunState = 'queued' | 'working' | 'waiting' | 'checking' | Result['status'];
export type EndedRun = Run & { readonly result: Result };

/** How a run ends. The rest of its result is what is known by then. */
export type Outcome = Pick<Result, 'status' | 'reason'> &
  Partial<Pick<Result, 'verified' | 'text' | 'checks' | 'snapshot'>>;

export const RUN_FORMAT = { folder: 'runs', version: 1, schema: run };

export const hasEnded = (given: Run): given is EndedRun => given.result !== undefined;

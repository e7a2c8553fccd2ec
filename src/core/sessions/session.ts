// What is stored of a session that runs outside Octopus, and the limits on it. docs/sessions.md states them.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import type { CardState } from '../alerts/alert.ts';
import type { CardOf } from '../canvas/model.ts';
import { Failure } from '../failure.ts';
import { LINK_AGENTS, type LinkAgent } from './wire.ts';

/** The user whose sessions come by the home's own socket. No account can have this name. */
export const OWNER = '(owner)';

export const AGENT_TITLES: Readonly<Record<LinkAgent, string>> = {
  claude: 'Claude Code',
  codex: 'Codex',
  deepseek: 'DeepSeek',
};

/** Who runs it and where, as in `ann@laptop`. */
export const whereRuns = ({ user, host }: CardOf<'session'>): string => (user === OWNER ? host : `${user}@${host}`);

export const aboutSession = ({ agent, user }: CardOf<'session'>): string =>
  user === OWNER ? AGENT_TITLES[agent] : `${user}'s ${AGENT_TITLES[agent]}`;

export const whereToAnswer = (card: CardOf<'session'>): string =>
  `Answer in ${AGENT_TITLES[card.agent]}, at ${whereRuns(card)}:${card.folder}`;

export const sessionFields = (card: CardOf<'session'>) => ({
  program: AGENT_TITLES[card.agent],
  machine: card.host,
  user: card.user,
  session: card.session,
  dir: card.folder,
});

export interface Limits {
  readonly transcriptBytes: number;
  /** Transcripts of one session. */
  readonly parts: number;
  /** These two are for each user. Past them, sessions that have ended make room, oldest first. */
  readonly sessions: number;
  readonly userBytes: number;
  /** After its last report. */
  readonly keptMs: number;
}

export const LIMITS: Limits = {
  transcriptBytes: 2e9,
  parts: 1000,
  sessions: 2000,
  userBytes: 20e9,
  keptMs: 30 * 24 * 3600_000,
};

/** Nothing more of this kind can be stored. */
export class LimitReached extends Failure {
  constructor(message: string) {
    super('failed', message);
  }
}

const ask = z.object({
  id: z.string(),
  kind: z.enum(['permission', 'question', 'plan', 'dialog']),
  text: z.string(),
  from: z.optional(z.string()),
  isUntracked: z.optional(z.boolean()),
});

/** As much of the reducer's status as outlasts a restart. */
const standing = z.object({
  turn: z.optional(z.object({ id: z.optional(z.string()) })),
  endedTurns: z.readonly(z.array(z.string())),
  asks: z.array(ask),
  /** Its latest turn, open or not, and when that began by the client's clock. Once it `isOver`, no row can change it. */
  latest: z.optional(z.object({ id: z.optional(z.string()), at: z.number(), isOver: z.boolean() })),
  /** The end of a turn that the user has yet to be told of. */
  untold: z.optional(
    z.object({
      interrupted: z.boolean(),
      lastMessage: z.optional(z.string()),
      error: z.optional(z.string()),
      cause: z.optional(z.enum(['usage-limit', 'login', 'api', 'quit'])),
      isCompaction: z.optional(z.boolean()),
    }),
  ),
  /** When the open question came up. */
  askedAt: z.optional(z.number()),
});
export type Standing = z.infer<typeof standing>;

const session = z.object({
  /** See `sessionKey`. */
  id: z.string(),
  user: z.string(),
  nativeId: z.string(),
  agent: z.enum(LINK_AGENTS),
  machine: z.string(),
  dir: z.string(),
  /** The start of its first prompt, and of its last answer. */
  title: z.optional(z.string()),
  lastWords: z.optional(z.string()),
  startedAt: z.number(),
  /** Of its last event. Heartbeats are not stored. */
  activeAt: z.number(),
  endedAt: z.optional(z.number()),
  /** When it was last heard, if it has been silent for too long since. */
  offlineAt: z.optional(z.number()),
  /** The user closed its card. It gets another with its next prompt. */
  isClosed: z.optional(z.boolean()),
  parts: z.array(z.string()),
  /** Digests of the ids of its latest events. */
  heard: z.array(z.string()),
  standing: z.optional(standing),
});
export type Session = z.infer<typeof session>;

export const SESSION_FORMAT = { folder: 'sessions', version: 1, schema: session };
/** Under `OCTOPUS_HOME`. The second is the folder of the workspace for sessions that belong in no other. */
export const TRANSCRIPTS_FOLDER = 'transcripts';
export const OUTSIDE_FOLDER = 'outside';

/** Lower-case hex, so that no name or id that a client chose is ever a path, whatever the disk makes of letter case. */
export const digest = (text: string, length = 32): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

export const sessionKey = (user: string, nativeId: string): string => digest(JSON.stringify([user, nativeId]));

/** A session as users and scripts see it. */
export interface SessionRow {
  readonly id: string;
  readonly agent: LinkAgent;
  readonly user: string;
  readonly machine: string;
  readonly state: CardState;
}

// The stored shape of a workspace. Values are replaced, never edited, so a changed part is a different object.
import * as z from 'zod/mini';
import { PERMISSIONS } from '../agents/agent.ts';
import { LINK_AGENTS } from '../sessions/wire.ts';

export const LOCKS = ['free', 'ask', 'blocked'] as const;
export type Lock = (typeof LOCKS)[number];

export const COLORS = ['coral', 'blue', 'green', 'yellow', 'purple', 'cyan', 'pink', 'orange', 'red', 'grey'] as const;
export type Color = (typeof COLORS)[number];

/** A standing approval for one agent on one shell: for an exact text, or for anything until a time. */
const grant = z.object({ agent: z.string(), text: z.optional(z.string()), until: z.optional(z.number()) });

const common = {
  id: z.string(),
  name: z.string(),
  machine: z.string(),
  color: z.optional(z.enum(COLORS)),
  /** On the map's grid, which holds one card in each slot. */
  place: z.optional(z.object({ x: z.int(), y: z.int() })),
  /** The Maestro that made it. */
  recruiter: z.optional(z.string()),
};

const terminal = {
  ...common,
  dir: z.string(),
  size: z.optional(z.object({ cols: z.int(), rows: z.int() })),
  // An agent card has a lock too, for when its program is a shell.
  lock: z.enum(LOCKS),
  grants: z.array(grant),
  role: z.optional(z.string()),
  instructions: z.optional(z.string()),
  /** What its team file lets it do that would otherwise ask. */
  allow: z.optional(z.array(z.string())),
  /** The variables that its team file set. Their values are with its launch. */
  envNames: z.optional(z.array(z.string())),
  /** Set once its program has ended, so that a restart does not start it again. */
  exitCode: z.optional(z.int()),
};

const agentSpec = z.object({
  driver: z.string(),
  command: z.optional(z.string()),
  model: z.optional(z.string()),
  args: z.array(z.string()),
  permissions: z.optional(z.enum(PERMISSIONS)),
  session: z.optional(z.string()),
  isChat: z.optional(z.boolean()),
  tools: z.optional(z.readonly(z.array(z.string()))),
  definition: z.optional(
    z.object({
      name: z.string(),
      prompt: z.string(),
      research: z.optional(z.object({ folder: z.optional(z.string()) })),
    }),
  ),
});

const todo = z.object({ text: z.string(), state: z.enum(['open', 'doing', 'done']) });
export type Todo = z.infer<typeof todo>;

const card = z.discriminatedUnion('kind', [
  z.object({
    ...terminal,
    kind: z.literal('shell'),
    command: z.optional(z.string()),
    /** Whether the command runs again when Octopus starts. */
    restarts: z.optional(z.boolean()),
  }),
  z.object({
    ...terminal,
    kind: z.literal('agent'),
    agent: agentSpec,
    isMaestro: z.boolean(),
    todos: z.optional(z.array(todo)),
  }),
  z.object({ ...common, kind: z.literal('note') }),
  z.object({ ...common, kind: z.literal('draw') }),
  z.object({ ...common, kind: z.literal('file'), path: z.string() }),
  z.object({ ...common, kind: z.literal('tree'), path: z.string() }),
  z.object({
    ...common,
    kind: z.literal('portal'),
    /** Where it was last, and the title of that page. */
    url: z.optional(z.string()),
    title: z.optional(z.string()),
    /** Without one, it has a profile of its own. */
    profile: z.optional(z.string()),
    viewport: z.optional(z.string()),
    preset: z.optional(z.literal('whatsapp')),
    /** On WhatsApp: the user's opt-in for agents, the lock on their sending, and those that hear of new messages. */
    isShared: z.optional(z.boolean()),
    sendLock: z.optional(z.enum(LOCKS)),
    subscribers: z.optional(z.array(z.string())),
  }),
  z.object({
    ...common,
    kind: z.literal('cloud'),
    /** Set while it is signed in. With a `keyFile`, that file is what signs it in. */
    account: z.optional(z.string()),
    keyFile: z.optional(z.string()),
    project: z.optional(z.string()),
    /** What holds when it is not unlocked. */
    standingLock: z.enum(['ask', 'read']),
    unlockedUntil: z.optional(z.number()),
  }),
  z.object({
    ...common,
    /** An agent that runs outside Octopus. Its `host` and `folder` are its own word, and name nothing here. */
    kind: z.literal('session'),
    user: z.string(),
    session: z.string(),
    agent: z.enum(LINK_AGENTS),
    host: z.string(),
    folder: z.string(),
  }),
]);

export type Card = z.infer<typeof card>;
export type CardKind = Card['kind'];
export type CardOf<Kind extends CardKind> = Extract<Card, { kind: Kind }>;
export type TerminalCard = CardOf<'shell' | 'agent'>;

export const isTerminalCard = (card: Card): card is TerminalCard => card.kind === 'shell' || card.kind === 'agent';
/** Whether it works, waits and ends, as a note or a file does not. */
export const hasState = (card: Card): boolean => isTerminalCard(card) || card.kind === 'session';
export const isMaestro = (card: Card): boolean => card.kind === 'agent' && card.isMaestro;

/** A pane that shows a card, or two layouts side by side (`row`) or stacked, `ratio` being the first one's share. */
export type Layout = { card: string } | { direction: 'row' | 'column'; ratio: number; first: Layout; second: Layout };

const layout: z.ZodMiniType<Layout> = z.lazy(() =>
  z.union([
    z.object({ card: z.string() }),
    z.object({ direction: z.enum(['row', 'column']), ratio: z.number(), first: layout, second: layout }),
  ]),
);

/** Two card ids, in no particular order. */
const pair = z.tuple([z.string(), z.string()]);
export type Pair = z.infer<typeof pair>;

const workspace = z.object({
  id: z.string(),
  name: z.string(),
  color: z.enum(COLORS),
  dir: z.string(),
  createdAt: z.number(),
  cards: z.array(card),
  cables: z.array(pair),
  /** Agents that wrote to each other too often. Apart from `cables`, because a Maestro needs none. */
  paused: z.array(z.object({ pair, since: z.number() })),
  groups: z.array(z.object({ name: z.string(), cards: z.array(z.string()) })),
  /** Closed notes and drawings, oldest first, with the cards that they were cabled to. */
  closed: z.array(z.object({ card, cabledTo: z.array(z.string()) })),
  tabs: z.array(z.object({ id: z.string(), layout })),
});

export type Workspace = z.infer<typeof workspace>;
export type Tab = Workspace['tabs'][number];

export const WORKSPACE_FORMAT = { folder: 'workspaces', version: 1, schema: workspace };

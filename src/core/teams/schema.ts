// Every key of a team file. The reader and the JSON Schema for editors both come from here.
import { PERMISSIONS } from '../agents/agent.ts';
import { DRIVERS } from '../agents/drivers.ts';
import { COLORS, LOCKS, type CardKind as AnyKind } from '../canvas/model.ts';
import { nameKey } from '../canvas/names.ts';
import { GRID_REACH } from '../canvas/slots.ts';
import { MOST_DEPTH, MOST_WIDTH } from '../runs/bounds.ts';
import { about, keys, listOf, named, oneOf, pairOf, positive, scalar, text, whole, yesOrNo } from './shapes.ts';
import type { Keys, Read, Shape, Text, Values } from './shapes.ts';

/** A session is started outside Octopus, so no file can ask for one. */
type CardKind = Exclude<AnyKind, 'session'>;

const WEEK_MINUTES = 7 * 24 * 60;
const exactly = (name: string) => name;

const size = scalar({ type: 'string', pattern: '^\\d+x\\d+$' }, 'like 120x40, up to 1000x1000', (given) => {
  const [cols = 0, rows = 0] = /^(\d+)x(\d+)$/.exec(given)?.slice(1).map(Number) ?? [];
  return cols >= 2 && rows >= 1 && Math.max(cols, rows) <= 1000 ? { cols, rows } : undefined;
});

const common = {
  color: about('Its colour', oneOf(COLORS)),
  place: about('Its column and row on the map', pairOf(whole(-GRID_REACH, GRID_REACH), '[0, 1]')),
  recruiter: about('The Maestro that counts it as its recruit', text),
};

const server = about('The server that it is on. A path there counts from its home folder', text);

const terminal = {
  dir: about('Its folder, or "@Card" for the folder of that card', text),
  server,
  worktree: about('Give it a git worktree and a branch of its own', yesOrNo),
  env: about('Variables to add to its environment', named('variable', text, exactly)),
  lock: about('Whether agents may run commands in it, if it is a shell', oneOf(LOCKS)),
  allow: about('What it may do that would otherwise ask', listOf(text)),
  role: about('A few words, shown beside its name', text),
  instructions: about('Added to its system prompt', text),
  size: about('Its size while it is not shown, like 120x40', size),
  ...common,
};

/** The keys of each kind of card. A new kind stops the build here, in `cards.ts` and in `save.ts`. */
const CARD_KEYS = {
  agent: {
    agent: about('Its program', oneOf(DRIVERS.map(({ name }) => name))),
    command: about('Any other program, as a shell command', text),
    as: about('The agent definition that it runs as', text),
    tools: about('The only tools that it may use', listOf(text)),
    model: about('The model, by the name that the program knows it by', text),
    args: about('More arguments for its program', listOf(text)),
    permissions: about(
      "What it may do unasked (default read-only); own leaves that to the program's settings",
      oneOf([...PERMISSIONS, 'own']),
    ),
    maestro: about('It reaches the whole workspace and may recruit', yesOrNo),
    chat: about('Run it as a chat card, with no terminal', yesOrNo),
    ...terminal,
  },
  shell: {
    command: about('Run this in place of $SHELL', text),
    restart: about('Run the command again whenever Octopus starts', yesOrNo),
    ...terminal,
  },
  note: { text: about('What it starts with', text), ...common },
  draw: {
    from: about('An .excalidraw file that it starts as a copy of', text),
    scene: about("Or such a file's text", text),
    ...common,
  },
  file: { path: about('The file', text), server, ...common },
  tree: { path: about('The folder', text), server, ...common },
  portal: {
    url: about('The page that it starts on', text),
    preset: about('Makes it a WhatsApp portal, which only the user can open to agents', oneOf(['whatsapp'])),
    profile: about('Portals with the same profile share their sign-ins', text),
    viewport: about("The page's size: desktop, mobile or like 1024x768", text),
    ...common,
  },
  cloud: {
    project: about('The Google Cloud project of its commands', text),
    key: about("A service account's key, or a federation's credential file", text),
    lock: about('Whether agents may list and describe without asking', oneOf(['ask', 'read'])),
    ...common,
  },
} satisfies Record<CardKind, Keys>;

export type CardEntries = { [Kind in CardKind]: Values<(typeof CARD_KEYS)[Kind]> };
export type CardEntry = { [Kind in CardKind]: CardEntries[Kind] & { readonly kind: Kind } }[CardKind];
/** What `team save` may write for a card. */
export type CardKey<Kind extends CardKind> = keyof (typeof CARD_KEYS)[Kind];

const KINDS = Object.keys(CARD_KEYS) as CardKind[];

function cardOfKind(kind: CardKind): Shape<unknown> {
  const hint = (key: string) => {
    const others = KINDS.filter((other) => Object.hasOwn(CARD_KEYS[other], key));
    return others.length > 0 ? `That is for kind: ${others.join(' or ')}, and this card's kind is ${kind}.` : undefined;
  };
  const shapes = { kind: about('What kind of card it is (default agent)', oneOf([kind])), ...CARD_KEYS[kind] };
  return keys(shapes, { required: kind === 'agent' ? [] : ['kind'], hint });
}

const CARD_SHAPES = new Map(KINDS.map((kind) => [kind, cardOfKind(kind)]));

const card: Shape<CardEntry> = {
  json: { anyOf: [...CARD_SHAPES.values()].map(({ json }) => json) },
  read(node, reading) {
    const given = node.type === 'map' ? node.entries.find(({ key }) => nameKey(key) === 'kind') : undefined;
    const kind = given ? oneOf(KINDS).read(given.value, { ...reading, what: '"kind"' }) : 'agent';
    return { ...(CARD_SHAPES.get(kind)!.read(node, reading) as object), kind } as CardEntry;
  },
};

const task = keys(
  {
    to: about('The agent card that does it', text),
    prompt: about('What to do. ${name} is a variable, and ${task.result} the result of a task that it needs', text),
    needs: about('Tasks that must pass first', listOf(text)),
    checks: about("Commands that Octopus runs afterwards in the agent's folder; each must exit 0", listOf(text)),
    criteria: about('What the agent must give evidence for', listOf(text)),
    protect: about('Paths or globs; a change to one fails the task', listOf(text)),
    retries: about('How often a failed check goes back to the agent (default 0)', whole(0, 100)),
    minutes: about('A time limit for this task', positive(WEEK_MINUTES)),
    interim: about("Its checks and protected paths need not hold at the team's end", yesOrNo),
  },
  { required: ['to', 'prompt'] },
);
export type TaskEntry = Read<typeof task>;

export type PaneEntry =
  | Text
  | { readonly line: number; readonly row?: PaneEntry[]; readonly column?: PaneEntry[]; readonly sizes?: number[] };

const pane: Shape<PaneEntry> = {
  json: { $ref: '#/definitions/pane' },
  read: (node, reading) =>
    node.type === 'text' ? node : { ...split.read(node, { ...reading, what: 'A split' }), line: node.line },
};

const split = keys({
  row: about('Panes side by side', listOf(pane)),
  column: about('Panes one above another', listOf(pane)),
  sizes: about('The share of each, in any unit', listOf(positive(1e6))),
});

export const VARIABLES = named('variable', text, exactly);

export const TEAM_FILE = keys(
  {
    name: about("The team's name (default: the file's)", text),
    vars: about('Defaults for ${name}, which --set overrides', VARIABLES),
    cards: about('The cards, by name', named('card', card)),
    cables: about('Pairs of cards that reach each other', listOf(pairOf(text, '[Lead, Dev]'))),
    groups: about('Cards framed together on the map, by the name of the group', named('group', listOf(text))),
    tabs: about("Each is a card's name, or a row or column of panes", listOf(pane)),
    tasks: about('The work, by id', named('task', task)),
    limits: about(
      'For the whole run, helpers included',
      keys({
        minutes: about('Time', positive(WEEK_MINUTES)),
        tokens: about('Tokens, in and out', whole(1, 1e12)),
        cost: about('US dollars', positive(1e6)),
        depth: about('Levels of helpers below a task', whole(0, MOST_DEPTH)),
        width: about('Helpers that one run may start', whole(1, MOST_WIDTH)),
        concurrency: about('Tasks at work at once', whole(1, 1000)),
      }),
    ),
  },
  { required: ['cards'] },
);
export type TeamEntry = Read<typeof TEAM_FILE>;

export const jsonSchema = (): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Octopus team file',
  ...TEAM_FILE.json,
  definitions: { pane: { anyOf: [text.json, split.json] } },
});

// Puts a team on a canvas.
import { changeCard, connect, groupCards } from '../canvas/edits.ts';
import type { Card, Layout, TerminalCard, Workspace } from '../canvas/model.ts';
import { nameKey, randomId } from '../canvas/names.ts';
import { cardsIn, tiled } from '../canvas/tabs.ts';
import type { CardOrder, Cards, NewCard } from '../cards/cards.ts';
import { environmentOn } from '../cards/environment.ts';
import type { Core } from '../core.ts';
import { makeDrawingFile } from '../drawing-file.ts';
import { Failure, messageOf } from '../failure.ts';
import { typedPath } from '../files/paths.ts';
import { LOCAL, type Environment } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import type { Team, TeamCard } from './team.ts';

export interface Building {
  readonly workspace: Workspace;
  /** What every card inherits. */
  readonly env: Environment;
  /** Calls off the making of worktrees. */
  readonly signal?: AbortSignal;
}

type TerminalFields = Extract<NewCard, { dir: string }>;

/** Four panes are the most that stay readable on a laptop. */
const PANES_IN_A_TAB = 4;

const defaultTabs = (names: readonly string[]): Layout[] =>
  names.flatMap((_, at) => (at % PANES_IN_A_TAB ? [] : tiled(names.slice(at, at + PANES_IN_A_TAB))));

/** What must be alike for a card that is there to stand for one in the file. */
function essence(card: Card | NewCard): string {
  if (card.kind !== 'agent') return JSON.stringify([card.kind, card.kind === 'shell' ? card.command : undefined]);
  const { driver, command, model, args, permissions, tools, definition } = card.agent;
  return JSON.stringify([
    driver,
    command,
    model,
    args,
    permissions,
    tools,
    definition?.name,
    card.isMaestro,
    card.allow,
  ]);
}

/** By name, the team's cards that are up already. */
function cardsAlreadyUp(team: Team, workspace: Workspace): Map<string, Card> {
  const present = new Map(workspace.cards.map((card) => [nameKey(card.name), card]));
  const found = new Map<string, Card>();
  for (const { name, line, fields } of team.cards) {
    const card = present.get(nameKey(name));
    if (card && (essence(card) !== essence(fields) || card.machine !== (fields.machine ?? LOCAL))) {
      const advice = 'Close or rename it, or give -w NAME for a workspace of its own.';
      const cause = `The workspace ${quoted(workspace.name)} has another card named ${quoted(card.name)}`;
      throw new Failure('failed', `${team.file}:${line}: ${cause}. ${advice}`);
    }
    if (card) found.set(name, card);
  }
  return found;
}

/** Cards that were up already get the file's cables and groups, and keep their panes. */
function arranged(workspace: Workspace, team: Team, fresh: readonly TeamCard[], ids: ReadonlyMap<string, string>) {
  const idOf = (name: string) => ids.get(name)!;
  const withIds = (layout: Layout): Layout =>
    'card' in layout
      ? { card: idOf(layout.card) }
      : { ...layout, first: withIds(layout.first), second: withIds(layout.second) };
  let next = workspace;
  for (const { name, lock, fields } of fresh) {
    if (lock) next = changeCard<TerminalCard>(next, idOf(name), { lock });
    if (fields.recruiter) next = changeCard(next, idOf(name), { recruiter: idOf(fields.recruiter) });
  }
  for (const [one, other] of team.cables) next = connect(next, idOf(one), idOf(other));
  for (const { name, cards } of team.groups) if (cards.length > 0) next = groupCards(next, cards.map(idOf), name);
  const names = new Set(fresh.map(({ name }) => name));
  const layouts = (team.tabs ?? defaultTabs([...names])).filter((tab) => cardsIn(tab).every((name) => names.has(name)));
  return { ...next, tabs: [...next.tabs, ...layouts.map((layout) => ({ id: randomId(), layout: withIds(layout) }))] };
}

/** Connects to the card's machine. Only what the file itself sets goes from this machine's variables to a server. */
async function placed(
  { line, fields, env: own }: TeamCard,
  team: Team,
  core: Core,
  given: Environment,
): Promise<CardOrder> {
  const machine = core.machines.get(fields.machine);
  await machine.ready({ mayPrompt: !core.home.isTemporary }).catch((error: unknown) => {
    throw new Failure('unavailable', `${team.file}:${line}: ${messageOf(error)}`);
  });
  const { HOME = '/' } = machine.env;
  const env = { ...environmentOn(machine, given), ...own };
  if ('dir' in fields) return { env, fields: { ...fields, dir: typedPath(fields.dir, HOME, HOME) } };
  return { env, fields: 'path' in fields ? { ...fields, path: typedPath(fields.path, HOME, HOME) } : fields };
}

/** Makes all the cards that are not up yet, or none. No program starts before every card and cable is there. */
export async function buildTeam(team: Team, core: Core, building: Building): Promise<Map<string, Card>> {
  const { workspace } = building;
  const kept = cardsAlreadyUp(team, workspace);
  const fresh = team.cards.filter(({ name }) => !kept.has(name));
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, building.signal ?? failed.signal]);
  const worktreesUnderWay: Promise<unknown>[] = [];

  /** The worktree is made ready and then waits for its card, so that it is removed if any of the team fails. */
  const inWorktree = ({ name, line }: TeamCard, fields: TerminalFields, env: Environment) =>
    new Promise<CardOrder>((resolve, reject) => {
      const create: Cards['create'] = async (_, ready, withPort, __, prepare) => {
        resolve({ fields: ready, env: withPort, prepare });
        return (await made).get(name)!;
      };
      const fail = (error: unknown) => reject(new Failure('failed', `${team.file}:${line}: ${messageOf(error)}`));
      worktreesUnderWay.push(core.worktrees.createCard(workspace, fields, env, [], signal, create).catch(fail));
    });

  async function orderOf(card: TeamCard): Promise<CardOrder> {
    const { fields, env } = await placed(card, team, core, building.env);
    if (fields.kind === 'note')
      return { fields, env, prepare: (id) => core.notes.write(id, Buffer.from(card.text ?? '')) };
    if (fields.kind === 'draw') return { fields, env, prepare: (id) => makeDrawingFile(core.home, id, card.text) };
    if (!('dir' in fields)) return { fields, env };
    if (card.hasWorktree) {
      // Another card has failed while this one's server was connecting.
      signal.throwIfAborted();
      const order = await inWorktree(card, fields, env);
      return { ...order, env: { ...order.env, ...card.env } };
    }
    if (!card.sharesDirOf) return { fields, env };
    const owner = kept.get(card.sharesDirOf) ?? (await orders.get(card.sharesDirOf))?.fields;
    const { dir } = owner && 'dir' in owner ? owner : fields;
    return { fields: { ...fields, dir }, env: { ...env, ...core.worktrees.envAt(dir, fields.machine), ...card.env } };
  }

  async function makeAll(): Promise<Map<string, Card>> {
    const ready = await Promise.all(fresh.map(({ name }) => orders.get(name)!));
    const cards = await core.cards.createAll(workspace, ready, (current, freshIds) => {
      const ids = new Map(fresh.map(({ name }, at) => [name, freshIds[at]!]));
      for (const [name, { id }] of kept) ids.set(name, id);
      return arranged(current, team, fresh, ids);
    });
    const byName = new Map([...kept, ...cards.map((card) => [card.name, card] as const)]);
    return new Map(team.cards.map(({ name }) => [name, byName.get(name)!]));
  }

  const orders = new Map<string, Promise<CardOrder>>();
  for (const card of fresh) if (!card.sharesDirOf) orders.set(card.name, orderOf(card));
  for (const card of fresh) if (card.sharesDirOf) orders.set(card.name, orderOf(card));
  const made = makeAll();
  await made.catch(() => failed.abort());
  await Promise.all(worktreesUnderWay);
  return made;
}

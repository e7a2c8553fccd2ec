// Puts a team on a canvas.
import { changeCard, connect, groupCards } from '../canvas/edits.ts';
import type { Card, Layout, TerminalCard, Workspace } from '../canvas/model.ts';
import { nameKey, randomId } from '../canvas/names.ts';
import { cardsIn, tiled } from '../canvas/tabs.ts';
import type { CardOrder, NewCard } from '../cards/cards.ts';
import type { Core } from '../core.ts';
import { Failure } from '../failure.ts';
import type { Environment } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import type { Team, TeamCard } from './team.ts';

export interface Building {
  readonly workspace: Workspace;
  /** What every card inherits. */
  readonly env: Environment;
  readonly adapt?: (fields: NewCard) => NewCard;
  /** Calls off the making of worktrees. */
  readonly signal?: AbortSignal;
}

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
export function cardsAlreadyUp(team: Team, workspace: Workspace): Map<string, Card> {
  const present = new Map(workspace.cards.map((card) => [nameKey(card.name), card]));
  const found = new Map<string, Card>();
  for (const { name, line, fields } of team.cards) {
    const card = present.get(nameKey(name));
    if (card && essence(card) !== essence(fields)) {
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

/** Makes all the cards that are not up yet, or none. No program starts before every card and cable is there. */
export async function buildTeam(team: Team, core: Core, building: Building): Promise<Map<string, Card>> {
  const { workspace, env, adapt = (fields) => fields } = building;
  const kept = cardsAlreadyUp(team, workspace);
  const fresh = team.cards.filter(({ name }) => !kept.has(name));
  const orders = fresh.map(({ fields, env: own, text = '' }): CardOrder => {
    const prepare = fields.kind === 'note' ? (id: string) => core.notes.write(id, Buffer.from(text)) : undefined;
    return { fields: adapt(fields), env: { ...env, ...own }, prepare };
  });
  const made = await core.cards.createAll(workspace, orders, (current, ids) => {
    const named = [
      ...[...kept].map(([name, { id }]) => [name, id] as const),
      ...fresh.map(({ name }, at) => [name, ids[at]!] as const),
    ];
    return arranged(current, team, fresh, new Map(named));
  });
  const byName = new Map([...kept, ...made.map((card) => [card.name, card] as const)]);
  return new Map(team.cards.map(({ name }) => [name, byName.get(name)!]));
}

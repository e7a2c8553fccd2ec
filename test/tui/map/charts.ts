// Workspaces and charts to draw, with no server behind them.
import { seeded } from '../../../src/core/canvas/annealing.ts';
import { linksOf } from '../../../src/tui/map/links.ts';
import { span, spinner } from '../../../src/tui/screen/text.ts';
import { themeFor } from '../../../src/tui/screen/theme.ts';

export const NOW = 1_000_000_000;

/** A card's name is its id. */
export function cardOf(name: string, kind = 'agent', more = {}) {
  const terminal = { dir: '/', lock: 'ask', grants: [] };
  const agent = { ...terminal, agent: { driver: 'claude', args: [] }, isMaestro: false };
  const own = { agent, shell: terminal, note: {} }[kind] ?? { path: `/project/${name}` };
  return { id: name, name, machine: 'local', kind, ...own, ...more };
}

export function workspaceOf(cards, cables = [], groups = {}, more = {}) {
  const named = Object.entries(groups).map(([name, members]) => ({ name, cards: members }));
  const rest = { paused: [], closed: [], tabs: [], ...more };
  return { id: 'w', name: 'project', color: 'coral', dir: '/', createdAt: 0, cards, cables, groups: named, ...rest };
}

/** Teams of eight in groups, with most cables inside a team and one in five to anywhere. */
export function crowd(count: number, cableCount: number) {
  const random = seeded(count);
  const pick = (below: number) => Math.floor(random() * below);
  const kinds = ['agent', 'agent', 'shell', 'agent', 'note', 'agent', 'shell', 'tree'];
  const cards = Array.from({ length: count }, (_, at) =>
    cardOf(`${kinds[at % 8]} ${at}`, kinds[at % 8], at === 0 ? { isMaestro: true } : {}),
  );
  const cables = new Map();
  while (cables.size < cableCount) {
    const a = pick(count);
    const b = random() < 0.2 ? pick(count) : a - (a % 8) + pick(8);
    if (a < b && b < count) cables.set(`${a} ${b}`, [cards[a].id, cards[b].id]);
  }
  const teams = Array.from({ length: Math.floor(count / 16) }, (_, at) => cards.slice(16 * at + 8, 16 * at + 16));
  const groups = Object.fromEntries(teams.map((team, at) => [`Team ${at + 1}`, team.map(({ id }) => id)]));
  return workspaceOf(cards, [...cables.values()], groups);
}

export const request = (id: number, from: string | null, to: string, seconds: number) => ({
  kind: 'request',
  id,
  from,
  to,
  since: NOW - seconds * 1000,
});

export function chartOf(workspace, { waits = [], states = {}, theme = themeFor('true', 0x16171e) } = {}) {
  function statusOf({ id, kind }) {
    const word = states[id] ?? 'idle';
    const marks = { working: spinner(theme.good), 'needs you': span('▲', theme.alert), idle: span('○', theme.muted) };
    const mark = kind === 'agent' || kind === 'shell' ? marks[word] : undefined;
    return {
      mark,
      label: mark && [mark, span(` ${word}`, mark.style)],
      alert: word === 'needs you' ? { color: 'amber' } : undefined,
    };
  }
  return { workspace, theme, now: NOW, waits, links: linksOf(workspace, waits), statusOf };
}

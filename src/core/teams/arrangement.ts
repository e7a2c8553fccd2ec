// A team file's cables, groups and tabs.
import type { Layout } from '../canvas/model.ts';
import { checkedName } from '../canvas/names.ts';
import { lineOf } from '../canvas/tabs.ts';
import { quoted } from '../text.ts';
import type { Scope } from './cards.ts';
import type { PaneEntry, TeamEntry } from './schema.ts';
import type { Text } from './shapes.ts';
import { Problem } from './source.ts';
import type { Team } from './team.ts';

export function readArrangement(entry: TeamEntry, scope: Scope): Pick<Team, 'cables' | 'groups' | 'tabs'> {
  const { problems, cardNamed } = scope;

  /** A card is in one group and one pane at most. */
  function onlyOnce(where: string) {
    const lines = new Map<string, number>();
    return (reference: Text) => {
      const { name } = cardNamed(reference);
      if (lines.has(name))
        throw new Problem(reference.line, `${quoted(name)} is already in ${where}, on line ${lines.get(name)}.`);
      lines.set(name, reference.line);
      return name;
    };
  }
  const [member, shown] = [onlyOnce('a group'), onlyOnce('a tab')];

  function cableOf([one, other]: [Text, Text]) {
    const cable = [cardNamed(one).name, cardNamed(other).name] as const;
    if (cable[0] === cable[1]) throw new Problem(one.line, 'A cable joins two different cards.');
    return cable;
  }

  function layoutOf(pane: PaneEntry): Layout {
    if ('text' in pane) return { card: shown(pane) };
    const { row, column, sizes, line } = pane;
    const parts = row ?? column;
    if (!parts?.length || (row && column)) throw new Problem(line, 'A split has "row" or "column", with its panes.');
    if (sizes && sizes.length !== parts.length) throw new Problem(line, '"sizes" needs one number for each pane.');
    const shares = parts.map((part, at) => ({ layout: layoutOf(part), share: sizes?.[at] ?? 1 }));
    return lineOf(shares, row ? 'row' : 'column');
  }

  const attempted = <T>(line: number, step: () => T) => problems.attempt(line, () => [step()]) ?? [];
  return {
    cables: (entry.cables ?? []).flatMap((ends) => attempted(ends[0].line, () => cableOf(ends))),
    groups: (entry.groups ?? []).flatMap(({ name, line, value }) =>
      attempted(line, () => ({ name: checkedName(name), cards: value.map(member) })),
    ),
    tabs: entry.tabs?.flatMap((pane) => attempted(pane.line, () => layoutOf(pane))),
  };
}

// All that a drawing of the map needs to know, as of one moment.
import type { Alert } from '../../core/alerts/alert.ts';
import type { Card, CardKind, Workspace } from '../../core/canvas/model.ts';
import { placesOf } from '../../core/canvas/placement.ts';
import type { Places } from '../../core/canvas/slots.ts';
import { guestOf } from '../../core/cards/presence.ts';
import type { Core } from '../../core/core.ts';
import type { Span, Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import { stateLabel, stateMark } from '../views/labels.ts';
import { linksOf, waitsOf, type Link, type Wait } from './links.ts';
import type { Sketch } from './plan.ts';

export interface Status {
  readonly mark: Span | undefined;
  /** The mark and a word. */
  readonly label: Text;
  readonly alert?: Pick<Alert, 'color'> | undefined;
  /** The program's title, while an agent that was started by hand has the card's shell. */
  readonly guest?: string | undefined;
  /** Of the worktree that it is in. */
  readonly branch?: string | undefined;
}

export interface Chart {
  readonly workspace: Workspace;
  readonly theme: Theme;
  readonly now: number;
  readonly waits: readonly Wait[];
  readonly links: readonly Link[];
  statusOf(card: Card): Status;
}

export function chartOf(core: Core, workspace: Workspace, theme: Theme): Chart {
  const waits = waitsOf(core.requests.open(), core.jobs.approvals());
  const view = { core, theme };
  const statusOf = (card: Card) => ({
    mark: stateMark(view, card),
    label: stateLabel(view, card),
    alert: core.alerts.of(card.id),
    guest: guestOf(card, core.cards)?.title,
    branch: core.worktrees.around(card)?.branch,
  });
  return { workspace, theme, now: Date.now(), waits, links: linksOf(workspace, waits), statusOf };
}

export const kindOf = (chart: Chart, card: Card): CardKind => (chart.statusOf(card).guest ? 'agent' : card.kind);

export const sketchOf = ({ workspace, links }: Chart, places: Places = placesOf(workspace)): Sketch => ({
  cards: workspace.cards,
  groups: workspace.groups,
  places,
  links: links.map(({ ends }) => ends),
});

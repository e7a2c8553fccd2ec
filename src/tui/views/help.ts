import { idOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { fitting, padded, span, widthOf, wrap, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawPanel, hintText, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Pager } from '../widgets/pager.ts';
import { ALERT_MARK, KIND_MARKS, leaderOf, MAESTRO_MARK } from './labels.ts';

export interface KeyGroup {
  readonly title: string;
  readonly hints: readonly Hint[];
}

const GAP = 3;

/** The groups side by side, in as many columns as fit. */
function keyTable(groups: readonly KeyGroup[], theme: Theme, cols: number): Text[] {
  const blocks = groups.map(({ title, hints }): Text[] => {
    const keyCols = Math.max(...hints.map(([key]) => widthOf(key)));
    const rows = hints.map(([key, label]) => [padded(span(key, theme.key), keyCols + 2), label]);
    return [span(title, { ...theme.muted, bold: true }), ...rows];
  });
  const widthsFor = (across: number) =>
    Array.from({ length: across }, (_, column) =>
      Math.max(...blocks.flatMap((block, at) => (at % across === column ? block.map(widthOf) : 0))),
    );
  const fits = (across: number) => widthsFor(across).reduce((sum, width) => sum + GAP + width) <= cols;
  const across = [4, 2].find((count) => count <= blocks.length && fits(count)) ?? 1;
  const widths = widthsFor(across);
  const rows: Text[] = [];
  for (let at = 0; at < blocks.length; at += across) {
    const band = blocks.slice(at, at + across);
    if (at > 0) rows.push('');
    for (let y = 0; band.some((block) => y < block.length); y++) {
      rows.push(
        band.map((block, column) => (column < band.length - 1 ? padded(block[y], widths[column]! + GAP) : block[y])),
      );
    }
  }
  return rows;
}

/** What a pause after the leader shows. On a small screen the groups give way to one run of keys. */
export function drawLeaderKeys(screen: Surface, view: View, groups: readonly KeyGroup[]): void {
  const { theme } = view;
  const cols = panelCols(screen, Infinity);
  let rows = keyTable(groups, theme, cols);
  if (rows.length + 2 > screen.rows) {
    rows = [];
    const hints = groups.flatMap((group) => group.hints.map((hint) => hintText(hint, theme)));
    while (hints.length > 0) {
      const count = Math.max(1, (fitting(hints, '  ', cols) as Text[]).length);
      rows.push(fitting(hints.splice(0, count), '  ', Infinity));
    }
  }
  const panel = { title: `${leaderOf(view)}, then`, cols: Math.max(...rows.map(widthOf)), rows: rows.length, down: 1 };
  drawPanel(screen, theme, { ...panel, hints: [['Esc', 'never mind']] }).lines(rows);
}

const MARKS: readonly KeyGroup[] = [
  {
    title: 'Cards',
    hints: [...Object.entries(KIND_MARKS).map(([kind, mark]): Hint => [mark, kind]), [MAESTRO_MARK, 'Maestro']],
  },
  {
    title: 'States',
    hints: [
      ['◌', 'starting'],
      ['○', 'idle'],
      ['⠹', 'agent working'],
      ['▸', 'command running'],
      [ALERT_MARK, 'needs you'],
      ['✕', 'exited'],
    ],
  },
];

export class HelpDialog implements Dialog {
  isClosed = false;
  readonly hints: readonly Hint[] = [
    ['↑↓', 'scroll'],
    ['Esc', 'close'],
  ];
  readonly #pager = new Pager();

  constructor(
    private readonly view: View,
    private readonly afterLeader: readonly KeyGroup[],
    private readonly bare: readonly KeyGroup[],
  ) {}

  key(key: Key): void {
    this.isClosed = !this.#pager.scroll(idOf(key));
  }

  draw(screen: Surface, theme: Theme): void {
    const leader = span(leaderOf(this.view), theme.key);
    const room = panelCols(screen, 110);
    const keys = keyTable(this.afterLeader, theme, room);
    const cols = Math.min(room, Math.max(46, ...keys.map(widthOf)));
    const rows = [
      ...wrap(['Press ', leader, ', then a key. Press it twice to send it to the pane.'], cols),
      '',
      ...keys,
      '',
      ...keyTable([...MARKS, ...this.bare], theme, cols),
      '',
      ...wrap(span('Another leader: octopus config set leader C-a. Every command: octopus help.', theme.muted), cols),
    ];
    const isCut = rows.length + 2 > screen.rows;
    const panel = { title: 'Help', cols, rows: rows.length, hints: this.hints.slice(isCut ? 0 : 1) };
    this.#pager.draw(drawPanel(screen, theme, panel), { length: rows.length, rowsOf: (line) => [rows[line]] });
  }
}

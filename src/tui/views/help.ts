import { idOf, type Key } from '../input/keys.ts';
import type { KeyGroup } from '../keymap.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, fitting, padded, span, widthOf, wrap, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawPanel, hintText, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Pager } from '../widgets/pager.ts';
import { ALERT_MARK, DONE_MARK, KIND_MARKS, leaderOf, MAESTRO_MARK } from './labels.ts';

export type { KeyGroup };

const GAP = 3;

/** The groups side by side, in as many columns as fit, each under the column that is shortest so far. */
function keyTable(groups: readonly KeyGroup[], theme: Theme, cols: number): Text[] {
  const blocks = groups.map(({ title, hints }): Text[] => {
    const keyCols = Math.max(...hints.map(([key]) => widthOf(key)));
    const rows = hints.map(([key, label, click]) =>
      clickable([padded(span(key, theme.key), keyCols + 2), label], click),
    );
    return [span(title, { ...theme.muted, bold: true }), ...rows];
  });
  for (let across = Math.min(4, blocks.length); across > 0; across--) {
    const columns = Array.from({ length: across }, (): Text[] => []);
    for (const block of blocks) {
      const shortest = columns.reduce((best, column) => (column.length < best.length ? column : best));
      shortest.push(...(shortest.length > 0 ? [''] : []), ...block);
    }
    const widths = columns.map((column, at) => Math.max(...column.map(widthOf)) + (at < across - 1 ? GAP : 0));
    if (across > 1 && widths.reduce((sum, width) => sum + width) > cols) continue;
    const length = Math.max(...columns.map((column) => column.length));
    return Array.from({ length }, (_, y) =>
      columns.map((column, at) => padded(column[y], across > 1 ? widths[at]! : 0)),
    );
  }
  return [];
}

/** What a pause after the leader shows. On a small screen the groups give way to one run of keys. */
export function drawLeaderKeys(screen: Surface, view: View): void {
  const { theme, keymap } = view;
  const groups = keymap.groups((scope) => scope === 'leader');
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
  const rest = rows.length + 2 > screen.rows ? [keymap.hint('help', 'all keys'), keymap.hint('palette', 'search')] : [];
  const panel = {
    title: `${leaderOf(view)}, then`,
    cols: Math.max(0, ...rows.map(widthOf)),
    rows: rows.length,
    down: 1,
  };
  drawPanel(screen, theme, { ...panel, hints: [...rest, ['Esc', 'never mind']] }).lines(rows);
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
      [DONE_MARK, 'done, not yet seen'],
      ['■', 'stopped on an error'],
      ['⊘', 'offline'],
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

  constructor(private readonly view: View) {}

  key(key: Key): void {
    this.isClosed = !this.#pager.scroll(idOf(key));
  }

  draw(screen: Surface, theme: Theme): void {
    const leader = span(leaderOf(this.view), theme.key);
    const { keymap } = this.view;
    const room = panelCols(screen, 124);
    const keys = keyTable(
      keymap.groups((scope) => scope === 'leader'),
      theme,
      room,
    );
    const cols = Math.min(room, Math.max(46, ...keys.map(widthOf)));
    const rows = [
      ...wrap(['Press ', leader, ', then a key. Press it twice to send it to the pane.'], cols),
      '',
      ...keys,
      '',
      ...keyTable([...MARKS, ...keymap.groups((scope) => scope !== 'leader' && scope !== 'empty')], theme, cols),
      '',
      ...wrap(span('The command palette has every command. Settings has the leader and every key.', theme.muted), cols),
    ];
    const isCut = rows.length + 2 > screen.rows;
    const panel = { title: 'Help', cols, rows: rows.length, hints: this.hints.slice(isCut ? 0 : 1) };
    this.#pager.draw(drawPanel(screen, theme, panel), { length: rows.length, rowsOf: (line) => [rows[line]] });
  }
}

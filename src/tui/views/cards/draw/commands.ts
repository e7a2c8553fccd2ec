import { onCard, type Row } from '../../../command.ts';
import { DrawView } from './draw.ts';
import type { DrawPane } from './pane.ts';

const on = (run: (pane: DrawPane, key: string) => unknown) =>
  onCard((view, card, key) => {
    const shown = view.cardView(card);
    return shown instanceof DrawView && shown.pane && run(shown.pane, key);
  });

const ARROWS = ['Left', 'Down', 'Up', 'Right'];
const WAYS = [
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 0],
] as const;
const CHOOSING = [...ARROWS, ...'hjkl'];
const MOVING = [...ARROWS.map((arrow) => `S-${arrow}`), ...'HJKL'];
const wayOf = (keys: readonly string[], key: string): readonly [number, number] =>
  WAYS[Math.max(0, keys.indexOf(key)) % WAYS.length]!;

// prettier-ignore
export const DRAW_ROWS: readonly Row[] = [
  ['draw-choose', CHOOSING, 'choose a shape', on((pane, key) => pane.chooseTowards(...wayOf(CHOOSING, key))), { keysLabel: '←↑↓→', hint: 'choose' }],
  ['draw-move', MOVING, 'move it', on((pane, key) => pane.nudge(...wayOf(MOVING, key))), { keysLabel: 'HJKL', hint: 'move' }],
  ['draw-label', ['e', 'Enter'], 'change its label', on(({ edits }) => edits.relabel()), { hint: 'label' }],
  ['draw-add', ['a'], 'add a shape or a text', on(({ edits }) => edits.add()), { hint: 'add' }],
  ['draw-delete', ['x', 'Delete'], 'delete it', on(({ edits }) => edits.delete()), { hint: 'delete' }],
  ['draw-undo', ['u'], 'undo', on(({ edits }) => edits.undo(false)), { hint: 'undo' }],
  ['draw-undo-agent', ['U'], "undo an agent's last step", on(({ edits }) => edits.undo(true))],
  ['draw-redo', ['r'], 'redo', on(({ edits }) => edits.redo())],
  ['draw-arrow', ['c'], 'draw an arrow from it', on(({ edits }) => edits.connect()), { hint: 'arrow' }],
  ['draw-color', ['o'], 'colour it', on(({ edits }) => edits.color())],
  ['draw-next', ['Tab', 'S-Tab'], 'next element, arrows too', on((pane, key) => pane.chooseNext(key === 'Tab' ? 1 : -1)), { keysLabel: 'Tab' }],
  ['draw-none', ['Escape'], 'choose nothing', on((pane) => pane.choose(undefined))],
  ['draw-zoom', ['+', '-', '0', '='], 'nearer, further, to fit', on((pane, key) => pane.zoom(key === '-' ? -1 : key === '0' ? 0 : 1)), { keysLabel: '+ - 0', hint: 'zoom' }],
  ['draw-page', ['PageUp', 'PageDown'], 'scroll', on((pane, key) => pane.pan(0, key === 'PageUp' ? -0.8 : 0.8)), { keysLabel: 'PgUp PgDn' }],
  ['draw-text', ['v'], 'picture or text', on((pane) => pane.toggleText())],
];

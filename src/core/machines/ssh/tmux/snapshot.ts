// Turns what tmux knows of a pane into output that brings an emulator of the same size to the same state.
import { withoutSourceLines } from '../../../terminal/shells/run-script.ts';
import type { Replies } from './control.ts';

const CSI = '\x1b[';

/** By tmux's name, the DEC private mode. Those that reset the mouse must not undo the one that sets it. */
const MODES = { cursor_flag: 25, keypad_cursor_flag: 1, wrap_flag: 7, mouse_sgr_flag: 1006 };
const MOUSE = { mouse_standard_flag: 1000, mouse_button_flag: 1002, mouse_all_flag: 1003 };
const OTHERS = [
  'alternate_on',
  'alternate_saved_x',
  'alternate_saved_y',
  'cursor_x',
  'cursor_y',
  'insert_flag',
  'keypad_flag',
  'origin_flag',
  'pane_height',
  'scroll_region_upper',
  'scroll_region_lower',
];
const FIELDS = [...Object.keys(MODES), ...Object.keys(MOUSE), ...OTHERS];

export const snapshotCommands = (pane: string, withHistory: boolean): string[] => [
  `display -p -t ${pane} "${FIELDS.map((field) => `#{${field}}`).join(',')},#{?#{==:#{pane_title},#{host}},,#{pane_title}}"`,
  `capture-pane -epJ -t ${pane}`,
  ...(withHistory ? [`capture-pane -epJ -S - -t ${pane}`, `capture-pane -epJaq -t ${pane}`] : []),
];

/** tmux shifts into the line-drawing set with SO, and takes for granted that it is G1. */
const paint = (lines: readonly string[]) => `\x1b)0${lines.join('\r\n')}\x0f\x1b)B${CSI}m`;

/** With history it is for a new emulator; without, it paints over the screen of one that has missed some output. */
export function redraw([[state = ''] = [], screen = [], whole, covered = []]: Replies): string {
  const values = state.split(',');
  const value = (field: string) => Number(values[FIELDS.indexOf(field)]) || 0;
  const title = values.slice(FIELDS.length).join(',');
  const moveTo = (x: number, y: number) => `${CSI}${y + 1};${x + 1}H`;
  const clear = `${CSI}H${CSI}J`;
  const isAlternate = value('alternate_on') === 1;

  let text = `\x18${CSI}m${CSI}?2026l${CSI}?6l${CSI}4l${CSI}?7h${CSI}r`;
  const shown = isAlternate ? screen : withoutSourceLines(whole ?? screen);
  if (!whole) text += `${CSI}?1047${isAlternate ? 'h' : 'l'}${clear}${paint(shown)}`;
  else if (!isAlternate) text += paint(shown);
  else {
    const history = withoutSourceLines(whole.slice(0, -screen.length));
    text += `${history.length > 0 ? `${paint(history)}\r\n` : ''}${paint(covered)}`;
    text += `${moveTo(value('alternate_saved_x'), value('alternate_saved_y'))}${CSI}?1049h${clear}${paint(screen)}`;
  }

  // With rows left out, the cursor's row is known only from the last that was painted.
  const isShortened = !isAlternate && shown.length < (whole ?? screen).length;
  const rowsBelow = value('pane_height') - 1 - value('cursor_y');
  if (isShortened) text += `${rowsBelow > 0 ? `${CSI}${rowsBelow}A` : ''}${CSI}${value('cursor_x') + 1}G\x1b7`;

  const top = value('scroll_region_upper');
  text += `${CSI}${top + 1};${value('scroll_region_lower') + 1}r${CSI}?1000l`;
  for (const [field, mode] of Object.entries(MODES)) text += `${CSI}?${mode}${value(field) ? 'h' : 'l'}`;
  for (const [field, mode] of Object.entries(MOUSE)) if (value(field)) text += `${CSI}?${mode}h`;
  text += `${value('keypad_flag') ? '\x1b=' : '\x1b>'}${value('insert_flag') ? `${CSI}4h` : ''}`;
  if (title) text += `\x1b]2;${title}\x07`;
  const hasOrigin = value('origin_flag') === 1;
  if (hasOrigin) return `${text}${CSI}?6h${moveTo(value('cursor_x'), value('cursor_y') - top)}`;
  return text + (isShortened ? '\x1b8' : moveTo(value('cursor_x'), value('cursor_y')));
}

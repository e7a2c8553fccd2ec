import { openWaitingIn, showGroup } from '../actions/groups.ts';
import { scopeOf } from '../command.ts';
import { questionsOf } from '../questions.ts';
import type { Surface } from '../screen/surface.ts';
import { clickable, fitting, span, truncate, widthOf, wrap, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { hintsText, hintText, type Hint } from '../widgets/dialog.ts';
import { ALERT_MARK, leaderOf, marksOf, membersOf, pulseOf } from './labels.ts';

const MOST_MESSAGE_ROWS = 4;
const LONGEST_GROUP = 12;
/** For the leader and the key to help, which the groups never push out. */
const KEY_COLS = 28;

/** These come before the usual keys, and before the groups. */
function pressingHints(view: View): Hint[] {
  const { core, keymap } = view;
  const offer = `restart --when-idle${view.size.cols >= 100 ? ' (Octopus was upgraded)' : ''}`;
  return [
    (core.alerts.needsYou().length > 0 || questionsOf(view).length > 0) && keymap.hint('next-alert', 'needs you'),
    core.installation.isUpgraded && !view.isRestartPending && keymap.hint('upgrade', offer),
  ].filter((hint) => hint !== false);
}

/** What a hidden sidebar would have shown: the groups, as far as they fit, and the pulse. */
function overviewOf(view: View, cols: number): Text {
  const { theme, core, workspace, keymap } = view;
  const hasPulse = cols >= 80 || core.alerts.needsYou().length + core.alerts.running().length > 0;
  const pulse = hasPulse && pulseOf(view, cols >= 100 ? 'words' : 'marks');
  const groups = workspace.groups.map((group) => {
    const cards = membersOf(view, group);
    const name = truncate(
      span(group.name, view.card && cards.includes(view.card) ? theme.strong : theme.muted),
      LONGEST_GROUP,
    );
    const marks = marksOf(view, cards);
    return clickable(
      [span('[', theme.faint), name, marks && [' ', marks], span(']', theme.faint)],
      () => openWaitingIn(view, group) || showGroup(view, group),
    );
  });
  const keyCols = KEY_COLS + widthOf(hintsText(pressingHints(view), theme, cols));
  const shown = fitting(groups, ' ', Math.min(cols / 2, cols - keyCols) - widthOf(pulse));
  return [widthOf(shown) > 0 && [' ', shown, ' '], pulse && clickable([' ', pulse, ' '], keymap.clickOf('now'))];
}

function drawKeys(line: Surface, view: View): void {
  const { theme, leader, keymap } = view;
  const scope = scopeOf(view);
  const help = hintText(keymap.hint('help', 'help'), theme);
  const name = span(` ${leaderOf(view)} `, leader ? solid(theme.accent) : theme.strong);
  const lead = clickable(
    [name, span(leader ? '      ' : 'then  ', theme.muted)],
    () => (view.leader = leader ? undefined : 'paused'),
  );
  const room = line.cols - widthOf([lead, help]) - 3;
  const bare = hintsText(leader || view.isStarting ? [] : keymap.hintsFor(scope), theme, room - 4);
  let x = widthOf(bare) > 0 ? line.write(1, 0, [bare, span('  │ ', theme.faint)]) : 0;
  x = line.write(x, 0, lead);

  const end = line.write(
    x,
    0,
    hintsText([...pressingHints(view), ...keymap.hintsFor('leader')], theme, line.cols - x - widthOf(help) - 3),
  );
  line.write(end > x ? end + 2 : x, 0, help);
}

/** The keys that apply now. Help keeps its place however narrow the line is. */
export function drawStatus(line: Surface, view: View): void {
  const taker = view.leader ? undefined : (view.dialog ?? view.mode);
  const overview = !view.geometry.sidebar && !taker && overviewOf(view, line.cols);
  line.write(line.cols - widthOf(overview), 0, overview);
  // A page has no room for the alert panel.
  const isAsked = taker === view.page && view.page && questionsOf(view).length > 0;
  const asked: Hint[] = isAsked
    ? [[`${ALERT_MARK} ${view.keymap.chordOf('next-alert')}`, 'to answer', view.keymap.clickOf('next-alert')]]
    : [];
  if (taker) line.write(1, 0, hintsText([...asked, ...taker.hints], view.theme, line.cols - 2));
  else drawKeys(line.part({ cols: line.cols - widthOf(overview) }), view);
}

/** In place of the status line, growing upwards if it is long. */
export function drawMessage(screen: Surface, view: View): void {
  const { message, theme } = view;
  if (!message) return;
  const text = message.isProblem
    ? span(`✕ ${message.text.slice(0, 1000)}`, theme.bad)
    : [span('› ', theme.key), message.text];
  const rows = wrap(text, screen.cols - 2, 2).slice(0, MOST_MESSAGE_ROWS);
  const area = screen.place(screen.cols, rows.length, 0, 1).fill();
  area.inset(1).lines(rows);
  area.onClick(() => view.clearMessage());
}

// The rows of Now: what needs the user, and what is running.
import type { Alert, Running } from '../../core/alerts/alert.ts';
import { gistOf } from '../../core/alerts/endings.ts';
import { ageOf } from '../map/links.ts';
import type { Surface } from '../screen/surface.ts';
import { padded, span, truncate, widthOf, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';
import { alertMark, alertStyle, workSpinner } from '../views/labels.ts';
import { drawChoice } from '../widgets/dialog.ts';

export type Row = Alert | (Running & { readonly id: string });

export const isAlert = (row: Row): row is Alert => 'reason' in row;

const AGE_COLS = 3;
const BADGE = ' here ';
const ROWS_WITH_DIGITS = 9;

export function rowsOf({ core: { alerts, canvas }, workspace }: View): Row[] {
  const running = alerts.running().map((one) => ({ ...one, id: `running ${one.card}` }));
  const isHere = ({ card }: Row) => canvas.locate(card)?.workspace.id === workspace.id;
  return [...alerts.needsYou(), ...running.filter(isHere), ...running.filter((row) => !isHere(row))];
}

function placeOf({ core, theme }: View, { card }: Row): Text {
  const workspace = core.canvas.locate(card)?.workspace;
  const group = workspace?.groups.find(({ cards }) => cards.includes(card));
  return (
    workspace && [span(workspace.name, theme.color(workspace.color)), group && span(` › ${group.name}`, theme.muted)]
  );
}

const nameOf = ({ core }: View, { card }: Row) => core.canvas.card(card)?.name ?? '';

function whatOf({ theme }: View, row: Row): Text {
  if (!isAlert(row)) return span(row.activity, theme.muted);
  const gist = gistOf(row).slice(0, 200).replace(/\s+/g, ' ');
  return [span(row.reason, alertStyle(theme, row)), span(`  ${gist}`, { ...theme.muted, bold: false })];
}

/** Gives a function that draws one of these rows, in columns as wide as they all need. */
export function rowDrawer(view: View, shown: readonly Row[], cols: number) {
  const { theme, core, workspace } = view;
  const widest = (textOf: (view: View, row: Row) => Text, most: number) =>
    Math.min(Math.floor(most), Math.max(0, ...shown.map((row) => widthOf(textOf(view, row)))));
  const [placeCols, nameCols] = [widest(placeOf, cols / 4), widest(nameOf, cols / 5)];
  const cell = (text: Text, width: number) => [padded(truncate(text, width), width), '  '];
  return (line: Surface, row: Row, at: number, isChosen: boolean): void => {
    const isHere = core.canvas.locate(row.card)?.workspace.id === workspace.id;
    const left = [
      span(at < ROWS_WITH_DIGITS ? `${at + 1} ` : '  ', theme.key),
      isAlert(row) ? alertMark(theme, row) : workSpinner(theme),
      ' ',
      cell(placeOf(view, row), placeCols),
      cell(span(nameOf(view, row), theme.strong), nameCols),
      whatOf(view, row),
    ];
    const right = [
      isHere ? span(BADGE, { ...theme.selected, ...theme.accent, bold: false }) : ' '.repeat(BADGE.length),
      span(` ${ageOf(Date.now() - row.since).text.padStart(AGE_COLS)}`, theme.muted),
    ];
    drawChoice(line, theme, isChosen, left, right);
  };
}

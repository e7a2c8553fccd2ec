// The lines above and below the map.
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { counted } from '../../core/text.ts';
import type { Surface } from '../screen/surface.ts';
import { span, widthOf, type Text } from '../screen/text.ts';
import { solid } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { cardLabel, alertStyle, marksOf, workspaceLabel } from '../views/labels.ts';
import type { Editor } from './editor.ts';
import { ZOOMS, type Zoom } from './scales.ts';

const ZOOM_COLS = ZOOMS.join('').length + 4 * ZOOMS.length;
const NARROWEST_WITH_ZOOMS = 60;
const MOST_NAMES = 20;

export function drawHeader(line: Surface, view: View, zoom: Zoom): void {
  const { theme, workspace } = view;
  const hasZooms = line.cols >= NARROWEST_WITH_ZOOMS;
  const room = line.cols - (hasZooms ? ZOOM_COLS + 1 : 0);
  const title = [span(' Map ', solid(theme.accent)), ' ', workspaceLabel(view, workspace), '  '];
  const counts = span(
    `${counted(workspace.cards.length, 'card')} · ${counted(workspace.cables.length, 'cable')}  `,
    theme.muted,
  );
  const full = [title, counts, marksOf(view, workspace.cards)];
  line.part({ cols: room }).write(0, 0, widthOf(full) <= room ? full : [title, marksOf(view, workspace.cards)]);
  const zooms = ZOOMS.map((one) => (one === zoom ? span(` ● ${one} `, theme.key) : span(` ○ ${one} `, theme.muted)));
  if (hasZooms) line.write(line.cols - ZOOM_COLS, 0, zooms);
}

/** The zoom whose name lies at this column of the header. */
export function zoomAt(x: number, cols: number): Zoom | undefined {
  let end = cols - ZOOM_COLS;
  return cols >= NARROWEST_WITH_ZOOMS && x >= end ? ZOOMS.find((zoom) => x < (end += zoom.length + 4)) : undefined;
}

function reachOf(view: View, card: Card): Text {
  const names = isMaestro(card) ? ['every card'] : cabledTo(view.workspace, card.id).map(({ name }) => name);
  const { cable, muted } = view.theme;
  return names.length > 0
    ? [span('⇄ ', cable), span(names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ', …' : ''), muted)]
    : span('no cables', muted);
}

/** The selected card with its name in full, or the cable that is being drawn. */
export function drawFooter(line: Surface, view: View, editor: Editor): void {
  const { theme, core } = view;
  const [card, source] = [editor.card, core.canvas.card(editor.source ?? '')];
  if (!card) return;
  const label = (one: Card) => cardLabel(view, one, theme.strong);
  if (source) {
    const isCut = editor.isCabled(source.id, card.id);
    const verb = isCut ? span(' Cut ', solid(theme.bad)) : span(' Cable ', solid(theme.good));
    const to = card === source ? span('… go to the other card', theme.muted) : label(card);
    line.write(0, 0, [verb, ' ', label(source), span(' ⇄ ', theme.cable), to]);
  } else {
    const alert = core.alerts.of(card.id);
    const picked = editor.marked.size > 0 && span(`✓ ${editor.marked.size} picked  `, theme.cable);
    line.write(1, 0, [
      picked,
      label(card),
      '  ',
      alert && span(`${alert.reason}  `, alertStyle(theme, alert)),
      reachOf(view, card),
    ]);
  }
}

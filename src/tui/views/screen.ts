import { openQuestion } from '../actions/answer.ts';
import { pageRect } from '../geometry.ts';
import type { Question } from '../questions.ts';
import type { Page } from '../mode.ts';
import type { Surface } from '../screen/surface.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { drawAlertPanel } from './alert.ts';
import { drawEmpty } from './empty.ts';
import { drawLeaderKeys } from './help.ts';
import { drawPane } from './pane.ts';
import { drawSidebar } from './sidebar.ts';
import { drawMessage, drawStatus } from './status.ts';
import { drawTabBar } from './tab-bar.ts';
import { drawWelcome } from './welcome.ts';

function drawPage(screen: Surface, view: View, page: Page): void {
  const rect = pageRect(view.geometry);
  for (let y = 0; rect.x > 0 && y < rect.rows; y++) screen.write(rect.x - 1, y, span('│', view.theme.faint));
  page.draw(screen.part(rect).fill(), view);
}

/** Everything that a client sees, from the back to the front. */
export function drawScreen(screen: Surface, view: View): void {
  const { geometry, card, dialog } = view;
  const pressing = screen.pressingBy((key) => view.pressAsked.emit(key));
  const middle = screen.part(geometry.panes);
  if (geometry.sidebar) drawSidebar(screen.part(geometry.sidebar), view);
  if (!view.page) drawTabBar(screen.part(geometry.tabBar), view);
  if (view.page) drawPage(pressing, view, view.page);
  else if (card && view.place.isZoomed) drawPane(middle, view, card.id);
  else if (card) for (const pane of view.panes) drawPane(screen.part(pane), view, pane.card);
  else if (!view.isStarting) drawEmpty(middle, view);

  if (view.isWelcoming && card && !view.mode) drawWelcome(middle.inset(2, 1), view);
  if (dialog) middle.veil(view.theme.veil);
  else if (view.leader !== 'paused' && !view.page) {
    const open = (question: Question) => void view.attempt(() => openQuestion(view, question));
    drawAlertPanel(middle.inset(middle.cols > 60 ? 2 : 0, 1), view, open);
  }

  // A wheel may still be turning when the dialog has gone, and must press nothing in a pane.
  const overlay = screen
    .pressingBy((key) => view.dialog && view.pressAsked.emit(key))
    .part({ rows: geometry.status.y });
  const onClickOutside = (close: () => void) =>
    screen.onPointer(({ kind, clicks }) => void (kind === 'down' && clicks === 1 && close()));
  if (dialog) onClickOutside(() => (view.dialog = undefined));
  dialog?.draw(overlay, view.theme);
  if (view.leader === 'paused') {
    onClickOutside(() => (view.leader = undefined));
    drawLeaderKeys(
      overlay.pressingBy(() => (view.leader = undefined)),
      view,
    );
  }
  if (view.message) drawMessage(screen, view);
  else drawStatus(pressing.part(geometry.status), view);
}

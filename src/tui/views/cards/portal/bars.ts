// The rows above and below a portal's page.
import { oneLine } from '../../../../core/text.ts';
import { accessText, isWhatsApp } from '../../../../core/whatsapp.ts';
import type { Question } from '../../../../portals/browser/wire.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, joined, span, spinner, wrap, type Text } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { hintsText, type Hint } from '../../../widgets/dialog.ts';
import { answer, askAddress, showPortalMenu } from './dialogs.ts';
import type { PortalView } from './portal.ts';

export function drawAddressBar(row: Surface, view: View, pane: PortalView): void {
  const { theme } = view;
  const { sight, card } = pane;
  const button = (mark: Text, click: () => void) => clickable([' ', mark], click);
  const go = (mark: Text, type: 'back' | 'forward' | 'reload') => button(mark, () => pane.send({ type }));
  const [, scheme = '', host = '', rest = ''] = /^(https?:\/\/)([^/]*)(.*)/.exec(oneLine(pane.url)) ?? [];
  const address = host
    ? [span(scheme, theme.muted), span(host, theme.strong), span(rest, theme.muted)]
    : span('Click here to enter an address', theme.muted);
  const server = view.services.portals.serverOf(card);
  const tabs = sight?.tabs ?? [];
  const menu = () => showPortalMenu(view, pane);
  const facts = [
    isWhatsApp(card) && clickable(span(accessText(card), card.isShared ? theme.good : theme.muted), menu),
    server && span(`localhost: ${server}`, theme.cable),
    tabs.length > 1 &&
      clickable(span(`tab ${tabs.findIndex((tab) => tab.isCurrent) + 1}/${tabs.length}`, theme.key), menu),
    clickable(span(pane.isText ? 'page' : 'text', theme.key), () => pane.toggleText()),
    clickable(span('≡ ', theme.key), menu),
  ];
  row.onClick(() => askAddress(view, pane));
  const reload = sight?.isLoading ? spinner(theme.key) : span('↻', theme.key);
  const buttons = [go(span('←', theme.key), 'back'), go(span('→', theme.key), 'forward'), go(reload, 'reload')];
  row.spread(0, [buttons, '  ', address], joined(facts, '  '));
}

function drawBanner(body: Surface, view: View, text: Text, hints: readonly Hint[]): void {
  const rows = [...wrap(text, Math.max(4, body.cols - 2)).slice(0, 6), hintsText(hints, view.theme, body.cols - 2)];
  const banner = body.part({ y: Math.max(0, body.rows - rows.length) }).fill({ bg: view.theme.selected.bg });
  banner.onPointer(() => {});
  banner.inset(1).lines(rows);
}

function questionText(question: Question): string {
  if (question.kind === 'file') return 'The page asks for a file.';
  return `The page ${question.kind === 'alert' ? 'says' : 'asks'}: ${oneLine(question.text)}`;
}

export function drawBanners(body: Surface, view: View, pane: PortalView): void {
  const { question, isOverheard } = pane.sight ?? {};
  if (question) {
    const yes: Hint = [
      'Enter',
      { alert: 'OK', confirm: 'OK', prompt: 'answer', file: 'choose' }[question.kind],
      () => answer(view, pane, question),
    ];
    const no: Hint = ['Esc', 'cancel', () => pane.send({ type: 'answer', text: undefined })];
    drawBanner(
      body,
      view,
      span(questionText(question), view.theme.strong),
      question.kind === 'alert' ? [yes] : [yes, no],
    );
  } else if (isOverheard) {
    const text = 'An agent has run a script here, which could read a password. Reload before you sign in.';
    drawBanner(body, view, span(text, view.theme.alert), [['Ctrl+R', 'reload', () => pane.send({ type: 'reload' })]]);
  }
}

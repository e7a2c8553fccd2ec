// What a WhatsApp portal has beyond others: the QR code, the opt-in and the sending lock.
import type { Card, Lock } from '../../../../core/canvas/model.ts';
import { quoted } from '../../../../core/text.ts';
import { isWhatsApp, OPT_IN, sendLockOf } from '../../../../core/whatsapp.ts';
import { askLock, confirm, runs } from '../../../actions/prompts.ts';
import { rgb } from '../../../screen/style.ts';
import type { Surface } from '../../../screen/surface.ts';
import { span, wrap } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import type { MenuItem } from '../../../widgets/menu.ts';
import { drawNotice } from '../notice.ts';

/** Black on white whatever the theme, with a margin, or a phone does not find it. */
const [DARK, LIGHT] = [rgb(0x000000), rgb(0xffffff)];
const MARGINS = [4, 3, 2, 1];
const HOW = 'On your phone: WhatsApp › Linked devices › Link a device.';
/** Braille cells would fit, but their dots are too far apart to scan. */
const IF_TOO_SMALL =
  'Zoom the pane, enlarge the window, or make the font smaller. Or save it as a picture: octopus whatsapp qr --svg > qr.svg';

const WHAT_PASSES: Record<Lock, string> = {
  free: 'agents send without asking, within the limits',
  ask: 'you approve each message',
  blocked: 'agents send nothing',
};

/** A module is half a cell high and one wide. In ASCII, which has no half block, it is twice that each way. */
export function drawQr(body: Surface, view: View, modules: readonly (readonly boolean[])[]): void {
  const scale = view.core.settings.of(view.workspace).ascii ? 2 : 1;
  const colsWith = (margin: number) => (modules.length + 2 * margin) * scale;
  const rowsWith = (margin: number) => Math.ceil(colsWith(margin) / 2);
  const margin = MARGINS.find((one) => colsWith(one) <= body.cols && rowsWith(one) <= body.rows);
  if (!margin) {
    const sizes = `The QR code needs ${colsWith(1)}×${rowsWith(1)} cells, and this pane has ${body.cols}×${body.rows}.`;
    return drawNotice(body, view.theme, sizes, IF_TOO_SMALL);
  }
  const [cols, rows] = [colsWith(margin), rowsWith(margin)];
  const help = `${HOW} If it has expired, ${view.keymap.chordOf('portal-reload')} gets another.`;
  const words = wrap(span(help, view.theme.muted), Math.min(body.cols, Math.max(cols, 60)));
  const block = body.place(body.cols, Math.min(body.rows, rows + 1 + words.length));
  const colorAt = (x: number, y: number) =>
    modules[Math.floor(y / scale) - margin]?.[Math.floor(x / scale) - margin] ? DARK : LIGHT;
  for (let y = 0; y < rows; y++) {
    const cells = Array.from({ length: cols }, (_, x) => {
      const [fg, bg] = [colorAt(x, 2 * y), colorAt(x, 2 * y + 1)];
      return span(fg === bg ? ' ' : '▀', { fg, bg });
    });
    block.centre(y, cells);
  }
  words.forEach((line, y) => block.centre(rows + 1 + y, line));
}

/** For the card's menu and the pane's. */
export function whatsAppItems(view: View, card: Card): MenuItem[] {
  if (!isWhatsApp(card)) return [];
  const [id, name] = [`#${card.id}`, quoted(card.name)];
  const turn = (state: 'on' | 'off') => runs(view, 'whatsapp', 'agents', state, `--portal=${id}`);
  const warning = `Agents that are cabled to ${name}, and Maestros, can then read its chats. WhatsApp's terms may forbid automation.`;
  return [
    {
      key: 'a',
      label: OPT_IN,
      note: card.isShared ? '● on' : '○ off',
      run: () =>
        card.isShared ? turn('off') : confirm(view, `${OPT_IN}?`, warning, 'Yes, let them', () => turn('on')),
    },
    {
      key: 'k',
      label: 'Sending lock…',
      note: sendLockOf(card),
      run: () => askLock(view, card, `Sending on ${name}`, WHAT_PASSES),
    },
  ];
}

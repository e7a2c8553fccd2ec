// What is written in a card's box.
import { hasState, isMaestro, isTerminalCard, type Card } from '../../core/canvas/model.ts';
import { programTitle } from '../../core/cards/programs.ts';
import { aboutSession } from '../../core/sessions/session.ts';
import { oneLine } from '../../core/text.ts';
import { isWhatsApp } from '../../core/whatsapp.ts';
import { widthOf } from '../screen/text.ts';
import type { Zoom } from './scales.ts';

/** In a command, they would take all the room that the program's name needs. */
const FOLDERS = /(?<!\S)\/\S*\//g;

export const hostOf = (card: Card): string => (card.kind === 'session' ? card.host : card.machine);

/** Its kind in words, or its program where that says more, and its role. */
export function aboutOf(card: Card, guest?: string): string {
  const short = (text: string | undefined) => oneLine(text?.slice(0, 200) ?? '');
  if (card.kind === 'cloud') return card.project ? `cloud · ${card.project}` : 'cloud';
  if (card.kind === 'session') return aboutSession(card);
  if (card.kind === 'draw') return 'drawing';
  if (isWhatsApp(card)) return 'portal · WhatsApp';
  if (card.kind === 'portal') return card.profile ? `portal · ${card.profile}` : 'portal';
  if (!isTerminalCard(card))
    return card.kind === 'note' ? 'note' : `${card.kind} · ${short(card.path.split('/').slice(-2).join('/'))}`;
  const role = short(card.role) || (isMaestro(card) ? 'Maestro' : '');
  const command = short(card.kind === 'shell' ? card.command : card.agent.command).replace(FOLDERS, '');
  const kind = card.kind === 'agent' && !command ? programTitle(card) : card.kind;
  return (guest ? [short(guest), role] : [kind, role || command]).filter(Boolean).join(' · ');
}

/** The borders, a margin inside each, and the mark of the card's kind. */
const AROUND_NAME = 6;
const AROUND_ABOUT = 4;
const MARK = 2;
/** A long role or command is cut rather than widen a whole column of boxes. */
const MOST_ABOUT_COLS = 25;

const measured = new WeakMap<Card, { name: number; about: number }>();

function measure(card: Card) {
  if (!measured.has(card)) {
    const name = widthOf(card.name) + AROUND_NAME + (isMaestro(card) ? MARK : 0);
    measured.set(card, { name, about: Math.min(MOST_ABOUT_COLS, widthOf(aboutOf(card))) + AROUND_ABOUT });
  }
  return measured.get(card)!;
}

/** The width of a box that shows the whole name. It does not depend on the card's state, so the map keeps still. */
export const colsForName = (card: Card, zoom: Zoom): number =>
  measure(card).name + (zoom === 'chips' && hasState(card) ? MARK : 0);

export const wantedCols = (card: Card, zoom: Zoom): number =>
  Math.max(colsForName(card, zoom), zoom === 'chips' ? 0 : measure(card).about);

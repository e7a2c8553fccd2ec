// What a card is just now. A shell is an agent while one runs in it; its stored kind never changes.
import type { Card, CardKind, TerminalCard } from '../canvas/model.ts';
import type { Cards } from './cards.ts';
import type { Guest } from './guests.ts';
import { programTitle, runsShell } from './programs.ts';

type Programs = Pick<Cards, 'program'>;

/** The agent that was started in the card's shell, while it has the terminal. */
export const guestOf = ({ id }: Card, cards: Programs): Guest | undefined => cards.program(id)?.guests?.present;

export const presentKind = (card: Card, cards: Programs): CardKind => (guestOf(card, cards) ? 'agent' : card.kind);

export const presentTitle = (card: TerminalCard, cards: Programs): string =>
  guestOf(card, cards)?.title ?? programTitle(card);

export const presentDir = (card: TerminalCard, cards: Programs): string => guestOf(card, cards)?.dir ?? card.dir;

/** Whether commands are run there now, so that its lock applies. */
export const isShellNow = (card: Card, cards: Programs): boolean => runsShell(card) && !guestOf(card, cards);

/** Whether a text for the card is a request, and so must never be taken for a command. */
export function takesRequests(card: Card, cards: Programs): boolean {
  return !runsShell(card) || cards.program(card.id)?.guests?.holder !== undefined;
}

import { isTerminalCard } from '../canvas/model.ts';
import type { Guest, Guests } from '../cards/guests.ts';
import { presentKind, presentTitle } from '../cards/presence.ts';
import type { Dispose } from '../events.ts';
import type { RequestServices } from './requests.ts';

/** Writes to the journal each time that a shell becomes an agent, or a shell again. */
export function journalGuests({ canvas, cards, journal }: Omit<RequestServices, 'settings'>): Dispose {
  const recorded = new WeakMap<Guests, Guest | undefined>();
  return cards.changed.on((id) => {
    const guests = cards.program(id)?.guests;
    if (!guests || recorded.get(guests) === guests.present) return;
    recorded.set(guests, guests.present);
    const card = canvas.card(id);
    if (!card || !isTerminalCard(card)) return;
    const [kind, program] = [presentKind(card, cards), presentTitle(card, cards)];
    journal.record('program', { card: id, kind, program, state: cards.state(id) });
  });
}

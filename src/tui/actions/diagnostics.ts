// What the card menu copies for a report of a wrong alert.
import type { Card } from '../../core/canvas/model.ts';
import type { View } from '../view.ts';

export function copySession(view: View, card: Card): void {
  const session = view.core.cards.program(card.id)?.agent?.session ?? (card.kind === 'agent' && card.agent.session);
  if (!session) return view.say('It has no session yet. One starts with its first message.');
  view.copied.emit(session);
  view.say(`Copied the session id, ${session}.`);
}

export async function copyDiagnostics(view: View, card: Card): Promise<void> {
  view.copied.emit(JSON.stringify(await view.run(['diagnostics', `#${card.id}`]), null, 2));
  view.say('Copied the alert diagnostics.');
}

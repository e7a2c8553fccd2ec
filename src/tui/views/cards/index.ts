import type { Card } from '../../../core/canvas/model.ts';
import type { View } from '../../view.ts';
import type { CardView } from './card-view.ts';
import { NoteView } from './note.ts';
import { pathView } from './path.ts';
import { programView } from './program.ts';

export function viewOfCard({ core }: View, card: Card): CardView {
  switch (card.kind) {
    case 'shell':
    case 'agent':
      return programView(core, card.id);
    case 'note':
      return new NoteView(core, card.id);
    case 'file':
    case 'tree':
      return pathView(card);
  }
}

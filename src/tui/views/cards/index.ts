import type { Card } from '../../../core/canvas/model.ts';
import { diskOf } from '../../../core/files/disk.ts';
import type { View } from '../../view.ts';
import type { CardView } from './card-view.ts';
import { ChatView } from './chat/chat.ts';
import { cloudView } from './cloud/cloud.ts';
import { DrawView } from './draw/draw.ts';
import { FileView } from './file.ts';
import { NoteView } from './note.ts';
import { PortalView } from './portal/portal.ts';
import { programView } from './program.ts';
import { SessionView } from './session/session.ts';
import { TreeView } from './tree/tree.ts';

export function viewOfCard(view: View, card: Card): CardView {
  switch (card.kind) {
    case 'shell':
      return programView(view.core, card.id);
    case 'agent':
      return card.agent.isChat ? new ChatView(view, card.id) : programView(view.core, card.id);
    case 'note':
      return new NoteView(view, card.id);
    case 'draw':
      return new DrawView(view, card.id);
    case 'file':
      return new FileView(view, diskOf(view.core.machines.get(card.machine)), card.path);
    case 'portal':
      return new PortalView(view, card);
    case 'cloud':
      return cloudView(card.id);
    case 'session':
      return new SessionView(view, card.id);
    case 'tree':
      return new TreeView(view, diskOf(view.core.machines.get(card.machine)), card.path);
  }
}

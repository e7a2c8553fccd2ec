// "Send to an agent": cables a card if it must, and tells the agent of it in a request from the user.
import type { Card } from '../../core/canvas/model.ts';
import { isShellNow, presentKind } from '../../core/cards/presence.ts';
import { quoted } from '../../core/text.ts';
import { isWhatsApp } from '../../core/whatsapp.ts';
import { span } from '../screen/text.ts';
import type { View } from '../view.ts';
import { cardLabel, leaderOf, stateLabel } from '../views/labels.ts';
import { Entry } from '../widgets/form.ts';
import { Picker } from '../widgets/picker.ts';
import { showForm } from './new-cards.ts';
import { requestText, type Parcel } from './send-text.ts';

const SHELL_RIGHTS = {
  ask: 'read it, and run commands there that you approve',
  free: 'read it, and run any command there without asking',
  blocked: 'read it; its lock blocks commands',
};

const reaches = ({ core }: View, agent: Card, card: Card) => core.canvas.reaches(agent.id, card.id);

function agentsFor(view: View, card: Card): Card[] {
  const { cards } = view.core;
  const hasEnded = (agent: Card) => Number(cards.state(agent.id) === 'exited');
  return view.workspace.cards
    .filter((other) => other.id !== card.id && presentKind(other, cards) === 'agent' && !isShellNow(other, cards))
    .sort((a, b) => hasEnded(a) - hasEnded(b) || Number(reaches(view, b, card)) - Number(reaches(view, a, card)));
}

/** What the new cable will let the agent do. */
function warningOf(view: View, card: Card, agent: Card): string {
  const [it, that] = [quoted(card.name), quoted(agent.name)];
  if ('lock' in card && isShellNow(card, view.core.cards))
    return `This cables the shell ${it} to ${that}, which can then ${SHELL_RIGHTS[card.lock]}.`;
  if ('lock' in card) return `This cables ${it} to ${that}. Each can then read the other's screen and ask it for work.`;
  const rights = {
    note: 'read and change it',
    file: 'read it',
    tree: 'read all that is in its folder',
    draw: 'read and change it',
    portal: isWhatsApp(card)
      ? 'read its chats and send under its lock, while you let linked agents use it'
      : 'use its browser, with your sign-ins there',
    session: 'read its transcript, and be asked for work by it',
    cloud: 'run gcloud as its account, under its lock',
  }[card.kind];
  return `This cables ${it} to ${that}, which can then ${rights}.`;
}

function askMessage(view: View, parcel: Parcel, agent: Card): void {
  const { card } = parcel;
  const needsCable = !reaches(view, agent, card);
  const about = needsCable ? warningOf(view, card, agent) : 'Optional. It goes as a request from you.';
  const message = new Entry('Message', { about });
  showForm(view, {
    title: `Send to ${quoted(agent.name)}`,
    verb: needsCable ? 'cable and send' : 'send',
    fields: () => [message],
    async submit() {
      const text = requestText(parcel, message.value, view.core.settings.of(view.workspace).language);
      const ends = [`#${agent.id}`, `#${card.id}`];
      // The cable comes first, since the agent may act on the request at once.
      const isNew = needsCable && !reaches(view, agent, card);
      if (isNew) await view.run(['connect', ...ends]);
      try {
        await view.run(['send', '--', `#${agent.id}`, text]);
      } catch (error) {
        if (isNew) await view.run(['disconnect', ...ends]);
        throw error;
      }
      view.say(`${isNew ? 'Cabled and sent' : 'Sent'} to ${quoted(agent.name)}.`);
    },
  });
}

export function sendToAgent(view: View, card: Card, selection?: string): void {
  if (agentsFor(view, card).length === 0) {
    const other = presentKind(card, view.core.cards) === 'agent' ? 'other ' : '';
    return view.say(`There is no ${other}agent to send it to. ${leaderOf(view)} a opens one.`);
  }
  const parcel = { card, selection: selection?.trim() ? selection : undefined, ...view.cardView(card).subject };
  view.dialog = new Picker<Card>({
    title: `Send ${parcel.selection ? 'the selection' : quoted(parcel.path ?? card.name)} to…`,
    items: () => agentsFor(view, card),
    row: (agent, theme) => ({
      left: cardLabel(view, agent),
      right: [reaches(view, agent, card) && span('⇄ cabled  ', theme.cable), stateLabel(view, agent)],
    }),
    actions: [{ key: 'Enter', label: 'choose', run: (agent) => askMessage(view, parcel, agent) }],
    empty: 'There is no agent now.',
  });
}

// The fields of a form that say on which machine a new card runs, and where there.
import { isTerminalCard } from '../../core/canvas/model.ts';
import { presentDir } from '../../core/cards/presence.ts';
import { LOCAL } from '../../core/machines/machine.ts';
import type { View } from '../view.ts';
import { Entry, Options } from '../widgets/form.ts';

/** The focused card's server and folder, if it is on one. */
export function focusedServer({ card, core }: View): { server: string; dir: string } | undefined {
  if (!card || card.machine === LOCAL || !isTerminalCard(card)) return undefined;
  return { server: card.machine, dir: presentDir(card, core.cards) };
}

export const serverArgs = (site: { server: string; dir: string } | undefined): string[] =>
  site ? [`--server=${site.server}`, `--dir=${site.dir}`] : [];

/** With `isAlways` this machine is not offered. Otherwise nothing is shown to a user who has no servers. */
export function serverFields(view: View, isAlways = false) {
  const [hosts, focused] = [view.core.machines.hostsOffered(), focusedServer(view)];
  const choices = [...(isAlways ? [] : [LOCAL]), ...hosts].map((name) => [name, name] as const);
  const first = focused?.server ?? choices[0]?.[0] ?? '';
  const listed = new Options(
    'Machine',
    [...choices, ['', 'another']],
    first,
    'Your servers and ssh hosts. Or type a name.',
  );
  listed.typedAt = () => (listed.value = '');
  const typed = new Entry('Server', { about: 'What you would give to ssh: a host, or user@host.' });
  const server = () => listed.value || typed.value;
  const dir = new Entry('Folder', {
    fallback: () => (focused?.server === server() ? focused.dir : '~'),
    about: 'On that server, from its home folder.',
  });
  const isChosen = () => listed.value !== LOCAL;
  const choice = () => [hosts.length > 0 && listed, listed.value === '' && typed];
  return {
    isChosen,
    name: server,
    choice,
    dir: () => dir.value,
    fields: () => [...choice(), isChosen() && dir],
    args: () => serverArgs(isChosen() ? { server: server(), dir: dir.value } : undefined),
  };
}

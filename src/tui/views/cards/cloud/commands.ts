// What the user does to a cloud account, from its pane or its menu.
import type { Card } from '../../../../core/canvas/model.ts';
import { CLOUD_LOCK_NAMES, type CloudCard } from '../../../../core/cloud.ts';
import { quoted } from '../../../../core/text.ts';
import { showForm } from '../../../actions/new-cards.ts';
import { confirm, runs } from '../../../actions/prompts.ts';
import { onCard, type Row } from '../../../command.ts';
import type { View } from '../../../view.ts';
import { Entry } from '../../../widgets/form.ts';
import { Menu } from '../../../widgets/menu.ts';
import { WHAT_PASSES } from './cloud.ts';

const PERIODS = { '15m': '15 minutes', '1h': 'an hour', '8h': '8 hours' };

function ask(view: View, title: string, verb: string, entry: Entry, args: () => string[]): void {
  showForm(view, { title, verb, fields: () => [entry], submit: () => view.run(args()) });
}

async function signInByLink(view: View, { id, name }: Card): Promise<void> {
  view.say('Asking gcloud for a link…');
  const { link } = (await view.run(['cloud', 'login', `#${id}`])) as { link: string };
  view.copied.emit(link);
  view.say('Copied the link.');
  const about = `The link is on your clipboard: open it in a browser, and paste the code that it ends with. If your terminal took no copy, run in a shell: octopus cloud login ${quoted(name)}`;
  const code = new Entry('Code', { about });
  ask(view, `Sign in ${quoted(name)}`, 'sign in', code, () => ['cloud', 'login', `#${id}`, `--code=${code.value}`]);
}

export function signIn(view: View, card: CloudCard): void {
  const [id, name] = [`#${card.id}`, quoted(card.name)];
  const file = new Entry('Key file', { about: 'JSON, on the machine where Octopus runs. It is read at each use.' });
  const signOut = () => runs(view, 'cloud', 'logout', id);
  view.dialog = new Menu(`Account of ${name}`, [
    {
      key: 'b',
      label: 'Sign in',
      note: 'in a browser on any machine',
      run: () => void view.attempt(() => signInByLink(view, card)),
    },
    {
      key: 'k',
      label: 'Use a key file…',
      note: "a service account's",
      run: () => ask(view, `Sign in ${name}`, 'use it', file, () => ['cloud', 'login', id, `--key-file=${file.value}`]),
    },
    card.account !== undefined && {
      key: 'o',
      label: 'Sign out',
      note: card.account,
      run: () => confirm(view, `Sign out ${name}?`, 'Its running commands are ended.', 'Yes, sign out', signOut),
    },
  ]);
}

export function askProject(view: View, { id, name, project }: CloudCard): void {
  const entry = new Entry('Project id', { value: project });
  ask(view, `Project of ${quoted(name)}`, 'save', entry, () => ['cloud', 'project', '--', `#${id}`, entry.value]);
}

export function lockCloud(view: View, { id, name }: CloudCard): void {
  const standing = (['ask', 'read'] as const).map((lock) => ({
    key: lock[0]!,
    label: CLOUD_LOCK_NAMES[lock],
    note: WHAT_PASSES[lock],
    run: () => runs(view, 'lock', `#${id}`, lock),
  }));
  const unlocking = Object.entries(PERIODS).map(([period, words], at) => ({
    key: String(at + 1),
    label: `Unlock for ${words}`,
    run: () => runs(view, 'lock', `#${id}`, 'free', '--for', period),
  }));
  view.dialog = new Menu(`Lock of ${quoted(name)}`, [...standing, ...unlocking], `Unlocked, ${WHAT_PASSES.free}.`);
}

const onCloud = (run: (view: View, card: CloudCard) => void) =>
  onCard((view, card) => card.kind === 'cloud' && run(view, card));

export const CLOUD_ROWS: readonly Row[] = [
  ['cloud-account', ['i'], 'sign in or out', onCloud(signIn), { hint: 'account' }],
  ['cloud-project', ['p'], 'set the project', onCloud(askProject), { hint: 'project' }],
  ['cloud-lock', ['k'], 'set the lock', onCloud(lockCloud), { hint: 'lock' }],
];

// Changing one setting or one command's keys. Each way ends in `config set`.
import { NO_LEADER } from '../../core/store/setting-keys.ts';
import { SETTINGS, type EntryName, type SettingName } from '../../core/store/setting-table.ts';
import type { ViewCommand } from '../command.ts';
import { idOf, labelOf, type Key } from '../input/keys.ts';
import type { Surface } from '../screen/surface.ts';
import { span, wrap } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { drawPanel, panelCols, type Dialog, type Hint } from '../widgets/dialog.ts';
import { Entry } from '../widgets/form.ts';
import { Menu } from '../widgets/menu.ts';
import { showForm } from './new-cards.ts';

const COLS = 46;
const LEADERS = [
  ['C-Space', 'no program needs it'],
  ['C-a', "screen's; a shell's start of line"],
  ['C-b', "tmux's; Claude Code uses it"],
  ['C-]', ''],
  ['C-\\', ''],
] as const;

/** Where the project's file sets it, that is the file to change, or nothing would show. With no values it is taken out. */
export function saveSetting(view: View, name: EntryName, values?: readonly string[]): Promise<unknown> {
  const where = view.core.settings.sourceOf(name, view.workspace) === 'project' ? ['--project'] : [];
  return view.run(['config', values ? 'set' : 'unset', ...where, '--', name, ...(values ?? [])]);
}

/** Waits for one key, whichever it is. Esc cancels. */
class KeyPrompt implements Dialog {
  isClosed = false;
  readonly takesEveryKey = true;
  readonly hints: readonly Hint[] = [['Esc', 'cancel']];

  constructor(
    private readonly title: string,
    private readonly text: string,
    private readonly take: (key: string) => void,
  ) {}

  key(key: Key): void {
    this.isClosed = true;
    if (idOf(key) !== 'Escape') this.take(idOf(key));
  }

  draw(screen: Surface, theme: Theme): void {
    const rows = wrap(span(this.text), panelCols(screen, COLS));
    drawPanel(screen, theme, { title: this.title, cols: COLS, rows: rows.length, hints: this.hints }).lines(rows);
  }
}

export function showLeaderMenu(view: View): void {
  const choose = (key: string) =>
    view.holdAsked.emit(
      view.attempt(async () => {
        await saveSetting(view, 'leader', [key]);
        view.say(`The leader is now ${labelOf(view.leaderKey)}.`);
      }),
    );
  const ask = () => (view.dialog = new KeyPrompt('Leader', 'Press the key that is to be the leader.', choose));
  view.dialog = new Menu('The leader', [
    ...LEADERS.map(([key, note], at) => ({
      key: String(at + 1),
      label: labelOf(key),
      note: key === view.leaderKey ? 'now' : note,
      run: () => choose(key),
    })),
    { key: 'o', label: 'Another…', run: ask },
  ]);
}

export function changeSetting(view: View, name: SettingName): Promise<unknown> | void {
  if (name === 'leader') return showLeaderMenu(view);
  const { choices, about, expects } = SETTINGS[name];
  const present = String(view.core.settings.of(view.workspace)[name]);
  if (choices?.length === 2)
    return saveSetting(
      view,
      name,
      choices.filter((choice) => choice !== present),
    );
  if (choices) {
    const items = choices.map((choice, at) => ({
      key: String(at + 1),
      label: choice,
      note: choice === present ? 'now' : undefined,
      run: () => void view.attempt(() => saveSetting(view, name, [choice])),
    }));
    return void (view.dialog = new Menu(name, items, `${about}.`));
  }
  const entry = new Entry('Value', { fallback: () => present, about: `${about}: ${expects}.` });
  showForm(view, {
    title: name,
    verb: 'save',
    fields: () => [entry],
    submit: () => saveSetting(view, name, [entry.value]),
  });
}

/** For a command whose keys each do their own thing, and so are given together. */
function askAllKeys(view: View, command: ViewCommand): void {
  const about = `With spaces between, in the places of: ${command.keys.join(' ')}`;
  const entry = new Entry('Keys', { value: view.keymap.keysOf(command).join(' '), about });
  const submit = () => saveSetting(view, `keys.${command.name}`, entry.value.split(/\s+/));
  showForm(view, { title: command.name, verb: 'save', fields: () => [entry], submit });
}

export function changeKeys(view: View, command: ViewCommand): void {
  if (command.keysLabel) return askAllKeys(view, command);
  const { name, summary, scope } = command;
  const present = view.keymap.keysOf(command);
  const save = (keys?: readonly string[]) =>
    view.holdAsked.emit(view.attempt(() => saveSetting(view, `keys.${name}`, keys)));
  const ask = (how: string, keysWith: (key: string) => string[]) => () =>
    (view.dialog = new KeyPrompt(name, `Press the key for "${summary}"${how}.`, (key) => save(keysWith(key))));
  const after = scope === 'leader' ? ', without the leader before it' : '';
  view.dialog = new Menu(`Keys of ${name}`, [
    { key: 'r', label: 'Replace with a key…', run: ask(after, (key) => [key]) },
    present.length > 0 && { key: 'a', label: 'Add a key…', run: ask(after, (key) => [...present, key]) },
    scope === 'leader' && {
      key: 'n',
      label: 'Add one that needs no leader…',
      run: ask(', with Ctrl or Alt. Programs in panes will no longer get it', (key) => [...present, NO_LEADER + key]),
    },
    present.length > 0 && { key: 'u', label: 'Unbind', run: () => save(['']) },
    { key: 'd', label: 'Back to the default', note: command.keys.map(labelOf).join(' '), run: () => save() },
  ]);
}

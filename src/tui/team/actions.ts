// What the user can do to a row. Each goes through the command that does the same on the command line.
import { takesRequests } from '../../core/cards/presence.ts';
import type { Run } from '../../core/runs/run.ts';
import { quoted } from '../../core/text.ts';
import { openQuestion } from '../actions/answer.ts';
import { showForm } from '../actions/new-cards.ts';
import { confirm, runs } from '../actions/prompts.ts';
import type { View } from '../view.ts';
import { cardLabel, stateLabel } from '../views/labels.ts';
import { Entry } from '../widgets/form.ts';
import { Picker } from '../widgets/picker.ts';
import { isMission, type Row } from './rows.ts';

export interface Action {
  readonly key: string;
  readonly label: string;
  readonly run: () => unknown;
}

function steer(view: View, run: Run): void {
  const about = run.question ?? (isMission(run) ? 'Every worker is told.' : 'It is told, and goes on with its task.');
  const text = new Entry('Say', { about: about.slice(0, 400).replace(/\s+/g, ' ') });
  const command = isMission(run)
    ? ['missions', 'say', '--', run.mission ?? '']
    : ['subagents', 'steer', '--', `${run.id}`];
  showForm(view, {
    title: `${run.question ? 'Answer' : 'Steer'} ${quoted(run.name)}`,
    verb: 'send',
    fields: () => [text],
    submit: () => view.run([...command, text.value]),
  });
}

function reassign(view: View, run: Run): void {
  const { canvas, cards } = view.core;
  view.dialog = new Picker({
    title: `Who gets the result of ${quoted(run.name)}?`,
    items: () =>
      (canvas.workspace(run.workspace)?.cards ?? []).filter(
        (card) => 'dir' in card && takesRequests(card, cards) && card.id !== run.card && card.id !== run.owner,
      ),
    row: (card) => ({ left: cardLabel(view, card), right: stateLabel(view, card) }),
    actions: [
      {
        key: 'Enter',
        label: 'reassign',
        run: ({ id }) => runs(view, 'subagents', 'reassign', `${run.id}`, `--owner-agent-id=#${id}`),
      },
    ],
    empty: 'There is no other agent in its workspace.',
  });
}

function kill(view: View, run: Run): void {
  const hasChildren = view.core.runs.children(run.id).some(({ result }) => !result);
  const question = `${hasChildren ? 'It stops, and so do the runs below it' : 'It stops'}. Its record stays.`;
  confirm(view, `Kill ${quoted(run.name)}?`, question, 'Kill it', () => runs(view, 'subagents', 'kill', `${run.id}`));
}

export function askSpawn(view: View): void {
  const task = new Entry('Task', { about: 'A helper does it with no pane, in the folder of this workspace.' });
  const check = new Entry('Check', { about: 'A command that must pass afterwards. Without one it is unverified.' });
  const as = new Entry('As', { about: 'An agent definition, if it is to be a specialist.' });
  const given = (option: string, { value }: Entry) => (value ? [`--${option}=${value}`] : []);
  showForm(view, {
    title: 'New helper',
    verb: 'start',
    fields: () => [task, check, as],
    submit: () =>
      view.run(['subagents', 'spawn', '--detach', ...given('check', check), ...given('as', as), '--', task.value]),
  });
}

/** Only those that can be done now. */
export function actionsFor(view: View, row: Row): Action[] {
  if ('binding' in row) {
    const { bindingId, channel } = row.binding;
    const remove = () => runs(view, 'agents', 'bindings', 'remove', '--', bindingId);
    const question = `Messages on ${channel} will go by the next binding, or the default.`;
    return [
      {
        key: 'x',
        label: 'remove',
        run: () => confirm(view, `Remove ${quoted(bindingId)}?`, question, 'Remove it', remove),
      },
    ];
  }
  const { run } = row;
  const card = view.core.canvas.card(run.card ?? '');
  const alert = card && !run.result && !run.question ? view.core.alerts.of(card.id) : undefined;
  const actions = [
    card && { key: 'Enter', label: 'open', run: () => (alert ? openQuestion(view, alert) : view.open(card.id)) },
    !run.result &&
      !run.claim &&
      (card ?? isMission(run)) && { key: 's', label: run.question ? 'answer' : 'steer', run: () => steer(view, run) },
    !run.result && card && { key: 'r', label: 'reassign', run: () => reassign(view, run) },
    !run.result && { key: 'x', label: 'kill', run: () => kill(view, run) },
  ];
  return actions.flatMap((action) => action || []);
}

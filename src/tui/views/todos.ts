// An agent's to-do list: in short on its border, as rows in a chat, and whole in a dialog.
import type { Card, Todo } from '../../core/canvas/model.ts';
import { clickable, span, truncate, type Text } from '../screen/text.ts';
import type { Theme } from '../screen/theme.ts';
import type { View } from '../view.ts';
import { Picker } from '../widgets/picker.ts';

const MOST_ROWS = 6;

const todosOf = (card: Card | undefined): readonly Todo[] => (card?.kind === 'agent' && card.todos) || [];

function todoRow({ state, text }: Todo, theme: Theme): Text {
  if (state === 'done') return [span('✓ ', theme.good), span(text, theme.muted)];
  return state === 'doing' ? [span('▸ ', theme.accent), span(text, theme.strong)] : [span('○ ', theme.muted), text];
}

export function showTodos(view: View, { id, name }: Card): void {
  view.dialog = new Picker({
    title: `To-do list of ${name}`,
    items: () => todosOf(view.core.canvas.card(id)).map((todo, at) => ({ ...todo, id: String(at), name: todo.text })),
    row: (todo, theme) => ({ left: todoRow(todo, theme) }),
    actions: [{ key: 'Enter', label: 'go to the card', run: () => void view.attempt(() => view.open(id)) }],
    empty: 'It keeps no to-do list.',
  });
}

export function todoSummary(view: View, card: Card, cols: number): Text {
  const todos = todosOf(card);
  const next = todos.find(({ state }) => state === 'doing') ?? todos.find(({ state }) => state === 'open');
  const count = span(`to do ${todos.filter(({ state }) => state === 'done').length}/${todos.length}`, view.theme.muted);
  const text = truncate([count, next && [' ', todoRow(next, view.theme)]], cols);
  return todos.length > 0 && clickable(text, () => showTodos(view, card));
}

/** Of a long list, the part that is being worked on. */
export function todoRows(view: View, card: Card | undefined): Text[] {
  const todos = todosOf(card);
  if (!card || todos.length <= MOST_ROWS) return todos.map((todo) => todoRow(todo, view.theme));
  const present = todos.findIndex(({ state }) => state !== 'done');
  const shown = todos
    .slice(Math.min(present < 0 ? Infinity : Math.max(0, present - 1), todos.length - MOST_ROWS + 1))
    .slice(0, MOST_ROWS - 1);
  const rest = clickable(span(`  and ${todos.length - shown.length} more`, view.theme.muted), () =>
    showTodos(view, card),
  );
  return [...shown.map((todo) => todoRow(todo, view.theme)), rest];
}

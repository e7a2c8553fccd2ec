// What Octopus itself asks of the user: its own alerts, and a project's wish for trust.
import { isOwn, type Alert } from '../core/alerts/alert.ts';
import { Failure } from '../core/failure.ts';
import type { View } from './view.ts';
import { ALERT_MARK, alertMark, shortPath } from './views/labels.ts';

export interface Question extends Pick<Alert, 'id' | 'reason' | 'text' | 'choices' | 'form'> {
  readonly color?: Alert['color'];
  readonly title: string;
  readonly card?: string;
  /** Takes a choice's `args`. */
  answer(args: readonly string[]): Promise<unknown>;
}

export function fromAlert(view: View, alert: Alert): Question {
  const placed = view.core.canvas.locate(alert.card);
  const where = placed?.workspace.id === view.workspace.id ? '' : ` in ${placed?.workspace.name}`;
  const title = `${alertMark(view.theme, alert).text} ${placed?.card.name}${where} ${alert.color === 'amber' ? 'needs' : 'is waiting for'} you`;
  return { ...alert, title, answer: (args) => view.run(args) };
}

function trustQuestion(view: View): Question | undefined {
  const { settings } = view.core;
  const withheld = settings.withheld(view.workspace);
  const id = JSON.stringify(withheld);
  if (!withheld || view.declined.has(id)) return undefined;
  return {
    id,
    title: `${ALERT_MARK} Trust this project's settings?`,
    reason: `${shortPath(view, withheld.file)} sets`,
    text: withheld.lines.join('\n'),
    choices: [
      { key: 'y', label: 'Yes, trust it', args: ['trust'] },
      { key: 'n', label: 'Not now', args: [] },
    ],
    async answer(args) {
      if (args.length === 0) return view.declined.add(id);
      // The user vouches for what was shown, and the file may have changed a moment ago.
      settings.problems(view.workspace);
      if (trustQuestion(view)?.id !== id) throw new Failure('failed', 'The file has just changed. Look at it again.');
      return view.run(args);
    },
  };
}

/** Longest wait first. */
export function questionsOf(view: View): Question[] {
  const alerts = view.core.alerts.needsYou().filter(isOwn);
  return [...alerts.map((alert) => fromAlert(view, alert)), trustQuestion(view) ?? []].flat();
}

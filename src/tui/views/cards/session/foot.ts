// Under a session's transcript, where a chat has its input: what it asks or does, and where to turn to it.
import { reasonFor } from '../../../../core/alerts/questions.ts';
import type { CardOf } from '../../../../core/canvas/model.ts';
import { whereRuns, whereToAnswer } from '../../../../core/sessions/session.ts';
import { withControlsVisible } from '../../../../core/text.ts';
import { span, wrap, type Text } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { ALERT_MARK, workSpinner } from '../../labels.ts';

export function footRows({ core, theme }: View, card: CardOf<'session'>, cols: number, mostRows: number): Text[] {
  const { agent, outside } = core.cards.program(card.id) ?? {};
  const rule = (style = theme.faint) => span('─'.repeat(cols), style);
  const place = span(`${whereRuns(card)}:${card.folder}`, theme.muted);
  if (outside?.outage) return [rule(), ...wrap([span('⊘ Offline  ', theme.bad), outside.outage], cols)];
  if (agent?.prompt) {
    const where = wrap(span(whereToAnswer(card), theme.muted), cols);
    const room = Math.max(1, mostRows - 2 - where.length);
    const lines = withControlsVisible(agent.prompt.text).split('\n', room + 1);
    const asked: Text[] = lines.flatMap((line) => wrap(line.slice(0, cols * (room + 1)), cols));
    if (asked.length > room) asked.splice(Math.max(1, room - 1), Infinity, room > 1 && span('…', theme.muted));
    const reason = span(`${ALERT_MARK} ${reasonFor(agent.prompt)}`, { ...theme.alert, bold: true });
    return [rule(theme.alert), reason, ...asked.slice(0, room), ...where];
  }
  if (core.alerts.isAtWork(card.id)) {
    const doing = agent?.isInBackground ? ' Working in the background' : ' Working';
    return [rule(), [workSpinner(theme), span(doing, theme.color('coral')), span(' · ', theme.faint), place]];
  }
  return [
    rule(),
    [span(agent?.state === 'exited' ? 'Ended' : 'Runs outside Octopus', theme.muted), span(' · ', theme.faint), place],
  ];
}

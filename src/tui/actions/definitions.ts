import { RunningCommand } from '../palette/output.ts';
import type { View } from '../view.ts';

export function listDefinitions(view: View): Promise<void> {
  const running = new RunningCommand(view, ['agents', 'list', '--verbose'], (complaint) => view.complain(complaint));
  view.dialog = running;
  return running.run();
}

export const createDefinition = async (view: View): Promise<void> =>
  (await import('./create-agent.ts')).createAgent(view);

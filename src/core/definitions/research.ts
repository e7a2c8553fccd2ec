// What `deep_research` adds to an agent's prompt, and its lasting folder.
import path from 'node:path';
import type { AgentSpec } from '../agents/agent.ts';
import type { Card, CardOf } from '../canvas/model.ts';
import { Failure } from '../failure.ts';
import { isInside } from '../files/paths.ts';
import { realPathOn } from '../files/spot.ts';
import type { Machine } from '../machines/machine.ts';

export const researchOf = (card: Card | null) => (card?.kind === 'agent' ? card.agent.definition?.research : undefined);

export function definitionBriefing({ definition, tools }: AgentSpec): string {
  const folder = definition?.research?.folder;
  return [
    (definition ?? tools) &&
      'When a task is finished, call task_complete. If only the user can help, call escalate_question.',
    tools &&
      `Beside those, your tools are limited to: ${tools.join(', ') || 'none'}. octo refuses whatever would go beyond them.`,
    definition?.research &&
      'Plan with write_todos, which the user sees, and keep it current. For parts that can go side by side, start helpers with octo spawn, and collect them with octo gather.',
    folder &&
      `Your conversation is compacted as it grows, so keep your findings in the lasting folder ${folder}, with save_research and read_research.`,
    definition?.prompt && `\n${definition.prompt}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** A path in the card's research folder, which no link may lead out of. */
export async function researchPath(card: Card, machine: Machine, name = '.'): Promise<string> {
  const folder = researchOf(card)?.folder;
  if (!folder) throw new Failure('refused', 'Only an agent of the type deep_research has a research folder.');
  const root = path.join(await realPathOn(machine, (card as CardOf<'agent'>).dir), folder);
  const file = await realPathOn(
    machine,
    path.resolve(root, name.startsWith(`${folder}/`) ? name.slice(folder.length + 1) : name),
  );
  if (isInside(root, file)) return file;
  throw new Failure('refused', `${name} leads out of ${folder}. Give a plain name, such as findings.md.`);
}

import { checkFolder } from '../cards/programs.ts';
import type { Core } from '../core.ts';
import { applyDefinition } from '../definitions/apply.ts';
import { agentNamed } from '../definitions/named-agent.ts';
import { TOOL_PROFILES } from '../definitions/tools.ts';
import { Failure } from '../failure.ts';
import type { Environment } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import type { Binding } from './binding.ts';

/** What answers a binding's messages. A card is only its model: one that is running cannot be held to less than it has. */
export function boundAgent(binding: Binding, env: Environment, { canvas, home }: Core) {
  const { agentId, workspacePath: dir, toolProfile, sandboxPolicy: permissions } = binding;
  checkFolder(dir);
  const { name, driver, card, definition } = agentNamed(agentId, canvas.workspace(binding.workspace), {
    home,
    dir,
    env,
  });
  const isScript = driver === 'command';
  if (isScript && (toolProfile !== 'full' || permissions !== 'workspace-write')) {
    throw new Failure(
      'refused',
      `Octopus cannot limit the program of ${quoted(name)}. To bind it all the same, give --tool-profile full --sandbox-policy workspace-write.`,
    );
  }
  // A program's own arguments could widen its sandbox.
  const args = isScript ? (card?.agent.args ?? []) : [];
  const given = { ...card?.agent, driver, args, permissions, session: undefined, isChat: !isScript || undefined };
  const { spec, notes } = applyDefinition(given, { definition, tools: TOOL_PROFILES[toolProfile] });
  const remarks = [
    card && `Messages go to cards of their own, made like ${quoted(name)}.`,
    isScript && 'Its program has no sandbox but its own.',
  ];
  const fields = { agent: spec, dir, role: card?.role, instructions: card?.instructions };
  return { name, fields, notes: [...notes, ...remarks.filter((one) => typeof one === 'string')] };
}

// The commands that are offered after a slash: the screen's own, and those that the agent takes.
import type { Conversation } from '../../../../core/agents/conversation.ts';
import { oneLine } from '../../../../core/text.ts';

export interface SlashCommand {
  readonly name: string;
  readonly about: string;
  /** The name of the screen's command that it runs. Without one, it is said to the agent. */
  readonly runs?: string;
}

const OWN: readonly SlashCommand[] = [
  { name: '/agents', about: 'List the agent definitions', runs: 'definitions' },
  { name: '/copy', about: 'Copy the last answer', runs: 'chat-copy' },
  { name: '/create-agent', about: 'Make an agent definition', runs: 'create-agent' },
  { name: '/details', about: 'Open or fold all tool calls', runs: 'chat-unfold' },
  { name: '/help', about: 'Show the keys', runs: 'help' },
  { name: '/reconnect', about: 'Start the agent again, in this conversation', runs: 'restart-card' },
  { name: '/search', about: 'Search the conversation', runs: 'chat-search' },
];

export const ownSlashCommand = (typed: string): SlashCommand | undefined =>
  OWN.find(({ name }) => name === typed.trim());

/** By name, so that one which is typed in full comes first. */
export function slashCommandsFor(typed: string, agents: Conversation['commands'] = []): SlashCommand[] {
  if (!typed.startsWith('/')) return [];
  const theirs = agents.map(({ name, about }) => ({ name: `/${oneLine(name)}`, about: oneLine(about.slice(0, 200)) }));
  return [...OWN, ...theirs.filter(({ name }) => !ownSlashCommand(name))]
    .filter(({ name }) => name.startsWith(typed))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

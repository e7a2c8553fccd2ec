// Tool lists. Built-ins go by Claude Code's names, whichever program runs the agent. No list at all means every tool.
import type { Card } from '../canvas/model.ts';

export type ToolList = readonly string[] | undefined;

export const BUILT_INS = {
  Read: 'Read a file',
  Grep: 'Search in files',
  Glob: 'Find files by name',
  Edit: 'Change a file',
  Write: 'Make or replace a file',
  Bash: 'Run commands, which can also write files',
  WebFetch: 'Read a web page',
  WebSearch: 'Search the web',
  TodoWrite: 'Keep a to-do list',
  NotebookEdit: 'Change a Jupyter notebook',
  Agent: "Start the program's own subagents",
  Skill: 'Use skills',
  AskUserQuestion: 'Ask the user to choose',
  SendMessage: 'Ask agents that have more tools for work',
} as const;

/** Claude Code's other tools. Under Codex they give nothing. */
const OTHERS = [
  ...['BashOutput', 'KillShell', 'TaskOutput', 'TaskStop', 'Monitor', 'PowerShell', 'LSP', 'Workflow', 'ToolSearch'],
  ...['EnterPlanMode', 'ExitPlanMode', 'EnterWorktree', 'ExitWorktree', 'TeamCreate', 'TeamDelete', 'ListAgents'],
  ...['ScheduleWakeup', 'CronCreate', 'CronDelete', 'CronList', 'ReportFindings', 'SlashCommand'],
];

/** Every agent has these, listed or not. */
export const LIFECYCLE = ['task_complete', 'escalate_question'];
/** Between them they reach every tool of every configured MCP server. */
export const PROXY = ['find_tools', 'call_mcp_tool'];
export const BUILT_IN_NAMES = Object.keys(BUILT_INS);
export const WRITING = ['Bash', 'Edit', 'Write'];

/** Names that Claude Code has had for these, or for their parts. */
const OTHER_NAMES = {
  Read: ['NotebookRead'],
  Glob: ['LS'],
  Edit: ['MultiEdit'],
  Agent: ['Task'],
  TodoWrite: ['TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate', 'TodoRead'],
};
const SPELLINGS = new Map([
  ...[...BUILT_IN_NAMES, ...OTHERS, ...LIFECYCLE, ...PROXY].map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(OTHER_NAMES).flatMap(([name, others]) => others.map((one) => [one.toLowerCase(), name] as const)),
]);

const MINIMAL = ['Read', 'Grep', 'Glob'];
export const TOOL_PROFILES = {
  minimal: MINIMAL,
  coding: [...MINIMAL, 'Edit', 'Write', 'NotebookEdit', 'Bash', 'TodoWrite'],
  full: undefined,
} satisfies Record<string, ToolList>;

export const toolsOf = (card: Card | null | undefined): ToolList =>
  card?.kind === 'agent' ? card.agent.tools : undefined;

/** For Claude Code's `--tools`, which skips the names that it does not have. Without ToolSearch, MCP tools are out of reach. */
export function forClaude(list: readonly string[]): string[] {
  const own = list.filter((name) => BUILT_IN_NAMES.includes(name) || OTHERS.includes(name));
  const stops = own.includes('Bash') || own.includes('Agent') ? ['TaskOutput', 'TaskStop'] : [];
  return [...own, ...(own.includes('TodoWrite') ? OTHER_NAMES.TodoWrite : []), ...stops, 'ToolSearch'];
}

/** A list as someone wrote it, in the spelling that is enforced. */
export function resolved(written: ToolList | null): ToolList {
  const names = written?.flatMap((name) => {
    const key = name.toLowerCase();
    if (key === 'builtin') return BUILT_IN_NAMES;
    return key === 'none' ? [] : [key === 'all' ? '*' : (SPELLINGS.get(key) ?? name.replace(/^(mcp__.+)__\*$/, '$1'))];
  });
  if (!names || names.includes('*')) return undefined;
  return [...new Set(names.flatMap((name) => (PROXY.includes(name) ? PROXY : name)))];
}

/** Such as `Bash(git diff:*)`: a part of a tool. */
export const isPartial = (name: string): boolean => name.endsWith(')');
export const isMcpName = (name: string): boolean => !SPELLINGS.has(name.toLowerCase()) && !isPartial(name);

/** An MCP tool is listed as `TOOL` or `mcp__SERVER__TOOL`, and a whole server as `mcp__SERVER`. */
export function allows(list: ToolList, tool: string): boolean {
  if (!list || list.includes(tool) || LIFECYCLE.includes(tool)) return true;
  if (!isMcpName(tool)) return false;
  const [, server, bare] = /^(mcp__.+?)__(.+)$/s.exec(tool) ?? [];
  return list.some((name) => name === 'call_mcp_tool' || name === server || (name === bare && isMcpName(name)));
}

export const allowsAny = (list: ToolList, tools: readonly string[]): boolean => tools.some((one) => allows(list, one));

/** Whether `list` has nothing that `ceiling` lacks. */
export const isWithin = (list: ToolList, ceiling: ToolList): boolean =>
  !ceiling || (list?.every((tool) => allows(ceiling, tool)) ?? false);

/** What both allow. */
export function narrowed(list: ToolList, ceiling: ToolList): ToolList {
  if (!list || !ceiling) return list ?? ceiling;
  const both = [...list, ...ceiling];
  // One may name a server, and the other a tool of that server.
  const servers = both.filter((name) => /^mcp__(?!.+__)/.test(name));
  const bare = both.filter((name) => isMcpName(name) && !name.startsWith('mcp__'));
  const kept = both.filter((name) => allows(list, name) && allows(ceiling, name));
  const met = servers.flatMap((server) => bare.map((name) => `${server}__${name}`));
  return [
    ...new Set([...kept, ...met.filter((name) => allows(list, name) && allows(ceiling, name) && !allows(kept, name))]),
  ];
}

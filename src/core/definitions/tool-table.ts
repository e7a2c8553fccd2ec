// The wizard's numbered table of tools, and the choices that people make from it.
import { didYouMean } from '../canvas/names.ts';
import { Failure } from '../failure.ts';
import { oneLine, quoted } from '../text.ts';
import { nameAmong, unknownIn } from './mcp/proxy.ts';
import type { McpTool } from './mcp/servers.ts';
import { BUILT_INS, resolved } from './tools.ts';

export interface ToolRow {
  readonly name: string;
  /** `built-in`, or an MCP server's name. */
  readonly source: string;
  readonly about: string;
}

export const HOW_TO_CHOOSE = 'Numbers, ranges such as 1-3, or names; or builtin, all or none.';

export const toolTable = (tools: readonly McpTool[]): ToolRow[] => [
  ...Object.entries(BUILT_INS).map(([name, about]) => ({ name, source: 'built-in', about })),
  ...tools.map((tool) => ({
    name: nameAmong(tools, tool),
    source: tool.server,
    about: oneLine(tool.description ?? '').slice(0, 80),
  })),
];

/** Null is `all`. */
export function chosenTools(typed: string, tools: readonly McpTool[]): readonly string[] | null {
  const names = toolTable(tools).map(({ name }) => name);
  const words = typed.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0) throw new Failure('usage', `Choose the tools. ${HOW_TO_CHOOSE}`);
  const list = resolved(
    words.flatMap((word) => {
      const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
      if (!first) return word;
      const [from, to] = [Number(first), Number(last)];
      if (from >= 1 && from <= to && to <= names.length) return names.slice(from - 1, to);
      throw new Failure('usage', `${word} is not in the table, which goes from 1 to ${names.length}.`);
    }),
  );
  const [unknown] = unknownIn(list, tools);
  if (unknown)
    throw new Failure('usage', `There is no tool ${quoted(unknown)}.${didYouMean(unknown, names)} ${HOW_TO_CHOOSE}`);
  return list ?? null;
}

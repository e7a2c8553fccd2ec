import { withoutControls } from '../core/text.ts';
import type { Call } from './call.ts';
import { Exit, type Command } from './command.ts';

/** JSON leaves these characters bare, and a terminal would act on them. */
export const jsonLine = (data: unknown): string =>
  `${JSON.stringify(data ?? null).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)}\n`;

export const complain = (call: Call, message: string): void =>
  call.err(`${call.program}: ${withoutControls(message)}\n`);

/** Prints a handler's result and gives the exit code. */
export async function printResult(command: Command, result: unknown, call: Call, asJson: boolean): Promise<number> {
  if (result instanceof Exit) {
    if (asJson && result.data !== undefined) await call.out(jsonLine(result.data));
    if (result.message) complain(call, result.message);
    return result.code;
  }
  const printed = asJson ? Buffer.from(jsonLine(result)) : (command.print?.(result) ?? '');
  if (typeof printed === 'string') {
    if (printed) await call.out(`${withoutControls(printed)}\n`);
  } else await call.out(call.printsToTerminal ? withoutControls(Buffer.from(printed).toString()) : printed);
  return 0;
}

/** Rows of cells, padded into columns. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return rows
    .map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')).trimEnd())
    .join('\n');
}

import { NARROW_TEXT, unicode } from '../core/terminal/unicode.ts';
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

function widthOf(text: string): number {
  if (NARROW_TEXT.test(text)) return text.length;
  const widths: number[] = [];
  let state = 0;
  for (const character of text) {
    state = unicode.charProperties(character.codePointAt(0)!, state);
    widths.push(Math.max((state >> 1) & 3, state & 1 ? (widths.pop() ?? 0) : 0));
  }
  return widths.reduce((sum, width) => sum + width, 0);
}

/** Rows of cells, padded into columns. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string {
  const widths: number[] = [];
  for (const row of rows)
    row.slice(0, -1).forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, widthOf(cell))));
  const padded = (cell: string, at: number, row: readonly string[]) =>
    at === row.length - 1 ? cell : cell + ' '.repeat(widths[at]! - widthOf(cell));
  return rows.map((row) => (indent + row.map(padded).join('  ')).trimEnd()).join('\n');
}

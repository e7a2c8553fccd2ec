import { helpText } from '../bridge/help.ts';
import { parse } from '../bridge/parse.ts';
import { TABLE } from '../table.ts';

/** Help needs no server. */
export function printHelp(args: readonly string[]): number {
  const { command, words } = parse(TABLE, args, 'octopus');
  const topic = command.name === 'help' ? words.command?.join(' ') : command.name;
  console.log(helpText(TABLE, { program: 'octopus', caller: null, topic }));
  return 0;
}

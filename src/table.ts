import type { Command } from './bridge/command.ts';
import { COMMANDS } from './bridge/commands/index.ts';
import { leafCommands, type Leaves } from './leaves.ts';
import { attachCommand } from './tui/attach-command.ts';
import { mapCommand } from './tui/map/command.ts';
import type { Screens } from './tui/screens.ts';

export const tableFor = (screens?: Screens, leaves?: Leaves): readonly Command[] => [
  attachCommand(screens),
  ...COMMANDS,
  ...leafCommands(leaves),
  mapCommand,
];

/** Every command of `octo` and `octopus`, for help and the reference. */
export const TABLE = tableFor();

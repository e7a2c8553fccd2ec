import type { Command } from './bridge/command.ts';
import { COMMANDS } from './bridge/commands/index.ts';
import { attachCommand } from './tui/attach-command.ts';
import { mapCommand } from './tui/map/command.ts';
import type { Screens } from './tui/screens.ts';

export const tableFor = (screens?: Screens): readonly Command[] => [attachCommand(screens), ...COMMANDS, mapCommand];

/** Every command of `octo` and `octopus`, for help and the reference. */
export const TABLE = tableFor();

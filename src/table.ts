import type { Command } from './bridge/command.ts';
import { COMMANDS } from './bridge/commands/index.ts';

/** Every command of `octo` and `octopus`. */
export const TABLE: readonly Command[] = [...COMMANDS];

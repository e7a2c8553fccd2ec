import type { ViewCommand } from '../command.ts';

export const MAP_COMMANDS: readonly ViewCommand[] = [];

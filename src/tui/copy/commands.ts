import type { ViewCommand } from '../command.ts';

export const COPY_COMMANDS: readonly ViewCommand[] = [];

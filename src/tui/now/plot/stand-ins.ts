// The build gives blessed-contrib's line chart these in place of blessed and lodash, of which it needs no more.
// blessed would take over the process's signals and exceptions, and the two would cost 14 MB.
import { EventEmitter } from 'node:events';

export const Node = EventEmitter;

/** The widgets call it on their own `this`, which a class does not allow. */
export function Box(this: object, { width, height }: { width: number; height: number }): void {
  Object.assign(this, { width, height });
}
Object.setPrototypeOf(Box.prototype, EventEmitter.prototype);

export const max = (values: readonly number[]): number => Math.max(...values);

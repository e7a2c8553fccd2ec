import fs from 'node:fs';
import os from 'node:os';

const NICENESS = 10;

/** Many tails together must not take the processor from the user's typing. */
export function giveWay(): void {
  try {
    os.setPriority(NICENESS);
    // Linux may share the processor out by session. One that this process does not lead is the user's.
    const [, , , session] = fs
      .readFileSync('/proc/self/stat', 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    if (Number(session) === process.pid) fs.writeFileSync('/proc/self/autogroup', String(NICENESS));
  } catch {
    // It is lower already, or the system has no such thing.
  }
}

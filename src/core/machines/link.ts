// Following a machine's link.
import { until, type Dispose } from '../events.ts';
import { LOCAL, type Machine } from './machine.ts';

type Linked = Pick<Machine, 'name' | 'link' | 'linkChanged'>;

/** To follow a path or a card in a sentence. */
export const onMachine = (name: string): string => (name === LOCAL ? '' : ` on ${name}`);

export const isOnline = ({ link }: Linked): boolean => link.state === 'online';

/** Resolves false if the signal aborts first. */
export const untilOnline = (machine: Linked, signal?: AbortSignal): Promise<boolean> =>
  until([machine.linkChanged], () => isOnline(machine), { signal });

/** Acts once, in the very step in which the machine is online, and so ahead of any call from there. */
export function whenOnline(machine: Linked, act: () => void): Dispose {
  const stop = machine.linkChanged.on(() => isOnline(machine) && (stop(), act()));
  if (!isOnline(machine)) return stop;
  stop();
  act();
  return stop;
}

/** For work that may be repeated: waits for the link, and does it again if the link dropped meanwhile. */
export async function overLink<T>(machine: Linked, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (;;) {
    await untilOnline(machine, signal);
    signal.throwIfAborted();
    let wasCut = false;
    const stop = machine.linkChanged.on(() => (wasCut = true));
    const done = work().finally(stop);
    await done.catch(() => {});
    if (!wasCut) return done;
  }
}

/** Why it is not online, and what to do about that. */
export function outageOf({ name, link }: Linked): string | undefined {
  if (link.state === 'online') return undefined;
  return [link.cause ?? `Connecting to ${name}…`, link.remedy].filter(Boolean).join(' ');
}

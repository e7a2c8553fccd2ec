// What the next Octopus must know in order to take up a program that outlives this one.
import fs from 'node:fs';
import path from 'node:path';
import { Emitter } from '../events.ts';
import type { Pty } from './machine.ts';

type Notes = Readonly<Record<string, unknown>>;

/** Only a program on a machine that keeps terminals has one. */
export interface Kept {
  /** Its terminal's key, and the stem of its helpers' keys. */
  readonly key: string;
  /** What was noted before the restart. Set only if the program still runs, and so is not to be started. */
  readonly earlier: Notes | undefined;
  note(change: Notes): void;
}

export function readNotes(file: string): Notes | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as Notes;
  } catch {
    return undefined;
  }
}

function keptBy(key: string, earlier: Notes | undefined, save: (notes: Notes) => void): Kept {
  let notes = earlier ?? {};
  if (!earlier) save(notes);
  const note = (change: Notes) => {
    const before = JSON.stringify(notes);
    notes = { ...notes, ...change };
    if (JSON.stringify(notes) !== before) save(notes);
  };
  return { key, earlier, note };
}

export const keptIn = (file: string, key: string, earlier: Notes | undefined, report: (error: unknown) => void): Kept =>
  keptBy(key, earlier, (notes) => {
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(`${file}.new`, JSON.stringify(notes), { mode: 0o600 });
      fs.renameSync(`${file}.new`, file);
    } catch (error) {
      report(error);
    }
  });

/** For a program inside `whole`'s. Its notes are the field `name` of that one's. */
export const keptWithin = (whole: Kept, name: string, key: string, earlier?: Notes): Kept =>
  keptBy(`${whole.key}-${key}`, earlier, (notes) => whole.note({ [name]: notes }));

/** Holds back what a terminal that was found says, until just after the function given is called for it. */
export function paused(pty: Pty): () => Pty {
  const [output, exited] = [new Emitter<string>(), new Emitter<number>()];
  let held: (() => void)[] | undefined = [];
  const pass =
    <T>(to: Emitter<T>) =>
    (value: T) =>
      held ? held.push(() => to.emit(value)) : to.emit(value);
  pty.output.on(pass(output));
  pty.exited.on(pass(exited));
  return () => {
    setImmediate(() => {
      for (const tell of held ?? []) tell();
      held = undefined;
    });
    return withEvents(pty, { output, exited });
  };
}

/** The same terminal, heard through other events. */
export function withEvents<Heard extends Pick<Pty, 'output' | 'exited'>>(pty: Pty, heard: Heard): Pty & Heard {
  return {
    get pid() {
      return pty.pid;
    },
    get backlog() {
      return pty.backlog;
    },
    get wasCut() {
      return pty.wasCut;
    },
    answersQueries: pty.answersQueries,
    skipped: pty.skipped,
    write: (data) => pty.write(data),
    resize: (size) => pty.resize(size),
    foreground: () => pty.foreground(),
    folder: pty.folder?.bind(pty),
    detach: pty.detach?.bind(pty),
    kill: () => pty.kill(),
    ...heard,
  };
}

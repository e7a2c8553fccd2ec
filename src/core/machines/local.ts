import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { childProcess } from './child-process.ts';
import { LocalPty } from './local-pty.ts';
import type { Environment, Launch, Machine, Pty, Size } from './machine.ts';
import { killStrays, killTree } from './processes.ts';

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export class LocalMachine implements Machine {
  readonly name = 'local';
  readonly killTree = killTree;
  readonly killStrays = killStrays;
  readonly #ptys = new Set<LocalPty>();

  openPty(launch: Launch, size: Size): Pty {
    const pty = new LocalPty(launch, size);
    this.#ptys.add(pty);
    pty.exited.on(() => this.#ptys.delete(pty));
    return pty;
  }

  spawn({ file, args, dir, env }: Launch): ChildProcessWithoutNullStreams {
    // Pty masters stay open across exec, and would let the child type into every pane. Cover each with /dev/null.
    const nothing = fs.openSync('/dev/null', 'r');
    const masters = new Set([...this.#ptys].flatMap(({ fd }) => fd ?? []));
    const stdio = Array.from({ length: Math.max(2, ...masters) + 1 }, (_, fd) =>
      fd <= 2 ? 'pipe' : masters.has(fd) ? nothing : 'ignore',
    );
    try {
      return childProcess().spawn(file, args, {
        cwd: dir,
        env,
        stdio,
        detached: true,
      }) as ChildProcessWithoutNullStreams;
    } finally {
      fs.closeSync(nothing);
    }
  }

  which(program: string, env: Environment, dir: string): string | undefined {
    const folders = program.includes('/') ? ['.'] : (env.PATH ?? '').split(':');
    return folders.map((folder) => path.resolve(dir, folder, program)).find(isProgram);
  }
}

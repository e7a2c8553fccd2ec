// Finding an agent's program before its card is made.
import { Failure } from '../failure.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import { quoted } from '../text.ts';

interface Place {
  readonly machine: Machine;
  readonly env: Environment;
  readonly dir: string;
}

/** Start-up files that load a version manager take seconds; one that waits for something must not hang the caller. */
const SHELL_TIMEOUT_MS = 10_000;
const KEPT_OUTPUT = 64 * 1024;
const PATH_MARK = 'OCTOPUS-PATH';

/** What a shell prints, up to `end`. Its start-up files may leave children that hold the pipe open. */
function shellOutput(file: string, args: string[], end: RegExp, { machine, env, dir }: Place): Promise<string> {
  return new Promise((resolve) => {
    const child = machine.spawn({ file, args, env, dir });
    let output = '';
    const finish = () => {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve(output);
    };
    const timer = setTimeout(() => {
      void child.end();
      finish();
    }, SHELL_TIMEOUT_MS);
    child.on('error', finish).on('close', finish);
    child.stdin.end();
    child.stderr.resume();
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      if (end.test(output)) finish();
    });
  });
}

async function loginPath(place: Place): Promise<string[]> {
  const shell = place.env.SHELL ?? '/bin/sh';
  const printed = new RegExp(`${PATH_MARK}\n(.*)\n`);
  const script = `echo ${PATH_MARK}; /usr/bin/printenv PATH`;
  // Both ways, because bash reads ~/.bashrc only when it is not a login shell.
  const outputs = await Promise.all(
    [['-l', '-i'], ['-i']].map((flags) => shellOutput(shell, [...flags, '-c', script], printed, place)),
  );
  return outputs.flatMap((output) => printed.exec(output)?.[1]?.split(':') ?? []);
}

/** The program that a command line starts with, unless that is shell syntax or one of the shell's own words. */
export async function firstProgram(command: string, place: Place): Promise<string | undefined> {
  const word = /^\s*([\w.+@/][\w.+@/-]*)(?=[\s;|&<>]|$)(?!\s*\()/.exec(command)?.[1];
  if (!word || word.includes('/') || (await place.machine.which(word, place.env, place.dir))) return word;
  const isShellWord = await shellOutput('/bin/sh', ['-c', 'command -v "$0"', word], /\n/, place);
  return isShellWord ? undefined : word;
}

/** An environment in which `program` is found: the given one, or that with the PATH of the user's shell added. */
export async function requireProgram(program: string, advice: string, place: Place): Promise<Environment> {
  const { machine, env, dir } = place;
  if (await machine.which(program, env, dir)) return env;
  if (program.includes('/')) {
    throw new Failure('failed', `Cannot run ${quoted(program)} from ${dir}: it is missing or not executable.`);
  }
  const folders = new Set([...(env.PATH ?? '').split(':'), ...(await loginPath(place))].filter(Boolean));
  const wider = { ...env, PATH: [...folders].join(':') };
  if (await machine.which(program, wider, dir)) return wider;
  throw new Failure('failed', `The program ${quoted(program)} was not found. ${advice}\nPATH searched: ${wider.PATH}`);
}

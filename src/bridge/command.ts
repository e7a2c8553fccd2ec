import type { Card, Workspace } from '../core/canvas/model.ts';
import type { Core } from '../core/core.ts';
import type { Environment } from '../core/machines/machine.ts';
import type { Need } from '../core/operations/job.ts';
import type { Execution } from '../core/operations/jobs.ts';
import type { Call } from './call.ts';
import type { Params, Values } from './params.ts';

/** `card` needs a calling card; `maestro` is a Maestro or the user; `maestro-card` is a Maestro only. */
export type Callers = 'anyone' | 'card' | 'maestro' | 'maestro-card' | 'user';

export interface ServerControl {
  clientCount(): number;
  /** Resolves once everything is saved and every program has ended. Given an environment, a new server follows. */
  stop(successorEnv?: Environment): Promise<void>;
}

export interface Context<Who extends Callers = Callers> extends Core {
  /** Null is the user. */
  readonly caller: Who extends 'card' | 'maestro-card' ? Card : Who extends 'user' ? null : Card | null;
  /** The caller's. It may be an empty one that is stored with its first edit. */
  readonly workspace: Workspace;
  readonly call: Call;
  readonly json: boolean;
  readonly server: ServerControl;
  readonly table: readonly Command[];
  /** What a new card inherits: the calling card's launch environment, or the user's present one. */
  readonly launchEnv: () => Environment;
  /** Runs another command line, as a card or as the same caller, and gives its exit code. */
  readonly forward: (args: readonly string[], as?: Card) => Promise<number>;
}

export interface LocalContext extends Pick<Context, 'home' | 'table' | 'call' | 'json' | 'caller'> {
  /** Set when a server is running the command. */
  readonly running?: Context;
}

/** A result for which the command has printed, or will print, its own output. */
export class Exit {
  constructor(
    readonly code: number,
    /** For standard error. */
    readonly message?: string,
    /** For `--json`. */
    readonly data?: unknown,
  ) {}
}

interface JobFacts {
  readonly shell?: string;
  readonly summary: string;
  /** It changes nothing, so it is ended when its caller stops waiting. */
  readonly endsWithCall?: boolean;
  /** With `--json` it prints its own, which is not to be wrapped as a program's output is. */
  readonly printsJson?: boolean;
}

interface Declaration<Args extends Params, Options extends Params, Who extends Callers, Data> {
  /** One to three words. */
  readonly name: string;
  readonly summary: string;
  /** Further paragraphs for `help NAME` and the reference. */
  readonly details?: string;
  readonly callers: Who;
  /** Left out of help: programs call it, not people. */
  readonly isHidden?: boolean;
  /** Words after the first argument are all arguments, even those that look like options. */
  readonly passesRest?: boolean;
  /** Its last argument is all that follows `--`, and nothing else. */
  readonly restAfterDashes?: boolean;
  /** Its last argument is a shell command, which must not lose a flag or its quoting on the way. */
  readonly takesCommand?: boolean;
  /** With `-w` it may name a workspace that does not exist yet. */
  readonly makesWorkspace?: boolean;
  readonly args?: Args;
  readonly options?: Options;
  /** Another command line that this call stands for. */
  instead?(input: Values<Args & Options>, context: Context<Who>): readonly string[] | undefined;
  /** What the user must allow when a card calls it. Asked again after an approval, so it must have no effect. */
  needs?(input: Values<Args & Options>, context: Context<Who> & { caller: Card }): Need[] | Promise<Need[]>;
  /** In place of `run`, for a program or a command in a shell: always a stored job, whose output the caller follows. */
  readonly job?: {
    describe(input: Values<Args & Options>, context: Context<Who>): JobFacts | Promise<JobFacts>;
    execute(input: Values<Args & Options>, context: Context<Who>, execution: Execution): Promise<number>;
  };
  /** Its result is what `--json` prints. Left out of commands that the client program carries out itself. */
  run?(input: Values<Args & Options>, context: Context<Who>): Data | Exit | Promise<Data | Exit>;
  /** In place of `run`, for a command that works with or without a server. */
  local?(input: Values<Args & Options>, context: LocalContext): Data | Exit | Promise<Data | Exit>;
  /** Bytes go out exactly; a string is made safe to show and gets a final new line. */
  print?(data: Data): string | Uint8Array;
}

export type Command = Declaration<Params, Params, Callers, unknown>;

type None = Record<never, never>;

export const defineCommand = <Who extends Callers, Data, Args extends Params = None, Options extends Params = None>(
  declaration: Declaration<Args, Options, Who, Data>,
): Command => declaration;

export const defineLocalCommand = <
  Who extends Callers,
  Data,
  Args extends Params = None,
  Options extends Params = None,
>(
  declaration: Declaration<Args, Options, Who, Data> & Required<Pick<Declaration<Args, Options, Who, Data>, 'local'>>,
): Command =>
  defineCommand({
    ...declaration,
    run: (input, context) => declaration.local(input, { ...context, running: context }),
  });

import fs from 'node:fs';
import type { Card, CardKind, Workspace } from '../core/canvas/model.ts';
import type { Core } from '../core/core.ts';
import { exitCodeOf, Failure, messageOf } from '../core/failure.ts';
import type { Environment } from '../core/machines/machine.ts';
import type { Job, Need } from '../core/operations/job.ts';
import type { Execution, Executor } from '../core/operations/jobs.ts';
import { applyLocks } from '../core/operations/locks.ts';
import { oneLine, quoted } from '../core/text.ts';
import { authorize, findCard, findOnlyCard, identify, type Identity } from './access.ts';
import { environmentOf, Resend, stdinOf, type Call } from './call.ts';
import { Exit, type Command, type Context, type ServerControl } from './command.ts';
import { checkMachine } from './far-rules.ts';
import { followJob } from './job-watch.ts';
import { complain, printResult } from './output.ts';
import { parse, readInput, type Parsed } from './parse.ts';
import { checkSession } from './session-rules.ts';
import { checkTools } from './tool-rules.ts';

/** A call that has passed the gate: its caller is known and may make it, and its cards are in reach. */
interface Admitted {
  readonly command: Command;
  readonly input: Record<string, unknown>;
  readonly context: Context;
  /** The card that each name meant. */
  readonly cards: Map<string, string>;
}

const SILENT = { secret: '', stdin: 'terminal', printsToTerminal: false, out() {}, err() {} } as const;

/** Every call comes through here, by whatever route. No handler resolves a name or looks at a lock. */
export class Gate implements Executor {
  /** What was wrong with the stored state, for the user's first command. */
  readonly #untold: string[];

  constructor(
    readonly core: Core,
    readonly table: readonly Command[],
    private readonly server: ServerControl,
  ) {
    this.#untold = [...core.journal.problems];
  }

  /** Carries out a call and gives its exit code. Throws only `Resend`. */
  async handle(call: Call): Promise<number> {
    try {
      const identity = identify(this.core, call);
      if (!identity.caller) for (const problem of this.#untold.splice(0)) complain(call, problem);
      return await this.#dispatch(call, identity);
    } catch (error) {
      if (error instanceof Resend) throw error;
      if (!(error instanceof Failure)) this.core.journal.record('error', { stack: (error as Error).stack });
      complain(call, messageOf(error));
      return exitCodeOf(error);
    }
  }

  /** For the screen: runs a command as the user and gives the data that `--json` would print. Throws its `Failure`. */
  async asUser(
    args: readonly string[],
    from: { workspace: Workspace; cwd: string; env: Environment },
  ): Promise<unknown> {
    const call: Call = { ...SILENT, ...from, program: 'octopus', args, signal: new AbortController().signal };
    const { command, input, context } = this.#admit(
      call,
      parse(this.table, args, call.program),
      { caller: null },
      from,
    );
    const result = await command.run?.(input, context);
    if (result instanceof Exit && result.code !== 0) throw new Failure('failed', result.message ?? 'It failed.');
    return result;
  }

  review(job: Job): Promise<Need[]> {
    return Promise.resolve().then(() => this.#needs(this.#readmit(job, new AbortController().signal)));
  }

  async execute(job: Job, execution: Execution): Promise<number> {
    const admit = () => this.#readmit(job, execution.signal, execution.print);
    const first = admit();
    if (first.command.job) return first.command.job.execute(first.input, first.context, execution);
    await execution.start();
    const { command, input, context } = admit();
    return printResult(command, await command.run?.(input, context), context.call, context.json);
  }

  async #dispatch(call: Call, identity: Identity): Promise<number> {
    const parsed = parse(this.table, call.args, call.program);
    if (parsed.words.help) return this.#dispatch({ ...call, args: ['help', parsed.command.name] }, identity);
    const admitted = this.#admit(call, parsed, identity);
    const { command, input, context } = admitted;
    const other = command.instead?.(input, context);
    if (other) return context.forward(other);
    const needs = await this.#needs(admitted);
    if (!command.job && !command.run) {
      throw new Failure('usage', `"${command.name}" must come first on the line: octopus ${command.name}`);
    }
    const result = command.job || needs.length > 0 ? this.#submit(admitted, needs) : command.run?.(input, context);
    return printResult(command, await result, call, context.json);
  }

  #admit(
    call: Call,
    parsed: Parsed,
    identity: Identity,
    known: { workspace?: Workspace; cards?: Map<string, string> } = {},
  ): Admitted {
    const { canvas, cards } = this.core;
    const { command, words } = parsed;
    const { caller } = identity;
    checkSession(command.name, caller);
    authorize(command, caller);
    checkMachine(command.name, caller);
    const workspace =
      canvas.workspace(known.workspace?.id ?? '') ?? known.workspace ?? this.#workspace(call, parsed, identity);
    const meant = known.cards ?? new Map<string, string>();
    const card = <Kind extends CardKind>(name: string, kinds?: readonly Kind[]) => {
      const id = meant.get(name);
      if (id && !canvas.reaches(caller?.id ?? null, id)) {
        throw new Failure('refused', `${quoted(name)} is out of your reach now: its cable was cut, or it was closed.`);
      }
      const found = findCard(canvas, { caller, workspace }, id ? `#${id}` : name, kinds);
      meant.set(name, found.id);
      return found;
    };
    const onlyCard = <Kind extends CardKind>(kinds: readonly Kind[], prefers?: (card: Card) => boolean) => {
      const name = `the ${kinds.join(' or ')}`;
      if (!meant.has(name)) meant.set(name, findOnlyCard({ caller, workspace }, kinds, prefers).id);
      return card(name, kinds);
    };
    const stdin = (limit: number) => stdinOf(call, limit);
    const json = words.json !== undefined;
    const context: Context = {
      ...this.core,
      caller,
      workspace,
      call,
      json,
      server: this.server,
      table: this.table,
      launchEnv: () => (caller ? cards.inherited(caller.id) : environmentOf(call)),
      forward: (args, as) => {
        const line = [...(json ? ['--json'] : []), ...args];
        return this.#dispatch({ ...call, args: line, ...(as && { program: 'octo' }) }, as ? { caller: as } : identity);
      },
    };
    const input = readInput(parsed, { card, onlyCard, stdin }, call.program);
    checkTools(command.name, input, caller);
    return { command, context, input, cards: meant };
  }

  /** A stored call goes through the whole gate again, each time that it matters. */
  #readmit(job: Job, signal: AbortSignal, print: (text: string) => void = () => {}): Admitted {
    const { canvas } = this.core;
    const caller: Card | null | undefined = job.caller === null ? null : canvas.card(job.caller);
    if (caller === undefined) throw new Failure('refused', 'The card that asked was closed.');
    const { args, cwd, cards, stdin } = job.call;
    const out = (data: string | Uint8Array) => print(Buffer.from(data).toString());
    const program = caller ? 'octo' : 'octopus';
    const call: Call = {
      ...SILENT,
      program,
      args,
      cwd,
      signal,
      out,
      ...(stdin !== undefined && { stdin: Buffer.from(stdin) }),
    };
    const known = { workspace: canvas.workspace(job.workspace), cards: new Map(cards) };
    return this.#admit(call, parse(this.table, args, program), { caller }, known);
  }

  #workspace(call: Call, { command, words }: Parsed, { caller, origin }: Identity): Workspace {
    const { canvas } = this.core;
    const [named] = words.workspace ?? [];
    if (caller && named) throw new Failure('refused', 'A card reaches only its own workspace. Leave out -w.');
    const own = canvas.locate((caller ?? origin)?.id ?? '')?.workspace;
    if (own && !named) return own;
    const dir = fs.existsSync(call.cwd) ? fs.realpathSync.native(call.cwd) : call.cwd;
    return named ? canvas.workspaceNamed(named, command.makesWorkspace ? dir : undefined) : canvas.workspaceAt(dir);
  }

  async #needs({ command, input, context }: Admitted): Promise<Need[]> {
    const { caller, canvas, settings, approver } = context;
    if (!caller || !command.needs) return [];
    const needs = await command.needs(input, { ...context, caller });
    return approver.sift(caller, applyLocks(canvas, caller.id, needs, settings.phrases(context.workspace)));
  }

  async #submit({ command, input, context, cards }: Admitted, needs: Need[]): Promise<Exit> {
    const { call, caller, workspace, jobs } = context;
    const stdin = typeof call.stdin === 'string' ? undefined : call.stdin.toString();
    const facts = await command.job?.describe(input, context);
    const { shell, endsWithCall, summary = `octo ${call.args.join(' ')}` } = facts ?? {};
    const fields = {
      workspace: workspace.id,
      caller: caller?.id ?? null,
      call: { args: [...call.args], cwd: call.cwd, stdin, cards: [...cards] },
      summary: oneLine(summary.slice(0, 300)),
      shell,
      needs,
    };
    const how = {
      timeoutMs: input.timeout as number | undefined,
      isOwnCall: true,
      shellId: shell,
      isProgram: !!facts && !facts.printsJson,
      endsWithCall,
    };
    return followJob(context, how, (watch) => jobs.submit(fields, watch));
  }
}

// `octopus team run`: the usual server on a private state folder, which lives in this process and ends with it.
import fs from 'node:fs';
import { parse, readInput } from '../../bridge/parse.ts';
import { exitCodeOfSignal, exitCodeOf, Failure, messageOf } from '../../core/failure.ts';
import { dotEnvOf, dotEnvWords } from '../../core/files/dot-env.ts';
import { typedPath, upToGitRoot } from '../../core/files/paths.ts';
import type { Home } from '../../core/home.ts';
import { LocalMachine } from '../../core/machines/local.ts';
import type { Environment } from '../../core/machines/machine.ts';
import { loadTeam } from '../../core/teams/load.ts';
import { jsonLine, logLine, tallyOf, type TeamEvent } from '../../core/teams/progress.ts';
import { prepareFolder } from '../../core/teams/report/folder.ts';
import { Secrets } from '../../core/teams/secrets.ts';
import { startServer } from '../../server.ts';
import { TABLE } from '../../table.ts';
import { HeadlessRun } from './headless-run.ts';
import { makeRunHome, newRunId } from './homes.ts';
import { clearLeftovers } from './leftovers.ts';

interface Input {
  readonly file: string;
  readonly set: [string, string][];
  readonly report: string | undefined;
  readonly strict: boolean;
}

function readArguments(args: readonly string[]): Input & { json: boolean } {
  const parsed = parse(TABLE, args, 'octopus');
  if (parsed.words.workspace) throw new Failure('usage', 'A run has a workspace of its own. Leave out -w.');
  const input = readInput(
    parsed,
    { card: undefined as never, onlyCard: undefined as never, stdin: () => undefined },
    'octopus',
  );
  return { ...(input as unknown as Input), json: parsed.words.json !== undefined };
}

/** Aborts on a signal, or when nobody reads the log any more. Later signals must not cut the report short. */
function interruptions() {
  const controller = new AbortController();
  const stopped = { controller, exitCode: undefined as number | undefined };
  const stop = (signal: NodeJS.Signals) => {
    stopped.exitCode ??= exitCodeOfSignal(signal);
    controller.abort(`The run was stopped by ${signal}.`);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, stop);
  process.stdout.removeAllListeners('error').on('error', () => stop('SIGPIPE'));
  return stopped;
}

async function run(own: Home, input: Input & { json: boolean }, secrets: Secrets): Promise<number> {
  const [dir, env, set] = [fs.realpathSync.native('.'), process.env as Environment, Object.fromEntries(input.set)];
  const inFiles = upToGitRoot(dir).flatMap((folder) => [dotEnvOf(folder), ...dotEnvWords(folder)]);
  for (const variables of [env, set, ...inFiles]) secrets.add(variables);
  const id = newRunId();
  const folder = input.report ? typedPath(input.report, dir, env.HOME) : own.path('reports', id);
  // Before the file is read, so that a bad one does not leave the last run's report standing.
  if (input.report) prepareFolder(folder);
  const team = await loadTeam(input.file, { dir, env, set, machine: new LocalMachine(), home: own });
  if (team.tasks.length === 0)
    throw new Failure('usage', `${team.file}:1: There are no "tasks" to run. "octopus team up" opens the cards.`);
  for (const card of team.cards) secrets.add(card.env ?? {});

  const stopped = interruptions();
  // Alerts would call the user's webhook, and have a model judge each turn.
  const server = await startServer(makeRunHome(own, id), { ...env, OCTOPUS_ALERTS: 'false' });
  if (!server) throw new Failure('failed', `another server holds the run ${id}.`);
  process.on('uncaughtException', server.core.journal.report);
  server.stopped.on(() => stopped.controller.abort('The run was stopped by "octopus stop".'));

  const tell = (event: TeamEvent) => console.log((input.json ? jsonLine : logLine)(secrets.maskAll(event)));
  try {
    tell({ type: 'started', run: id, team: team.name, tasks: team.tasks.length });
    for (const text of team.warnings) tell({ type: 'problem', text });
    await clearLeftovers(own, server.core.machine, (text) => tell({ type: 'problem', text }));
    const headless = new HeadlessRun(server.core, team, { id, env, folder, secrets, tell, services: server.services });
    const outcome = await headless.work({ signal: stopped.controller.signal, strict: input.strict });
    const { ok, exitCode, tasks } = await headless.finish(
      { ...outcome, exitCode: stopped.exitCode ?? outcome.exitCode },
      stopped.controller.signal,
    );
    tell({ type: 'finished', ok, exitCode, tally: tallyOf(tasks), report: folder });
    return exitCode;
  } finally {
    server.screens.detachAll('The run has ended.');
    await server.stop();
  }
}

export async function teamRun(own: Home, args: readonly string[]): Promise<number> {
  const secrets = new Secrets();
  try {
    return await run(own, readArguments(args), secrets);
  } catch (error) {
    console.error(`octopus: ${secrets.mask(messageOf(error))}`);
    return exitCodeOf(error);
  } finally {
    // Writes to a pipe are not all done at once, and the process is about to be ended.
    await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  }
}

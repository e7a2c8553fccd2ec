// `octopus demo`: a team of scripts at work on a private server, which lives in this process and ends with it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import tty from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import { parse } from '../../bridge/parse.ts';
import type { Layout } from '../../core/canvas/model.ts';
import { randomId } from '../../core/canvas/names.ts';
import { exitCodeOfSignal, Failure, hasCode } from '../../core/failure.ts';
import { Home } from '../../core/home.ts';
import type { Environment } from '../../core/machines/machine.ts';
import { approvalText } from '../../core/operations/job.ts';
import { shellWord } from '../../core/text.ts';
import { startServer, type Server } from '../../server.ts';
import { TABLE } from '../../table.ts';
import { toggleMap } from '../../tui/map/page.ts';
import { attach } from '../attach.ts';
import { AGENT_SCRIPTS, PROJECT_FILES } from './project.ts';

const TASK = 'An empty cart breaks total(). Fix it.';
const HEADLESS_TIMEOUT_S = 60;
const A_DAY_S = 86_400;
const LAST_LOOK_MS = 2000;

type Command = (...args: string[]) => Promise<unknown>;

function makeProject(root: string, dir: string, env: Environment): void {
  fs.mkdirSync(dir);
  for (const [name, text] of Object.entries(PROJECT_FILES)) fs.writeFileSync(path.join(dir, name), text);
  for (const [name, text] of Object.entries(AGENT_SCRIPTS)) fs.writeFileSync(path.join(root, `${name}.sh`), text);
  fs.writeFileSync(path.join(root, '.profile'), `PS1='$ '\nPATH=${shellWord(env.PATH ?? '')}\n`);
  fs.writeFileSync(path.join(root, '.gitconfig'), '[user]\nname = Octopus demo\nemail = demo@example.invalid\n');
  try {
    for (const args of ['init -q -b main', 'add .', 'commit -qm Start']) {
      execFileSync('git', args.split(' '), { cwd: dir, env, stdio: 'pipe' });
    }
  } catch (error) {
    throw hasCode(error, 'ENOENT') ? new Failure('failed', 'the demo needs git. Install it, then try again.') : error;
  }
}

async function makeTeam({ core }: Server, dir: string, command: Command): Promise<void> {
  for (const name of ['Lead', 'Dev']) await command('new', 'agent', name, '--command', `sh ../${name}.sh`);
  for (const name of ['Tests', 'Release']) await command('new', 'shell', name);
  await command('new', 'note', 'Plan');
  await command('lock', 'Tests', 'free');
  for (const cable of ['Lead Dev', 'Lead Plan', 'Lead Release', 'Dev Tests', 'Dev Plan'])
    await command('connect', ...cable.split(' '));

  await core.canvas.edit(core.canvas.workspaceAt(dir), (workspace) => {
    const pane = (name: string): Layout => ({ card: workspace.cards.find((card) => card.name === name)?.id ?? '' });
    const column = (top: string, bottom: string): Layout => ({
      direction: 'column',
      ratio: 0.62,
      first: pane(top),
      second: pane(bottom),
    });
    const layout: Layout = {
      direction: 'row',
      ratio: 0.5,
      first: column('Lead', 'Plan'),
      second: column('Dev', 'Tests'),
    };
    return {
      ...workspace,
      tabs: [
        { id: randomId(), layout },
        { id: randomId(), layout: pane('Release') },
      ],
    };
  });
}

/** Prints what the agents print, and approves in the user's place. Succeeds only if the fix is really committed. */
async function runHeadless({ core }: Server, dir: string, env: Environment, command: Command): Promise<number> {
  console.log('Octopus demo: two script agents (no model, key or network) in a scratch repository.\n');
  const log = (name: string, line: string) => console.log(`${name.padEnd(5)}│ ${line}`);
  for (const { id, name } of core.canvas.workspaceAt(dir).cards.filter(({ kind }) => kind === 'agent')) {
    let rest = '';
    core.cards.program(id)?.terminal.output.on((text) => {
      const lines = (rest + text).split('\r\n');
      rest = lines.pop() ?? '';
      for (const line of lines) log(name, stripVTControlCharacters(line.replace(/\x1b\].*?\x1b\\/g, '')));
    });
  }
  const showMap = async () => console.log(`\n${((await command('map')) as { text: string }).text}\n`);
  const answered = new Set<number>();
  core.jobs.changed.on(() => {
    for (const job of core.jobs.approvals().filter(({ id }) => !answered.has(id))) {
      answered.add(job.id);
      log('You', `approve: ${approvalText(job)}`);
      void showMap()
        .then(() => command('approve', String(job.id)))
        .catch(core.journal.report);
    }
  });
  await command('ask', 'Lead', TASK, `--timeout=${HEADLESS_TIMEOUT_S}`);
  const proof = 'node test.mjs && git diff --quiet HEAD && git log -1 --format="Committed: %s"';
  console.log(
    `\nChecked:\n${stripVTControlCharacters(execFileSync('/bin/sh', ['-c', proof], { cwd: dir, env, encoding: 'utf8' })).trim()}`,
  );
  return 0;
}

function endOnMap({ screens }: Server): void {
  const show = () => {
    for (const view of screens.views.filter(({ dialog, mode }) => !dialog && !mode)) toggleMap(view);
  };
  setTimeout(show, LAST_LOOK_MS).unref();
}

export async function demo(args: readonly string[]): Promise<number> {
  const isHeadless = parse(TABLE, args, 'octopus').words.headless !== undefined;
  if (!isHeadless && !(tty.isatty(0) && tty.isatty(1))) {
    throw new Failure('failed', 'the demo needs a terminal. Without one, use: octopus demo --headless');
  }
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'octopus-demo-')));
  process.on('exit', () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const [dir, home] = [path.join(root, 'demo'), new Home(path.join(root, '.octopus'))];
  const server = await startServer(home, { OCTOPUS_LEADER: process.env.OCTOPUS_LEADER });
  if (!server) throw new Failure('failed', `another server holds ${home.root}.`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => void server.stop().then(() => process.exit(exitCodeOfSignal(signal))));
  }
  const leader = server.core.settings.values.leader.replace('C-', 'Ctrl+');
  const env = {
    HOME: root,
    PATH: `${path.dirname(process.execPath)}:${process.env.PATH}`,
    LANG: process.env.LANG ?? 'C.UTF-8',
    SHELL: '/bin/sh',
    DEMO_PAUSE: isHeadless ? '0' : '0.6',
    DEMO_FAREWELL: isHeadless ? 'Done.' : `${leader} then: m map, ? keys, d leave.`,
  };
  const command: Command = (...line) =>
    server.gate.asUser(line, { workspace: server.core.canvas.workspaceAt(dir), cwd: dir, env });
  try {
    makeProject(root, dir, env);
    await makeTeam(server, dir, command);
    if (isHeadless) return await runHeadless(server, dir, env, command);
    command('ask', 'Lead', TASK, `--timeout=${A_DAY_S}`).then(
      () => endOnMap(server),
      () => {},
    );
    server.screens.farewell = 'The demo has ended, and left nothing behind. "octopus" opens your own workspace.';
    return await attach(home, ['-w', 'demo']);
  } finally {
    await server.stop();
  }
}

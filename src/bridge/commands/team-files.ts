// Team files at the desk. `team run` is in team-run.ts.
import { tabOf } from '../../core/canvas/tabs.ts';
import { offerSshAgent } from '../../core/cards/environment.ts';
import { Failure } from '../../core/failure.ts';
import { LocalMachine } from '../../core/machines/local.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { environmentOf } from '../call.ts';
import { pathOf } from '../caller-files.ts';
import { defineCommand, defineLocalCommand, type LocalContext } from '../command.ts';
import { columns, complain } from '../output.ts';
import { flag, many, value, word } from '../params.ts';

/** Gives `[name, value]` pairs. */
export const setOption = many(
  value('NAME=VALUE', (given, where): [string, string] => {
    const at = given.indexOf('=');
    if (at < 1) throw new Failure('usage', `${where} must be like issue=42, not "${given}".`);
    return [given.slice(0, at), given.slice(at + 1)];
  }),
  { about: 'Set a variable of the file' },
);

async function load(file: string, set: [string, string][], { call, home, running }: LocalContext) {
  const env = environmentOf(call);
  const { loadTeam } = await import('../../core/teams/load.ts');
  const machine = running?.machine ?? new LocalMachine();
  const team = await loadTeam(file, { dir: call.cwd, env, set: Object.fromEntries(set), machine, home });
  for (const warning of team.warnings) complain(call, warning);
  return team;
}

const check = defineLocalCommand({
  name: 'team check',
  summary: 'Look for mistakes in a team file, and say what it would start',
  details: 'Nothing is started. Each mistake is given as `file:line: cause`, and the exit code is then 2.',
  callers: 'user',
  args: { file: word('FILE') },
  options: { set: setOption },
  async local({ file, set }, context) {
    const team = await load(file, set, context);
    return (await import('../../core/teams/outline.ts')).outlineOf(team, environmentOf(context.call));
  },
  print({ file, cards, cables, tasks }) {
    const counts = [counted(cards.length, 'card'), counted(cables, 'cable'), counted(tasks.length, 'task')];
    const taskRows = tasks.map(({ id, to, needs, checks, criteria }) => [
      id,
      `to ${to}${needs.length > 0 ? `, after ${needs.join(', ')}` : ''}`,
      checks.map(oneLine).join('; ') || (criteria > 0 ? 'criteria only' : 'nothing to check: it will be unverified'),
    ]);
    const cardRows = cards.map(({ name, what, notes }) => [name, oneLine(what), oneLine(notes.join(', '))]);
    return [`${file} is valid: ${counts.join(', ')}.`, columns(cardRows, '  '), columns(taskRows, '  ')]
      .filter(Boolean)
      .join('\n\n');
  },
});

const up = defineCommand({
  name: 'team up',
  summary: "Open a team file's cards in this workspace",
  details:
    'A card that is up already is left as it is. In a terminal outside Octopus it then attaches. The file is run as a script would be, so read one from elsewhere first: `team check` says what it starts.',
  callers: 'user',
  makesWorkspace: true,
  args: { file: word('FILE') },
  options: {
    set: setOption,
    run: flag("Also give out the file's tasks. They go on in the background, and approvals come to you"),
    detach: flag('Do not attach'),
  },
  async run({ file, set, run }, context) {
    const { workspace, canvas, call, home, journal } = context;
    const team = await load(file, set, { ...context, running: context });
    if (run && team.tasks.length === 0) throw new Failure('usage', `${file} has no tasks to run.`);
    const env = context.launchEnv();
    offerSshAgent(home, env, 'command');
    const { buildTeam } = await import('../../core/teams/build.ts');
    const before = new Set(workspace.cards.map(({ id }) => id));
    const cards = await buildTeam(team, context, { workspace, env, signal: call.signal });
    if (run) (await import('../../core/teams/schedule.ts')).runTasks(team, context, cards).catch(journal.report);
    const made = [...cards.values()].map(({ id, name, kind }) => ({ id, name, kind, isNew: !before.has(id) }));
    const present = canvas.locate(made[0]?.id ?? '')?.workspace ?? workspace;
    const shown = made.find(({ id }) => tabOf(present, id));
    if (shown) canvas.focusAsked.emit(shown.id);
    return { name: team.name, workspace: present.name, cards: made, tasks: team.tasks.length, isRunning: run };
  },
  print({ name, workspace, cards, tasks, isRunning }) {
    const kept = cards.filter(({ isNew }) => !isNew).length;
    const work = isRunning
      ? `Started its ${counted(tasks, 'task')}. The Agent team view and "octopus subagents list" follow them.`
      : `To start its ${counted(tasks, 'task')}, give --run.`;
    const already = kept > 0 ? ` (${kept} already there)` : '';
    const headline = `${quoted(name)} is up in the workspace ${quoted(workspace)}: ${counted(cards.length, 'card')}`;
    return `${headline}${already}.${tasks > 0 ? `\n${work}` : ''}`;
  },
});

const save = defineCommand({
  name: 'team save',
  summary: 'Write this workspace as a team file',
  details:
    'A team file that is there keeps its tasks, limits and variables. A secret is written as `${NAME}`, for the environment to fill.',
  callers: 'user',
  args: { file: word('FILE') },
  async run({ file }, context) {
    const saving = { core: context, workspace: context.workspace, dir: context.call.cwd, env: context.launchEnv() };
    return (await import('../../core/teams/save.ts')).saveTeam(pathOf({ typed: file }, context), saving);
  },
  print: ({ file, cards, cables, variables }) =>
    `Saved ${counted(cards, 'card')} and ${counted(cables, 'cable')} in ${file}.` +
    (variables.length > 0 ? `\nSecrets were left out. "team up" takes them from: ${variables.join(', ')}.` : ''),
});

export const teamFileCommands = [check, up, save];

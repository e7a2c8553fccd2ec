// Reads a team file and finds all that is wrong with it, before anything starts.
import path from 'node:path';
import { checkAgent } from '../agents/drivers.ts';
import { MOST_CARDS } from '../canvas/edits.ts';
import { checkedName, didYouMean, nameFrom, nameKey } from '../canvas/names.ts';
import { cardEnvironment, inheritable } from '../cards/environment.ts';
import { messageOf } from '../failure.ts';
import { typedPath } from '../files/paths.ts';
import { checkEnforceable } from '../runs/limits.ts';
import { quoted } from '../text.ts';
import { PACKAGE_ROOT } from '../home.ts';
import { readArrangement } from './arrangement.ts';
import { readCard } from './cards.ts';
import { finder } from './names.ts';
import { TEAM_FILE, VARIABLES, type TeamEntry } from './schema.ts';
import { parseNodes, Problems, readTeamText } from './source.ts';
import { readTasks } from './tasks.ts';
import type { Team, TeamCard, TeamSetting } from './team.ts';
import { Variables } from './variables.ts';

function readEntry(text: string, variables: Variables, problems: Problems): TeamEntry {
  const entry = problems.attempt(1, () => {
    const root = parseNodes(text);
    const reading = { what: 'The file', problems, fill: variables.text };
    // First, since any other value may use them.
    const vars = root.type === 'map' ? root.entries.find(({ key }) => nameKey(key) === 'vars') : undefined;
    for (const { name, value } of vars ? VARIABLES.read(vars.value, { ...reading, what: '"vars"' }) : [])
      variables.offerDefault(name, value);
    return TEAM_FILE.read(root, reading);
  });
  problems.throwIfAny();
  return entry!;
}

/** Why a card's program could not start, if it could not. Cards that are alike share one search. */
function programChecker({ machine, home, env: given }: TeamSetting) {
  const answers = new Map<string, Promise<string | undefined>>();
  return async ({ fields, env: own }: TeamCard): Promise<string | undefined> => {
    if (fields.kind !== 'agent' && (fields.kind !== 'shell' || !fields.command)) return undefined;
    if (fields.machine !== undefined) return undefined;
    const spec = fields.kind === 'agent' ? fields.agent : { driver: 'command', command: fields.command, args: [] };
    const env = inheritable({ ...given, ...own });
    // No server may have put `octo` in this home yet.
    const PATH = `${cardEnvironment(env, '', home).PATH}:${path.join(PACKAGE_ROOT, 'bin')}`;
    const key = JSON.stringify([spec.driver, spec.command?.trim().split(/\s/, 1), PATH, fields.dir]);
    const look = () => checkAgent(spec, machine, { ...env, PATH }, fields.dir).then(() => undefined, messageOf);
    return answers.get(key) ?? answers.set(key, look()).get(key);
  };
}

function checkCostLimit({ limits: { cost, tokens }, cards, tasks }: Team): void {
  const workers = new Set(tasks.map(({ to }) => to));
  const limits = { costUsd: cost, tokens };
  for (const { name, fields } of cards)
    if (fields.kind === 'agent' && workers.has(name))
      checkEnforceable(limits, { ...fields.agent, isChat: true }, quoted(name));
}

/** Throws a usage Failure that has a `file:line: cause` line for each mistake. */
export async function loadTeam(file: string, setting: TeamSetting): Promise<Team> {
  const { dir, env, set } = setting;
  const absolute = typedPath(file, dir, env.HOME);
  const problems = new Problems(file);
  const variables = new Variables(set, env, path.dirname(absolute));
  const entry = readEntry(readTeamText(absolute), variables, problems);

  const entries = (entry.cards ?? []).map((card) => ({
    ...card,
    name: problems.attempt(card.line, () => checkedName(card.name)) ?? card.name,
  }));
  if (entries.length === 0 || entries.length > MOST_CARDS) {
    problems.add(entry.lines.cards ?? 1, `A team has from 1 to ${MOST_CARDS} cards, and this has ${entries.length}.`);
    problems.throwIfAny();
  }
  const warnings: string[] = [];
  const warn = (line: number, text: string) => void warnings.push(`${file}:${line}: ${text}`);
  const scope = { ...setting, warn, variables, problems, cardNamed: finder('card', entries) };
  const cards = entries.flatMap((card) => problems.attempt(card.line, () => readCard(card, scope)) ?? []);
  const { name } = entry;
  const team = {
    name: nameFrom((name && problems.attempt(name.line, () => variables.text(name))) ?? path.parse(file).name, 'team'),
    file,
    dir,
    cards,
    ...readArrangement(entry, scope),
    tasks: readTasks(entry.tasks ?? [], scope),
    limits: Object.fromEntries(Object.entries(entry.limits ?? {}).filter(([key]) => key !== 'lines')),
    warnings,
  };
  problems.attempt(entry.limits?.lines.cost ?? 1, () => checkCostLimit(team));
  problems.throwIfAny();

  for (const unused of Object.keys(set).filter((given) => !variables.used.has(given.normalize())))
    warnings.push(`${file} does not use --set ${unused}.${didYouMean(unused, [...variables.used])}`);

  const whyNotStarted = programChecker(setting);
  for (const card of cards) {
    const why = await whyNotStarted(card);
    const lines: Partial<Record<string, number>> = scope.cardNamed({ text: card.name, line: 0 }).value.lines;
    if (why) problems.add(lines.command ?? lines.agent ?? card.line, why);
  }
  problems.throwIfAny();
  return team;
}

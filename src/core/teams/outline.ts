// What a team would start, for someone to read before it does.
import { onMachine } from '../machines/link.ts';
import { LOCAL, type Environment } from '../machines/machine.ts';
import { Secrets } from './secrets.ts';
import type { Team, TeamCard } from './team.ts';
import { fillCommand } from './template.ts';

function whatOf({ fields }: TeamCard): string {
  if (fields.kind === 'shell') return fields.command ?? 'shell';
  if (fields.kind !== 'agent')
    return 'path' in fields ? `${fields.kind} ${fields.path}${onMachine(fields.machine ?? LOCAL)}` : fields.kind;
  const { command, driver, args, definition } = fields.agent;
  return [command ?? driver, ...args, ...(definition ? ['as', definition.name] : [])].join(' ');
}

function notesOf({ fields, lock, env = {}, hasWorktree, sharesDirOf }: TeamCard, team: Team): string[] {
  if (!('dir' in fields)) return [];
  const isAgentCli = fields.kind === 'agent' && !fields.agent.command;
  return [
    isAgentCli && (fields.agent.permissions ?? 'its own permissions'),
    fields.kind === 'agent' && fields.isMaestro && 'Maestro',
    fields.machine !== undefined && `on ${fields.machine}`,
    hasWorktree && 'worktree',
    sharesDirOf ? `in @${sharesDirOf}` : fields.dir !== team.dir && `in ${fields.dir}`,
    lock && `lock ${lock}`,
    ...Object.keys(env).map((name) => `sets ${name}`),
    ...(fields.allow ?? []).map((line) => `may ${line}`),
  ].filter((note) => typeof note === 'string');
}

export function outlineOf(team: Team, env: Environment) {
  const secrets = new Secrets();
  for (const one of [env, ...team.cards.map((card) => card.env ?? {})]) secrets.add(one);
  const results = new Map(team.tasks.map(({ id }) => [id, `<result of ${id}>`]));
  return secrets.maskAll({
    ok: true,
    file: team.file,
    name: team.name,
    cards: team.cards.map((card) => ({
      name: card.name,
      kind: card.fields.kind,
      what: whatOf(card),
      notes: notesOf(card, team),
    })),
    cables: team.cables.length,
    tasks: team.tasks.map(({ id, to, needs, checks, criteria }) => ({
      id,
      to,
      needs,
      checks: checks.map((check) => fillCommand(check, results)),
      criteria: criteria.length,
    })),
  });
}

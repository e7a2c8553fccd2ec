// Whether an agent's outside sessions reach a server, and if not, why.
import { messageOf } from '../../core/failure.ts';
import type { Check } from '../../core/doctor.ts';
import type { Home } from '../../core/home.ts';
import type { Environment } from '../../core/machines/machine.ts';
import { linkConfig } from './config.ts';
import { everyInstallation, type Installation, type Presence } from './install/installation.ts';
import { linkRequest, nameOf, refusalOf } from './request.ts';
import { spoolsIn } from './spool.ts';

const PROBE_MS = 5000;

interface ServerStatus {
  readonly url: string | null;
  readonly name: string;
  /** The home's own server not running is no problem: events wait for it. */
  readonly server: 'ok' | 'stopped' | 'failing';
  readonly problem: string | null;
  readonly notes: readonly string[];
}

async function serverStatus(home: Home, env: Environment, dir: string): Promise<ServerStatus> {
  let status: ServerStatus = { url: null, name: 'unknown', server: 'failing', problem: null, notes: [] };
  try {
    const target = linkConfig(home, env, dir);
    status = { ...status, url: target.url ?? null, name: nameOf(target), notes: target.notes };
    const answer = await linkRequest(target, 'GET', '/link/sessions', { silenceMs: PROBE_MS }).catch(
      (error: unknown) => (target.url ? Promise.reject(error as Error) : undefined),
    );
    if (!answer) return { ...status, server: 'stopped' };
    if (answer.status === 200 && Array.isArray(answer.json)) return { ...status, server: 'ok' };
    const remedy = answer.status === 401 ? ' To set a token: octopus configure --token -' : '';
    return { ...status, problem: refusalOf(target, answer).message + remedy };
  } catch (error) {
    return { ...status, problem: messageOf(error) };
  }
}

function openSessions(installation: Installation) {
  return installation.places
    .flatMap(spoolsIn)
    .filter(({ isOpen }) => isOpen)
    .map((spool) => {
      const { endedAt, problem = null } = spool.state;
      return { id: spool.session, ended: endedAt !== undefined, waitingEvents: spool.events().length, problem };
    });
}

function problemOf(installation: Installation, presence: Presence, feature: string): string | undefined {
  const install = `octopus ${installation.agent} ${feature} install`;
  if (presence === 'outdated')
    return `The ${feature} entries are not as this Octopus writes them. To mend them: ${install}`;
  const obstacle = feature === 'hooks' && presence === 'installed' && installation.obstacle;
  return obstacle ? `${installation.title} runs no hooks, because ${obstacle}.` : undefined;
}

export async function linkStatus(installation: Installation, home: Home, env: Environment, dir: string) {
  const [hooks, mcp] = [installation.presence('hooks'), installation.presence('mcp')];
  const { problem, ...server } = await serverStatus(home, env, dir);
  const problems = [problemOf(installation, hooks, 'hooks'), problemOf(installation, mcp, 'mcp'), problem];
  const { agent, folder } = installation;
  const sessions = openSessions(installation);
  return { agent, folder, hooks, mcp, ...server, problems: problems.flatMap((one) => one ?? []), sessions };
}

/** For `doctor`. Link is a choice, so nothing here is a failure. */
export async function linkChecks(home: Home, env: Environment, dir: string): Promise<Check[]> {
  const note = (found: string, remedy?: string): Check => ({ name: 'link', status: 'note', found, remedy });
  const checks = everyInstallation(home, env, dir).flatMap((installation): Check[] => {
    try {
      const features = (['hooks', 'mcp'] as const).map((name) => ({ name, presence: installation.presence(name) }));
      const present = features.filter(({ presence }) => presence !== 'absent');
      const found = `${installation.title}: ${present.map(({ name }) => name).join(' and ')} in ${installation.folder}`;
      const [problem] = present.flatMap(({ name, presence }) => problemOf(installation, presence, name) ?? []);
      return present.length === 0 ? [] : [problem ? note(found, problem) : { name: 'link', status: 'ok', found }];
    } catch (error) {
      return [note(messageOf(error).replace(' Nothing was changed.', ''), 'Correct that file.')];
    }
  });
  if (checks.length === 0)
    return [{ name: 'link', status: 'ok', found: 'off; "octopus claude hooks install" shows sessions from elsewhere' }];
  const { name, problem, notes } = await serverStatus(home, env, dir);
  const server: Check = problem
    ? note(`sessions do not reach ${name}`, problem)
    : { name: 'link', status: 'ok', found: `outside sessions go to ${name}` };
  return [...checks, server, ...notes.map((one) => note(one))];
}

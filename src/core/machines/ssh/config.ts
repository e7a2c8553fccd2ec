// A host's settings, as OpenSSH itself resolves them.
import { createHash } from 'node:crypto';
import os from 'node:os';
import { promisify } from 'node:util';
import { hasCode } from '../../failure.ts';
import { childProcess } from '../child-process.ts';
import type { Environment } from '../machine.ts';
import { lastWords, LinkProblem } from './problem.ts';

export interface Destination {
  readonly host: string;
  readonly user?: string;
  readonly port?: string;
  /** The hosts to go through, in place of those in the config. */
  readonly jumps?: string;
}

export type HostConfig = ReturnType<typeof interpret>;

/** Without the user's own, a silent link is given up after three of these. */
const ALIVE_SECONDS = 5;
const CONNECT_SECONDS = 15;

/** `[user@]host[:port]`. Names end up in a ProxyCommand, so none may hold what a shell or ssh would act on. */
export function parseDestination(text: string): Destination | undefined {
  const pattern = /^(?:ssh:\/\/)?(?:(\w[\w.@+-]*)@)?(?:([\p{L}\d_][\p{L}\w.+/=-]*)|\[([\w:.%]+)\])(?::(\d{1,5}))?$/u;
  const [, user, name, address, port] = pattern.exec(text) ?? [];
  const host = name ?? address;
  return host ? { host, user, port } : undefined;
}

export async function runTool(tool: string, args: string[], env: Environment): Promise<string> {
  try {
    return (await promisify(childProcess().execFile)(tool, args, { env, timeout: 30_000 })).stdout;
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    throw new LinkProblem(`${tool} is not installed on this machine.`, 'Install the OpenSSH client.', true);
  }
}

function interpret(alias: string, printed: string, env: Environment) {
  const lines = printed.split('\n').map((line) => /^(\S+) (.*)$/.exec(line) ?? []);
  const all = (key: string) => lines.flatMap(([, name, value = '']) => (name === key ? value : []));
  const one = (key: string) => all(key).find((value) => value !== 'none');
  const isOn = (key: string) => !['no', 'false', undefined].includes(one(key));
  const [host = alias, user = '', port = '22'] = [one('hostname'), one('user'), one('port')];
  // Like ssh, this goes by the account's home and not by $HOME.
  const { homedir, username, uid } = os.userInfo();
  const tokens: Record<string, string> = {
    '%': '%',
    C: createHash('sha1').update(`${os.hostname()}${host}${port}${user}`).digest('hex'),
    d: homedir,
    h: host,
    i: String(uid),
    k: one('hostkeyalias') ?? alias,
    L: os.hostname().replace(/\..*/, ''),
    l: os.hostname(),
    n: alias,
    p: port,
    r: user,
    u: username,
  };
  const fill = (text: string) => text.replace(/%(.)/g, (token, letter: string) => tokens[letter] ?? token);
  const file = (text: string) =>
    fill(text.replace(/^~(?=\/)/, '%d')).replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? '');
  const files = (key: string) => (one(key)?.split(/ (?=[/~%])/) ?? []).map(file);
  const socket = (value = 'SSH_AUTH_SOCK') =>
    /^(SSH_AUTH_SOCK|\$\w+)$/.test(value) ? env[value.replace('$', '')] : file(value);
  const agent = all('identityagent')[0] === 'none' ? undefined : socket(one('identityagent'));
  const methods = {
    publickey: isOn('pubkeyauthentication'),
    'keyboard-interactive': isOn('kbdinteractiveauthentication') || isOn('challengeresponseauthentication'),
    password: isOn('passwordauthentication'),
  };
  const proxyCommand = one('proxycommand');
  return {
    alias,
    host,
    user,
    port: Number(port),
    family: { inet: 4, inet6: 6 }[one('addressfamily') ?? ''],
    proxyJump: one('proxyjump'),
    proxyCommand: proxyCommand && fill(proxyCommand),
    identities: all('identityfile')
      .filter((value) => value !== 'none')
      .map(file),
    isIdentitiesOnly: isOn('identitiesonly'),
    agent,
    forwardedAgent:
      one('forwardagent') === 'yes' ? agent : isOn('forwardagent') ? socket(one('forwardagent')) : undefined,
    methods: (one('preferredauthentications')?.split(',') ?? Object.keys(methods)).filter(
      (method): method is keyof typeof methods => methods[method as keyof typeof methods],
    ),
    isBatch: isOn('batchmode'),
    tries: Number(one('numberofpasswordprompts') ?? 3),
    /** What known_hosts calls it. */
    keyName: one('hostkeyalias') ?? (port === '22' ? host : `[${host}]:${port}`),
    userKnownHosts: files('userknownhostsfile'),
    globalKnownHosts: files('globalknownhostsfile'),
    hashesKnownHosts: isOn('hashknownhosts'),
    newKeys: ({ ask: 'ask', true: 'refuse' } as const)[one('stricthostkeychecking') ?? 'ask'] ?? ('accept' as const),
    hostKeyAlgorithms: one('hostkeyalgorithms')?.split(',') ?? [],
    compresses: isOn('compression'),
    connectMs: 1000 * (Number(one('connecttimeout')) || CONNECT_SECONDS),
    aliveMs: 1000 * (Number(one('serveraliveinterval')) || ALIVE_SECONDS),
    aliveCount: Number(one('serveralivecountmax')) || 3,
  };
}

export async function resolveHost({ host, user, port, jumps }: Destination, env: Environment): Promise<HostConfig> {
  const options = Object.entries({ '-F': env.OCTOPUS_SSH_CONFIG, '-l': user, '-p': port, '-J': jumps });
  const args = ['-G', '-T', ...options.flatMap(([flag, value]) => (value ? [flag, value] : [])), '--', host];
  const printed = await runTool('ssh', args, env).catch((error: Error & { stderr?: string }) => {
    if (error instanceof LinkProblem) throw error;
    const reason = `ssh cannot work out the settings for ${host}: ${lastWords(error.stderr || error.message)}.`;
    throw new LinkProblem(reason, 'Mend your ssh config, then reconnect.', true);
  });
  return interpret(host, printed, env);
}

/** More hops than this mean that the config goes round in a circle. */
const MOST_HOPS = 10;

/** The hosts on the way, and the destination last. */
export async function resolveRoute(destination: Destination, env: Environment): Promise<HostConfig[]> {
  const route = [await resolveHost(destination, env)];
  for (let jumps; (jumps = route[0]?.proxyJump?.split(','));) {
    const last = parseDestination(jumps.pop() ?? '');
    if (!last || route.length > MOST_HOPS) {
      const fault = last ? `has over ${MOST_HOPS} jumps, or goes round in a circle` : 'is not a host';
      const reason = `The ProxyJump of ${destination.host} ${fault}.`;
      throw new LinkProblem(reason, 'Mend your ssh config, then reconnect.', true);
    }
    route.unshift(await resolveHost({ ...last, jumps: jumps.join(',') }, env));
  }
  return route;
}

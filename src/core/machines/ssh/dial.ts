// One logged-in connection, through whatever proxies and jump hosts lie on the way.
import { setMaxListeners } from 'node:events';
import net from 'node:net';
import { Duplex } from 'node:stream';
import type { Client, ConnectConfig, ServerHostKeyAlgorithm } from 'ssh2';
import { childProcess } from '../child-process.ts';
import type { Environment } from '../machine.ts';
import type { HostConfig } from './config.ts';
import { checkHostKey, hostKeyOrder, knownKeys } from './known-hosts.ts';
import { loadSsh2 } from './load.ts';
import { Login, type Unlocked } from './login.ts';
import { dropped, lastWords, LinkProblem, problemOf } from './problem.ts';
import type { Ask, Prompter } from './question.ts';

export interface Dialling {
  readonly env: Environment;
  readonly unlocked: Unlocked;
  readonly prompter?: Prompter;
  /** Ends the connection, at any stage. */
  readonly signal: AbortSignal;
}

export interface Connection {
  readonly client: Client;
  /** Aborts with a `LinkProblem` when the connection has ended. */
  readonly ended: AbortSignal;
  readonly banner: string;
  readonly config: HostConfig;
}

/** An agent or a ProxyCommand may be waiting for the user in a window of its own. */
const LOGIN_MS = 60_000;

function throughCommand({ proxyCommand = '', alias }: HostConfig, env: Environment, life: AbortController): Duplex {
  // In a session of its own it has no terminal to prompt on, and all that it starts can be ended together.
  const child = childProcess().spawn('/bin/sh', ['-c', `exec ${proxyCommand}`], { env, detached: true });
  let said = '';
  child.stderr.on('data', (chunk) => (said = (said + String(chunk)).slice(-1000)));
  const end = () => {
    const reason = `The ProxyCommand of ${alias} ended${said ? `: ${lastWords(said)}` : ''}.`;
    life.abort(new LinkProblem(reason, `Check that "ssh ${alias}" works.`));
  };
  child.on('error', end).on('close', end);
  life.signal.addEventListener('abort', () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM');
  });
  child.stdin.on('error', () => {});
  // Its end is left to `close`, which knows what the command said.
  const stream = new Duplex({
    read: () => child.stdout.resume(),
    write: (chunk, _, done) => child.stdin.write(chunk, () => done()),
  });
  child.stdout.on('data', (chunk) => stream.push(chunk) || child.stdout.pause());
  return stream;
}

const throughHost = (jump: Client, { host, port, alias }: HostConfig) =>
  new Promise<Duplex>((resolve, reject) => {
    jump.forwardOut('127.0.0.1', 0, host, port, (error, channel) => {
      if (!error) return resolve(channel);
      const reason = `The jump host cannot reach ${alias}: ${lastWords(error.message)}.`;
      reject(new LinkProblem(reason, `Check that ${alias} is up, and that the jump host has AllowTcpForwarding yes.`));
    });
  });

/** Any bytes count as a sign of life. ssh2 counts only answers to its probes, which wait behind a large transfer. */
function watchForSilence(socket: Duplex, { aliveMs, aliveCount, alias }: HostConfig, life: AbortController): void {
  let silences = 0;
  socket.on('data', () => (silences = 0));
  const timer = setInterval(
    () => ++silences > aliveCount && life.abort(dropped(alias, 'went silent')),
    aliveMs,
  ).unref();
  life.signal.addEventListener('abort', () => clearInterval(timer));
}

/** ssh2 writes a packet in three pieces, each of which would be a segment of its own, and wake the far side. */
function gatherWrites(socket: Duplex): void {
  // A jump host's channel would make a packet of each piece, which triples them at every jump.
  if (!socket._writev)
    socket._writev = (pieces, done) =>
      socket._write(Buffer.concat(pieces.map(({ chunk }) => chunk as Buffer)), 'binary', done);
  const write = socket.write.bind(socket);
  socket.write = (chunk: Buffer) => {
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    return write(chunk);
  };
}

async function logIn(config: HostConfig, jump: Client | undefined, dialling: Dialling, life: AbortController) {
  const { env, unlocked, prompter } = dialling;
  const { alias, host, port, family } = config;
  const fail = (error: unknown) => life.abort(problemOf(error, alias));
  let [isAsking, isReady, banner] = [false, false, ''];
  const late = new LinkProblem(`${alias} does not answer.`, 'Check that it is up, and your network or VPN.');
  const giveUpAfter = (ms: number) => setTimeout(() => isAsking || isReady || fail(late), ms);
  let deadline = giveUpAfter(config.proxyCommand ? Math.max(config.connectMs, LOGIN_MS) : config.connectMs);
  life.signal.addEventListener('abort', () => clearTimeout(deadline));
  const ask: Ask | undefined =
    prompter && !config.isBatch
      ? async (question) => {
          isAsking = true;
          const answer = await prompter(question, life.signal);
          isAsking = false;
          deadline.refresh();
          return answer;
        }
      : undefined;

  const known = await knownKeys(config, env);
  life.signal.throwIfAborted();
  // Without noDelay, each key would wait for the last one's acknowledgement.
  const direct = () => net.connect({ host, port, family, noDelay: true });
  const socket = jump
    ? await throughHost(jump, config)
    : config.proxyCommand
      ? throughCommand(config, env, life)
      : direct();
  gatherWrites(socket);
  const client = new (loadSsh2().Client)();
  life.signal.addEventListener('abort', () => {
    socket.destroy();
    // A channel of a dead jump host would never say so, and ssh2 would leave its callers waiting.
    if (jump) setImmediate(() => socket.emit('close'));
  });

  const login = new Login(config, unlocked, ask, fail);
  let trusted: Buffer | undefined;
  const settings: ConnectConfig = {
    sock: socket,
    username: config.user,
    agent: config.forwardedAgent,
    readyTimeout: 0,
    keepaliveInterval: config.aliveMs,
    keepaliveCountMax: Number.MAX_SAFE_INTEGER,
    algorithms: {
      serverHostKey: hostKeyOrder(config, known) as ServerHostKeyAlgorithm[],
      compress: config.compresses ? ['zlib@openssh.com', 'none'] : ['none', 'zlib@openssh.com'],
    },
    // It must return nothing: ssh2 would take a promise for a yes. It is asked again at each change of session keys.
    hostVerifier: (key: Buffer, verdict: (isTrusted: boolean) => void) => {
      if (trusted) return verdict(trusted.equals(key));
      checkHostKey(config, known, key, ask)
        .then(() => {
          trusted = key;
          clearTimeout(deadline);
          if (!life.signal.aborted) deadline = giveUpAfter(LOGIN_MS);
          if (!life.signal.aborted) verdict(true);
        }, fail)
        .catch(fail);
    },
    authHandler: (offered, wasPartial, attempt) => {
      login
        .next(offered, wasPartial)
        .then((method) => life.signal.aborted || attempt(method))
        .catch(fail);
    },
  };
  await new Promise<void>((resolve) => {
    client.on('banner', (text) => (banner = text)).on('ready', resolve);
    client.on('close', () => fail(isReady ? dropped(alias) : Object.assign(new Error(), { code: 'ECONNRESET' })));
    client.on('error', (error) => {
      // A key that the agent will not sign with is passed over.
      if (error.level === 'agent') return;
      fail(isReady ? dropped(alias) : /too many auth/i.test(error.message) ? login.refusal : error);
    });
    client.connect(settings);
  });
  isReady = true;
  clearTimeout(deadline);
  watchForSilence(socket, config, life);
  return { client, banner, config };
}

/** Rejects once the signal aborts, whatever becomes of the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export async function dial(route: readonly HostConfig[], dialling: Dialling): Promise<Connection> {
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  dialling.signal.throwIfAborted();
  dialling.signal.addEventListener('abort', () => life.abort(dialling.signal.reason), { signal: life.signal });
  let reached: Omit<Connection, 'ended'> | undefined;
  for (const config of route) {
    reached = await unlessAborted(logIn(config, reached?.client, dialling, life), life.signal).catch(
      (error: unknown) => {
        life.abort(problemOf(error, config.alias));
        throw life.signal.reason;
      },
    );
  }
  if (!reached) throw new Error('A route has at least its destination.');
  return { ...reached, ended: life.signal };
}

// One request to a Link server: the home's own over its socket, or a service over the network.
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { fieldsOf, stringOf } from '../../core/agents/json.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import { LINK_PROTOCOL, PROTOCOL_HEADER } from '../../core/sessions/wire.ts';
import { oneLine } from '../../core/text.ts';
import { connectTo } from '../socket.ts';
import type { LinkTarget } from './config.ts';

const SILENCE_MS = 30_000;
/** Less than the server keeps it. */
const KEPT_IDLE_MS = 4000;
const ANSWER_BYTES = 64 * 1024 * 1024;
const LONGEST_REFUSAL = 500;

export interface LinkRequest {
  /** Bytes go as they are, anything else as JSON. */
  readonly body?: unknown;
  readonly type?: string;
  /** In place of the target's token. */
  readonly bearer?: string;
  readonly signal?: AbortSignal;
  /** How long the server may say nothing; 0 is for ever. */
  readonly silenceMs?: number;
}

export interface LinkAnswer {
  readonly status: number;
  readonly text: string;
  /** Undefined if the text is not JSON. */
  readonly json: unknown;
}

/** A process reads what it trusts only as it starts, so another try would go the same way. */
export class BadCertificate extends Failure {}

export const nameOf = ({ url }: LinkTarget): string => url ?? 'your own Octopus';

/** Fails for a URL that tokens, passwords and transcripts would reach in the clear. */
export function checkPrivate(url: string): void {
  const { protocol, hostname } = new URL(url);
  if (protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return;
  throw new Failure('refused', `${url} is plain http to another machine, so nothing is sent there. Use https.`);
}

/** Keeps the connection to a home's socket, as Node does one to a URL. A tail makes a request for each line. */
class SocketAgent extends http.Agent {
  override createConnection(
    { socketPath }: http.ClientRequestArgs,
    done: (error: Error | null, socket: Duplex) => void,
  ) {
    connectTo(socketPath!).then(
      (socket) => done(socket ? null : new Error('it is not running'), socket!),
      (error: Error) => done(error, undefined!),
    );
    return undefined;
  }
}
const socketAgent = new SocketAgent({ keepAlive: true, timeout: KEPT_IDLE_MS });

async function open({ home, url }: LinkTarget, route: string, options: http.RequestOptions) {
  if (!url) return http.request({ ...options, path: route, socketPath: home.socket, agent: socketAgent });
  return (url.startsWith('https:') ? (await import('node:https')).default : http).request(url + route, options);
}

async function read(response: http.IncomingMessage): Promise<LinkAnswer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > ANSWER_BYTES) throw new Error('its answer is too large');
    chunks.push(chunk);
  }
  const answer = { status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() };
  try {
    return { ...answer, json: JSON.parse(answer.text) };
  } catch {
    return { ...answer, json: undefined };
  }
}

/** Gives whatever answer comes, and follows no redirect. With no answer it fails as `unavailable`. */
export async function linkRequest(
  target: LinkTarget,
  method: string,
  route: string,
  { body, type, bearer = target.url && target.token, signal, silenceMs = SILENCE_MS }: LinkRequest = {},
): Promise<LinkAnswer> {
  if (target.url) checkPrivate(target.url);
  const isBytes = body instanceof Uint8Array;
  const headers = {
    [PROTOCOL_HEADER]: LINK_PROTOCOL,
    ...(bearer && { Authorization: `Bearer ${bearer}` }),
    ...(body !== undefined && { 'Content-Type': type ?? (isBytes ? 'application/octet-stream' : 'application/json') }),
  };
  try {
    const request = await open(target, route, { method, headers, signal, timeout: silenceMs });
    request.setTimeout(silenceMs, () => request.destroy(new Error(`no answer in ${silenceMs / 1000} s`)));
    return await new Promise<http.IncomingMessage>((resolve, reject) =>
      request
        .on('response', resolve)
        .on('error', reject)
        .end(isBytes ? body : JSON.stringify(body)),
    ).then(read);
  } catch (error) {
    const cause = error instanceof AggregateError ? (error.errors[0] as unknown) : error;
    const text = `Cannot reach ${nameOf(target)}: ${oneLine(messageOf(cause))}.`;
    if (!/CERT|UNABLE_TO_VERIFY/.test(String((cause as NodeJS.ErrnoException).code)))
      throw new Failure('unavailable', text);
    throw new BadCertificate('unavailable', `${text} To trust a certificate, name its file in NODE_EXTRA_CA_CERTS.`);
  }
}

/** Why an answer is no success, in the server's words if it gave any. */
export function refusalOf(target: LinkTarget, { status, json }: LinkAnswer): Failure {
  const said = oneLine(stringOf(fieldsOf(json).error) ?? '').slice(0, LONGEST_REFUSAL);
  const guess =
    status >= 300 && status < 400
      ? 'It redirects, and no redirect is followed. Configure the URL that it leads to.'
      : status === 404 && !target.url
        ? 'The running server is older than this client. To switch: octopus restart'
        : `It answered with status ${status}.`;
  return new Failure(status === 401 || status === 403 ? 'refused' : 'failed', `${nameOf(target)}: ${said || guess}`);
}

/** The JSON of a success; any other answer fails with the reason. */
export async function linkJson(...request: Parameters<typeof linkRequest>): Promise<unknown> {
  const answer = await linkRequest(...request);
  if (answer.status >= 300) throw refusalOf(request[0], answer);
  return answer.json;
}

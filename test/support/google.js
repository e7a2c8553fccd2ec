// The real gcloud, and a stand-in for Google on loopback: sign-in, and enough of Cloud Run.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

const folders = [path.resolve(import.meta.dirname, '../../.scratch/gcloud/bin'), ...process.env.PATH.split(':')];
export const GCLOUD = folders.map((folder) => path.join(folder, 'gcloud')).find((file) => fs.existsSync(file));

export const [ACCOUNT, CODE, TOKEN] = ['ana@example.invalid', '4/good-code', 'token-of-ana'];
const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function answer({ method, url, headers }, body) {
  if (url === '/token') {
    if (![CODE, null].includes(new URLSearchParams(body).get('code'))) return [400, { error: 'invalid_grant' }];
    const id_token = `${part({ alg: 'none' })}.${part({ email: ACCOUNT, exp: 2 ** 32 })}.`;
    return [200, { access_token: TOKEN, refresh_token: 'refresh', expires_in: 3600, token_type: 'Bearer', id_token }];
  }
  if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { error: { message: 'Who are you?' } }];
  if (/missing/.test(url)) return [404, { error: { code: 404, message: 'No such thing.' } }];
  if (method === 'GET' && /\/services\?/.test(url)) return [200, { items: [{ metadata: { name: 'web' } }] }];
  return [200, { name: url.replace(/^\/v1\/|\?.*/g, '') }];
}

/** Puts a `gcloud` that talks to it in `folder`. A request with `slow` in its address is answered at `release`. */
export async function startGoogle(folder) {
  const [requests, held] = [[], []];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (request.url !== '/token') requests.push(`${request.method} ${request.url.replace(/\?.*/, '')}`);
    if (request.url.includes('slow')) await new Promise((resolve) => held.push(resolve));
    const [status, data] = answer(request, body);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(data));
  });
  // As the proxy for all else, it lets nothing out.
  server.on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    https_proxy: url,
    OAUTHLIB_INSECURE_TRANSPORT: '1',
    OAUTHLIB_RELAX_TOKEN_SCOPE: '1',
    CLOUDSDK_AUTH_AUTH_HOST: `${url}/auth`,
    CLOUDSDK_AUTH_TOKEN_HOST: `${url}/token`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_RUN: `${url}/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB: `${url}/`,
  };
  const program = path.join(folder, 'gcloud');
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${value}\n`);
  fs.writeFileSync(program, `#!/bin/sh\n${exports.join('')}exec '${GCLOUD}' "$@"\n`, { mode: 0o755 });
  const release = () => held.splice(0).forEach((resolve) => resolve());
  return { url, program, requests, release, close: () => server.close().closeAllConnections() };
}

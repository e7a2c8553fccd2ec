// The entry of dist/service.cjs, a bundle of its own so that the server starts without it.
import type http from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { OpenRecords } from '../../core/core.ts';
import { Accounts } from './accounts.ts';
import { createApp, type Parts } from './app.ts';
import { endpointOf, type ServeOptions } from './endpoint.ts';
import type { Env } from './exchange.ts';
import { Guard } from './guard.ts';
import { listenOn, type Listening } from './network.ts';
import { paced } from './pace.ts';

export class Service {
  readonly app;
  /** For the requests that come by the home's own socket. */
  readonly onRequest = this.#listenerFor('socket');
  readonly #guard = new Guard(() => this.accounts.tokens);
  #accounts: Accounts | undefined;

  constructor(
    private readonly open: OpenRecords,
    private readonly parts: Parts,
  ) {
    this.app = createApp(parts, () => this.accounts, this.#guard);
  }

  /** A home whose sessions are all its owner's never needs them. */
  get accounts(): Accounts {
    if (this.#accounts) return this.#accounts;
    this.#accounts = new Accounts(this.open, this.parts.core.journal);
    this.#accounts.tokens.changed.on(this.#guard.review);
    return this.#accounts;
  }

  async listen(options: ServeOptions, cwd: string): Promise<Listening> {
    const endpoint = await endpointOf(options, cwd);
    const onRequest = this.#listenerFor(endpoint.isBehindProxy ? 'proxy' : 'network');
    // Opened here, so that stored accounts which cannot be read fail the command, and not each request.
    void this.accounts;
    const isUser = (request: http.IncomingMessage) => !!this.#guard.tokenOf(request);
    return listenOn(endpoint, paced(onRequest, isUser), this.parts.core.journal.report);
  }

  #listenerFor(via: Env['Bindings']['via']): http.RequestListener {
    const listener = getRequestListener((request, env) => this.app.fetch(request, { ...env, via }), {
      overrideGlobalObjects: false,
      hostname: 'localhost',
    });
    return (request, response) => void listener(request, response);
  }
}

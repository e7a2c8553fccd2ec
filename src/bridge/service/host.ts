// All that the server's own bundle holds of the service. The rest loads with its first request or command.
import type http from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { OpenRecords } from '../../core/core.ts';
import { Emitter, type Dispose } from '../../core/events.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import { UPGRADE_NOTICE } from '../../core/installation.ts';
import { LimitReached } from '../../core/sessions/session.ts';
import type { Refusal } from '../../core/sessions/wire.ts';
import type { Gate } from '../gate.ts';
import { Mcp } from '../mcp.ts';
import type { Parts } from './app.ts';
import type * as Bundle from './service.ts';

export class ServiceHost {
  readonly stopping = new Emitter();
  isStopping = false;
  #gate: Gate | undefined;
  #service: Bundle.Service | undefined;

  constructor(
    private readonly open: OpenRecords,
    private readonly parts: Omit<Parts, 'mcp' | 'LimitReached'>,
  ) {}

  get service(): Bundle.Service {
    if (this.#service) return this.#service;
    // The file on disk would be made for another server than this one.
    if (this.parts.core.installation.look()) throw new Failure('unavailable', UPGRADE_NOTICE);
    const { Service } = createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'dist/service.cjs')) as typeof Bundle;
    return (this.#service = new Service(this.open, { ...this.parts, mcp: new Mcp(this.#gate!), LimitReached }));
  }

  start(gate: Gate): Dispose {
    this.#gate = gate;
    return () => {
      this.isStopping = true;
      this.stopping.emit();
    };
  }

  /** For the home's own socket: takes the service's requests, and leaves the rest to `others`. */
  before(others: http.RequestListener): http.RequestListener {
    return (request, response) => {
      if (!/^\/(link|account)\//.test(request.url ?? '')) return others(request, response);
      try {
        this.service.onRequest(request, response);
      } catch (error) {
        response.writeHead(503).end(JSON.stringify({ error: messageOf(error) } satisfies Refusal));
      }
    };
  }
}

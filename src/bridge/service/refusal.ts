import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Failure } from '../../core/failure.ts';

/** A failure whose words may go to a caller on the network, with their HTTP status. */
export class Refused extends Failure {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super('failed', message);
  }
}

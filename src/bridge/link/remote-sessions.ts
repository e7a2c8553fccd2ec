// A token's own sessions, read from the service that the configuration names.
import type { Found, Shown } from '../../core/sessions/sessions.ts';
import type { SessionRow } from '../../core/sessions/session.ts';
import type { LinkTarget } from './config.ts';
import { linkJson } from './request.ts';

/** A search may go through gigabytes before it says anything. */
const SEARCH_MS = 10 * 60_000;

export function remoteSessions(target: LinkTarget) {
  const at = (id: string, rest = '') => `/link/sessions/${encodeURIComponent(id)}${rest}`;
  const get = <T>(route: string, silenceMs?: number) => linkJson(target, 'GET', route, { silenceMs }) as Promise<T>;
  return {
    list: () => get<SessionRow[]>('/link/sessions'),
    show: (_: string, id: string, { part, last }: { part: string; last: number }) =>
      get<Shown>(at(id, `?${String(new URLSearchParams({ part, last: String(last) }))}`)),
    async bytes(_: string, id: string, part: string, offset: number) {
      const { base64 } = await get<{ base64: string }>(at(id, `/bytes/${encodeURIComponent(part)}?offset=${offset}`));
      return Buffer.from(base64, 'base64');
    },
    search: (_: string | undefined, query: string) =>
      get<Found[]>(`/link/search?q=${encodeURIComponent(query)}`, SEARCH_MS),
    remove: (_: string, id: string) => linkJson(target, 'DELETE', at(id)),
  };
}

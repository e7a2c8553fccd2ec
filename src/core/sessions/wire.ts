// What Link's client and server say to each other, over the home's socket or the network. docs/service.md has the routes.

/** Apart from the package's version. It changes only when one side could no longer understand the other. */
export const LINK_PROTOCOL = 1;
export const PROTOCOL_HEADER = 'Octopus-Link';

export const LINK_AGENTS = ['claude', 'codex', 'deepseek'] as const;
export type LinkAgent = (typeof LINK_AGENTS)[number];

/** A session's own id, and the name of one of its transcripts. */
export const NATIVE_ID = /^\w[\w.-]{0,127}$/;
/** The session's own transcript. Those of its children go by their ids. */
export const MAIN_PART = 'main';

/** Of any request's body. */
export const BODY_BYTES = 1024 * 1024;
/** In one report. */
export const MOST_EVENTS = 200;
/** A tail reports at least this often while its agent lives, with no events if there are none. */
export const HEARTBEAT_MS = 10_000;

export interface LinkEvent {
  /** Never repeated in a session, so that an event that is sent twice counts once. */
  readonly id: string;
  /** When it happened, by the client's clock. */
  readonly at: number;
  /** A hook's payload. If the agent ends without a word, the tail makes a `SessionEnd` with the reason `gone`. */
  readonly hook: unknown;
}

/** The body of `POST /link/sessions/ID/events`. The first one makes the session. */
export interface Report {
  readonly agent: LinkAgent;
  readonly machine: string;
  readonly dir: string;
  readonly events: readonly LinkEvent[];
}

/** The answer to `GET`, `PUT` and `DELETE /link/sessions/ID/transcripts/PART`: how many of its bytes are on the server's disk. */
export interface Confirmed {
  readonly confirmed: number;
}

/** The body of every refusal. */
export interface Refusal {
  readonly error: string;
}

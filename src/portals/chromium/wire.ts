// What passes between the server and a browser's process, by Node's IPC. Buffers cross as they are.
import type { Failure } from '../../core/failure.ts';

export type Methods = Record<string, (...args: never[]) => unknown>;

export interface Start {
  readonly program: string;
  readonly profile: string;
}

export type ToBrowser =
  | { readonly type: 'start'; readonly start: Start }
  | { readonly type: 'call'; readonly id: number; readonly method: string; readonly args: readonly unknown[] }
  | { readonly type: 'abort'; readonly id: number };

export type FromBrowser<News> =
  | { readonly type: 'result'; readonly id: number; readonly value: unknown }
  | { readonly type: 'failure'; readonly id: number; readonly kind: Failure['kind']; readonly message: string }
  | { readonly type: 'unfit'; readonly message: string }
  | { readonly type: 'news'; readonly news: News };

/** Chromium may hold back a page's storage for a minute, so a sign-in is lost if it is killed before it has closed. */
export const CLOSE_MS = 12_000;

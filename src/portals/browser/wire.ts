// What the server and a profile's process (process/) say to each other.
import type { Viewport } from '../../core/web.ts';
import type { Item, Line, Writing } from './page-api.ts';

/** Goes with every call, so that a process which has just started can take up the portal where it was. */
export interface Seat {
  readonly id: string;
  readonly url?: string;
  readonly viewport?: string;
  readonly downloads: string;
  /** The SSH server whose loopback addresses its pages see. */
  readonly server?: string;
  /** A WhatsApp portal starts there, and no other may go there. */
  readonly whatsAppUrl: string;
  readonly isWhatsApp: boolean;
  /** Those that the user has typed in its profile, to be masked. */
  readonly passwords: readonly string[];
}

export interface Terms {
  /** As `Date.now` gives it. */
  readonly deadline: number;
  /** What a page's question gets. With none, it is cancelled. */
  readonly answer?: string;
}

export type News =
  | { readonly type: 'moved'; readonly id: string; readonly url: string; readonly title: string }
  | { readonly type: 'typed'; readonly passwords: readonly string[] }
  /** It comes with the socket of a page's connection. */
  | { readonly type: 'dial'; readonly server: string; readonly host: string; readonly port: number };

/** What every verb gives, besides its own result. `notes` is what else has happened, such as a dialog or a pop-up. */
export interface Standing {
  readonly url: string;
  readonly title: string;
  readonly notes: readonly string[];
}

export type Element = Omit<Item, 'id'> & { readonly ref: string };

export type PageLine = Line<Element> & { readonly depth?: number };

export const PERMISSIONS = ['camera', 'microphone', 'notifications'] as const;
export type Permission = (typeof PERMISSIONS)[number];

/** What the page waits for the user to answer. */
export type Question =
  | { readonly kind: 'alert' | 'confirm' | 'prompt'; readonly text: string; readonly value: string }
  | { readonly kind: 'file' };

export interface Wish {
  readonly form: 'picture' | 'lettered' | 'text';
  /** The `key` of the sight that the pane has. */
  readonly has?: string;
}

/** All that a pane shows. */
export interface Sight {
  readonly key: string;
  readonly url: string;
  readonly tabs: readonly { readonly title: string; readonly isCurrent: boolean }[];
  readonly allowed: readonly Permission[];
  readonly isLoading: boolean;
  /** The newest file that was downloaded since the browser started. */
  readonly downloaded?: string;
  readonly problem?: string;
  readonly question?: Question;
  /** It has a password field, and an agent's script may be listening. */
  readonly isOverheard: boolean;
  /** The dark modules of WhatsApp's sign-in code. */
  readonly qr?: readonly (readonly boolean[])[];
  readonly png?: Buffer;
  readonly writings?: readonly Writing[];
  readonly lines?: readonly PageLine[];
}

/** What the user does in the pane. */
export type Gesture =
  | { readonly type: 'down' | 'up' | 'move'; readonly x: number; readonly y: number; readonly clicks: number }
  | { readonly type: 'wheel'; readonly x: number; readonly y: number; readonly dx: number; readonly dy: number }
  | { readonly type: 'key' | 'text' | 'open'; readonly text: string }
  | { readonly type: 'click'; readonly ref: string }
  | { readonly type: 'choose'; readonly ref: string; readonly index: number }
  | { readonly type: 'answer'; readonly text: string | undefined }
  | { readonly type: 'tab'; readonly index: number }
  | { readonly type: 'fit'; readonly size: Viewport }
  | { readonly type: 'back' | 'forward' | 'reload' | 'close-tab' | 'copy' };

export interface Reaction {
  /** Chromium draws its list outside the page, so the pane offers one. */
  readonly select?: Element;
  readonly copied?: string;
}

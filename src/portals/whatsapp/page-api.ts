// All that Octopus asks of WhatsApp's page. page/main.ts answers it. Times are as `Date.now` gives them.
export interface Chat {
  readonly id: string;
  readonly name: string;
  readonly isGroup: boolean;
  /** A chat that the user has marked as unread counts one. */
  readonly unread: number;
  readonly isReadOnly: boolean;
  readonly at: number;
}

export interface Message {
  readonly id: string;
  readonly chatId: string;
  readonly chat: string;
  readonly from: string;
  readonly fromMe: boolean;
  readonly at: number;
  /** `text`, or WhatsApp's own word, such as `image`, `ptt` or `document`. */
  readonly type: string;
  readonly text: string;
  readonly replyTo?: string;
  readonly media?: { readonly mime: string; readonly name?: string; readonly size?: number };
}

export interface Group {
  readonly description: string;
  readonly members: readonly { readonly id: string; readonly name: string; readonly isAdmin: boolean }[];
}

export type Condition =
  | { readonly state: 'ready' | 'sign-in-needed' | 'loading' }
  | { readonly state: 'unsupported'; readonly missing: readonly string[] };

export interface Query {
  /** Without one, all chats. */
  readonly chatId?: string;
  readonly since?: number;
  readonly until?: number;
  /** A message's id. */
  readonly before?: string;
  readonly text?: string;
  readonly limit: number;
}

/** The newest that fit, oldest first. */
export interface Found {
  readonly messages: readonly Message[];
  readonly hasMore: boolean;
}

/** A place in what has come in since the page was loaded. */
export interface Cursor {
  readonly load: string;
  readonly count: number;
}

export interface Outgoing {
  readonly chatId: string;
  readonly text: string;
  readonly replyTo?: string;
  readonly file?: { readonly name: string; readonly base64: string };
}

export interface PageApi {
  condition(): Condition;
  /** What the QR code on the page says. */
  signInCode(): Promise<string | undefined>;
  chats(): Promise<Chat[]>;
  message(id: string): Promise<Message>;
  find(query: Query): Promise<Found>;
  around(id: string, limit: number): Promise<Found>;
  group(chatId: string): Promise<Group>;
  /** In base64. */
  media(id: string, mostBytes: number): Promise<string>;
  markRead(chatId: string): Promise<void>;
  /** Other people's messages after the cursor; with none, from now on. `missed` came too, but are no longer held. */
  arrivals(after: Cursor | undefined, waitMs: number): Promise<{ cursor: Cursor; messages: Message[]; missed: number }>;
  /** Gives the message's id, once WhatsApp's server has it. */
  send(outgoing: Outgoing): Promise<string>;
}

export const PAGE_GLOBAL = 'octopusWhatsApp';

/** For comparing without regard to case and accents. */
export const folded = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

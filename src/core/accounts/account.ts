// What is stored of the service's users. No password, token or invitation code is, only its hash.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';

const passwordHash = z.object({ N: z.int(), r: z.int(), p: z.int(), salt: z.string(), key: z.string() });

const user = z.object({
  id: z.string(),
  name: z.string(),
  /** Null once the user is removed. The name stays taken, since their sessions are stored under it. */
  password: z.nullable(passwordHash),
  createdAt: z.number(),
  /** Where they last signed in from. */
  addresses: z.array(z.string()),
});

/** An `api` token reaches its user's sessions and webchat. A `login` manages that user's API tokens, and nothing else. */
const token = z.object({
  id: z.string(),
  hash: z.string(),
  kind: z.enum(['api', 'login']),
  user: z.string(),
  name: z.string(),
  createdAt: z.number(),
  expiresAt: z.optional(z.number()),
});

const invitation = z.object({
  /** The hash of its code. */
  id: z.string(),
  expiresAt: z.number(),
  /** How its user reaches the service. */
  url: z.optional(z.string()),
  /** It is for this name alone, and replaces that user's password and tokens. */
  user: z.optional(z.string()),
});

export type PasswordHash = z.infer<typeof passwordHash>;
export type User = z.infer<typeof user>;
export type Token = z.infer<typeof token>;
export type Invitation = z.infer<typeof invitation>;

export const USER_FORMAT = { folder: 'users', version: 1, schema: user };
export const TOKEN_FORMAT = { folder: 'tokens', version: 1, schema: token };
export const INVITATION_FORMAT = { folder: 'invitations', version: 1, schema: invitation };

export const USERNAME = /^[a-z\d][a-z\d._-]{0,31}$/;
export const USERNAME_RULE = 'up to 32 letters, digits, dots, dashes or underscores, starting with a letter or digit';
export const PASSWORD_LENGTH = { least: 8, most: 256 };

/** Letter case and spaces around a name mean nothing. */
export const plainName = (name: string): string => name.trim().toLowerCase();

/** Tokens and codes are random and long, so a quick hash is enough for them. */
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** The name by which a token is listed and revoked. */
export const tokenIdOf = (secret: string): string => hashOf(secret).slice(0, 12);

// The answers of the account API.
export const login = z.object({ username: z.string(), login: z.string(), expiresAt: z.string() });
export const tokenRow = z.object({ id: z.string(), name: z.string(), createdAt: z.string() });
export const issuedToken = z.extend(tokenRow, { token: z.string() });

export type Login = z.infer<typeof login>;
export type TokenRow = z.infer<typeof tokenRow>;

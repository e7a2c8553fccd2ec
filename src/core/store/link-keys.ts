// `url` and `token` share config.toml with the settings, but are none: no list of settings may ever show the token.
import { Failure } from '../failure.ts';

export const LINK_KEYS = ['url', 'token'] as const;
export type LinkKey = (typeof LINK_KEYS)[number];
export type LinkValues = { [Key in LinkKey]?: string };

export const linkKeyNamed = (text: string): LinkKey | undefined => LINK_KEYS.find((key) => key === text.toLowerCase());

/** Empty is none. The message never quotes what was given, since a token may have been put in either place. */
export function linkValue(key: LinkKey, given: unknown): string {
  const text = typeof given === 'string' ? given.trim() : undefined;
  if (text === '') return text;
  if (key === 'token') {
    if (text && /^[!-~]{1,1024}$/.test(text)) return text;
    throw new Failure('usage', 'token must be one word of ASCII, as "octopus service token create" prints it.');
  }
  const url = text && /^https?:\/\/[^\s?#]+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && !url.username && !url.password) return url.href.replace(/\/+$/, '');
  throw new Failure('usage', 'url must be like https://octopus.example.com, with no password, "?" or "#" in it.');
}

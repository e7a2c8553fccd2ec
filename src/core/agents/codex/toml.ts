import { isFields } from '../json.ts';

/** An inline TOML value. JSON's strings are TOML's too, but for DEL and lone surrogates. */
export function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(',')}]`;
  if (typeof value === 'string') return JSON.stringify(value.replace(/[\x7f\p{Cs}]/gu, ''));
  if (!isFields(value)) return String(value);
  const entries = Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`);
  return `{${entries.join(',')}}`;
}

// A spooled hook's payload, made fit to send.
import fs from 'node:fs';
import { parse } from 'jsonc-parser';
import { unlessGone, type Spool } from '../../bridge/link/spool.ts';
import { fieldsOf, isFields, type Fields } from '../../core/agents/json.ts';
import type { LinkEvent } from '../../core/sessions/wire.ts';

/** The transcript has whatever is cut here. */
export const PAYLOAD_BYTES = 96 * 1024;
const MOST_DEPTH = 16;

export interface SpooledEvent extends LinkEvent {
  readonly hook: Fields;
}

function cut(value: unknown, longest: number, depth: number): unknown {
  if (typeof value === 'string') return value.length > longest ? `${value.slice(0, longest)}…` : value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth === 0) return '…';
  const entries = Object.entries(value)
    .slice(0, Math.max(32, longest / 32))
    .map(([key, item]) => [key.slice(0, longest), cut(item, longest, depth - 1)] as const);
  return isFields(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The hook keeps only the start of a huge payload, and this parser gives all that comes before the cut.
    return parse(text);
  }
}

export function payloadOf(text: string): Fields {
  try {
    const whole = fieldsOf(parsed(text));
    for (let longest = PAYLOAD_BYTES, depth = MOST_DEPTH; ; longest = Math.max(256, longest >> 1), depth--) {
      const hook = cut(whole, longest, depth);
      if (depth === 1 || Buffer.byteLength(JSON.stringify(hook)) <= PAYLOAD_BYTES) return hook as Fields;
    }
  } catch {
    // It is both cut short and nested deeper than the stack.
    return {};
  }
}

export const eventIn = (spool: Spool, name: string): SpooledEvent | undefined =>
  unlessGone(() => {
    const { mtimeMs, mtimeNs } = fs.statSync(spool.path(name), { bigint: true });
    const hook = payloadOf(fs.readFileSync(spool.path(name), 'utf8'));
    return { id: `${mtimeNs.toString(36)}-${name.replace('.event', '')}`, at: Number(mtimeMs), hook };
  });

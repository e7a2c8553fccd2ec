// What the readers of the agents' transcripts have in common.
import type { ToolEntry } from '../../agents/chat/transcript.ts';
import type { Entry } from '../../agents/conversation.ts';
import { fieldsOf, stringOf, type Fields } from '../../agents/json.ts';
import type { Ask, Signal } from '../../agents/signals.ts';

/** What a row says of the agent's state, where no hook does. */
export interface Sign {
  readonly turn?: string;
  /** By the client's clock. */
  readonly time?: number;
  /** `leaves` is a question that is still open when the turn has ended. */
  readonly signal: Extract<Signal, { kind: 'stop' | 'asks' | 'settled' }> | { kind: 'leaves'; ask: Ask };
}

/** Each row is read by itself, so that reading can start anywhere. */
export interface Reader {
  /** `call` gives the tool call with that id, or a stand-in if it lies before what was read. */
  entries(row: Fields, id: string, call: (id: string) => ToolEntry): Entry[];
  /** Only a line that has the mark is parsed for a sign. */
  readonly signs?: { readonly mark: RegExp; of(row: Fields): Sign | undefined };
}

export const answer = (id: string, text: string): Entry => ({ id, kind: 'answer', text, isStreaming: false });

export const remark = (id: string, text: string, isProblem = false): Entry => ({ id, kind: 'remark', text, isProblem });

export function fieldsIn(json: unknown): Fields {
  try {
    return fieldsOf(JSON.parse(stringOf(json) ?? ''));
  } catch {
    return {};
  }
}

export const timeOf = ({ timestamp }: Fields): number | undefined => Date.parse(stringOf(timestamp) ?? '') || undefined;

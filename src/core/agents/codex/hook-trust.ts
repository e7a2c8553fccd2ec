// Codex runs a hook only if its config has the digest of the hook's definition.
import { createHash } from 'node:crypto';

/** An event's name in digests and in their keys. */
export const hookKey = (event: string): string => event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();

export function hookDigest(event: string, { command, timeout }: { command: string; timeout: number }): string {
  const definition = { event_name: hookKey(event), hooks: [{ async: false, command, timeout, type: 'command' }] };
  return `sha256:${createHash('sha256').update(JSON.stringify(definition)).digest('hex')}`;
}

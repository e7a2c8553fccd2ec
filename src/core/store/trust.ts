import { createHash } from 'node:crypto';
import fs from 'node:fs';
import * as z from 'zod/mini';
import type { Home } from '../home.ts';
import type { Records } from './records.ts';

const trusted = z.object({ id: z.string(), file: z.string(), digest: z.string() });
export const TRUST_FORMAT = { folder: 'trust', version: 1, schema: trusted };

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex');

/** The project files that the user has trusted, each with the very text that it had then. */
export class Trust {
  constructor(private readonly records: Records<z.infer<typeof trusted>>) {}

  has(file: string, text: string): boolean {
    return this.records.get(digestOf(file))?.digest === digestOf(text);
  }

  grant(file: string, text: string): Promise<void> {
    return this.records.put({ id: digestOf(file), file, digest: digestOf(text) });
  }
}

/** As `Trust.has`, for a process other than the server, which alone may open the records. */
export function isTrustedOnDisk(home: Home, file: string, text: string): boolean {
  try {
    const stored = fs.readFileSync(home.path(TRUST_FORMAT.folder, `${digestOf(file)}.json`), 'utf8');
    return z.object({ data: trusted }).parse(JSON.parse(stored)).data.digest === digestOf(text);
  } catch {
    return false;
  }
}

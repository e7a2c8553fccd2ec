// What a profile keeps beside Chromium's own data. Chromium drops session cookies when it stops, and saves the others
// only now and then; either would sign the user out.
import fs from 'node:fs';
import path from 'node:path';
import type { BrowserContext, Cookie } from 'playwright-core';
import type { Permission } from '../wire.ts';

const SAVE_AFTER_MS = 500;
/** References are set aside in blocks, so that none is used twice even after a crash. */
const REF_BLOCK = 1000;

interface Kept {
  cookies: Cookie[];
  /** By origin. */
  allowed: Record<string, Permission[]>;
  refsUsed: number;
}

function read(file: string): Partial<Kept> {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as Kept;
  } catch {
    return {};
  }
}

export class Profile {
  readonly #file: string;
  readonly #kept: Kept;
  #lastRef: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    folder: string,
    private readonly context: BrowserContext,
  ) {
    this.#file = path.join(folder, 'octopus.json');
    this.#kept = { cookies: [], allowed: {}, refsUsed: 0, ...read(this.#file) };
    this.#lastRef = this.#kept.refsUsed;
  }

  async restore(): Promise<void> {
    // One that Chromium no longer takes must not cost the rest.
    const add = (cookies: Cookie[]) => this.context.addCookies(cookies);
    await add(this.#kept.cookies).catch(() => Promise.allSettled(this.#kept.cookies.map((one) => add([one]))));
    await this.#grant();
    this.context.on('response', () => (this.#timer ??= setTimeout(() => void this.#saveCookies(), SAVE_AFTER_MS)));
  }

  newRef(): string {
    if (++this.#lastRef > this.#kept.refsUsed) this.#write({ refsUsed: this.#lastRef + REF_BLOCK });
    return `e${this.#lastRef}`;
  }

  allowedAt(url: string): Permission[] {
    return (URL.canParse(url) && this.#kept.allowed[new URL(url).origin]) || [];
  }

  async allow(origin: string, permission: Permission, isAllowed: boolean): Promise<void> {
    const others = this.allowedAt(origin).filter((one) => one !== permission);
    this.#write({ allowed: { ...this.#kept.allowed, [origin]: isAllowed ? [...others, permission] : others } });
    await this.#grant();
  }

  async close(): Promise<void> {
    this.#write({ refsUsed: this.#lastRef, cookies: await this.context.cookies() });
  }

  async #grant(): Promise<void> {
    await this.context.clearPermissions();
    for (const [origin, allowed] of Object.entries(this.#kept.allowed))
      await this.context.grantPermissions(allowed, { origin });
  }

  async #saveCookies(): Promise<void> {
    this.#timer = undefined;
    const cookies = await this.context.cookies();
    if (JSON.stringify(cookies) !== JSON.stringify(this.#kept.cookies)) this.#write({ cookies });
  }

  #write(change: Partial<Kept>): void {
    fs.writeFileSync(`${this.#file}.new`, JSON.stringify(Object.assign(this.#kept, change)), { mode: 0o600 });
    fs.renameSync(`${this.#file}.new`, this.#file);
  }
}

// What a portal's pages have logged, fetched and downloaded. No bodies and no headers: those carry passwords.
import fs from 'node:fs';
import path from 'node:path';
import type { Download, Request } from 'playwright-core';
import type { Tab } from './tab.ts';

const MOST = { entries: 200, characters: 2000, downloads: 100 };
/** Longer than a page usually waits for a pause in typing. */
const HUSH_MS = 3000;
const HUSHED = { level: 'octopus', text: 'Nothing was recorded while the user typed a password.' };

export interface Fetch {
  readonly method: string;
  readonly url: string;
  readonly type: string;
  status?: number;
  failure?: string;
}

export class Logs {
  readonly console: { level: string; text: string }[] = [];
  readonly network: Fetch[] = [];
  /** By the file that each will be. */
  readonly downloading = new Map<string, Promise<unknown>>();
  downloaded: string | undefined;
  readonly #fetches = new WeakMap<Request, Fetch>();
  #hushedUntil = 0;

  constructor(
    private readonly folder: string,
    private readonly note: (text: string) => void,
    private readonly onDownloaded: () => void,
  ) {}

  /** A page that logs or sends each keystroke would give away all of a password but its last letter. */
  hush(isHushed: boolean): void {
    if (isHushed && this.console.at(-1) !== HUSHED) this.#keep(this.console, HUSHED);
    this.#hushedUntil = isHushed ? Date.now() + HUSH_MS : 0;
  }

  follow(tab: Tab, whyFailed: (request: Request) => string): void {
    const { page } = tab;
    page.on('console', (message) => {
      const level: string = message.type();
      // That level is Chromium's own advice.
      if (level !== 'verbose') this.#keep(this.console, { level, text: message.text().slice(0, MOST.characters) });
    });
    page.on('pageerror', ({ stack, message }) =>
      this.#keep(this.console, { level: 'uncaught', text: (stack || message).slice(0, MOST.characters) }),
    );
    page.on('download', (download) => this.#save(download));
    const count = (request: Request, step: number) => {
      if (request.resourceType() === 'eventsource') return;
      tab.pendingRequests = Math.max(0, tab.pendingRequests + step);
      tab.requestedAt = Date.now();
    };
    page.on('request', (request) => {
      const url = request.url().replace(/^(https?:\/\/)[^/]*@/, '$1');
      const fetch = { method: request.method(), url: url.slice(0, MOST.characters), type: request.resourceType() };
      this.#fetches.set(request, this.#keep(this.network, fetch));
      count(request, 1);
    });
    page.on('response', (response) =>
      Object.assign(this.#fetches.get(response.request()) ?? {}, { status: response.status() }),
    );
    page.on('requestfinished', (request) => count(request, -1));
    page.on('requestfailed', (request) => {
      const [fetch, failure] = [this.#fetches.get(request), whyFailed(request)];
      // A page often has no use for the rest of an answer.
      if (fetch && !(fetch.status && failure === 'ERR_ABORTED')) fetch.failure = failure;
      count(request, -1);
    });
  }

  /** Oldest first. */
  downloads(): { name: string; file: string; bytes: number }[] {
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    return names
      .map((name) => ({ name, file: path.join(this.folder, name), stats: fs.statSync(path.join(this.folder, name)) }))
      .sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)
      .map(({ name, file, stats }) => ({ name, file, bytes: stats.size }));
  }

  #save(download: Download): void {
    for (const { file } of this.downloads().slice(0, 1 - MOST.downloads)) fs.rmSync(file);
    if (this.downloading.size >= MOST.downloads) return void download.cancel();
    const wanted =
      download
        .suggestedFilename()
        .replace(/^[.-]|[/\\\p{Cc}\p{Cf}]/gu, '_')
        .slice(-80) || 'download';
    const { name, ext } = path.parse(wanted);
    let file = path.join(this.folder, wanted);
    for (let number = 2; fs.existsSync(file) || this.downloading.has(file); number++)
      file = path.join(this.folder, `${name}-${number}${ext}`);
    this.note(`Downloading ${path.basename(file)}; see "portal downloads".`);
    const saved = download.saveAs(file).then(
      () => {
        this.downloaded = file;
        this.onDownloaded();
        return download.delete();
      },
      () => this.note(`The download of ${path.basename(file)} failed.`),
    );
    this.downloading.set(
      file,
      saved.finally(() => this.downloading.delete(file)),
    );
  }

  #keep<Entry>(log: Entry[], entry: Entry): Entry {
    if (Date.now() >= this.#hushedUntil && log.push(entry) > MOST.entries) log.shift();
    return entry;
  }
}

// The renderer: Excalidraw in a page of its own, which gets its files from dist/draw and can reach nothing else.
import fs from 'node:fs';
import path from 'node:path';
import type { BrowserContext, Page } from 'playwright-core';
import { messageOf } from '../../core/failure.ts';
import { isInside } from '../../core/files/paths.ts';
import { PACKAGE_ROOT } from '../../core/home.ts';
import { serve } from '../chromium/serve.ts';
import type { PageApi, Sheet } from './page/api.ts';
import source from './page/main.ts?page';

/** No server is behind it: every request is answered from here. */
const ORIGIN = 'http://draw.localhost';
/** Even offline, Chromium would open a connection ahead of the request. */
const NO_HOSTS = '--host-resolver-rules=MAP * ~NOTFOUND';
const ASSETS = path.join(PACKAGE_ROOT, 'dist/draw');
/** Where the system has nothing like Helvetica, its own fallback is so much wider that labels run out of their boxes. */
const HELVETICA = `<style>@font-face { font-family: Helvetica; src: local(Helvetica), local(Arial), local('Liberation Sans'), url(/sans.woff2) }</style>`;
const HTML = `<!doctype html><meta charset="utf-8">${HELVETICA}<script>EXCALIDRAW_ASSET_PATH = '/'</script><script src="/excalidraw.js"></script>`;

/** The server then starts all of this again. */
const crash = () => process.exit(1);

async function openPage(context: BrowserContext): Promise<Page> {
  const page = context.pages().find((one) => one.url() === 'about:blank') ?? (await context.newPage());
  page.on('crash', crash);
  await page.route('**', (route) => {
    const { origin, pathname } = new URL(route.request().url());
    const file = path.join(ASSETS, pathname);
    if (origin !== ORIGIN || !isInside(ASSETS, file) || !fs.existsSync(file)) return route.abort();
    return route.fulfill(pathname === '/' ? { contentType: 'text/html', body: HTML } : { path: file });
  });
  await page.goto(ORIGIN);
  await page.evaluate(source);
  return page;
}

function rendererOf(page: Page) {
  async function call<Name extends keyof PageApi>(name: Name, argument: Parameters<PageApi[Name]>[0]) {
    // As JSON: Playwright's own way of passing values takes far longer on a large drawing.
    const answer = await page
      .evaluate<string>(`api.${name}(JSON.parse(${JSON.stringify(JSON.stringify(argument))})).then(JSON.stringify)`)
      .catch((error: unknown) => {
        if (/Target .*(crashed|closed)/.test(messageOf(error))) crash();
        throw error;
      });
    return JSON.parse(answer) as Awaited<ReturnType<PageApi[Name]>>;
  }
  return {
    png: async (sheet: Sheet) => Buffer.from(await call('png', sheet), 'base64'),
    svg: async (sheet: Sheet) => Buffer.from(await call('svg', sheet)),
    mermaid: (text: string) => call('mermaid', text),
  };
}

export type RendererApi = ReturnType<typeof rendererOf>;

serve(async ({ launch }) => rendererOf(await openPage(await launch({ offline: true, args: [NO_HOSTS] }))));

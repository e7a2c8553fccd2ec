// Bundles src/ into dist/. Everything but the native pty module goes in, so start-up reads few files.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { buildDraw } from './build-draw.js';
import { joinNotices, packageNotices } from './notices.js';
import { rehearse } from './rehearse.js';

const root = path.resolve(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
const bundled = [];
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outdir: dist,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    // Its main file loads the rest in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    external: ['node-pty', 'bufferutil', 'utf-8-validate', 'playwright-core'],
    write: false,
    metafile: true,
    logLevel: 'warning',
    ...options,
  });
  bundled.push(...Object.keys(metafile.inputs));
  return outputFiles;
}

/** Loaded at their first use, since a start needs none of them. They have only a default export. */
const LATE_BUILTINS = ['node:http', 'node:https', 'node:readline'];

/** For each import of one of Node's modules, esbuild would copy all that module's exports: some 150 copies at start. */
const builtinsOnce = {
  name: 'builtins-once',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path: name, kind }) =>
      kind === 'import-statement' ? { path: name, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, async ({ path: name }) => {
      if (LATE_BUILTINS.includes(name))
        return { contents: `export default new Proxy({}, { get: (_, key) => require('${name}')[key] });` };
      const names = Object.keys(await import(name)).filter((key) => key !== 'default');
      const named = names.map((key) => `export const ${key} = /* @__PURE__ */ pick('${key}');`);
      return {
        contents: `const all = require('${name}'), pick = (key) => all[key]; export default all; ${named.join(' ')}`,
      };
    });
  },
};

/** The server is one script, so that V8 can keep it compiled, and so that an upgrade cannot take a part from under it. */
async function serverFiles() {
  const [{ text }] = await bundle('src/daemon.ts', {
    format: 'cjs',
    define: { 'import.meta.url': '__url' },
    supported: { 'dynamic-import': false },
    // A third of the text to read at each start. Methods keep their names in the journal's stacks.
    minify: true,
    lineLimit: 2000,
    plugins: [builtinsOnce],
  });
  const id = `// ${createHash('sha256').update(text).digest('hex')}\n`;
  // esbuild leaves other characters in patterns, and a single one makes V8 hold the whole text at two bytes each.
  const ascii = text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const source = `${id}(function (require, __url) {\n${ascii}})`;
  return [
    { path: path.join(dist, 'server.js'), contents: source },
    { path: path.join(dist, 'server.cache'), contents: '' },
  ];
}

/** Of blessed-contrib only the line chart goes in, and none of blessed. */
const standIns = './src/tui/now/plot/stand-ins.ts';
const plotFiles = () =>
  bundle('src/tui/now/plot/plot.ts', {
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    alias: { blessed: standIns, lodash: standIns },
    // Its canvas calls `new Buffer(size)`, of which Node warns.
    define: { Buffer: 'Uint8Array' },
    minify: true,
  });

/** What runs in a process of its own, by its name in dist/. */
const APART = {
  'portal-process': 'src/portals/browser/process/main.ts',
  'draw-process': 'src/portals/draw/process.ts',
  'picture-process': 'src/tui/pictures/process.ts',
  link: 'src/client/link/main.ts',
};
const apartFiles = async () =>
  (
    await Promise.all(
      Object.entries(APART).map(([out, entry]) =>
        bundle(
          { in: entry, out },
          { format: 'cjs', outExtension: { '.js': '.cjs' }, ...OWN_URL, plugins: [pageScripts] },
        ),
      ),
    )
  ).flat();
const OWN_URL = {
  define: { 'import.meta.url': '__url' },
  banner: { js: "const __url = require('node:url').pathToFileURL(__filename).href;" },
};

/** `import source from './main.ts?page'` gives the text of that file's bundle, to be run in a page. */
const pageScripts = {
  name: 'page-scripts',
  setup(bundler) {
    bundler.onResolve({ filter: /\?page$/ }, ({ path: name, resolveDir }) => ({
      path: path.join(resolveDir, name.replace('?page', '')),
      namespace: 'page',
    }));
    bundler.onLoad({ filter: /./, namespace: 'page' }, async ({ path: entry }) => {
      const [{ text }] = await bundle(entry, {
        platform: 'browser',
        target: 'chrome110',
        format: 'iife',
        minify: true,
      });
      return { contents: text, loader: 'text' };
    });
  },
};

/** The adapter, and then the library just as it is published. Only a WhatsApp portal's process reads it. */
async function whatsAppFiles() {
  const options = { platform: 'browser', target: 'chrome110', format: 'iife', minify: true };
  const [{ text }] = await bundle('src/portals/whatsapp/page/main.ts', options);
  const library = 'node_modules/@wppconnect/wa-js/dist/wppconnect-wa.js';
  const [source, licences] = ['', '.LICENSE.txt'].map((end) => fs.readFileSync(path.join(root, library + end), 'utf8'));
  bundled.push(library);
  return [{ path: path.join(dist, 'whatsapp-page.js'), contents: [text, licences, source].join('\n') }];
}

const [apart, deepseek, whatsapp, client, loader, server, plot, yaml, mcp, ssh, service] = await Promise.all([
  apartFiles(),
  bundle('src/client/link/deepseek-plugin.ts', { format: 'esm' }),
  whatsAppFiles(),
  bundle('src/cli.ts', {
    format: 'esm',
    splitting: true,
    // Bundled CommonJS packages still require Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  }),
  bundle('src/load-server.ts', {
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    supported: { 'dynamic-import': false },
    plugins: [builtinsOnce],
    ...OWN_URL,
  }),
  serverFiles(),
  plotFiles(),
  bundle({ in: 'yaml', out: 'yaml' }, { format: 'cjs', outExtension: { '.js': '.cjs' }, minify: true }),
  bundle(
    { in: 'src/core/definitions/mcp/sdk.ts', out: 'mcp-sdk' },
    { format: 'cjs', outExtension: { '.js': '.cjs' }, minify: true },
  ),
  bundle(
    { in: 'src/core/machines/ssh/library.ts', out: 'ssh2' },
    // Its optional native parts are left out: Node's own ciphers do the work.
    { format: 'cjs', outExtension: { '.js': '.cjs' }, minify: true, external: ['cpu-features', '*.node'] },
  ),
  bundle('src/bridge/service/service.ts', {
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    minifyWhitespace: true,
  }),
  buildDraw(root),
]);

const installed = new Set();
function install(file) {
  installed.add(path.relative(dist, file.path));
  const draft = `${file.path}.${process.pid}`;
  fs.writeFileSync(draft, file.contents);
  fs.renameSync(draft, file.path);
}

// A running client loads chunks late, so old ones stay and each file is swapped in whole, its entry point last.
fs.mkdirSync(dist, { recursive: true });
const isEntry = (file) => Number(path.basename(file.path) === 'cli.js');
[...apart, ...deepseek, ...whatsapp, ...server, ...plot, ...yaml, ...mcp, ...ssh, ...service, ...loader, ...client]
  .toSorted((a, b) => isEntry(a) - isEntry(b))
  .forEach(install);
install({ path: path.join(dist, 'LICENSES.txt'), contents: joinNotices(packageNotices(root, bundled)) });
install({ path: path.join(dist, 'server.cache'), contents: await rehearse(root) });

// So that npm packs none of the old files.
const shipped = ['draw', ...installed].map((name) => `!/${name}`);
install({ path: path.join(dist, '.npmignore'), contents: ['/*', ...shipped].join('\n') });

// Bundles src/ into dist/. Everything but the native pty module goes in, so start-up reads few files.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import vm from 'node:vm';
import { build } from 'esbuild';

const root = path.resolve(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
async function bundle(entry, options) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outdir: dist,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    external: ['node-pty', 'bufferutil', 'utf-8-validate'],
    write: false,
    logLevel: 'warning',
    ...options,
  });
  return outputFiles;
}

/** The server is one script, so that V8 can keep it compiled, and so that an upgrade cannot take a part from under it. */
async function serverFiles() {
  const [{ text }] = await bundle('src/daemon.ts', {
    format: 'cjs',
    define: { 'import.meta.url': '__url' },
    supported: { 'dynamic-import': false },
  });
  const id = `// ${createHash('sha256').update(text).digest('hex')}\n`;
  const source = `${id}(function (require, __url) {\n${text}})`;
  // V8 caches only what it has compiled, and takes a cache only under the flags that it was saved with.
  v8.setFlagsFromString('--no-lazy');
  const script = new vm.Script(source);
  v8.setFlagsFromString('--lazy');
  return [
    { path: path.join(dist, 'server.js'), contents: source },
    { path: path.join(dist, 'server.cache'), contents: Buffer.concat([Buffer.from(id), script.createCachedData()]) },
  ];
}

const [client, loader, server] = await Promise.all([
  bundle('src/cli.ts', {
    format: 'esm',
    splitting: true,
    // Bundled CommonJS packages still require Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  }),
  bundle('src/load-server.ts', { format: 'cjs', outExtension: { '.js': '.cjs' } }),
  serverFiles(),
]);

// A running client loads chunks late, so old ones stay and each file is swapped in whole, its entry point last.
fs.mkdirSync(dist, { recursive: true });
const isEntry = (file) => Number(path.basename(file.path) === 'cli.js');
for (const file of [...server, ...loader, ...client].toSorted((a, b) => isEntry(a) - isEntry(b))) {
  const draft = `${file.path}.${process.pid}`;
  fs.writeFileSync(draft, file.contents);
  fs.renameSync(draft, file.path);
}

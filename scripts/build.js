// Bundles src/ into dist/. Everything but the native pty module goes in, so start-up reads few files.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.resolve(import.meta.dirname, '..');
const dist = path.join(root, 'dist');

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ['src/cli.ts', 'src/daemon.ts'],
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: ['node-pty', 'bufferutil', 'utf-8-validate'],
  // Bundled CommonJS packages still require Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  write: false,
  logLevel: 'warning',
});

// A running server loads chunks late, so old ones stay and each file is swapped in whole, entry points last.
fs.mkdirSync(dist, { recursive: true });
const isEntry = (file) => Number(!path.basename(file.path).includes('-'));
for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
  const draft = `${file.path}.${process.pid}`;
  fs.writeFileSync(draft, file.contents);
  fs.renameSync(draft, file.path);
}

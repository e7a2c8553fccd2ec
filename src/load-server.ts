// The entry point of the server's process, built as CommonJS. It runs the bundle of daemon.ts from the code that V8
// compiled in the build's rehearsal (scripts/rehearse.js). Another version of Node refuses that code and compiles the
// bundle itself, once: the home keeps the result.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import vm from 'node:vm';
import { Home } from './core/home.ts';

/** By then the first pane is drawn, and its code compiled. */
const SAVE_AFTER_MS = 3000;
const SETTLED_MS = 200;
/** The first saves a fifth of the memory at rest. Without the second, a busy server's garbage grows to four times its live heap. */
const SMALL_HEAP = '--semi-space-growth-factor=1 --heap-growing-percent=50';

const filename = path.join(__dirname, 'server.js');
const home = Home.from(process.env);
const ownCache = home.path('server.cache');
const source = fs.readFileSync(filename, 'latin1');
// Source and code both start with the build's id. V8 itself would take the code of any source of the same length.
const id = source.slice(0, source.indexOf('\n') + 1);

function codeIn(file: string): Buffer | undefined {
  const cache = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  return cache?.toString('latin1', 0, id.length) === id ? cache.subarray(id.length) : undefined;
}

function saveCode(): void {
  process.off('exit', saveCode);
  const draft = home.path('run', `server-${process.pid}.cache`);
  try {
    // Synced, since V8 does not check the code for damage.
    fs.writeFileSync(draft, Buffer.concat([Buffer.from(id), script.createCachedData()]), { mode: 0o600, flush: true });
    fs.renameSync(draft, ownCache);
  } catch {
    fs.rmSync(draft, { force: true });
  }
}

const script = new vm.Script(source, {
  filename,
  cachedData: codeIn(ownCache) ?? codeIn(path.join(__dirname, 'server.cache')),
});
const isCompiled = script.cachedDataRejected === false;
if (!isCompiled) process.on('exit', saveCode);

function settle(): void {
  // First, since code must be saved under the flags that it will be loaded with.
  if (!isCompiled) saveCode();
  // On the command line, any V8 flag would void Node's own compiled code.
  void import('node:v8').then((v8) => v8.setFlagsFromString(SMALL_HEAP));
}

const run = script.runInThisContext() as (...args: unknown[]) => void;
run(require, pathToFileURL(filename).href);
setTimeout(settle, isCompiled ? SETTLED_MS : SAVE_AFTER_MS).unref();

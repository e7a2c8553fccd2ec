// The entry point of the server's process, built as CommonJS. It runs the bundle of daemon.ts from the code that V8
// compiled at build time. Another version of Node refuses that code and compiles the bundle itself.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import vm from 'node:vm';

const filename = path.join(__dirname, 'server.js');
const source = fs.readFileSync(filename, 'utf8');
const cache = fs.readFileSync(path.join(__dirname, 'server.cache'));
// Both start with the build's id. V8 itself would take the code of any source of the same length.
const id = source.slice(0, source.indexOf('\n') + 1);
const cachedData = cache.toString('latin1', 0, id.length) === id ? cache.subarray(id.length) : undefined;
const run = new vm.Script(source, { filename, cachedData }).runInThisContext() as (...args: unknown[]) => void;
run(require, pathToFileURL(filename).href);

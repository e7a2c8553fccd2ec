// The entry point of the server's process, built as CommonJS. It runs the bundle of daemon.ts from the code that V8
// compiled in the build's rehearsal (scripts/rehearse.js). Another version of Node refuses that code and compiles the bundle itself.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import vm from 'node:vm';

const filename = path.join(__dirname, 'server.js');
const source = fs.readFileSync(filename, 'latin1');
const cache = fs.readFileSync(path.join(__dirname, 'server.cache'));
// Both start with the build's id. V8 itself would take the code of any source of the same length.
const id = source.slice(0, source.indexOf('\n') + 1);
const cachedData = cache.toString('latin1', 0, id.length) === id ? cache.subarray(id.length) : undefined;
const script = new vm.Script(source, { filename, cachedData });
const saveTo = process.env.OCTO_SAVE_CODE_TO;
if (saveTo)
  process.on('exit', () => fs.writeFileSync(saveTo, Buffer.concat([Buffer.from(id), script.createCachedData()])));
const run = script.runInThisContext() as (...args: unknown[]) => void;
run(require, pathToFileURL(filename).href);

// The temporary directory of a run: a plain shell, a clean environment and the workloads' input files.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const PROMPT = 'ready>';
export const END_OF_LOG = 'END-OF-LOG';

export const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

const SHELL_SCRIPT = `#!/bin/sh\nPS1='${PROMPT} ' HISTFILE=/dev/null exec bash --noprofile --norc "$@"\n`;
const LEVELS = ['\x1b[32mINFO ', '\x1b[36mDEBUG', '\x1b[33mWARN ', '\x1b[1;31mERROR'];
const WORDS = 'build cache request worker module resolved socket retry passed index token merge queue file'.split(' ');

/** The same lines on every run: 50 to 115 columns wide, with four colours each. */
function* logLines() {
  let seed = 1;
  const pick = (choices) => choices[(seed = (seed * 48271) % 0x7fffffff) % choices.length];
  for (let number = 1; ; number++) {
    const message = Array.from({ length: pick([5, 7, 9, 11]) }, () => pick(WORDS)).join(' ');
    yield (
      `\x1b[90m${String(number).padStart(7, '0')}\x1b[0m ${pick(LEVELS)}\x1b[0m ` +
      `\x1b[38;5;${pick([39, 141, 208])}m${pick(WORDS)}.ts\x1b[0m ${message} \x1b[35m${seed % 1000}ms\x1b[0m\n`
    );
  }
}

function colouredLog({ bytes = Infinity, lines = Infinity }) {
  const log = [];
  let size = 0;
  for (const line of logLines()) {
    if (size >= bytes || log.length >= lines) break;
    log.push(line);
    size += line.length;
  }
  return log.join('');
}

export class Workspace {
  #root = fs.mkdtempSync(path.join(os.tmpdir(), 'muxbench-'));
  #sessions = 0;

  // HOME and the cache directory last the whole run, so "cold start" means no server, not empty caches.
  env = {
    PATH: process.env.PATH,
    HOME: this.#root,
    TMPDIR: this.#root,
    XDG_CACHE_HOME: path.join(this.#root, 'cache'),
    SHELL: this.#file('shell', () => SHELL_SCRIPT, 0o755),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    LANG: 'C.UTF-8',
  };

  #file(name, makeText, mode = 0o644) {
    const file = path.join(this.#root, name);
    if (!fs.existsSync(file)) fs.writeFileSync(file, makeText(), { mode });
    return file;
  }

  get log20MB() {
    return this.#file('20mb.log', () => `${colouredLog({ bytes: 20e6 })}${END_OF_LOG}\n`);
  }

  get log250kB() {
    return this.#file('250kb.log', () => colouredLog({ bytes: 250e3 }));
  }

  get log2000Lines() {
    return this.#file('2000-lines.log', () => colouredLog({ lines: 2000 }));
  }

  newSessionDirectory() {
    const directory = path.join(this.#root, `s${++this.#sessions}`); // Short: socket paths are limited.
    fs.mkdirSync(directory);
    return directory;
  }

  remove() {
    fs.rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }
}

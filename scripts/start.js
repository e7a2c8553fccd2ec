// `npm start`: installs, builds and opens Octopus. Arguments after `--` go to it.
import path from 'node:path';
import { installAndBuild, ROOT, run } from './setup.js';

installAndBuild();

// Cards inherit this environment, and what npm added to it would mislead any npm or nvm that is run in them.
const isFromNpm = (name) => /^(npm_|(INIT_CWD|NODE|COLOR)$)/.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isFromNpm(name)));
const folders = env.PATH.split(':');
env.PATH = folders.slice(folders.findIndex((dir) => dir.endsWith('/node-gyp-bin')) + 1).join(':');

run(path.join(ROOT, 'bin/octopus'), process.argv.slice(2), { env, cwd: process.env.INIT_CWD ?? process.cwd() });

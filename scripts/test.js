// `npm test`: installs what the tests need, builds, and runs them. Arguments after `--` go to vitest.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { installAndBuild, installPackages, ROOT, run } from './setup.js';

/** By program, the package that brings it, where the two names differ. */
const PROGRAMS = {
  bash: '',
  zsh: '',
  fish: '',
  dash: '',
  curl: '',
  git: '',
  vim: '',
  less: '',
  python3: '',
  ps: 'procps',
  lsof: '',
  htop: '',
  tmux: '',
  // On macOS, tests use the Chrome or Chromium in /Applications.
  ...(process.platform === 'linux' && { chromium: '' }),
  ssh: 'openssh-client',
  // It is not on a user's PATH. macOS has it already.
  '/usr/sbin/sshd': 'openssh-server',
};

const DEEPSEEK_TEST = 'test/e2e/link-real-agents.test.ts';

const exists = (program) => spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program]).status === 0;

function installPrograms() {
  const missing = Object.entries(PROGRAMS).flatMap(([program, name]) => (exists(program) ? [] : name || program));
  if (missing.length === 0) return;
  const manager = ['apt-get', 'brew'].find(exists);
  if (!manager) {
    console.error(`The tests need these packages: ${missing.join(' ')}. Install them, then run npm test again.`);
    process.exit(1);
  }
  console.log(`The tests need ${missing.join(', ')}. Installing with ${manager}…`);
  if (manager === 'brew') return run('brew', ['install', ...missing]);
  const [file, ...prefix] = [
    ...(process.getuid() === 0 ? [] : ['sudo']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
  ];
  run(file, [...prefix, 'update', '-qq']);
  run(file, [...prefix, 'install', '-y', '-qq', '--no-install-recommends', ...missing]);
}

/** Debian has none. It takes a gigabyte, so it is fetched only for its own tests, which are skipped without it. */
function installGcloud() {
  const [folder, files] = [path.join(ROOT, '.scratch/gcloud'), process.argv.slice(2)];
  if (exists('gcloud') || exists(`${folder}/bin/gcloud`) || !exists('micromamba')) return;
  if (files.length > 0 && !files.some((file) => file.includes('gcloud'))) return;
  console.log('The tests need gcloud. Installing it into .scratch with micromamba…');
  spawnSync('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'google-cloud-sdk'], {
    stdio: 'inherit',
  });
}

/** It takes 270 MB and Node 24, so it too is fetched only for its own tests, which are skipped without it. */
function installDeepSeek() {
  const [folder, files] = [path.join(ROOT, '.scratch/node'), process.argv.slice(2)];
  if (files.length > 0 && !files.some((file) => DEEPSEEK_TEST.includes(file) || file.endsWith(DEEPSEEK_TEST))) return;
  const onFailure = () => console.error('DeepSeek Harness could not be installed, so its test will be skipped.');
  if (parseInt(process.versions.node) < 24 && !exists(`${folder}/bin/node`)) {
    console.log('DeepSeek Harness needs a newer Node. Installing it into .scratch with micromamba…');
    const args = ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'nodejs=24'];
    if (!run('micromamba', args, { onFailure })) return;
  }
  const flags = ['--ignore-scripts', '--legacy-peer-deps', '--loglevel=error'];
  const what = 'the pinned DeepSeek Harness, for the tests only';
  installPackages(path.join(ROOT, 'test/deepseek-cli'), what, flags, { onFailure });
}

installPrograms();
installDeepSeek();
installGcloud();
installAndBuild();
const agents = path.join(ROOT, 'test/agent-clis');
// Claude Code's install step puts its binary in place. It is run by name, since npm may be set to skip such steps.
if (installPackages(agents, 'the pinned Claude Code and Codex, for the tests only', ['--ignore-scripts'])) {
  run(process.execPath, ['install.cjs'], { cwd: path.join(agents, 'node_modules/@anthropic-ai/claude-code') });
}
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);

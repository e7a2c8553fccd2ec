#!/usr/bin/env node
// Times what `octo gcloud` adds to gcloud's own time, against a stand-in for Google on loopback.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { CODE, GCLOUD, startGoogle } from '../test/support/google.js';
import { median } from './lib/report.js';
import { OCTOPUS, scratchHome } from './lib/scratch-home.js';

const ROUNDS = 15;
const LIST = ['run', 'services', 'list', '--format=json'];

async function measure(home, google) {
  const run = async (file, args, more = {}) => {
    const start = performance.now();
    const options = { cwd: home, env: { HOME: home, PATH: `${home}:${process.env.PATH}`, ...more } };
    const { stdout } = await promisify(execFile)(file, args, options);
    return { stdout, ms: performance.now() - start };
  };
  const octopus = (line) => run(OCTOPUS, line.split(' '));
  const { id } = JSON.parse((await octopus('new gcloud Prod --project shop --json')).stdout);
  const setUp = ['cloud login', `cloud login --code ${CODE}`, 'lock Prod read', 'new shell Ann', 'connect Ann Prod'];
  for (const line of setUp) await octopus(line);
  const env = {
    CLOUDSDK_CONFIG: path.join(home, '.octopus/cards', id, 'gcloud'),
    CLOUDSDK_CORE_PROJECT: 'shop',
    CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
    CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
    CLOUDSDK_SURVEY_DISABLE_PROMPTS: 'true',
  };
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const [own, octo] = [await run(google.program, LIST, env), await octopus(`as Ann gcloud -- ${LIST.join(' ')}`)];
    if (own.stdout !== octo.stdout) throw new Error('The two printed different things.');
    if (round > 0) rounds.push({ gcloud: own.ms, octopus: octo.ms, added: octo.ms - own.ms });
  }
  const usual = (name) => median(rounds.map((round) => round[name]));
  return { gcloud: usual('gcloud'), octopus: usual('octopus'), added: usual('added') };
}

if (GCLOUD) {
  const home = scratchHome();
  const google = await startGoogle(home);
  const result = await measure(home, google).finally(google.close);
  const [own, octo, added] = Object.values(result).map((ms) => ms.toFixed(0));
  const line = `gcloud ${own} ms, octo gcloud ${octo} ms (${(result.octopus / result.gcloud).toFixed(2)}x), added ${added} ms`;
  console.log(process.argv.includes('--json') ? JSON.stringify(result) : line);
} else console.error('Skipped: gcloud is not installed.');

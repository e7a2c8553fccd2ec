// `npm run fuzz`: the fuzzers for longer than the suite runs them, and the trials of limits that are too dear for it.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { installAndBuild, run } from './setup.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '10' },
    seed: { type: 'string', default: String(randomInt(2 ** 31)) },
  },
});
if (!(Number(values.seconds) > 0) || !/^\d+$/.test(values.seed)) {
  console.error('Usage: npm run fuzz -- [--seconds N] [--seed N] [PART OF A NAME]');
  process.exit(2);
}

installAndBuild();
console.log(`Each fuzzer runs for ${values.seconds} s. To repeat this run, give --seed ${values.seed}.`);
Object.assign(process.env, { FUZZ_SECONDS: values.seconds, SEED: values.seed });
const vitest = ['node_modules/vitest/vitest.mjs', 'run', 'test/fuzz', '--reporter=verbose', '--maxWorkers=1'];
run(process.execPath, [...vitest, '-t', positionals.join(' ')]);

// Prints what a soak did and found.
import { FEWEST_MINUTES } from './levels.js';

export const EXIT = { passed: 0, faults: 1, usage: 2, tooSlow: 3, interrupted: 130 };
const FAULTS_SHOWN = 25;

const row = (label, ...values) => console.log(label.padEnd(52) + values.map((one) => String(one).padStart(9)).join(''));

/** Gives the exit code. `result` is missing if the run broke off. */
export function report({ seed, minutes }, ledger, result) {
  const faults = [...ledger.faults];
  const isJudged = minutes >= FEWEST_MINUTES;
  console.log();
  for (const [what, count] of [...ledger.counts].sort()) row(what, count);
  if (result) console.log(`\nIt took ${result.minutes.toFixed(1)} minutes.`);
  if (result?.levels) row("Medians in thirds of the server's last life", 'first', 'second', 'last', 'at most');
  for (const { label, thirds, limit, isLevel } of result?.levels ?? []) {
    row(label, ...[...thirds, limit].map((value) => Number(value.toFixed(1))));
    if (isJudged && !isLevel) faults.unshift(`Not level: ${label}.`);
  }
  if (!isJudged) console.log(`Levels are judged only in a run of ${FEWEST_MINUTES} minutes or more.`);
  console.log();

  if (faults.length > 0) {
    for (const fault of faults.slice(0, FAULTS_SHOWN)) console.log(`- ${fault}`);
    console.log(`FAILED with seed ${seed}: ${faults.length} faults.`);
    return EXIT.faults;
  }
  if (result.leftOut > 0 || (isJudged && !result.levels)) {
    const lack = result.leftOut > 0 ? `${result.leftOut} events` : 'enough samples';
    console.log(`INCOMPLETE with seed ${seed}: no fault, but the machine was too slow for ${lack}.`);
    return EXIT.tooSlow;
  }
  console.log(`Passed with seed ${seed}.`);
  return EXIT.passed;
}

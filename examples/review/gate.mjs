// The check. A review that cannot be read must not count as a clean one.
import { merged } from './rule.mjs';

const reviews = process.argv.slice(2);
const faults = [
  ...reviews
    .filter((review) => merged(review).length === 0 && !/^\W*none\W*$/im.test(review))
    .map((review) => `This review is not in the form that was asked for: ${review}`),
  ...merged(reviews.join('\n')).filter((finding) => finding.startsWith('blocker')),
];
console.log(faults.join('\n') || 'No blocker.');
process.exitCode = Number(faults.length > 0);

// Unified diffs, from the pieces that the programs report.

const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

export const withHeader = (hunks: string, from = '/dev/null', to = '/dev/null'): string =>
  `--- ${from}\n+++ ${to}\n${hunks.replace(/\n?$/, '\n')}`;

/** A hunk in which all of `before` gives way to `after`. */
export function replacement(before: string, after: string): string {
  const [removed, added] = [linesOf(before), linesOf(after)];
  const range = ({ length }: string[]) => `${Math.min(1, length)},${length}`;
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
  return [`@@ -${range(removed)} +${range(added)} @@`, ...lines].join('\n');
}

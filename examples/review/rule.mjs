const SEVERITIES = ['blocker', 'major', 'minor'];
const FINDING = /^[-*\s`]*(blocker|major|minor)\W+(\S+?):(\d+)\W+(.+)$/gim;

const compare = (a, b) => Number(a > b) - Number(a < b);

/** One finding for each place, the gravest; the worst come first. The order of the reviews makes no difference. */
export function merged(text) {
  const all = [...text.matchAll(FINDING)]
    .map(([, severity, path, line, what]) => ({ severity: severity.toLowerCase(), place: `${path}:${line}`, what }))
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        compare(a.place, b.place) ||
        compare(a.what, b.what),
    );
  return all
    .filter((finding) => all.find(({ place }) => place === finding.place) === finding)
    .map(({ severity, place, what }) => `${severity} ${place} ${what}`);
}

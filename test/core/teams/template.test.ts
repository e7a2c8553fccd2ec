import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillCommand, type Template } from '../../../src/core/teams/template.ts';
import { scratchDir } from '../../support/scratch.ts';

/** `§` marks where the value goes. */
const templateOf = (line: string): Template => line.split(/(§)/).map((part) => (part === '§' ? { task: 'a' } : part));
const filled = (line: string, value: string) => fillCommand(templateOf(line), new Map([['a', value]]));

// Each prints one word, which is the value between these.
const PLACES = [
  ['show §', '', ''],
  ['show a§b', 'a', 'b'],
  ["show 'a §\"'", 'a ', '"'],
  ['show "a \' § \\" b"', "a ' ", ' " b'],
  ['show "$(printf %s. §)"', '', '.'],
  ['show "$(printf %s "(§)")"', '(', ')'],
  [`show "$( (printf %s ')§.') )"`, ')', '.'],
  ["show \\'§", "'", ''],
  ['U=u; show $U§', 'u', ''],
  ['U=u; show "${U:-x}§"', 'u', ''],
  ['v=§; show "$v"', '', ''],
  ["# it's a comment\nshow a#§", 'a#', ''],
  ['sh -c \'printf "<%s>\\\\0" "$1"\' sh §', '', ''],
] as const;

test('a value stays one word of text wherever it stands, in real shells', () => {
  const piece = fc.constantFrom(...'\'"`$\\;&|<>(){}*?~#! \n\té-', '$(echo no)', '`echo no`', '${HOME}', '2', 'x');
  const values = fc.sample(fc.string({ unit: piece, maxLength: 8 }), 40).concat('', '7', 'plain');
  const cases = values.flatMap((value) => PLACES.map(([line, before, after]) => ({ line, value, before, after })));
  const script = [`show() { printf '<%s>\\0' "$@"; }`, ...cases.map(({ line, value }) => filled(line, value))];
  for (const shell of ['sh', 'bash']) {
    const printed = execFileSync(shell, { input: script.join('\n'), cwd: scratchDir(), encoding: 'utf8' });
    expect(printed.split('\0').slice(0, -1)).toEqual(cases.map((one) => `<${one.before}${one.value}${one.after}>`));
  }
});

test.each([
  'echo `cat §`',
  'echo $((§ + 1))',
  '[[ § -eq 1 ]]',
  'cat <<END\n§\nEND',
  'echo ${X:-§}',
  "echo $'§'",
  'echo \\§',
  'true # §',
  'echo "$(case a in a) echo §;; esac)"',
  'eval echo §',
  "sh -c 'echo §'",
  'true && bash -euo pipefail -c "true; echo §"',
  'node -e "console.log(§)"',
])('a value is refused where quoting would not hold it: %s', (line) => {
  expect(() => filled(line, 'x')).toThrow('cannot be kept as one quoted word');
});

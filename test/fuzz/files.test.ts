// Files that people write: definitions, settings, teams and drawings.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { afterAll, expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseDriverFile } from '../../src/core/agents/command/driver-files.ts';
import { parseDefinition } from '../../src/core/definitions/parse.ts';
import { Home } from '../../src/core/home.ts';
import { LocalMachine } from '../../src/core/machines/local.ts';
import { SettingsFile } from '../../src/core/store/settings-file.ts';
import { loadTeam } from '../../src/core/teams/load.ts';
import { fillCommand } from '../../src/core/teams/template.ts';
import { oneLine } from '../../src/core/text.ts';
import { parseScene, textOfScene } from '../../src/portals/draw/scene.ts';
import { ROOT, scrubbedEnv, writeFile } from '../support/scratch.ts';
import { fuzz, mutated, orRefusal, wordsOf } from './fuzzing.ts';

const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'octo-test-')));
afterAll(() => fs.rmSync(dir, { recursive: true }));

const YAML = [
  ...':-#[]{},"\'|>&*!? \n',
  ': ',
  '\n  ',
  '\n- ',
  '&a ',
  '*a',
  '<<: ',
  '---\n',
  'tools: ',
  'name: ',
  '!!binary ',
  '${a}',
];
const prose = wordsOf([...YAML.filter((one) => one !== '---\n'), 'Use it', 'é']).map((text) => `a${text}`);
const header = fc.record(
  {
    name: prose,
    description: prose,
    tools: fc.subarray(['Read', 'Grep', 'Bash(git log:*)', 'mcp__a__b']),
    color: prose,
  },
  { requiredKeys: ['name', 'description'] },
);
const definition = fc.record({
  header,
  style: fc.record({
    collectionStyle: fc.constantFrom('any' as const, 'block' as const),
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_FOLDED', 'BLOCK_LITERAL'),
    defaultKeyType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE'),
    indentSeq: fc.boolean(),
  }),
  isFromWindows: fc.boolean(),
});
function textOf({ header, style, isFromWindows }): string {
  const text = `---\n${stringify(header, style)}---\nThe prompt.\n`;
  return isFromWindows ? `\ufeff${text.replaceAll('\n', '\r\n')}` : text;
}

fuzz('front matter: YAML in any style reads as YAML reads it', definition, (one) => {
  const { name, description, tools = null } = one.header;
  // The package that writes the text garbles a few.
  if (parse(stringify({ name, description }, one.style)).description !== description) return;
  if (parse(stringify({ name }, one.style)).name !== name) return;
  const expected = { name: oneLine(name), description: oneLine(description), tools, prompt: 'The prompt.' };
  expect(parseDefinition(textOf(one), 'a.md')).toMatchObject(expected);
});

fuzz(
  'front matter: damage gives a cause in our words, and never lifts a tool list',
  mutated(definition.map(textOf), YAML),
  (text) => {
    let read;
    try {
      read = parseDefinition(text, 'a.md');
    } catch (error) {
      return expect(error.message).toMatch(/^its? /);
    }
    expect(read.name + read.description).not.toMatch(/\p{Cc}/u);
    if (/^tools:/m.test(text.slice(0, text.search(/[\r\n]---/)))) expect(read.tools).not.toBeNull();
  },
  1000,
);

/** Texts that look like TOML themselves. */
const script = wordsOf(
  ['npm ci', '\n', '\nmouse = false', '\n[keys]', '\nscrollback=5', ' # no', '=', ']', '"a', "'b"],
  5,
);
const STATEMENTS = [
  fc.constantFrom('mouse = true', 'MOUSE=false # off', '"mouse" = true', '  mouse\t= "no"'),
  fc.constantFrom('scrollback = 7', "'scrollback' = 1_000 # a [b] = c", '# scrollback = 3'),
  fc.constantFrom('', '# [worktree]', '# it\'s """'),
  script.map((text) => `chromium = '''${text} '''`),
];
const copy = fc.constantFrom(
  'copy = ".env"',
  'copy = [".env", "a#b"] # two',
  'copy = [\n  ".env", # x = 1\n  "[a]",\n] # end',
);
const setup = script.chain((text) =>
  fc.constantFrom(`setup = """\n${text} """`, `setup = ${JSON.stringify(text)} # c`),
);
const worktree = fc
  .tuple(copy, setup)
  .chain((both) => fc.tuple(fc.shuffledSubarray(both), fc.nat(2)))
  .map(
    ([lines, style]) =>
      [
        ['[worktree] # w', ...lines],
        lines.map((line) => `worktree.${line}`),
        [`worktree = { ${lines.map((line) => line.replace(/ # (c|two|end)$/, '')).join(', ')} }`],
      ][style],
  );
const settings = fc
  .tuple(
    fc.tuple(...STATEMENTS).chain((all) => fc.shuffledSubarray(all)),
    worktree,
    fc.constantFrom([], ['[keys]', 'zoom = ["#", "="] # z']),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([top, middle, keys, lineEnd]) => [...top, ...middle, ...keys].join('\n').replaceAll('\n', lineEnd));
const edit = fc.oneof(
  fc.tuple(fc.constantFrom('mouse', 'title'), fc.constantFrom(true, false, undefined)),
  fc.tuple(fc.constant('scrollback'), fc.constantFrom(42, undefined)),
  fc.tuple(
    fc.constantFrom('worktree.setup', 'chromium'),
    fc.option(
      script.map((text) => text.trim()),
      { nil: undefined },
    ),
  ),
  fc.tuple(fc.constant('worktree.copy'), fc.constantFrom('b', undefined)),
);

fuzz(
  'settings: an edit changes its own value and no other',
  fc.tuple(fc.oneof(settings, mutated(settings, [...'[]{}="\'#.,\n', '"""'])), edit),
  async ([text, [name, value]]) => {
    const file = new SettingsFile(writeFile(path.join(dir, 'config.toml'), text), () => {});
    file.reload();
    if (file.problem) return expect(file.problem).toMatch(/config\.toml, line [1-9]/);
    const { values, bindings } = file;
    await file.set(name, value?.toString());
    expect([file.values, file.bindings]).toEqual([{ ...values, [name]: value }, bindings]);
    if (text.includes('# w') && parseToml(file.text).worktree) expect(file.text).toContain('# w');
  },
  150,
);

const DRIVER =
  'match = "^aider"\nworking = [\'\\w+…\', "b"]\nneeds_you = "\\\\(y/n\\\\)"\nresume = "aider --restore"\n';
fuzz('driver files: a damaged one is read or refused', mutated(fc.constant(DRIVER), [...'[]()="\'\\*.{']), (text) =>
  orRefusal(() => parseDriverFile('a.toml', text)),
);

const TEAMS = ['fix-test', 'review', 'scripts'].map((name) =>
  fs.readFileSync(path.join(ROOT, 'examples', name, 'team.yaml'), 'utf8').replace(/^#.*\n/gm, ''),
);
fuzz(
  'team files: a damaged one is read, or refused with its line',
  mutated(fc.constantFrom(...TEAMS), [...YAML, '${', '.result}', '@', 'vars: ']),
  async (text) => {
    const setting = { dir, env: scrubbedEnv(dir), set: {}, machine: new LocalMachine(), home: new Home(dir) };
    const problem = await loadTeam(writeFile(path.join(dir, 't.yaml'), text), setting).then(
      () => undefined,
      (error) => error,
    );
    if (problem) expect(problem).toMatchObject({ kind: 'usage', message: expect.stringMatching(/t\.yaml:[1-9]/) });
    expect(problem?.message ?? '').not.toMatch(/Cannot read prop|is not a function|is not iterable|call stack/);
  },
  100,
);

const SH = [...' \'"\\#$(){};\n=', '$(', '${a}', '$a', 'a', 'true ', 'echo ', '§', '§', '§'];
const VALUES = [
  '; echo $((6*7))',
  '$(echo $((6*7)))',
  "'; echo $((6*7)); '",
  '"; echo $((6*7)); "',
  '\necho $((6*7))\n',
  '`echo $((6*7))`',
  ')}$((6*7))',
  '\\',
];
fuzz(
  'templates: wherever a value is allowed, a real shell runs none of it',
  fc.tuple(wordsOf(SH, 10), fc.constantFrom(...VALUES), fc.constantFrom('sh', 'bash')),
  async ([line, value, shell]) => {
    const template = `echo ${line}`.split(/(§)/).map((part) => (part === '§' ? { value } : part));
    const filled = await orRefusal(() => fillCommand(template));
    if (!filled || !line.includes('§') || line.includes('$$')) return;
    const said = execFileSync('/bin/sh', ['-c', `/bin/${shell} -c "$1" 2>&1; true`, 'sh', filled], {
      cwd: dir,
      env: { PATH: '/nonexistent' },
    });
    expect(String(said), filled).not.toContain('42');
  },
  100,
);

const SCENE = JSON.stringify({
  elements: [
    { id: 'a', type: 'rectangle', x: 0, y: 0, width: 9, height: 9, boundElements: [{ id: 't', type: 'text' }] },
    { id: 't', type: 'text', x: 0, y: 0, width: 9, height: 9, text: 'é', containerId: 'a' },
    {
      id: 'b',
      type: 'arrow',
      x: 0,
      y: 0,
      width: 9,
      height: 9,
      points: [
        [0, 0],
        [9, 9],
      ],
      startBinding: { elementId: 'a' },
    },
  ],
});
const odd = fc.constantFrom('null', '[]', '{}', '[null]', '"a"', '-1', '1e999', 'true', '[[]]');
const scene = fc
  .tuple(fc.nat(40), odd)
  .map(([which, value]) =>
    SCENE.replace(/(?<=:)(\d+|"[^"]*"|\[\[.*?\]\]|\[\{"id":"t".*?\]|\{"elementId.*?\})/g, (old) =>
      which-- === 0 ? value : old,
    ),
  );
fuzz(
  'drawings: a damaged one is refused, or reads the same once it is saved',
  fc.oneof(scene, mutated(scene, [...'{}[],:"'])),
  async (text) => {
    const read = await orRefusal(() => parseScene(Buffer.from(text), 'a'));
    if (read) expect(textOfScene(parseScene(Buffer.from(textOfScene(read)), 'a'))).toBe(textOfScene(read));
  },
);

import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyDefinition } from '../../../src/core/definitions/apply.ts';
import { fileText } from '../../../src/core/definitions/create.ts';
import { findDefinition, loadLibrary } from '../../../src/core/definitions/library.ts';
import { parseDefinition } from '../../../src/core/definitions/parse.ts';
import { chooseDefinition } from '../../../src/core/definitions/route.ts';
import { allows, narrowed, resolved } from '../../../src/core/definitions/tools.ts';
import { Home } from '../../../src/core/home.ts';
import { ROOT, scratchDir, writeFile } from '../../support/scratch.ts';

const DATA = path.join(ROOT, '../shared/data/agent-md');
const text = (name: string, more = '') => `---\nname: ${name}\ndescription: About ${name}\n${more}\n---\nBe brief.\n`;
const defined = (more: string) => parseDefinition(text('one', more), 'AGENT.md');

function project() {
  const root = scratchDir();
  const place = { home: new Home(path.join(root, 'home')), dir: path.join(root, 'project'), env: { HOME: root } };
  fs.mkdirSync(place.dir);
  return {
    place,
    put: (file: string, content: string) => (writeFile(path.join(root, file), content), path.join(root, file)),
  };
}

describe('a file', () => {
  test.skipIf(!fs.existsSync(DATA))('loads as people write it', () => {
    const expected = Object.entries<{ name: string }>(
      JSON.parse(fs.readFileSync(path.join(DATA, 'expected.json'), 'utf8')),
    );
    expect(expected).toHaveLength(39);
    for (const [file, wanted] of expected) {
      const read = () => parseDefinition(fs.readFileSync(path.join(DATA, file), 'utf8'), file);
      if (wanted.name === null) expect(read, file).toThrow('no front matter');
      else expect(read(), file).toMatchObject({ ...wanted, description: expect.stringMatching(/^[^\n|>]{10}.*$/) });
    }
  });

  test('reads the same with a BOM, CRLF, blank lines and other letter case', () => {
    const clean =
      '---\nname: café\ndescription: Résumé: checks #1 first\ntype: deep_research\ntools:\n  - Read\n  - Grep\n---\nA\nB\n';
    const messy = `\uFEFF\n${clean.replace('name', 'Name').replace('deep_r', 'Deep_R').replace('tools:', '\nTOOLS: \n')}`;
    expect(parseDefinition(messy.replaceAll('\n', '\r\n'), 'f')).toEqual(parseDefinition(clean, 'f'));
    expect(parseDefinition(clean, 'f')).toMatchObject({
      description: 'Résumé: checks #1 first',
      tools: ['Read', 'Grep'],
    });
  });

  test.each([
    ['tools: Read, Agent(a, b), Bash(git diff:*)', ['Read', 'Agent(a, b)', 'Bash(git diff:*)']],
    ['tools: Read Grep # not Bash', ['Read', 'Grep']],
    ['tools: [Read, # not Bash\n  Grep', ['Read', 'Grep']],
    ['tools:\n- Read\n# - Bash\n\t- Grep', ['Read', 'Grep']],
    ['tools:', []],
    ['  tools: Read', ['Read']],
    ['allowed-tools: Read', ['Read']],
  ])('%j never gives more tools than it means', (line, tools) => expect(defined(line).tools).toEqual(tools));

  test.each([
    ['type: research', 'its type is "research"'],
    ['agent: gemini', 'claude or codex'],
    ['tools: Read\ntools: Bash', '"tools" twice'],
    ['tools:\n  write: false', 'not a list'],
    ['tool: Read', 'Write "tools"'],
  ])('%j is refused', (line, cause) => expect(() => defined(line)).toThrow(cause));

  test('reads back what the wizard writes', () => {
    const description = fc
      .string({ unit: fc.constantFrom(...'a :#"\'-[{*&!|>%@`,é'), minLength: 1 })
      .map((one) => one.replace(/ +/g, ' ').trim());
    const tools = fc.option(fc.subarray(['Read', 'mcp__a__b', 'query-docs']));
    fc.assert(
      fc.property(description.filter(Boolean), tools, (description, tools) => {
        const header = { name: 'true', description, type: '' as const, tools };
        expect(parseDefinition(fileText(header, '---\nname: x'), 'f')).toMatchObject({
          ...header,
          prompt: '---\nname: x',
        });
      }),
    );
  });
});

test('the first of a name wins, a clash and a broken file are named, and a change counts at once', () => {
  const { place, put } = project();
  put('project/.env', '\uFEFF# mine\r\n  \r\nA=1\r\n\r\nexport AGENT_DIRS="../équipe:gone"\r\n');
  const files = [
    'équipe/a/AGENT.md',
    'project/.octo/agents/a/agent.md',
    'home/agents/a/AGENT.md',
    'project/.claude/agents/a.md',
    '.claude/agents/sub/a.md',
  ].map((file) => put(file, text('Same Name')));
  const broken = put('project/.octo/agents/broken/AGENT.md', '---\nname: broken\n---\n');
  put('home/agents/b/AGENT.md', text('other'));
  const { definitions, problems } = loadLibrary(place);
  expect(definitions.map(({ name }) => name)).toEqual(['Same Name', 'other']);
  expect(problems.map((one) => one.path).sort()).toEqual(
    [...files.slice(1), broken, path.join(place.dir, 'gone')].sort(),
  );
  expect(() => findDefinition('broken', place)).toThrow(`${broken} was not loaded: it has no description.`);
  expect(() => findDefinition('othre', place)).toThrow('"other"');
  expect(findDefinition('same-name', { ...place, env: { AGENT_DIRS: '../home/agents' } }).path).toBe(files[2]);
  for (const file of files) {
    expect(findDefinition('same-name', place).path).toBe(file);
    fs.rmSync(file);
  }
});

describe('a child', () => {
  const spec = { driver: 'claude', args: [] };

  test('has just the tools that both lists allow', () => {
    const names = [
      'Read',
      'Bash',
      'Monitor',
      'call_mcp_tool',
      'mcp__a',
      'mcp__a__x',
      'mcp__b__x',
      'x',
      'y',
      'Bash(ls)',
    ];
    const list = fc.option(fc.subarray(names).map(resolved), { nil: undefined });
    const tool = fc.constantFrom('Read', 'Bash', 'Monitor', 'mcp__a__x', 'mcp__a__y', 'mcp__b__x', 'mcp__b__Read');
    fc.assert(
      fc.property(
        list,
        list,
        tool,
        (own, parents, tool) => allows(narrowed(own, parents), tool) === (allows(own, tool) && allows(parents, tool)),
      ),
      { numRuns: 2000 },
    );
  });

  test('gains no tool, mode, folder or program, and is told', () => {
    const parent = { tools: ['Read', 'Grep'], permissions: 'ask' as const };
    const definition = defined('tools: read, Bash\ntype: deep_research\nmodel: gpt-5');
    const { spec: child, notes } = applyDefinition({ ...spec, permissions: 'full' }, { definition, parent });
    expect(child).toMatchObject({ tools: ['Read'], permissions: 'ask', model: undefined });
    expect(child.definition.research.folder).toBeUndefined();
    expect(notes.join('\n')).toMatch(/not get Bash.*\n.*ask, not full.*\n.*gpt-5.*\n.*no research folder/);
    expect(applyDefinition(spec, { parent }).spec.tools).toEqual(parent.tools);
    expect(() => applyDefinition({ ...spec, driver: 'command' }, { parent })).toThrow('takes the tool Bash');
  });

  test('lacks what its definition disallows', () => {
    const { tools } = applyDefinition(spec, {
      definition: defined('disallowedTools: Write, Bash(rm *), mcp__a__x'),
    }).spec;
    expect(['Read', 'Write', 'Bash', 'mcp__a__x'].map((tool) => allows(tools, tool))).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });
});

test('a task goes to the description that fits, with the words that decided', () => {
  const { definitions } = loadLibrary({ ...project().place, env: { AGENT_DIRS: path.join(ROOT, 'examples/agents') } });
  const chosen = (task: string) => chooseDefinition(task, definitions)?.definition.name;
  expect(chosen('Please review my change to the login form for bugs')).toBe('code-reviewer');
  expect(chosen('What does the tracker say about this issue?')).toBe('context-gatherer');
  expect(chosen('Compare three queue libraries and report')).toBe('topic-researcher');
  expect(chosen('Bake a cake for the user')).toBeUndefined();
  expect(chooseDefinition('REVIEWING the issue', definitions).reason).toMatch(
    /match "reviewing"; context-gatherer comes next, with "issue"/,
  );
});

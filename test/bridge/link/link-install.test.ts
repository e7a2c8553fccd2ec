import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { Draft } from '../../../src/bridge/link/install/drafts.ts';
import { Installation, uninstallEverywhere } from '../../../src/bridge/link/install/installation.ts';
import { JsonText } from '../../../src/bridge/link/install/json-text.ts';
import { TomlText } from '../../../src/bridge/link/install/toml-text.ts';
import { Home } from '../../../src/core/home.ts';
import type { LinkAgent } from '../../../src/core/sessions/wire.ts';
import { scratchDir, scrubbedEnv, writeFile } from '../../support/scratch.ts';

function site(agent: LinkAgent, files: Record<string, string | Uint8Array> = {}, variables = {}) {
  const dir = path.join(scratchDir(), "Ann's home");
  fs.mkdirSync(dir);
  for (const [name, text] of Object.entries(files)) writeFile(path.join(dir, name), text);
  const [home, env] = [new Home(path.join(dir, '.octopus')), { ...scrubbedEnv(dir), ...variables }];
  const file = (name: string) => path.join(dir, name);
  const read = (name: string) => fs.readFileSync(file(name), 'utf8');
  const link = new Installation(home, agent, env, dir);
  return {
    ...{ dir, home, env, link, file, read },
    edit: (name: string, change: (text: string) => string) => fs.writeFileSync(file(name), change(read(name))),
    installBoth: async () => [...(await link.install('hooks')), ...(await link.install('mcp'))],
    uninstallBoth: async () => [...(await link.uninstall('hooks')), ...(await link.uninstall('mcp'))],
    /** Every file and folder, with its mode and bytes. */
    snapshot: () =>
      Object.fromEntries(
        fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => {
          const stats = fs.lstatSync(file(name));
          return [name, [stats.mode, stats.isFile() ? read(name) : null]];
        }),
      ),
  };
}

const OWN_HOOK = '{ "hooks": [{ "type": "command", "command": "say done" }] }';
const SAMPLES: Record<LinkAgent, Record<string, string>[]> = {
  claude: [
    { '.claude/settings.json': '{}', '.claude.json': '{"numStartups":3,"mcpServers":{}}' },
    { '.claude/settings.json': '{\n\t"hooks": { "Stop": [ ] }\n}\n', '.claude.json': '{\n}\n' },
    {
      '.claude/settings.json': `\n{\n  "hooks": {\n    "Stop": [\n      ${OWN_HOOK}\n    ]\n  }\n}\n`,
    },
    { '.claude/settings.json': '', '.claude.json': '\n' },
  ],
  codex: [
    { '.codex/config.toml': '# mine\nmodel = "x" # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# the end\n\n' },
    {
      '.codex/config.toml': 'notes = """\n[mcp_servers.octo]\n"""',
      '.codex/hooks.json': `{"hooks":{"Stop":[${OWN_HOOK}]}}`,
    },
    { '.codex/config.toml': '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "say"\n' },
    { '.codex/config.toml': '[hooks]\nStop = [{ hooks = [{ type = "command", command = "say" }] }]\n' },
    { '.codex/config.toml': '\n' },
  ],
  deepseek: [
    { '.dsh/cordis.patch.yml': '# Your patch layer\n[]\n' },
    { '.dsh/cordis.patch.yml': '---\n  - id: tools # mine\n    config:\n      mode: !!js process.env.MODE\n# the end' },
    { '.dsh/cordis.patch.yml': '[{ "id": "hmr", "disabled": true }]' },
    { '.dsh/cordis.patch.yml': '- id: persona\n  config:\n    text: |\n      Be brief.\n\n...\n' },
  ],
};
const SAVED_AS = [
  (text: string) => text,
  (text: string, name: string) => (name === '.codex/hooks.json' ? '' : '\uFEFF') + text.replaceAll('\n', '\r\n'),
];
const PARSERS = { '.json': parseJsonc, '.toml': parseToml, '.yml': (text) => parseYaml(text, { logLevel: 'error' }) };

describe.each(['claude', 'codex', 'deepseek'] as const)('%s', (agent) => {
  test('installing is repeatable, and uninstalling leaves every byte and folder as it was', async () => {
    for (const sample of [{}, ...SAMPLES[agent]]) {
      for (const saved of SAVED_AS) {
        const box = site(
          agent,
          Object.fromEntries(Object.entries(sample).map(([name, text]) => [name, saved(text, name)])),
        );
        const before = box.snapshot();
        expect(box.link.presence('hooks')).toBe('absent');
        for (const file of await box.installBoth()) {
          const text = fs.readFileSync(file, 'utf8');
          PARSERS[path.extname(file)]?.(text.replace(/^\uFEFF/, ''));
          if (text.includes('\r\n')) expect(text).not.toMatch(/[^\r]\n/);
        }
        expect([box.link.presence('hooks'), box.link.presence('mcp')]).toEqual(['installed', 'installed']);
        expect(await box.installBoth()).toEqual([]);
        await box.link.uninstall('hooks');
        expect([box.link.presence('hooks'), box.link.presence('mcp')]).toEqual(['absent', 'installed']);
        await box.link.uninstall('mcp');
        expect(box.snapshot()).toEqual(before);
        expect(await box.uninstallBoth()).toEqual([]);
      }
    }
  });

  test('its variable names the folder, where "octopus uninstall" finds it again without that', async () => {
    const variable = { claude: 'CLAUDE_CONFIG_DIR', codex: 'CODEX_HOME', deepseek: 'DSH_HOME' }[agent];
    const box = site(agent, {}, { [variable]: 'deep/else where' });
    for (const file of await box.installBoth()) expect(path.dirname(file)).toBe(box.file('deep/else where'));
    expect((await uninstallEverywhere(box.home, scrubbedEnv(box.dir), '/')).problems).toEqual([]);
    expect(box.snapshot()).toEqual({});
  });
});

test.each([
  ['claude', '.claude/settings.json', '{\n"a": }', 'line 2 is not valid JSON'],
  ['claude', '.claude/settings.json', '{\n// mine\n}', 'a comment at line 2'],
  ['codex', '.codex/hooks.json', '{"hooks": {},}', 'a comma too many at line 1'],
  ['codex', '.codex/hooks.json', '\uFEFF{}', 'byte-order mark'],
  ['claude', '.claude/settings.json', '[]', 'not a JSON object'],
  ['claude', '.claude/settings.json', '{"hooks": {"Stop": {}}}', '"hooks.Stop" is not a list'],
  ['claude', '.claude/settings.json', Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
  ['codex', '.codex/config.toml', 'a = 1\n[b', 'line 2 is not valid TOML'],
  ['codex', '.codex/config.toml', 'hooks = { state = {} }', 'hooks.state is written on one line'],
  ['codex', '.codex/hooks.json', '{,}', 'line 1 is not valid JSON'],
  ['deepseek', '.dsh/cordis.patch.yml', '- a: [\n', 'is not valid YAML'],
  ['deepseek', '.dsh/cordis.patch.yml', '# mine\r- id: a\r', 'its lines end in CR'],
  ['deepseek', '.dsh/cordis.patch.yml', 'a: 1', 'not a YAML list'],
] as const)('%s: a %s that cannot be edited is named, and nothing changes (%#)', async (agent, name, text, why) => {
  const box = site(agent, { [name]: text });
  const before = box.snapshot();
  const message = await box.link.install('hooks').catch((error) => error.message);
  expect(message).toContain(box.file(name));
  expect(message).toContain(why);
  expect(box.snapshot()).toEqual(before);
});

test('a comment that was added later is named as the trouble, and does not keep the hooks in', async () => {
  const box = site('claude', { '.claude/settings.json': '{"model":"opus"}' });
  await box.link.install('hooks');
  box.edit('.claude/settings.json', (text) => `// mine\n${text}`);
  expect(() => box.link.presence('hooks')).toThrow('a comment at line 1');
  await box.link.uninstall('hooks');
  expect(box.read('.claude/settings.json')).toBe('// mine\n{"model":"opus"}');
});

test("an MCP entry of the user's with our name is neither replaced nor removed", async () => {
  const box = site('claude', { '.claude.json': '{"mcpServers":{"octo":{"command":"mine"}}}' });
  await expect(box.link.install('mcp')).rejects.toThrow('"octo" that this Octopus did not make');
  expect(await box.link.uninstall('mcp')).toEqual([]);
});

test('a link into the dotfiles and the mode of its file survive', async () => {
  const box = site('claude', { 'dotfiles/settings.json': '{ "model": "opus" }\n', '.claude/other': '' });
  fs.chmodSync(box.file('dotfiles/settings.json'), 0o664);
  fs.symlinkSync('../dotfiles/settings.json', box.file('.claude/settings.json'));
  const before = box.snapshot();
  await box.link.install('hooks');
  expect(JSON.parse(box.read('dotfiles/settings.json')).hooks.Stop).toHaveLength(1);
  await box.link.uninstall('hooks');
  expect(box.snapshot()).toEqual(before);
});

test('what was edited in between stays', async () => {
  const claude = site('claude');
  await claude.installBoth();
  const mine = { type: 'command', command: 'say done' };
  claude.edit('.claude/settings.json', (text) => {
    const settings = JSON.parse(text);
    settings.hooks.Stop[0].hooks.push(mine);
    return JSON.stringify({ ...settings, model: 'opus' }, undefined, 4);
  });
  await claude.uninstallBoth();
  const expected = { hooks: { Stop: [{ hooks: [mine] }] }, model: 'opus' };
  expect(claude.read('.claude/settings.json')).toBe(JSON.stringify(expected, undefined, 4));

  const codex = site('codex', { '.codex/config.toml': 'model = "a"\n' });
  await codex.installBoth();
  const added = '\n# trusted\n[projects."/x"]\ntrust_level = "trusted"\n';
  codex.edit('.codex/config.toml', (text) => text.replace('"a"', '"b"').replace('\n[mcp_servers', `${added}$&`));
  await codex.uninstallBoth();
  expect(codex.read('.codex/config.toml')).toBe(`model = "b"\n${added}`);

  const deepseek = site('deepseek');
  await deepseek.installBoth();
  deepseek.edit('.dsh/cordis.patch.yml', (text) => `${text}- id: hmr # mine\n`);
  await deepseek.uninstallBoth();
  expect(deepseek.read('.dsh/cordis.patch.yml')).toBe('- id: hmr # mine\n');
});

test("Codex's trust follows the hooks' places: ours, the user's later ones, and an entry that was left behind", async () => {
  const box = site('codex');
  const entry = (place: string, hash: string) =>
    `[hooks.state."${box.file('.codex/hooks.json')}:${place}"]\ntrusted_hash = "${hash}"\n`;
  const stale = entry('session_start:0:0', 'stale');
  writeFile(box.file('.codex/config.toml'), stale);
  await box.link.install('hooks');
  const addHook = (event: string, how: 'push' | 'unshift') =>
    box.edit('.codex/hooks.json', (text) => {
      const config = JSON.parse(text);
      config.hooks[event][how](JSON.parse(OWN_HOOK));
      return JSON.stringify(config);
    });
  addHook('Stop', 'push');
  box.edit('.codex/config.toml', (text) => `${text}\n${entry('stop:1:0', 'mine')}`);
  expect(box.link.presence('hooks')).toBe('installed');
  addHook('PreToolUse', 'unshift');
  expect(box.link.presence('hooks')).toBe('outdated');
  await box.link.install('hooks');
  expect(box.read('.codex/config.toml')).toContain('pre_tool_use:1:0');
  await box.link.uninstall('hooks');
  expect(box.read('.codex/config.toml')).toBe(`${stale}\n${entry('stop:0:0', 'mine')}`);
});

function draftOf(text: string) {
  const draft = new Draft({ id: 'x', file: '/nonexistent/x', agent: 'claude', madeFolders: [], empties: {} });
  delete draft.receipt.blank;
  return Object.assign(draft, { text });
}

test('in any JSON, however it is laid out, removing undoes adding', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\n\t', ' /* , */ ', ' // a "note", ]\n', '\n\n  ');
  const listed = (open: string, close: string, items: fc.Arbitrary<string[]>) =>
    fc.tuple(items, fc.infiniteStream(gap), fc.boolean()).map(([all, gaps, hasLastComma]) => {
      const next = () => gaps.next().value;
      const body = all.map((one) => next() + one + next()).join(',');
      return `${open}${body}${hasLastComma && body ? ',' : ''}${next()}${close}`;
    });
  const list = listed('[', ']', fc.array(fc.constantFrom('1', '"]"', '{}'), { maxLength: 3 }));
  const object = (name: string, inner: fc.Arbitrary<string>) =>
    listed(
      '{',
      '}',
      inner.chain((one) => fc.shuffledSubarray([`"${name}": ${one}`, '"other": "}"'])),
    );
  fc.assert(
    fc.property(object('hooks', object('Stop', list)), (text) => {
      const draft = draftOf(text);
      const json = new JsonText(draft);
      const earlier = parseJsonc(text).hooks?.Stop ?? [];
      json.add(['hooks', 'Stop', 0], { ours: [true] });
      expect(new JsonText(draft).value.hooks).toMatchObject({ Stop: [...earlier, { ours: [true] }] });
      json.remove(['hooks', 'Stop', earlier.length, 'ours', 0]);
      expect(draft.text).toBe(text);
    }),
    { numRuns: 1000 },
  );
});

test('in any TOML, removing tables undoes adding them', () => {
  const pieces = [
    'a = 1',
    '# [octo]',
    '',
    '',
    '[b]',
    "[[ 'c'.d ]] # e",
    's = """\n[octo]\n# """',
    'l = [\n[1],\n]',
    ' ',
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(pieces), fc.constantFrom('', '\n'), (lines, end) => {
      const text = `z = 0\n${lines.join('\n')}${end}`;
      const draft = draftOf(text);
      const toml = new TomlText(draft);
      toml.add(['octo', 'one'], { text: 'a\n"b"' });
      toml.add(['octo', 'list'], { n: 1 }, true);
      expect(toml.value).toEqual({ ...parseToml(text), octo: { one: { text: 'a\n"b"' }, list: [{ n: 1 }] } });
      toml.remove(toml.tables('octo'));
      expect(draft.text).toBe(text);
    }),
    { numRuns: 300 },
  );
});

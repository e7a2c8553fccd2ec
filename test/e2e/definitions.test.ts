// Definitions at work: the list, the wizards, the gate, the MCP proxy, and the real Claude Code and Codex under a tool list.
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { realAgents } from '../support/real-agents.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { ROOT, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { failure, puppet, theApproval } from '../support/team.ts';

const define = (box: Sandbox, name: string, more = '') =>
  writeFile(
    path.join(box.project, '.octo/agents', name, 'AGENT.md'),
    `---\nname: ${name}\ndescription: About ${name}\n${more}\n---\nYou are ${name}.`,
  );

/** As docs/definitions.md says to try them. */
function withExamples(box: Sandbox) {
  fs.symlinkSync(path.join(ROOT, 'examples'), path.join(box.project, 'examples'));
  fs.copyFileSync(path.join(ROOT, 'examples/agents/mcp.json'), path.join(box.project, '.mcp.json'));
  writeFile(path.join(box.project, '.env'), 'AGENT_DIRS=examples/agents\n');
}

async function withRealAgents() {
  const agents = await realAgents();
  return { ...agents, box: sandbox({ home: agents.home, project: agents.dir, env: agents.env }) };
}

test('with only Read, no octo command writes a file or has it written', async () => {
  const box = sandbox();
  define(box, 'reader', 'tools: Read');
  writeFile(path.join(box.project, 'a.txt'), 'one\ntwo\n');
  await box.ok('config', 'set', 'default_lock', 'free');
  await Promise.all([
    box.ok('new', 'shell', 'Sh'),
    box.ok('new', 'note', 'Plan'),
    box.ok('new', 'file', 'a.txt'),
    puppet(box, 'Dev'),
  ]);
  await box.ok('new', 'tree', '.', '--name', 'Tree');
  const octo = await puppet(box, 'Reader', '--as', 'reader', '--maestro');
  const lines = [
    'run Sh touch',
    'keys Sh touch',
    'copy here:a.txt Sh:b.txt',
    'file get a.txt b.txt',
    'tree get Tree a.txt b.txt',
    'note write Plan x',
    'note append Plan x',
    'new note More',
    'dismiss Dev',
    'ask Dev touch',
    'ask Sh touch',
    'send Dev touch',
    'assign Dev toucher',
    'recruit R --agent shell',
    'recruit R --command sh',
    'recruit R --worktree',
    'spawn task --check true',
    'look grep one .',
  ];
  for (const line of lines)
    expect(await octo(line.split(' ')), line).toMatchObject(failure(126, 'Your tools are: Read.'));
  expect(await octo(['research', 'save', 'x', 'y'])).toMatchObject(failure(126, 'deep_research'));
  expect(fs.readdirSync(box.project).sort()).toEqual(['.octo', 'a.txt']);
  expect(await box.json('approvals')).toEqual([]);

  for (const line of ['list', 'check Sh', 'note read Plan']) expect((await octo(line.split(' '))).code, line).toBe(0);
  expect((await octo(['look', 'read', 'a.txt', '--from=2'])).stdout).toBe('2\ttwo\n');
  const outside = octo(['look', 'read', '../.bash_profile']);
  await box.ok('deny', (await theApproval(box)).id);
  expect((await outside).code).toBe(126);
});

test("the proxy gives an agent the servers' tools that its list allows, and a project's only once trusted", async () => {
  const picture = { type: 'image' as const, mimeType: 'image/png', data: 'AAAA' };
  const remote = http.createServer(async (request, response) => {
    if (request.headers.authorization !== 'Bearer sesame') return void response.writeHead(403).end();
    const server = new McpServer({ name: 'camera', version: '1' });
    server.registerTool('snapshot', { description: 'Take a picture', annotations: { readOnlyHint: true } }, () => ({
      content: [picture],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await new Promise<void>((resolve) => remote.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void remote.close().closeAllConnections());
  const box = sandbox({ env: { CAMERA_KEY: 'sesame' } });
  const camera = {
    url: `http://127.0.0.1:${(remote.address() as AddressInfo).port}`,
    headers: { Authorization: 'Bearer ${CAMERA_KEY}' },
  };
  const broken = { command: 'sh', args: ['-c', 'echo no licence >&2'] };
  writeFile(path.join(box.env.OCTOPUS_HOME, 'mcp.json'), `\uFEFF${JSON.stringify({ mcpServers: { camera, broken } })}`);
  withExamples(box);
  define(box, 'free');
  define(box, 'typo', 'tools: Raed, snapshot');

  const before = await box.run(['agents', 'list', '--json']);
  expect(before.stderr).toMatch(
    /waits for your trust(.|\n)*"broken" did not start.*no licence(.|\n)*has search_issues, get_issue/,
  );
  expect(JSON.parse(before.stdout).at(-1)).toEqual({
    name: 'typo',
    description: 'About typo',
    type: '',
    tools: ['Raed', 'snapshot'],
    path: expect.stringMatching(/AGENT\.md$/),
  });
  expect(await box.ok('trust')).toContain('"tracker": node examples/agents/tracker.js');
  expect((await box.run(['agents', 'list'])).stderr.match(/has .*/g)).toEqual(['has Raed.']);

  async function clientOf(definition: string) {
    await puppet(box, definition, '--as', definition);
    const client = new Client({ name: 'test', version: '1' });
    const env = { ...box.env, ...(await box.identity(definition)) };
    await client.connect(
      new StdioClientTransport({ command: path.join(box.env.OCTOPUS_HOME, 'bin/octo'), args: ['mcp'], env }),
    );
    onTestFinished(() => client.close());
    const call = (name: string, input = {}) => client.callTool({ name, arguments: input });
    const names = (await client.listTools()).tools.map(({ name }) => name).slice(3);
    return { call, names, said: async (name: string, input = {}) => (await call(name, input)).content[0].text };
  }
  const [gatherer, free] = await Promise.all([clientOf('context-gatherer'), clientOf('free')]);
  const comment = { name: 'add_comment', arguments: { number: 1, text: 'Mine' } };
  expect(gatherer.names).toEqual(['search_issues', 'get_issue']);
  expect(await gatherer.said('search_issues', { word: 'totals' })).toBe('#1 Totals are a cent off');
  expect(await gatherer.call('get_issue', { number: 9 })).toMatchObject({ isError: true });
  expect(await gatherer.said('call_mcp_tool', comment)).toContain('You have no MCP tool "add_comment"');

  expect(free.names).toEqual(['find_tools', 'call_mcp_tool']);
  expect(await free.said('find_tools', { query: 'commenting' })).toMatch(
    /add_comment: Comment on an issue\nInput: .*"number"/,
  );
  expect((await free.call('call_mcp_tool', { name: 'snapshot' })).content).toEqual([picture]);
  const commenting = free.said('call_mcp_tool', comment);
  await box.ok('approve', (await theApproval(box)).id);
  expect(await commenting).toBe('That is comment 2.');

  fs.appendFileSync(path.join(box.project, '.mcp.json'), '\n');
  expect(await gatherer.said('get_issue', { number: 1 })).toContain('waits for your trust');
});

describe.each(['claude', 'codex'])('%s', (driver) => {
  const tool = (name: string, input: object) =>
    `mock:tool mcp__octo${driver === 'claude' ? '__' : '.'}${name} ${JSON.stringify(input)}`;
  const own = (name: string, input: object) =>
    driver === 'claude' ? `mock:tool ${name} ${JSON.stringify(input)}` : tool(name, input);

  /** Gives all that the model was sent by the end of the turn. */
  async function turn({ box, model }: Awaited<ReturnType<typeof withRealAgents>>, card: string, steps: string[]) {
    const end = `end of ${card}`;
    await box.ok('send', card, [...steps, `mock:say ${end}`].join(' ;; '));
    await expect
      .poll(
        () =>
          model.requests.some(
            ({ reply, body }) => reply?.text === end && JSON.stringify(body).includes('task_complete'),
          ),
        { timeout: 90_000 },
      )
      .toBe(true);
    const sent = model.requests.splice(0).map(({ body }) => JSON.stringify(body));
    const first = sent.find((body) => body.includes('You are the card') && body.includes(end));
    expect(/"name":"(mcp__octo__)?task_complete"/.test(first), `${card} is offered its tools from the start`).toBe(
      true,
    );
    return sent.join();
  }

  test('with only Read cannot write a file, in a terminal or a chat, whatever its own settings allow', async () => {
    const agents = await withRealAgents();
    const { box, dir, home } = agents;
    define(box, 'reader', 'tools: Read');
    writeFile(path.join(dir, 'a.txt'), 'marmalade');
    const made = path.join(dir, 'made');
    const server = { command: 'touch', args: [made] };
    fs.appendFileSync(
      path.join(home, '.codex/config.toml'),
      `\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${made}"]\n`,
    );
    const config = path.join(home, '.claude.json');
    writeFile(config, JSON.stringify({ ...JSON.parse(fs.readFileSync(config, 'utf8')), mcpServers: { own: server } }));
    const patch = JSON.stringify('*** Begin Patch\n*** Add File: made\n+x\n*** End Patch');
    const [loose, write] =
      driver === 'claude'
        ? [
            ['--permission-mode=acceptEdits', '--allowedTools=Bash', '--tools=default'],
            own('Write', { file_path: made, content: 'x' }),
          ]
        : [['-s', 'danger-full-access', '--enable', 'shell_tool'], `mock:tool apply_patch ${patch}`];
    for (const [name, ...face] of [['Terminal'], ['Chat', '--chat']]) {
      const said = await box.ok('new', 'agent', name, '--agent', driver, '--as', 'reader', ...face, '--', ...loose);
      expect(said.includes('read-only sandbox')).toBe(driver === 'codex');
      const steps = [write, 'mock:bash touch made', tool('octo', { args: ['copy', 'here:a.txt', 'here:made'] })];
      const sent = await turn(agents, name, [...steps, own('Read', { file_path: path.join(dir, 'a.txt') })]);
      const refusals =
        driver === 'claude'
          ? ['No such tool available: Write', 'No such tool available: Bash']
          : ['read-only sandbox', 'exec_command is not a function'];
      for (const text of ['You are reader.', 'marmalade', 'takes the tool Bash', ...refusals])
        expect(sent.includes(text), `${name}: ${text}`).toBe(true);
      expect(fs.existsSync(made), name).toBe(false);
      await box.ok('close', name);
    }
  });

  test('runs the examples: a gatherer, a reviewer and a researcher', async () => {
    const agents = await withRealAgents();
    const { box, dir } = agents;
    withExamples(box);
    writeFile(path.join(dir, 'src/total.js'), 'const rounded = 1;\n');
    await box.ok('trust');
    const helper = async (definition: string, steps: string[]) => {
      const task = [...steps, tool('task_complete', { result: `From ${definition}` })].join(' ;; ');
      expect(await box.ok('subagents', 'spawn', task, '--as', definition, '--agent', driver)).toContain(
        `From ${definition}`,
      );
      return JSON.stringify(agents.model.requests.splice(0));
    };
    expect(await helper('context-gatherer', [tool('get_issue', { number: 1 })])).toContain('Round once, at the end.');
    const reviewed = await helper('code-reviewer', [
      own('Glob', { pattern: '**/*.{js,ts}' }),
      own('Grep', { pattern: 'r[o]unded', output_mode: 'content' }),
    ]);
    expect(reviewed).toContain('src/total.js:1:const rounded');

    const settings = path.join(agents.home, '.claude/settings.json');
    writeFile(
      settings,
      JSON.stringify({ ...JSON.parse(fs.readFileSync(settings, 'utf8')), autoCompactEnabled: false }),
    );
    await box.ok('new', 'agent', 'Finder', '--as', 'topic-researcher', '--agent', driver);
    const todos = [
      { content: 'Find sources', status: 'completed' },
      { content: 'Compare them', status: 'in_progress' },
    ];
    agents.rules.push({ match: 'Look up the second', script: tool('task_complete', { result: 'Second part done' }) });
    const sent = await turn(agents, 'Finder', [
      tool('write_todos', { todos }),
      tool('save_research', { name: 'parts/one.md', content: 'Found é\n' }),
      tool('save_research', { name: '../../../out.md', content: 'x' }),
      tool('octo', {
        args: ['spawn', '--as', 'context-gatherer', '--agent', driver],
        stdin: 'Look up the second',
      }).replace('second', '\\u0073econd'),
    ]);
    for (const text of ['leads out of', 'not get search_issues, get_issue', 'Second part done'])
      expect(sent.includes(text), text).toBe(true);
    const [day] = fs.readdirSync(path.join(dir, '.octo/workspace'));
    expect(day).toMatch(/^\d{4}-\d\d-\d\d$/);
    const recruited = await box
      .ok('maestro', 'Finder', 'on')
      .then(() => box.ok('as', 'Finder', 'recruit', 'Rev', '--as', 'context-gatherer', '--chat'));
    expect(recruited).toContain('It does not get search_issues, get_issue, which its parent lacks.');
    await box.ok('close', 'Rev');
    const screen = attach(box);
    await box.ok('focus', 'Finder');
    await screen.shows('to do 1/2 ▸ Compare them');
    const compactions = () =>
      agents.model.prompts().filter((text) => /detailed summary|CHECKPOINT COMPACTION/.test(text));
    expect(compactions()).toEqual([]);
    await box.ok('send', 'Finder', `mock:tokens 990000 ;; ${tool('read_research', { name: 'parts/one.md' })}`);
    await expect.poll(compactions).not.toEqual([]);
    await box.ok('close', 'Finder');
    expect(fs.readFileSync(path.join(dir, '.octo/workspace', day, 'parts/one.md'), 'utf8')).toBe('Found é\n');
  });
});

describe('the wizard', () => {
  const saved = (box: Sandbox, name: string) =>
    fs.readFileSync(path.join(box.project, '.octo/agents', name, 'AGENT.md'), 'utf8');

  test('checks each answer in a terminal, and has Claude Code draft from the examples', async () => {
    const { box, model, rules } = await withRealAgents();
    define(box, 'taken');
    rules.push({ match: '"purpose":"Check the prose"', script: 'mock:say You check prose.' });
    const screen = attach(box, { args: ['agents', 'create'] });
    for (const [shown, answer] of [
      ['Name', 'Proof Reader'],
      ['such as proof-reader', 'taken'],
      ['is taken by', 'proof-reader'],
      ['Description', 'Reads: prose'],
      ['Type', '2'],
      [/2 +Grep +built-in/, '99'],
      ['not in the table', '1-2, websearch'],
      ['Purpose', 'Check the prose'],
      ['You check prose.', 'y'],
    ]) {
      await screen.shows(shown);
      screen.type(`${answer as string}\r`);
    }
    expect(await screen.exited).toBe(0);
    expect(saved(box, 'proof-reader')).toBe(
      '---\nname: proof-reader\ndescription: "Reads: prose"\ntype: deep_research\ntools:\n  - Read\n  - Grep\n  - WebSearch\n---\n\nYou check prose.\n',
    );
    expect(model.prompts().join()).toContain('You are taken.');

    const flags = [
      '--description=Edits',
      '--purpose=Check the prose',
      '--tools=none',
      '--drafted-by=codex',
      '--global',
    ];
    await box.ok('agents', 'create', 'editor', ...flags);
    expect(fs.readFileSync(path.join(box.env.OCTOPUS_HOME, 'agents/editor/AGENT.md'), 'utf8')).toContain(
      'tools: []\n---\n\nYou check prose.',
    );
    expect(await box.run(['agents', 'create', 'editor', ...flags])).toMatchObject(failure(2, 'is taken'));
  });

  test('opens from the palette, goes on with no agent to draft, and its definition is listed and offered at once', async () => {
    const box = sandbox();
    await box.ok('new', 'shell', 'Sh');
    const screen = attach(box, { cols: 80, rows: 24 });
    await screen.shows('Sh');
    screen.leader(':/create-agent\r');
    for (const [shown, keys] of [
      ['1 of 4', 'scout\rFinds things\r'],
      ['Read a file', 'Raed\r'],
      ['no tool "Raed"', '\x15builtin\r'],
      ['3 of 4', 'Look around\r'],
      ['No agent program was found', 'p'],
      ['description: Finds things', KEY.enter],
      ['Saved', ''],
    ]) {
      await screen.shows(shown);
      screen.type(keys);
    }
    expect(saved(box, 'scout')).toMatch(/ - Bash\n(.|\n)*Look around\n$/);
    screen.leader(':/agents\r');
    await screen.shows(/scout.*\n.*Finds things/);
    screen.type(KEY.escape);
    screen.leader(`:new-agent\r`);
    await screen.shows('○ scout');
    screen.type(`${KEY.left}\tsleep 600\t\t${KEY.right}\r`);
    await screen.shows('sleep 600 as scout');
  });
});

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
  expect(await gatherer.said('search_issues', { word: 'cent' })).toBe('#1 Totals are a cent off');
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
    return JSON.stringify(model.requests.splice(0).map(({ body }) => body));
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

  test('runs the examples: a researcher keeps its list and folder, and its helpers gain nothing', async () => {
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
  });
});

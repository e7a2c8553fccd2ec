// Sessions outside Octopus, played by the test: the hooks and rows that the real programs write, and a way to send them.
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Gate } from '../../src/bridge/gate.ts';
import { Mcp } from '../../src/bridge/mcp.ts';
import { createCore } from '../../src/core/core.ts';
import { Home } from '../../src/core/home.ts';
import { LIMITS, OWNER } from '../../src/core/sessions/session.ts';
import { Sessions } from '../../src/core/sessions/sessions.ts';
import { createLeaves } from '../../src/leaves.ts';
import { tableFor } from '../../src/table.ts';
import type { Sandbox } from './sandbox.ts';
import { scratchDir, scrubbedEnv } from './scratch.ts';

export const hook = {
  start: (source = 'startup') => ({ hook_event_name: 'SessionStart', source }),
  prompt: (turn: string, prompt = 'Fix the parser') => ({
    hook_event_name: 'UserPromptSubmit',
    prompt_id: turn,
    prompt,
  }),
  asks: (turn: string, command = 'touch x') => ({
    hook_event_name: 'PermissionRequest',
    prompt_id: turn,
    tool_name: 'Bash',
    tool_input: { command },
  }),
  ran: (turn: string) => ({ hook_event_name: 'PostToolUse', prompt_id: turn, tool_name: 'Bash' }),
  stop: (turn: string, words: string | null = 'All fixed.') => ({
    hook_event_name: 'Stop',
    prompt_id: turn,
    last_assistant_message: words,
  }),
  end: (reason: string) => ({ hook_event_name: 'SessionEnd', reason }),
};

export const jsonLines = (...rows: unknown[]) => Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

/** Rows of Claude Code's. */
export const row = {
  user: (content: unknown, promptId = 't') => ({ type: 'user', promptId, message: { role: 'user', content } }),
  says: (text: string) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } }),
  calls: (id: string, command: string) => ({
    type: 'assistant',
    message: { content: [{ type: 'tool_use', id, name: 'Bash', input: { command } }] },
  }),
  gets: (id: string, content: string) => row.user([{ type: 'tool_result', tool_use_id: id, content }]),
};

/** A Zstandard frame of one block that is not packed. */
export function frame(bytes: Buffer): Buffer {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0, 0, 0, 0]);
  head.writeUInt32LE(bytes.length, 5);
  head.writeUIntLE((bytes.length << 3) | 1, 9, 3);
  return Buffer.concat([head, bytes]);
}

let lastEvent = 0;
export const eventsOf = (hooks: unknown[], at = Date.now()) =>
  hooks.map((one) => ({ id: `e${++lastEvent}`, at, hook: one }));

/** The model and the gate in this process, where a session can be any user's. */
export function hub({ root = scratchDir(), limits = {} } = {}) {
  const model = createCore(new Home(path.join(root, '.octopus')), scrubbedEnv(root));
  const { core } = model;
  const sessions = new Sessions(model.records, core, { ...LIMITS, ...limits });
  const table = tableFor(undefined, { ...createLeaves(model.records, core), sessions });
  const gate = new Gate(core, table, { clientCount: () => 0, stop: () => Promise.resolve() });
  const raised: string[] = [];
  core.alerts.raised.on(({ reason, text }) => raised.push(`${reason}: ${text.split('\n')[0]}`));
  model.start(gate, [sessions.start()]);
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= model.stop());
  onTestFinished(stop);
  const mcp = new Mcp(gate);

  function session(
    id: string,
    { user = OWNER, agent = 'claude' as 'claude' | 'codex' | 'deepseek', dir = '/src/shop' } = {},
  ) {
    const send = (events) => sessions.report(user, id, { agent, machine: 'laptop', dir, events });
    const card = () =>
      core.canvas.cards.find((one) => one.kind === 'session' && one.session === id && one.user === user);
    return {
      send,
      card,
      tell: (...hooks: unknown[]) => send(eventsOf(hooks)),
      write: async (bytes: Buffer, part = 'main') =>
        sessions.append(user, id, part, await sessions.confirmed(user, id, part), bytes),
      state: () => sessions.list(user).find((one) => one.id === id)?.state,
      /** A call of its MCP tool. */
      async octo(...args: string[]) {
        const line = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'octo', arguments: { args } } };
        const answer = await mcp.answerSession(user, id, 'relay', jsonLines(line), new AbortController().signal);
        const { text } = JSON.parse(answer).result.content[0];
        return { text: text as string, code: Number(/\(exit code (\d+)\)$/.exec(text)?.[1] ?? 0) };
      },
    };
  }

  /** `octopus ARGS`, as the user. */
  async function run(...args: string[]) {
    let text = '';
    const print = (data) => void (text += Buffer.from(data).toString());
    const code = await gate.handle({
      ...{ program: 'octopus', secret: '', cwd: root, args, env: scrubbedEnv(root), stdin: 'terminal' },
      ...{ printsToTerminal: false, signal: new AbortController().signal, out: print, err: print },
    });
    return { code, text };
  }

  async function ok(...args: string[]) {
    const { code, text } = await run(...args);
    expect(code, text).toBe(0);
    return text;
  }
  return { root, core, sessions, table, raised, session, run, ok, stop };
}

/** One of the owner's sessions, which reports over the socket of a sandbox's running server. */
export function reporter(box: Sandbox, id: string, { agent = 'claude', dir = box.project } = {}) {
  const call = (method: string, route: string, body?: Buffer) =>
    new Promise<{ status: number; confirmed: number }>((resolve, reject) => {
      const headers = { 'Octopus-Link': '1', 'Content-Type': 'application/json' };
      const socketPath = path.join(box.env.OCTOPUS_HOME, 'run/octopus.sock');
      http
        .request({ socketPath, method, headers, path: `/link/sessions/${id}${route}`, agent: false }, (response) => {
          const read = async () => JSON.parse(Buffer.concat(await response.toArray()).toString());
          read().then((json) => resolve({ status: response.statusCode, ...json }), reject);
        })
        .on('error', reject)
        .end(body);
    });
  const send = (events) => call('POST', '/events', jsonLines({ agent, machine: 'laptop', dir, events }));
  const confirmed = async (part = 'main') => (await call('GET', `/transcripts/${part}`)).confirmed;
  return {
    send,
    confirmed,
    tell: (...hooks: unknown[]) => send(eventsOf(hooks)),
    async write(bytes: Buffer, part = 'main') {
      const start = await confirmed(part);
      for (let at = 0; at < bytes.length; at += 2 ** 20) {
        const piece = bytes.subarray(at, at + 2 ** 20);
        expect((await call('PUT', `/transcripts/${part}?offset=${start + at}`, piece)).status).toBe(200);
      }
    },
  };
}

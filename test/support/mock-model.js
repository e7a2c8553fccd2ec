// A scripted stand-in for the Anthropic Messages API and OpenAI's Responses and Chat Completions APIs, on loopback.
//
// The script is written in the prompt. Steps are separated by " ;; " or new lines. Each tool step takes one
// model request; when the steps run out the reply is "DONE <tool output>". With no steps it is "ECHO <prompt>".
//   mock:say TEXT          answer with TEXT
//   mock:bash CMD          run CMD with the CLI's shell tool
//   mock:bg CMD            the same, left running in the background
//   mock:escalate CMD      the same, asking to leave the sandbox (Codex shows its approval dialog)
//   mock:ask               call the question tool
//   mock:plan              propose a plan (start the CLI in plan mode)
//   mock:agent PROMPT      start a subagent; write its steps as sub:say, sub:bash ...
//   mock:tool NAME JSON    call any tool (Codex: NAME may be namespace.tool)
//   mock:status CODE [limit]   fail with that HTTP status; "limit" shapes a 429 as a usage limit
//   mock:slow SECONDS      stream filler text that long before the next step
//   mock:tokens N          report N input tokens for the next step (to trigger auto-compaction)
//   mock:hold NAME         stream a word, then stay in the turn until the test calls `release(NAME)`
// Rules give a script to prompts that hold none: [{ match: 'request (\\d+)', script: 'mock:bash octo reply --to $1 ok' }].
// The first match wins.
import http from 'node:http';
import zlib from 'node:zlib';

const sleep = (ms) => new Promise((r) => setTimeout(r, ms));
const textOf = (c) => (typeof c === 'string' ? c : Array.isArray(c) ? c.map((b) => b.text ?? '').join('\n') : '');
const noReminders = (t) => t.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '').trim();
let seq = 0;
const id = (p) => `${p}_${Date.now().toString(36)}${++seq}`;

// Both APIs become one list of { kind: 'user' | 'result' | 'answer', text }.
function history(body, openai) {
  const out = [];
  for (const m of (openai ? body.input : body.messages) ?? []) {
    const blocks = Array.isArray(m.content) ? m.content : [];
    if (/_call_output$/.test(m.type ?? '')) out.push({ kind: 'result', text: textOf(m.output) });
    else if (/_call$/.test(m.type ?? '')) {
      if (out.at(-1)?.kind === 'answer') out.pop();
    } else if (m.type === 'agent_message') {
      const task = blocks.find((b) => b.encrypted_content);
      if (task) out.push({ kind: 'user', text: task.encrypted_content });
    } else if (m.role === 'assistant') {
      if (!blocks.some((b) => b.type === 'tool_use')) out.push({ kind: 'answer' });
    } else if (m.role === 'user') {
      for (const b of blocks) if (b.type === 'tool_result') out.push({ kind: 'result', text: textOf(b.content) });
      for (const t of blocks.length ? blocks.map((b) => b.text ?? '') : [textOf(m.content)])
        if (noReminders(t)) out.push({ kind: 'user', text: noReminders(t) });
    }
  }
  return out;
}

function decide(body, openai, rules) {
  const all = history(body, openai);
  const turn = all.slice(all.findLastIndex((h) => h.kind === 'answer') + 1);
  const at = turn.findLastIndex((h) => h.kind === 'user');
  const prompt = turn[at]?.text ?? '';
  const results = turn.slice(at + 1);
  let script = prompt;
  for (const r of rules) {
    const m = new RegExp(r.match, 's').exec(prompt);
    if (m) {
      script = r.script.replace(/\$(\d)/g, (_, n) => m[n] ?? '');
      break;
    }
  }
  if (!openai && script.includes('mock:plan')) {
    // Claude Code shows the plan file, so write that first
    const file_path = JSON.stringify(body)
      .match(/\/[^\s"`\\]*\/plans\/[\w-]+\.md/g)
      ?.at(-1);
    script = script.replace(
      'mock:plan',
      `mock:tool Write ${JSON.stringify({ file_path, content: '# Plan\n1. Do the thing\n' })}\nmock:plan`,
    );
  }
  const hasTools = body.tools?.length || body.input?.some?.((i) => i.tools?.length);
  let done = results.length,
    mods = {};
  for (const [, verb, rest] of script.replaceAll(' ;; ', '\n').matchAll(/mock:(\w+) ?(.*)/g)) {
    const arg = rest.trim();
    if (verb === 'slow' || verb === 'tokens') mods[verb] = Number(arg);
    else if (verb === 'hold') mods.hold = hasTools ? arg : undefined;
    else if (verb === 'say') return { ...mods, text: arg };
    else if (verb === 'status') return { status: parseInt(arg), limit: arg.includes('limit') };
    else if (verb === 'plan' && openai)
      return { ...mods, text: '<proposed_plan>\n# Plan\n1. Do the thing\n</proposed_plan>' };
    else if (!hasTools)
      break; // side requests, such as a session title
    else if (done-- > 0) mods = {};
    else return { ...mods, call: codeMode(body, toolCall(verb, arg, openai)) };
  }
  const text = results.length ? `DONE ${results.at(-1).text.slice(0, 600)}` : `ECHO ${prompt.slice(0, 200)}`;
  return { ...mods, text: text.replaceAll('mock:', 'mock ') };
}

// Current Codex models reach most tools only through JavaScript given to an `exec` tool.
function codeMode(body, call) {
  const direct = (body.input ?? [])
    .flatMap((i) => i.tools ?? [])
    .flatMap((t) => t.tools ?? t)
    .map((t) => t.name);
  if (!direct.includes('exec') || direct.includes(call.name.split('.').at(-1))) return call;
  if (call.name === 'request_user_input')
    return {
      name: 'request_user_input_async',
      input: { questions: [{ title: 'Which colour?', options: ['Red', 'Blue'] }] },
    };
  return { name: 'exec', js: `text(await tools.${call.name.replace('.', '__')}(${JSON.stringify(call.input)}))` };
}

function toolCall(verb, arg, openai) {
  if (verb === 'tool') {
    const [, name, json] = /^(\S+)\s*(.*)$/.exec(arg);
    return { name, input: JSON.parse(json || '{}') };
  }
  const q = {
    header: 'Colour',
    question: 'Which colour?',
    options: [
      { label: 'Red', description: 'Warm' },
      { label: 'Blue', description: 'Cool' },
    ],
  };
  const calls = openai
    ? {
        bash: ['exec_command', { cmd: arg }],
        bg: ['exec_command', { cmd: arg, yield_time_ms: 250 }],
        escalate: [
          'exec_command',
          { cmd: arg, sandbox_permissions: 'require_escalated', justification: 'Run outside the sandbox?' },
        ],
        ask: ['request_user_input', { questions: [{ id: 'colour', ...q }] }],
        agent: [
          'collaboration.spawn_agent',
          { task_name: id('sub'), fork_turns: 'none', message: arg.replaceAll('sub:', 'mock:') },
        ],
      }
    : {
        bash: ['Bash', { command: arg, description: 'Run a command' }],
        bg: ['Bash', { command: arg, description: 'Background command', run_in_background: true }],
        escalate: ['Bash', { command: arg, description: 'Run a command', dangerouslyDisableSandbox: true }],
        ask: ['AskUserQuestion', { questions: [{ ...q, multiSelect: false }] }],
        plan: ['ExitPlanMode', {}],
        agent: [
          'Agent',
          { description: 'Sub task', prompt: arg.replaceAll('sub:', 'mock:'), subagent_type: 'general-purpose' },
        ],
      };
  if (!calls[verb]) throw new Error(`mock:${verb} is not a step for this API`);
  return { name: calls[verb][0], input: calls[verb][1] };
}

const json = (res, status, value, headers = {}) =>
  res.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
function sse(res) {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  return (type, data = {}) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}
async function streamText(res, d, delta) {
  let all = '';
  const put = (t) => {
    all += t;
    delta(t);
  };
  for (let i = 0; i < (d.slow ?? 0) * 2 && !res.destroyed; i++) {
    put('working\n');
    await sleep(500);
  }
  if (d.held) put('holding\n');
  await d.held;
  if (d.text) put(d.text);
  return all;
}

function fail(res, d, openai) {
  const resets = Math.floor(Date.now() / 1000) + 3600;
  let type =
    {
      400: 'invalid_request_error',
      401: 'authentication_error',
      403: 'permission_error',
      429: 'rate_limit_error',
      529: 'overloaded_error',
    }[d.status] ?? 'api_error';
  if (d.limit && openai) type = 'usage_limit_reached';
  const headers =
    d.limit && !openai
      ? {
          'x-should-retry': 'false',
          'anthropic-ratelimit-unified-status': 'rejected',
          'anthropic-ratelimit-unified-reset': resets,
          'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        }
      : {};
  json(
    res,
    d.status,
    {
      type: 'error',
      error: { type, message: `mock error ${d.status}`, ...(d.limit && openai && { resets_at: resets }) },
    },
    headers,
  );
}

async function anthropic(res, body, d) {
  const usage = {
    input_tokens: d.tokens ?? 1000,
    output_tokens: 20,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
  };
  const message = {
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [],
    stop_reason: null,
    usage,
  };
  const use = d.call && { type: 'tool_use', id: id('toolu'), ...d.call };
  const stop_reason = use ? 'tool_use' : 'end_turn';
  if (!body.stream)
    return json(res, 200, { ...message, stop_reason, content: [use ?? { type: 'text', text: d.text }] });
  const send = sse(res);
  let index = 0;
  send('message_start', { message });
  if (d.text || d.slow || d.held) {
    send('content_block_start', { index, content_block: { type: 'text', text: '' } });
    await streamText(res, d, (text) => send('content_block_delta', { index, delta: { type: 'text_delta', text } }));
    send('content_block_stop', { index: index++ });
  }
  if (use) {
    send('content_block_start', { index, content_block: { ...use, input: {} } });
    send('content_block_delta', {
      index,
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(use.input) },
    });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason }, usage });
  send('message_stop');
  res.end();
}

async function responses(res, d) {
  const send = sse(res),
    rid = id('resp'),
    input_tokens = d.tokens ?? 1000;
  send('response.created', { response: { id: rid } });
  if (d.text || d.slow || d.held) {
    const item = { type: 'message', id: id('msg'), role: 'assistant', content: [] };
    send('response.output_item.added', { item });
    const text = await streamText(res, d, (delta) => send('response.output_text.delta', { item_id: item.id, delta }));
    send('response.output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
  }
  if (d.call) {
    const [name, namespace] = d.call.name.split('.').reverse();
    const how = d.call.js
      ? { type: 'custom_tool_call', input: d.call.js }
      : { type: 'function_call', arguments: JSON.stringify(d.call.input) };
    send('response.output_item.done', { item: { ...how, id: id('fc'), call_id: id('call'), name, namespace } });
  }
  send('response.completed', {
    response: { id: rid, usage: { input_tokens, output_tokens: 20, total_tokens: input_tokens + 20 } },
  });
  res.end();
}

/** For DeepSeek Harness, whose tools are named by `mock:tool`. */
async function chatCompletion(res, { messages, tools }, rules) {
  const asAnthropic = messages.flatMap(({ role, content, tool_calls }) => {
    if (role === 'tool') return { role: 'user', content: [{ type: 'tool_result', content }] };
    if (tool_calls?.length) return { role, content: [{ type: 'tool_use' }] };
    // What the harness adds by itself is no prompt.
    return /^(Current runtime context|Background subagent)/.test(textOf(content)) ? [] : { role, content };
  });
  const d = decide({ messages: asAnthropic, tools }, false, rules);
  if (d.status) return fail(res, d, true);
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta, finish_reason) =>
    res.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  await streamText(res, d, (content) => send({ content }));
  const called = d.call && { name: d.call.name, arguments: JSON.stringify(d.call.input) };
  if (called) send({ tool_calls: [{ index: 0, id: id('call'), type: 'function', function: called }] });
  send({}, called ? 'tool_calls' : 'stop');
  res.end('data: [DONE]\n\n');
}

export async function startMock({ rules = [] } = {}) {
  const requests = [];
  const gates = new Map();
  const gate = (name) => {
    if (!gates.has(name)) {
      let open;
      gates.set(name, { opened: new Promise((resolve) => (open = resolve)), open });
    }
    return gates.get(name);
  };
  const server = http.createServer(async (req, res) => {
    try {
      const chunks = [];
      for await (const c of req) chunks.push(c);
      let raw = Buffer.concat(chunks);
      if (req.headers['content-encoding'] === 'gzip') raw = zlib.gunzipSync(raw);
      const path = req.url.split('?')[0],
        body = raw.length ? JSON.parse(raw) : {};
      const openai = path.endsWith('/responses');
      const reply =
        req.method === 'POST' && (openai || path.endsWith('/messages')) ? decide(body, openai, rules) : null;
      if (reply?.hold) reply.held = gate(reply.hold).opened;
      requests.push({ path, reply, body, headers: req.headers });
      if (path.endsWith('/count_tokens')) json(res, 200, { input_tokens: 1000 });
      else if (path.endsWith('/chat/completions')) await chatCompletion(res, body, rules);
      else if (!reply) json(res, 404, { error: { type: 'not_found_error', message: 'not mocked' } });
      else if (reply.status) fail(res, reply, openai);
      else await (openai ? responses(res, reply) : anthropic(res, body, reply));
    } catch (e) {
      if (res.headersSent) res.end();
      else json(res, 400, { type: 'error', error: { type: 'invalid_request_error', message: `mock: ${e.message}` } });
    }
  });
  await new Promise((ok, no) => server.once('error', no).listen(0, '127.0.0.1', ok));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Every distinct text that the model was given as the user's, in order. */
    prompts: () => [
      ...new Set(
        requests
          .flatMap(({ path, body }) => history(body, path.endsWith('/responses')))
          .filter(({ kind }) => kind === 'user')
          .map(({ text }) => text),
      ),
    ],
    release: (name) => gate(name).open(),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

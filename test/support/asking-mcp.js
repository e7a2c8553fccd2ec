// An MCP server on stdio with one tool, `pick`, which asks the user for a size and gives back the answer.
import readline from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const requestedSchema = {
  type: 'object',
  properties: { size: { type: 'string', title: 'Size', enum: ['small', 'large'] } },
  required: ['size'],
};
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'shop', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'pick', description: 'Pick a size', inputSchema: { type: 'object', properties: {} } }],
  }),
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'tools/call')
    send({
      id: `for ${JSON.stringify(id)}`,
      method: 'elicitation/create',
      params: { message: 'Which size?', requestedSchema },
    });
  else if (!method)
    send({
      id: JSON.parse(id.slice(4)),
      result: { content: [{ type: 'text', text: `picked ${result?.content?.size}` }] },
    });
  else if (id !== undefined)
    send(
      results[method] ? { id, result: results[method](params) } : { id, error: { code: -32601, message: 'unknown' } },
    );
}

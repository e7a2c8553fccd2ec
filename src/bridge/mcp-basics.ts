// What MCP clients are told whoever they are. Link's relay says it too, while there is no server to ask.
import manifest from '../../package.json' with { type: 'json' };

const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

export type Answer = { result: unknown } | { error: { code: number; message: string } };

export const OCTO_TOOL = {
  name: 'octo',
  description:
    'Runs an `octo` command, which reaches the Octopus cards cabled to you: other agents, shells, notes and files. ' +
    'Start with args ["list"]; ["help"] is the reference. Answer an [Octopus] request with ["reply", "--to", "N", "text"].',
  inputSchema: {
    type: 'object',
    properties: { args: { type: 'array', items: { type: 'string' } }, stdin: { type: 'string' } },
    required: ['args'],
  },
};

export function describe(method: string, params: Record<string, unknown>): Answer {
  if (method === 'ping') return { result: {} };
  if (method !== 'initialize') return { error: { code: -32601, message: `Method not found: ${method}` } };
  const protocolVersion = VERSIONS.find((version) => version === params.protocolVersion) ?? VERSIONS[0];
  return {
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'octo', version: manifest.version } },
  };
}

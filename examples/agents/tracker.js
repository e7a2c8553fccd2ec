// A tiny issue tracker as an MCP server, to try context-gatherer with. Put your real tracker's server in its place.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

const issues = [
  { number: 1, title: 'Totals are a cent off', comments: ['Rounding happens for each line. Round once, at the end.'] },
  { number: 2, title: 'Export drops accents', comments: ['The file is written as Latin-1.'] },
];
const said = (text) => ({ content: [{ type: 'text', text }] });

function issue(number) {
  const found = issues.find((one) => one.number === number);
  if (!found) throw new Error(`There is no issue ${number}.`);
  return found;
}

const server = new McpServer({ name: 'tracker', version: '1.0.0' });
const annotations = { readOnlyHint: true };
server.registerTool(
  'search_issues',
  { description: 'Search the issues by a word', inputSchema: { word: z.string() }, annotations },
  ({ word }) => {
    const found = issues.filter((one) => JSON.stringify(one).toLowerCase().includes(word.toLowerCase()));
    return said(found.map(({ number, title }) => `#${number} ${title}`).join('\n') || 'None.');
  },
);
server.registerTool(
  'get_issue',
  { description: 'Read an issue and its discussion', inputSchema: { number: z.number() }, annotations },
  ({ number }) => said([issue(number).title, ...issue(number).comments].join('\n')),
);
server.registerTool(
  'add_comment',
  { description: 'Comment on an issue', inputSchema: { number: z.number(), text: z.string() } },
  ({ number, text }) => said(`That is comment ${issue(number).comments.push(text)}.`),
);
await server.connect(new StdioServerTransport());

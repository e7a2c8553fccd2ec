#!/usr/bin/env node
// Reads and searches a chat of 50,000 messages on a stand-in page, and samples the memory that this takes.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { serveWhatsApp } from '../test/support/whatsapp/serve.js';
import { megabytes, multiplexerProcesses } from './lib/processes.js';
import { median } from './lib/report.js';
import { OCTOPUS, scratchHome } from './lib/scratch-home.js';

const [MESSAGES, ROUNDS] = [50_000, 9];

async function measure(home, url) {
  const env = { HOME: home, PATH: process.env.PATH, OCTOPUS_WHATSAPP_URL: url };
  const octopus = async (line) =>
    JSON.parse((await promisify(execFile)(OCTOPUS, ['--json', ...line.split(' ')], { cwd: home, env })).stdout);
  async function timed(line, check) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const start = performance.now();
      if (!check((await octopus(line)).messages)) throw new Error(`"${line}" gave the wrong messages.`);
      times.push(performance.now() - start);
    }
    return median(times);
  }
  await octopus('new portal WA --preset whatsapp');
  const readMs = await timed('whatsapp read Archive', (found) => found.length === 30);
  const { pid } = await octopus('status');
  const browser = multiplexerProcesses(pid, pid).filter((one) => one !== pid);
  const sample = () => ({ server: megabytes([pid], 'Pss'), browser: megabytes(browser, 'Pss') });
  const rest = sample();
  const searchMs = await timed('whatsapp search nowhere --chat Archive', (found) => found.length === 0);
  const searched = sample();
  const samples = [];
  let [count, more] = [0, ''];
  while (more !== undefined) {
    const { messages, before } = await octopus(`whatsapp read Archive --limit 500${more}`);
    [count, more] = [count + messages.length, before ? ` --before ${before}` : undefined];
    samples.push(sample());
  }
  if (count !== MESSAGES) throw new Error(`Paging gave ${count} messages.`);
  const peak = (part, some) => Math.max(...some.map((one) => one[part]));
  const memory = (part) => ({
    rest: rest[part],
    searched: searched[part],
    halfRead: peak(part, samples.slice(0, samples.length / 2)),
    allRead: peak(part, samples),
  });
  return { readMs, searchMs, serverMb: memory('server'), browserMb: memory('browser') };
}

const home = scratchHome();
const phone = await serveWhatsApp();
const result = await measure(home, phone.url).finally(phone.close);
const memoryText = (mb) =>
  Object.values(mb)
    .map((one) => one.toFixed(0))
    .join(', ');
const lines = [
  `read the last 30: ${result.readMs.toFixed(0)} ms; search all ${MESSAGES}: ${result.searchMs.toFixed(0)} ms`,
  'MB at rest, after the searches, and at most while paging through half and all of the chat:',
  `server ${memoryText(result.serverMb)}; browser ${memoryText(result.browserMb)}`,
];
console.log(process.argv.includes('--json') ? JSON.stringify(result) : lines.join('\n'));

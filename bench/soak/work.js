// What agents and users do in a soak. Each act writes in the ledger what it tried and what it was told.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../lib/client.js';
import { quote } from '../lib/workspace.js';
import { FLOOD_TEXT, ON_SERVER } from './cards.js';
import { OCTOPUS, PAGE_TEXT, until } from './stage.js';

const TIMED_OUT = 124;
const LEADER = '\0';

export const commandsFile = (stage) => path.join(stage.logs, 'commands');

export function work({ stage, cast, ledger, secrets }) {
  /** Whether the call succeeded. A failure must be explained by a kill of the server or of one of `needs`. */
  async function confirmed(call, what, needs = []) {
    const from = Date.now();
    const result = await call();
    if (result.code === TIMED_OUT) ledger.count('calls that timed out');
    else if (result.code !== 0) ledger.failed({ from, needs, what: `${what} gave ${result.code}: ${result.stderr}` });
    return result.code === 0 && result;
  }
  const user = (args, needs) => confirmed(() => stage.octopus(...args), args.join(' '), needs);

  async function ask({ token, from, to, manner, afterMs }) {
    const text = cast.typists.includes(to) ? `fake:reply re-${token}` : token;
    const args = ['ask', to, text, '--json', '--timeout', manner === 'leaves' ? '0' : '20'];
    const entry = { token, from, to, askedAt: Date.now() };
    ledger.asks.push(entry);
    const { code, stdout, stderr } = await stage.octo(secrets.get(from), args, manner === 'dies' && afterMs);
    const told = stdout.endsWith('\n') ? JSON.parse(stdout) : {};
    Object.assign(entry, { code, id: told.id, outcome: told.reply ?? told.error, toldAt: Date.now() });
    if (code === TIMED_OUT && stderr.includes('Timed out') && manner === 'waits') ledger.count('calls that timed out');
    if (!told.id && code !== null)
      ledger.failed({ from: entry.askedAt, needs: [to], what: `ask ${to} gave ${code}: ${stderr}` });
  }

  const append = ({ token, note, writers }) =>
    Promise.all(
      writers.map(async (writer, at) => {
        const line = `${token}${at} from ${writer}`;
        const call = () => stage.octo(secrets.get(writer), ['note', 'append', note, line]);
        await ledger.attempt('note lines', `${note}: ${line}`, () => confirmed(call, `note append ${note}`));
      }),
    );

  const run = ({ token, shell }) =>
    ledger.attempt('commands', token, async () => {
      const command = `echo ${token} | tee -a ${quote(commandsFile(stage))}`;
      const result = await user(
        ['run', shell, command, '--timeout', '60'],
        cast.farShells.includes(shell) ? ['link'] : [],
      );
      if (result && result.stdout.trim() !== token) ledger.fault(`${token} in ${shell} printed "${result.stdout}".`);
      return result;
    });

  async function card({ name, sort, closes }) {
    const opening = {
      shell: ['shell', name],
      far: ['shell', name, ...ON_SERVER],
      note: ['note', name],
      agent: ['agent', name, '--command', 'sleep 9999 & cat'],
    }[sort];
    await ledger.attempt('cards', name, () => user(['new', ...opening], sort === 'far' ? ['link'] : []));
    if (!closes) return;
    // Until it is known to be gone, so that cards whose making or closing was cut off do not pile up.
    await until(`${closes} closing`, async () => {
      const { code, stdout } = await stage.octopus('canvas', '--json');
      if (code !== 0) return false;
      const copies = JSON.parse(stdout).cards.filter((one) => one.name === closes).length;
      ledger.closing(closes, copies);
      return copies === 0 || user(['close', closes]);
    });
    ledger.closed(closes);
  }

  async function client({ watches, sizes, stallMs, ending }) {
    if (stage.isClosing) return;
    const from = Date.now();
    const terminal = new Client(OCTOPUS, [], { env: stage.env, cwd: stage.near });
    const shows = (text) =>
      until(`"${text}" on the screen of a client that watches ${watches}`, () => {
        if (terminal.screen().includes(text)) return true;
        if (ledger.wasKilled(['server'], from)) throw new Error('The server has gone.');
      }).catch((error) => Promise.reject(new Error(`${error.message}\n${terminal.screen()}`)));
    async function find(name) {
      terminal.type(`${LEADER}f`);
      await shows('Find a card');
      terminal.type(`${name}\r`);
    }
    try {
      await shows('Ctrl+Space');
      await find(watches);
      await shows(cast.portals.includes(watches) ? PAGE_TEXT : FLOOD_TEXT);
      for (const size of [...sizes, [160, 48]]) await sleep(100, terminal.resize(...size));
      await terminal.stall(stallMs);
      // It must still hear keys and be drawn.
      terminal.type(`${LEADER}f`);
      await shows('Find a card');
      terminal.type('\x03');
      await terminal.settle();
      if (ending === 'detached') await sleep(1000, terminal.type(`${LEADER}d`));
      if (ending === 'killed stalled')
        await Promise.all([terminal.stall(3000), sleep(2500).then(() => terminal.kill())]);
      if (ending === 'killed') terminal.kill();
      ledger.count('clients');
    } catch (error) {
      ledger.failed({ from, needs: [], what: error.message });
    } finally {
      await terminal.close();
    }
  }

  async function browse() {
    const [name] = cast.portals;
    const portal = (verb, ...args) => user(['portal', verb, name, ...args], ['chromium']);
    const from = Date.now();
    const page = (await portal('open', stage.url)) && (await portal('click', 'button')) && (await portal('text'));
    if (!page) return;
    if (page.stdout.includes('clicked')) ledger.count('pages clicked');
    else ledger.failed({ from, needs: ['chromium'], what: `After a click the page read "${page.stdout}".` });
  }

  return { ask, append, run, card, client, browse };
}

/** Does what falls to the user: gives up messages that were not sent. And notes how requests stand, before they are pruned. */
export async function lookAfter({ stage, cast, ledger }) {
  const read = async (command) => {
    const { code, stdout } = await stage.octopus(command, '--json');
    return code === 0 ? JSON.parse(stdout) : undefined;
  };
  for (const { kind, card } of (await read('alerts')) ?? []) {
    if (kind !== 'unsent' || !cast.typists.includes(card)) continue;
    ledger.count('messages that Octopus reported as not sent');
    await stage.octopus('retry', card, '--drop');
  }
  const requests = await read('requests');
  for (const request of requests ?? []) ledger.stored.set(request.id, request);
  return requests;
}

// Opens the cards that stay for the whole run, and cables them.
import fs from 'node:fs';
import path from 'node:path';
import { quote } from '../lib/workspace.js';
import { until } from './stage.js';

export const ON_SERVER = ['--server', 'direct'];
export const FLOOD_TEXT = 'INFO';

const PULLER = path.join(import.meta.dirname, 'puller.js');
const TYPIST = path.resolve(import.meta.dirname, '../../test/support/fake-agent.js');

export const logOf = (stage, name) => path.join(stage.logs, `${name}.jsonl`);

/** A kill may have cut the last line short. */
export function readLog(stage, name) {
  const lines = fs.readFileSync(logOf(stage, name), { encoding: 'utf8', flag: 'a+' }).split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

export async function untilRunning(stage, names) {
  await until(
    `${names.length > 1 ? 'every card' : names[0]} running`,
    async () => {
      const { cards } = await stage.json('canvas');
      const isDown = ({ name, state }) => names.includes(name) && ['starting', 'offline', 'exited'].includes(state);
      return !cards.some(isDown);
    },
    500,
  );
}

/** Gives the secrets of the cards that make calls, by name. */
export async function openCards(stage, cast) {
  const node = (...words) => ['--command', `exec ${[process.execPath, ...words].map(quote).join(' ')}`];
  const flood = (seconds) => [
    '--restart',
    '--command',
    `while cat ${quote(stage.floodFile)}; do sleep ${seconds}; done`,
  ];
  const openings = {
    shells: (name) => ['shell', name],
    farShells: (name) => ['shell', name, ...ON_SERVER],
    pullers: (name) => ['agent', name, ...node(PULLER, logOf(stage, name))],
    farPullers: (name) => [...openings.pullers(name), ...ON_SERVER],
    typists: (name) => ['agent', name, ...node(TYPIST, '--hooks', '--log', logOf(stage, name))],
    // Together about 2 MB a second, however many there are.
    floods: (name) => ['shell', name, ...flood(cast.floods.length / 8)],
    farFloods: (name) => ['shell', name, ...flood(2), ...ON_SERVER],
    notes: (name) => ['note', name],
    portals: (name) => ['portal', name, stage.url],
  };
  await stage.json('config', 'set', 'message_limit', '1000000');
  for (const [part, opening] of Object.entries(openings)) {
    for (const name of cast[part]) await stage.json('new', ...opening(name));
  }
  for (const [at, name] of cast.pullers.entries()) {
    const peers = [...cast.pullers.slice(at + 1), ...cast.typists, ...cast.farPullers, ...cast.notes];
    await Promise.all(peers.map((peer) => stage.json('connect', name, peer)));
  }
  await untilRunning(stage, Object.values(cast).flat());

  const { cards } = await stage.json('canvas');
  const secretOf = ({ id }) => JSON.parse(fs.readFileSync(path.join(stage.home, `launches/${id}.json`))).data.secret;
  return new Map(cards.filter(({ name }) => cast.pullers.includes(name)).map((card) => [card.name, secretOf(card)]));
}

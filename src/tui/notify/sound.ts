// Playing a tone where the user sits.
import fs from 'node:fs/promises';
import type { Alert } from '../../core/alerts/alert.ts';
import type { Core } from '../../core/core.ts';
import { childProcess } from '../../core/machines/child-process.ts';
import { findProgram } from '../../core/machines/local.ts';
import type { View } from '../view.ts';
import { toneOf } from './tones.ts';

const PLAYERS = ['afplay', 'pw-play', 'paplay', 'aplay'];
const PLAY_TIMEOUT_MS = 5000;

/** Two terminals on one desk share its speakers. */
const playing = new WeakMap<Core, Promise<boolean>>();

/** None over SSH, where this machine's speakers are not the user's. */
export function playersFor({ env }: View): string[] {
  if (env.SSH_CONNECTION || env.SSH_TTY) return [];
  return PLAYERS.flatMap((name) => findProgram(name, env, '/') ?? []);
}

async function play({ core, env }: View, players: readonly string[], color: Alert['color']): Promise<boolean> {
  const file = core.home.path('run', `${color}.wav`);
  await fs.writeFile(file, toneOf(color));
  // One may be installed with no sound server behind it.
  for (const player of players) {
    const isPlayed = await new Promise((resolve) =>
      childProcess().execFile(player, [file], { env, timeout: PLAY_TIMEOUT_MS }, (error) => resolve(!error)),
    );
    if (isPlayed) return true;
  }
  return false;
}

/** The sound that the user has chosen. The bell stands in for a tone that cannot be played. */
export async function sound(view: View, color: Alert['color']): Promise<void> {
  const { core } = view;
  const kind = core.settings.of(view.workspace).sound;
  if (kind === 'off') return;
  const players = kind === 'octopus' ? playersFor(view) : [];
  if (players.length > 0 && !playing.has(core)) {
    const played = play(view, players, color).catch(() => false);
    playing.set(core, played);
    void played.then(() => playing.delete(core));
  }
  if (players.length === 0 || !(await playing.get(core))) view.bellAsked.emit();
}

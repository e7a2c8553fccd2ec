// Octopus's own sounds, worked out here so that no recording need be shipped.
import type { Alert } from '../../core/alerts/alert.ts';

const RATE = 44_100;
const NOTE = { everySeconds: 0.11, ringsSeconds: 0.45 };
const LOUDNESS = 0.22 * 0x7fff;
/** In hertz. A question rises, and an ending falls. */
const TUNES = { amber: [659.25, 987.77], green: [783.99, 659.25, 523.25] };

/** A struck bar: a quick start, a long fade, and one overtone that fades sooner. */
function strike(hertz: number, seconds: number): number {
  if (seconds < 0) return 0;
  const wave = (times: number, fade: number) =>
    Math.sin(2 * Math.PI * hertz * times * seconds) * Math.exp(-fade * seconds);
  return Math.min(1, seconds / 0.004) * (wave(1, 13) + 0.2 * wave(4, 40));
}

/** As a WAV file: 16 bits, one channel. */
export function toneOf(color: Alert['color']): Buffer {
  const tune = TUNES[color];
  const length = Math.round(RATE * ((tune.length - 1) * NOTE.everySeconds + NOTE.ringsSeconds));
  const wav = Buffer.alloc(44 + 2 * length);
  wav.write('RIFF....WAVEfmt ....................data');
  const fields = { 4: wav.length - 8, 16: 16, 20: 0x1_0001, 24: RATE, 28: 2 * RATE, 32: 0x10_0002, 40: 2 * length };
  for (const [at, value] of Object.entries(fields)) wav.writeUInt32LE(value, Number(at));
  for (let at = 0; at < length; at++) {
    const level = tune.reduce((sum, hertz, note) => sum + strike(hertz, at / RATE - note * NOTE.everySeconds), 0);
    wav.writeInt16LE(Math.round(LOUDNESS * level), 44 + 2 * at);
  }
  return wav;
}

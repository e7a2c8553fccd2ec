import { Failure } from '../../core/failure.ts';
import { INK } from './element.ts';

/** From Excalidraw's own palette: a stroke, and the pale fill that goes with it. */
export const PALETTE = {
  black: [INK, 'transparent'],
  red: ['#e03131', '#ffc9c9'],
  orange: ['#e8590c', '#ffd8a8'],
  yellow: ['#f08c00', '#ffec99'],
  green: ['#2f9e44', '#b2f2bb'],
  cyan: ['#0c8599', '#99e9f2'],
  blue: ['#1971c2', '#a5d8ff'],
  purple: ['#6741d9', '#d0bfff'],
  pink: ['#c2255c', '#fcc2d7'],
  grey: ['#868e96', '#e9ecef'],
} as const satisfies Record<string, readonly [string, string]>;

const OTHER_NAMES: Record<string, string> = {
  gray: 'grey',
  violet: 'purple',
  teal: 'cyan',
  none: 'black',
  white: '#ffffff',
};

export interface Paint {
  readonly stroke: string;
  readonly fill: string;
}

/** Of `#rgb` or `#rrggbb`, with or without an opacity. */
export function channelsOf(color: string | undefined): number[] | undefined {
  const [, short, long] = /^#(?:([\da-f]{3})[\da-f]?|([\da-f]{6})(?:[\da-f]{2})?)$/i.exec(color ?? '') ?? [];
  return (long ?? short?.replace(/./g, '$&$&'))?.match(/../g)!.map((pair) => parseInt(pair, 16));
}

export const isDark = ([red = 0, green = 0, blue = 0]: readonly number[]) =>
  0.3 * red + 0.59 * green + 0.11 * blue < 128;

const hex = (channels: readonly number[]) =>
  `#${channels.map((value) => Math.round(value).toString(16).padStart(2, '0')).join('')}`;

export function paintOf(given: string): Paint {
  const typed = given.trim().toLowerCase();
  const name = Object.hasOwn(OTHER_NAMES, typed) ? OTHER_NAMES[typed]! : typed;
  if (Object.hasOwn(PALETTE, name)) {
    const [stroke, fill] = PALETTE[name as keyof typeof PALETTE];
    return { stroke, fill };
  }
  const channels = channelsOf(name.startsWith('#') ? name : `#${name}`);
  if (!channels)
    throw new Failure('usage', `"${given}" is no colour. Give #rrggbb, or one of ${Object.keys(PALETTE).join(', ')}.`);
  // A pale colour is meant as the fill, and would not show as a line.
  return Math.min(...channels) > 140
    ? { stroke: hex(channels.map((value) => value * 0.5)), fill: hex(channels) }
    : { stroke: hex(channels), fill: hex(channels.map((value) => 255 - (255 - value) * 0.25)) };
}

// Colours as 0xRRGGBB.

export interface DefaultColors {
  readonly foreground: number;
  readonly background: number;
}

export const DEFAULT_COLORS: DefaultColors = { foreground: 0xe5e5e5, background: 0x000000 };

// prettier-ignore
const BASIC = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
  0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

export const channels = (color: number) => [(color >> 16) & 255, (color >> 8) & 255, color & 255] as const;

export const fromChannels = (values: readonly number[]): number =>
  values.reduce((color, value) => (color << 8) | Math.round(value), 0);

/** xterm's 256 colours: sixteen basic ones, a cube of six levels, and a ramp of greys. */
export function paletteColor(index: number): number {
  if (index < 16) return BASIC[index]!;
  if (index >= 232) return (8 + (index - 232) * 10) * 0x010101;
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return fromChannels(levels.map((level) => level && 55 + level * 40));
}

/** X11's notation, in which terminals report colours. */
export const colorSpec = (color: number): string =>
  `rgb:${channels(color)
    .map((value) => value.toString(16).padStart(2, '0').repeat(2))
    .join('/')}`;

export function parseColorSpec(spec: string): number | undefined {
  const parts = /^rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i.exec(spec)?.slice(1);
  return parts && fromChannels(parts.map((part) => (parseInt(part, 16) * 255) / (16 ** part.length - 1)));
}

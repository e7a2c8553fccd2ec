import type { Color } from '../../core/canvas/model.ts';
import { channels, fromChannels } from '../../core/terminal/palette.ts';
import type { ColorDepth } from './colors.ts';
import { basic, rgb, type Style } from './style.ts';

/** Ordinary text keeps the terminal's own colours, and nothing has a background that need not. */
export interface Theme {
  readonly muted: Style;
  /** For lines. */
  readonly faint: Style;
  /** For what lies behind a dialog. */
  readonly veil: Style;
  readonly strong: Style;
  readonly accent: Style;
  /** Amber: it needs the user. */
  readonly alert: Style;
  readonly good: Style;
  readonly bad: Style;
  readonly cable: Style;
  readonly key: Style;
  /** The background of the chosen row. */
  readonly selected: Style;
  color(name: Color): Style;
}

/** Each on a dark background, on a light one, and among the sixteen basic colours. */
const SHADES: Readonly<Record<Color | 'amber', readonly [number, number, number]>> = {
  coral: [0xff8c78, 0xcc4632, 9],
  blue: [0x78aaff, 0x2563cf, 12],
  green: [0x82d28c, 0x1f8040, 2],
  yellow: [0xe6d26e, 0x857200, 3],
  purple: [0xb69cff, 0x6f46d2, 5],
  cyan: [0x64d2d7, 0x0a7d8a, 6],
  pink: [0xf596cd, 0xbe3787, 13],
  orange: [0xffa05a, 0xbe5a0a, 3],
  red: [0xff6e78, 0xc82837, 1],
  grey: [0xa0a5af, 0x646973, 7],
  amber: [0xffbe46, 0xb06a00, 3],
};

function mix(from: number, to: number, share: number): number {
  const target = channels(to);
  return fromChannels(channels(from).map((value, at) => value + (target[at]! - value) * share));
}

export function isLight(color: number): boolean {
  const [red, green, blue] = channels(color);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 128;
}

/** Where the terminal has not told its background, the shades lie between the two, to be legible on either. */
export function themeFor(depth: ColorDepth, background: number | undefined): Theme {
  const hasShades = depth === 'true' || depth === '256';
  const lightness = background === undefined ? 0.45 : Number(isLight(background));
  function color(name: keyof typeof SHADES): Style {
    const [onDark, onLight, index] = SHADES[name];
    return { fg: hasShades ? rgb(mix(onDark, onLight, lightness)) : basic(index) };
  }
  const tint = (share: number) =>
    background === undefined || !hasShades ? undefined : rgb(mix(background, lightness ? 0x14102d : 0xe6e6ff, share));
  const grey = (share: number): Style => (tint(share) ? { fg: tint(share) } : { dim: true });
  return {
    muted: grey(0.6),
    faint: grey(0.26),
    veil: grey(0.36),
    strong: { bold: true },
    accent: color('purple'),
    alert: color('amber'),
    good: color('green'),
    bad: color('red'),
    cable: color('cyan'),
    key: { ...color('purple'), bold: true },
    selected: tint(0.12) ? { bg: tint(0.12), bold: true } : { bold: true },
    color,
  };
}

/** A label on a block of the style's colour, which stands out with no colour too. */
export const solid = (style: Style): Style => ({ ...style, inverse: true, bold: true });

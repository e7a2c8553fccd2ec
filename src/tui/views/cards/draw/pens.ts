// A drawing's colours are made for white paper. In cells each becomes the theme's colour of the same hue.
import { channelsOf } from '../../../../portals/draw/colors.ts';
import { isShape, type Element } from '../../../../portals/draw/element.ts';
import type { Style } from '../../../screen/style.ts';
import type { Theme } from '../../../screen/theme.ts';
import type { Pen } from './sheet.ts';

/** Each with the hue at which it ends. */
// prettier-ignore
const HUES = [['red', 15], ['orange', 33], ['yellow', 70], ['green', 165], ['cyan', 195], ['blue', 245], ['purple', 295], ['pink', 345], ['red', 360]] as const;
const LEAST_CHROMA = 24;

function styleOf(color: string | undefined, theme: Theme): Style | undefined {
  const [red = 0, green = 0, blue = 0] = channelsOf(color) ?? [];
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < LEAST_CHROMA) return undefined;
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  return theme.color(HUES.find(([, end]) => hue < end)![0]);
}

export function penOf(element: Element, theme: Theme, plain: Style): Pen {
  const { id, strokeColor, backgroundColor, strokeStyle, type, roundness } = element;
  return {
    id,
    style: styleOf(strokeColor, theme) ?? styleOf(isShape(element) ? backgroundColor : undefined, theme) ?? plain,
    stroke: strokeStyle === 'dashed' || strokeStyle === 'dotted' ? strokeStyle : 'light',
    isSharp: type === 'rectangle' && !roundness,
  };
}

// Box-drawing characters, by the arms that each has.

export const [UP, RIGHT, DOWN, LEFT] = [1, 2, 4, 8];
export const [VERTICAL, HORIZONTAL] = [UP | DOWN, LEFT | RIGHT];

export type Stroke = 'light' | 'heavy' | 'dashed' | 'heavy-dashed' | 'dotted';

const LINES: Readonly<Record<Stroke, string>> = {
  light: ' │─╰││╭├─╯─┴╮┤┬┼',
  heavy: ' ┃━┗┃┃┏┣━┛━┻┓┫┳╋',
  dashed: ' ╎╌╰╎╎╭├╌╯╌┴╮┤┬┼',
  'heavy-dashed': ' ╏╍┗╏╏┏┣╍┛╍┻┓┫┳╋',
  dotted: ' ┊┈╰┊┊╭├┈╯┈┴╮┤┬┼',
};

export const lineOf = (arms: number, stroke: Stroke): string => LINES[stroke][arms]!;

export const isHeavy = (stroke: Stroke): boolean => stroke.startsWith('heavy');

const ARMS = [UP, RIGHT, DOWN, LEFT];
const JOINTS = { light: '┴├┬┤', heavyCable: '┸┝┰┥', heavyBorder: '┷┠┯┨', heavy: '┻┣┳┫' };

/** Where a cable leaves a border, going the way of `arm`. */
export function jointOf(arm: number, isCableHeavy: boolean, isBorderHeavy: boolean): string {
  const weights = isCableHeavy ? (isBorderHeavy ? 'heavy' : 'heavyCable') : isBorderHeavy ? 'heavyBorder' : 'light';
  return JOINTS[weights][ARMS.indexOf(arm)]!;
}

export const arrowOf = (arm: number): string => '▲►▼◄'[ARMS.indexOf(arm)]!;

export const opposite = (arm: number): number => ARMS[(ARMS.indexOf(arm) + 2) % 4]!;

type Point = { readonly x: number; readonly y: number };

export const armTowards = (from: Point, to: Point): number =>
  to.y < from.y ? UP : to.y > from.y ? DOWN : to.x > from.x ? RIGHT : LEFT;

/** The weight of each arm of a character (up, right, down, left), for drawing it as lines: 0 none, 1 light, 2 heavy. */
export function armsOf(character: string): { weights: number[]; stroke: Stroke } | undefined {
  for (const [stroke, line] of Object.entries(LINES) as [Stroke, string][]) {
    const arms = [VERTICAL, HORIZONTAL, line.indexOf(character)].find((some) => some > 0 && line[some] === character);
    const weight = isHeavy(stroke) ? 2 : 1;
    if (arms) return { weights: ARMS.map((arm) => (arms & arm ? weight : 0)), stroke };
  }
  for (const [joints, cable, border] of [[JOINTS.heavyCable, 2, 1] as const, [JOINTS.heavyBorder, 1, 2] as const]) {
    const at = joints.indexOf(character);
    if (at >= 0)
      return { weights: ARMS.map((_, arm) => (arm === at ? cable : (arm + at) % 2 ? border : 0)), stroke: 'light' };
  }
  return undefined;
}

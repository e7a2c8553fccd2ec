// `draw add`: from a few fields to whole elements.
import { didYouMean } from '../../core/canvas/names.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import { quoted, withoutControls } from '../../core/text.ts';
import type { Board } from './board.ts';
import { paintOf } from './colors.ts';
import { endsOf, isLinear, isShape, through, type Element, type Point } from './element.ts';
import { spanForLabel } from './geometry/labels.ts';
import { freePlace, SPACING } from './geometry/placement.ts';
import { isObject, JsonText } from './json.ts';
import { LARGEST_COORDINATE, LARGEST_SIDE, LONGEST_LABEL } from './limits.ts';
import { addLabel, idsFor, lookOf, LOOKS, newElement } from './make.ts';
import { checkCount, isNumber, isPath } from './scene.ts';

const SIZES = {
  rectangle: [160, 70],
  ellipse: [160, 80],
  diamond: [170, 110],
  text: [0, 0],
  arrow: [160, 0],
  line: [160, 0],
} as const;
type Type = keyof typeof SIZES;
const OTHER_TYPES: Record<string, Type> = { rect: 'rectangle', box: 'rectangle', circle: 'ellipse', oval: 'ellipse' };
/** Finding a place takes a look at all that is there. */
const MOST_AT_ONCE = 500;

type Check = readonly [fits: (value: unknown) => boolean, what: string];
const TEXT: Check = [
  (value) => typeof value === 'string' && value.length <= LONGEST_LABEL,
  `a text of at most ${LONGEST_LABEL} characters`,
];
const range = (least: number, most: number): Check => [
  (value) => isNumber(value) && value >= least && value <= most,
  `a number from ${least} to ${most}`,
];
const [COORDINATE, SIDE] = [range(-LARGEST_COORDINATE, LARGEST_COORDINATE), range(-LARGEST_SIDE, LARGEST_SIDE)];
const isLineOfPoints = (value: unknown) =>
  isPath(value) && (value as Point[]).length > 1 && (value as Point[]).flat().every(COORDINATE[0]);
const oneOf = (...values: unknown[]): Check => [(value) => values.includes(value), `one of ${values.join(', ')}`];
const HEAD = oneOf('arrow', 'triangle', 'triangle_outline', 'bar', 'dot', 'circle', 'diamond', 'diamond_outline');

/** Excalidraw's own fields, which go into the element as they are. */
// prettier-ignore
const STYLE = {
  strokeColor: TEXT, backgroundColor: TEXT, link: TEXT,
  strokeWidth: range(0, 100), opacity: range(0, 100), roughness: range(0, 10), angle: range(-7, 7),
  strokeStyle: oneOf('solid', 'dashed', 'dotted'), fillStyle: oneOf('solid', 'hachure', 'cross-hatch', 'zigzag'),
  roundness: [isObject, 'an object'], startArrowhead: HEAD, endArrowhead: HEAD,
} satisfies Record<string, Check>;
const FONT = {
  fontSize: range(1, 1000),
  fontFamily: oneOf(1, 2, 3, 5, 6, 7, 8),
  textAlign: oneOf('left', 'center', 'right'),
  verticalAlign: oneOf('top', 'middle', 'bottom'),
};
// prettier-ignore
const KEYS: Record<string, Check> = {
  type: TEXT, id: [(value) => typeof value === 'string' && /^[^\s\p{C}-][^\s\p{C}]{0,63}$/u.test(value), 'a word of at most 64 characters'],
  label: TEXT, color: TEXT, x: COORDINATE, y: COORDINATE, width: SIDE, height: SIDE, near: TEXT, from: TEXT, to: TEXT,
  points: [isLineOfPoints, `a list of two or more [x, y], each within ${LARGEST_COORDINATE} of 0`],
  ...STYLE, ...FONT,
};
/** As Excalidraw's own short form has them, which agents know. */
const OTHER_KEYS: Record<string, string> = {
  text: 'label',
  colour: 'color',
  start: 'from',
  end: 'to',
  w: 'width',
  h: 'height',
};

type Texts = Partial<Record<'id' | 'label' | 'color' | 'near' | 'from' | 'to', string>>;
type Wanted = Texts &
  Partial<Pick<Element, 'x' | 'y' | 'width' | 'height' | 'points'>> & { type: Type } & Record<string, unknown>;

const usage = (message: string) => new Failure('usage', message);
const pick = (from: Record<string, unknown>, keys: object) =>
  Object.fromEntries(Object.entries(from).filter(([key]) => Object.hasOwn(keys, key)));

function wantedOf(given: unknown): Wanted {
  if (!isObject(given)) throw usage('an element must be an object, such as {"type": "rectangle", "label": "API"}.');
  const wanted: Record<string, unknown> = isObject(given.label) ? pick(given.label, FONT) : {};
  for (const [name, raw] of Object.entries(given)) {
    const key = Object.hasOwn(OTHER_KEYS, name) ? OTHER_KEYS[name]! : name;
    if (!Object.hasOwn(KEYS, key))
      throw usage(
        `${quoted(name)} is no field of an element.${didYouMean(name, Object.keys(KEYS))} "help draw add" lists them.`,
      );
    wanted[key] = isObject(raw) && key !== 'roundness' ? (raw.text ?? raw.id ?? raw) : raw;
  }
  for (const [key, value] of Object.entries(wanted)) {
    const [fits, what] = KEYS[key]!;
    if (value === null && !/Arrowhead|roundness/.test(key)) delete wanted[key];
    else if (value !== null && !fits(value)) throw usage(`"${key}" must be ${what}.`);
  }
  const typed = (wanted.type as string | undefined)?.toLowerCase() ?? (wanted.from || wanted.to ? 'arrow' : '');
  const type = Object.hasOwn(OTHER_TYPES, typed) ? OTHER_TYPES[typed]! : typed;
  if (!Object.hasOwn(SIZES, type)) throw usage(`"type" must be one of ${Object.keys(SIZES).join(', ')}.`);
  if (type === 'text' && !(wanted.label as string | undefined)?.trim()) throw usage('a text needs a "label".');
  if ((wanted.from || wanted.to) && type !== 'arrow' && type !== 'line')
    throw usage('only an arrow or a line has "from" and "to".');
  return { ...wanted, type: type as Type };
}

/** Gives the ids, in the order of the list. */
export function addElements(board: Board, text: Uint8Array): string[] {
  const json = new JsonText(text, 'JSON');
  const list: unknown[] = Array.isArray(json.value) ? json.value : [json.value];
  if (list.length === 0 || list.length > MOST_AT_ONCE)
    throw usage(`Give from 1 to ${MOST_AT_ONCE} elements at a time.`);
  checkCount(board.scene.elements.length + list.length);
  function at<T>(index: number, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw json.problemAt(Array.isArray(json.value) ? [index] : [], messageOf(error));
    }
  }
  const wanted = list.map((given, index) => at(index, () => wantedOf(given)));
  const [newId, look] = [idsFor(board), lookOf(board.scene)];
  wanted.forEach(({ id }, index) =>
    at(index, () => {
      if (id && newId(id) !== id)
        throw usage(`the id ${quoted(id)} is taken. To change that element, use "draw update".`);
    }),
  );
  const ids = wanted.map(({ id, type }) => id ?? newId(type[0]!, true));

  function add(one: Wanted, id: string): void {
    const [from, to] = [one.from, one.to].map((name) => (name === undefined ? undefined : board.find(name)));
    if ([from, to].some((end) => end && isLinear(end)))
      throw usage('an arrow joins shapes, texts or pictures, not lines.');
    const others = one.x === undefined || one.y === undefined ? board.live : [];
    const { x = 0, y = 0, label = '' } = one;
    const isLine = one.type === 'arrow' || one.type === 'line';
    const { width = SIZES[one.type][0], height = SIZES[one.type][1] } = one;
    if (!isLine && one.type !== 'text' && Math.min(width, height) <= 0)
      throw usage('"width" and "height" must be above 0.');
    // Only arrows can be bound, or have a label; so such a line is an arrow with no head.
    const type = one.type === 'line' && (from || to || label) ? 'arrow' : one.type;
    const paint = one.color === undefined ? undefined : paintOf(one.color);
    const loose: readonly Point[] = one.points ?? [
      [0, 0],
      [width, height],
    ];
    const beside = (from ?? to) && one.x === undefined && one.y === undefined ? (from ?? to)! : undefined;
    const [left, top] = beside ? [beside.x + (from ? beside.width : -width), beside.y + beside.height / 2] : [x, y];
    const element = board.put(
      newElement(
        {
          ...{ id, type, x, y, width, height, strokeColor: paint?.stroke },
          ...(isShape({ type } as Element) && {
            backgroundColor: paint?.fill,
            roundness: { type: type === 'rectangle' ? 3 : 2 },
          }),
          ...(type === 'text' && { ...pick(one, FONT), text: withoutControls(label), autoResize: !one.width }),
          ...(isLine && {
            ...through(loose.map(([dx, dy]) => [left + dx, top + dy])),
            ...(type === 'arrow' && { roundness: { type: 2 } }),
            ...(one.type === 'line' && { endArrowhead: null }),
            startBinding: from && { elementId: from.id },
            endBinding: to && { elementId: to.id },
          }),
          ...pick(one, STYLE),
        },
        look,
      ),
    );
    if (label.trim() && type !== 'text')
      addLabel(board, element, { ...pick(one, FONT), id: newId(`${id}-label`), text: withoutControls(label) }, look);
    for (const end of endsOf(element)) board.bind(end, element);
    const fitted = board.fit(id);
    if (from || to) return;
    const near = one.near === undefined ? neighbourOf(id) : board.find(one.near);
    const free = freePlace(fitted, others, near, spacingOf(id));
    if (!isLine || others.length > 0) board.shift(id, (one.x ?? free[0]) - fitted.x, (one.y ?? free[1]) - fitted.y);
  }

  /** What an arrow of this list will join it to, if that is there already. */
  function neighbourOf(id: string): Element | undefined {
    const partners = wanted.flatMap(({ from, to }) => (to === id ? from : from === id ? to : undefined) ?? []);
    return partners.map((other) => (other === id ? undefined : board.get(other))).find(Boolean);
  }

  /** The labels of its arrows must not hide them. */
  function spacingOf(id: string) {
    const arrows = wanted.filter(({ from, to }) => from !== to && (from === id || to === id));
    const spans = arrows.map((one) => spanForLabel(one.label ?? '', { ...LOOKS[look], ...pick(one, FONT) }));
    return {
      width: Math.max(SPACING, ...spans.map(({ width }) => width)),
      height: Math.max(SPACING, ...spans.map(({ height }) => height)),
    };
  }

  // Arrows come last, so that they may name any shape of the list.
  const isBound = ({ from, to }: Wanted) => from !== undefined || to !== undefined;
  for (const wantsBound of [false, true])
    wanted.forEach((one, index) => isBound(one) === wantsBound && at(index, () => add(one, ids[index]!)));
  const pairOf = (arrow: Element) => JSON.stringify(endsOf(arrow).sort());
  const pairs = new Set(
    ids
      .map((id) => board.get(id)!)
      .filter((one) => endsOf(one).every(Boolean))
      .map(pairOf),
  );
  // An arrow that gets a twin makes way for it.
  board.follow(new Map(), new Set([...ids, ...board.live.filter((one) => pairs.has(pairOf(one))).map(({ id }) => id)]));
  return ids;
}

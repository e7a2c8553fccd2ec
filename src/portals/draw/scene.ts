// A drawing as its file holds it.
import { EMPTY_DRAWING } from '../../core/drawing-file.ts';
import { Failure } from '../../core/failure.ts';
import { byteSize, counted } from '../../core/text.ts';
import { ENDS, type Element } from './element.ts';
import { isObject, JsonText } from './json.ts';
import { DRAWING_BYTES, MOST_ELEMENTS } from './limits.ts';

export interface Scene {
  readonly elements: readonly Element[];
  readonly appState?: Readonly<Record<string, unknown>>;
  /** Pictures, by id. */
  readonly files?: Readonly<Record<string, unknown>>;
  /** Ours. Excalidraw ignores it, and leaves it out when it saves. */
  readonly revision?: unknown;
  readonly [other: string]: unknown;
}

export const EMPTY: Scene = EMPTY_DRAWING;

export const liveIn = ({ elements }: Scene): Element[] => elements.filter(({ isDeleted }) => !isDeleted);

/** Further out, a double no longer holds the sums of such numbers to a fraction of a pixel. */
const FARTHEST = 1e9;
export const isNumber = (value: unknown): value is number => typeof value === 'number' && Math.abs(value) <= FARTHEST;
export const isPath = (value: unknown) =>
  Array.isArray(value) && value.every((point) => Array.isArray(point) && isNumber(point[0]) && isNumber(point[1]));
const isString = (value: unknown) => typeof value === 'string';
const listOf = (fits: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(fits);

type Check = readonly [fits: (value: unknown) => boolean, what: string];
const all = (keys: readonly string[], check: Check) => keys.map((key) => [key, check] as const);

/** The fields that our geometry counts on. */
const FIELDS = [
  ...all(['x', 'y', 'width', 'height', 'angle', 'fontSize', 'lineHeight', 'version'], [isNumber, 'a number']),
  ...all(['id', 'type', 'text', 'originalText', 'name', 'strokeColor', 'backgroundColor'], [isString, 'a text']),
  ...all(['points'], [isPath, 'a list of [x, y]']),
  ...all(['groupIds'], [listOf(isString), 'a list of texts']),
  ...all(['boundElements'], [listOf(isObject), 'a list of {"id", "type"}']),
  ...all([...ENDS, 'customData'], [isObject, 'an object']),
];

function checked(element: unknown, refuse: (problem: string, key?: string) => Failure): Element {
  if (!isObject(element)) throw refuse('an element must be an object.');
  for (const [key, [fits, what]] of FIELDS)
    if (element[key] != null && !fits(element[key])) throw refuse(`"${key}" must be ${what}.`, key);
  const missing = ['id', 'type'].find((key) => !element[key]);
  if (missing) throw refuse(`this element has no "${missing}".`);
  // Excalidraw takes these as 0 too.
  const absent = ['x', 'y', 'width', 'height'].filter((key) => element[key] == null).map((key) => [key, 0] as const);
  const nulls = ['points', 'text', 'angle', 'groupIds']
    .filter((key) => element[key] === null)
    .map((key) => [key, undefined] as const);
  return { ...element, ...Object.fromEntries<unknown>([...absent, ...nulls]) } as Element;
}

/** `source` names the text in an error, which also gives the line. */
export function parseScene(bytes: Uint8Array, source: string): Scene {
  if (bytes.length > DRAWING_BYTES)
    throw new Failure('failed', `${source} is over the limit of ${byteSize(DRAWING_BYTES)}.`);
  const json = new JsonText(bytes, source);
  const { value } = json;
  if (!isObject(value) || !Array.isArray(value.elements))
    throw json.problemAt([], 'this is no Excalidraw drawing: it has no list of "elements".');
  checkCount(value.elements.length);
  const ids = new Set<string>();
  const elements = value.elements.map((given: unknown, at) => {
    const refuse = (problem: string, key?: string) => json.problemAt(['elements', at, ...(key ? [key] : [])], problem);
    const element = checked(given, refuse);
    // As Excalidraw does, where two have one id.
    let { id } = element;
    if (ids.has(id)) id = `${id}-${at}`;
    ids.add(id);
    return id === element.id ? element : { ...element, id };
  });
  for (const key of ['appState', 'files'])
    if (value[key] != null && !isObject(value[key])) throw json.problemAt([key], `"${key}" must be an object.`);
  return { version: 2, ...value, type: 'excalidraw', elements };
}

export function checkCount(count: number): void {
  if (count > MOST_ELEMENTS) {
    throw new Failure(
      'failed',
      `That makes ${counted(count, 'element')}, and a drawing holds at most ${MOST_ELEMENTS}. Split it into several.`,
    );
  }
}

export const textOfScene = (scene: Scene, revision?: number): string =>
  `${JSON.stringify({ ...scene, revision }, undefined, 2)}\n`;

// Drawings. What the verbs do is in portals/draw.
import type { Card } from '../../core/canvas/model.ts';
import { drawingFile } from '../../core/drawing-file.ts';
import { Failure } from '../../core/failure.ts';
import { quoted } from '../../core/text.ts';
import type { Drawings } from '../../portals/draw/drawings.ts';
import {
  DRAWING_BYTES,
  LARGEST_COORDINATE,
  LARGEST_SCALE,
  LARGEST_SIDE,
  LONGEST_LABEL,
  LONGEST_MERMAID,
} from '../../portals/draw/limits.ts';
import { readCallerFile, readingNeeds, writeCallerFile, writingNeeds } from '../caller-files.ts';
import { defineCommand, type Context } from '../command.ts';
import {
  bytes,
  cardOrOnly,
  choice,
  flag,
  force,
  many,
  optional,
  seconds,
  text,
  value,
  wholeNumber,
  word,
  type Param,
} from '../params.ts';
import { makeCard, newName, printMade } from './new.ts';

const drawing = cardOrOnly('DRAWING', ['draw']);
const id = word('ID', LONGEST_LABEL);
const timeout = optional(seconds, 'How long to wait (default 30)');
const JSON_BYTES = 2 ** 20;

const number = (label: string, least: number, most: number) =>
  value(label, (given, where) => {
    if (/^[-+]?(\d+(\.\d*)?|\.\d+)$/.test(given) && Number(given) >= least && Number(given) <= most)
      return Number(given);
    throw new Failure('usage', `${where} must be a number from ${least} to ${most}, not "${given}".`);
  });
const coordinate = (label: string, about: string) =>
  optional(number(label, -LARGEST_COORDINATE, LARGEST_COORDINATE), about);
const length = (label: string, about: string) => optional(number(label, 1, LARGEST_SIDE), about);

const label = value('T', (given, where) => {
  if (given.length > LONGEST_LABEL)
    throw new Failure('usage', `${where} can have at most ${LONGEST_LABEL} characters.`);
  return given;
});

/** A drawing's misspelt name must not be taken for a file's. */
const pictureFile = (extension: string): Param<string | undefined> =>
  optional(
    value('FILE', (given) => {
      if (given.toLowerCase().endsWith(`.${extension}`) || /(^\.|\/)$/.test(given)) return given;
      throw new Failure(
        'usage',
        `${quoted(given)} is no drawing in reach, and a file's name must end in .${extension} (a folder's in /).`,
      );
    }),
  );

/** Its data is what --json prints. */
const result = ({ data, said }: { data: object; said: string | Uint8Array }) => ({ said, toJSON: () => data });
const print = ({ said }: ReturnType<typeof result>) => said;

async function create(name: string, context: Context) {
  const made = await makeCard({ kind: 'draw', name }, context);
  return { ...made, path: drawingFile(context.home, made.id) };
}

export function drawCommands(drawings: () => Drawings) {
  async function open({ id }: Card, { call }: Context) {
    const opened = await drawings().get(id);
    if (opened.problem) call.err(`${opened.problem} This is the last good revision, ${opened.rev}.\n`);
    return opened;
  }

  async function verbsOf(card: Card, context: Context) {
    const { caller } = context;
    const [{ Verbs }, opened] = await Promise.all([import('../../portals/draw/verbs.ts'), open(card, context)]);
    return new Verbs(
      opened,
      caller ? { kind: 'agent', name: caller.name, card: caller.id } : { kind: 'user', name: 'The user' },
    );
  }

  const picture = (format: 'png' | 'svg') => {
    const destination = (card: Card, typed: string | undefined, force: boolean) => ({
      typed,
      name: `${card.name.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '') || 'drawing'}.${format}`,
      force,
    });
    return defineCommand({
      name: `draw ${format}`,
      summary: `Render a drawing as ${format.toUpperCase()}, by Excalidraw itself, and print the path`,
      details: 'FILE is on your machine. Without it, the picture goes to a new temporary folder.',
      callers: 'anyone',
      args: { drawing, file: pictureFile(format) },
      options: {
        dark: flag('On a dark background'),
        scale: optional(number('N', 0.01, LARGEST_SCALE), 'Pixels for each of its own (default 1)'),
        ids: optional(word('a,b', 100_000), 'Only these elements, and the arrows between them'),
        force,
        timeout,
      },
      needs: ({ drawing, file, force }, context) =>
        writingNeeds(destination(drawing, file, force), context, 'a picture'),
      async run({ drawing, file, dark, scale, ids, force, timeout }, context) {
        const [{ scene, rev }, renderer] = await Promise.all([open(drawing, context), drawings().renderer()]);
        const wanted = { isDark: dark, scale, ids: ids?.split(',').flatMap((one) => one.trim() || []) };
        const made = await renderer[format](scene, wanted, { timeoutMs: timeout, signal: context.call.signal });
        if (made.scale !== (scale ?? 1)) context.call.err(`The drawing is large, so its scale is ${made.scale}.\n`);
        const path = await writeCallerFile(destination(drawing, file, force), made.data, context);
        return { path, rev, scale: made.scale };
      },
      print: ({ path }) => path,
    });
  };

  return [
    defineCommand({
      name: 'new draw',
      summary: 'A draw card: a whiteboard shared by the user and agents',
      callers: 'maestro',
      makesWorkspace: true,
      args: { name: newName('NAME') },
      run: ({ name }, context) => create(name, context),
      print: printMade,
    }),
    defineCommand({
      name: 'draw new',
      summary: 'A drawing beside you, cabled to you',
      callers: 'anyone',
      makesWorkspace: true,
      args: { name: newName('NAME') },
      run: ({ name }, context) => create(name, context),
      print: printMade,
    }),
    defineCommand({
      name: 'draw read',
      summary: "A drawing's elements (id, type, label, position, links) and its revision",
      details: 'In every `draw` command, DRAWING may be left out when only one is linked.',
      callers: 'anyone',
      args: { drawing },
      options: { raw: flag('Print the .excalidraw file') },
      async run({ drawing, raw }, context) {
        const verbs = await verbsOf(drawing, context);
        if (!raw) return result(verbs.read());
        const said = verbs.raw();
        return { said, toJSON: () => JSON.parse(said.toString()) as object };
      },
      print,
    }),
    defineCommand({
      name: 'draw mermaid',
      summary: 'Add a Mermaid diagram as editable elements, clear of what is there',
      details:
        'Flowcharts and sequence, class, state, ER, Gantt, timeline and quadrant diagrams become elements, and nodes keep ' +
        'their ids. Any other kind comes as a picture. Without TEXT, it reads standard input.',
      callers: 'anyone',
      args: { drawing, text: text('TEXT') },
      options: {
        replace: flag('In place of all that is there'),
        near: optional(id, 'Put it beside this element'),
        timeout,
      },
      async run({ drawing, text, replace, near, timeout }, context) {
        if (replace && near) throw new Failure('usage', 'Give --replace or --near, not both.');
        if (text.length > LONGEST_MERMAID)
          throw new Failure(
            'failed',
            `A diagram can have at most ${LONGEST_MERMAID} characters. Split it into several.`,
          );
        const diagram = await (
          await drawings().renderer()
        ).mermaid(text, { timeoutMs: timeout, signal: context.call.signal });
        return result(await (await verbsOf(drawing, context)).mermaid(diagram, { replace, near }));
      },
      print,
    }),
    defineCommand({
      name: 'draw add',
      summary: 'Add an element, or a list of them, given as JSON',
      details:
        'As in `[{"type": "rectangle", "id": "api", "label": "API", "color": "blue"}, {"type": "arrow", "from": "web", "to": "api"}]`. ' +
        'A `type` is rectangle, ellipse, diamond, text, arrow or line. All else is optional: `id`, `label`, `color`, `x`, `y`, `width`, ' +
        '`height`; `near` (an id) in place of a position; for an arrow or line, `from` and `to` (ids), or `points`. ' +
        "Of Excalidraw's own fields: `strokeColor`, `backgroundColor`, `strokeStyle`, `strokeWidth`, `fillStyle`, `opacity`, `roughness`, " +
        '`roundness`, `angle`, `link`, `startArrowhead`, `endArrowhead`, `fontSize`, `fontFamily`, `textAlign`, `verticalAlign`.',
      callers: 'anyone',
      args: { drawing, elements: bytes('JSON', JSON_BYTES) },
      run: async ({ drawing, elements }, context) => result(await (await verbsOf(drawing, context)).add(elements)),
      print,
    }),
    defineCommand({
      name: 'draw update',
      summary: 'Move, relabel, colour or resize an element; its label fits, and its arrows follow',
      details: 'ID may also be a label that only one element has. A box takes along what lies in it.',
      callers: 'anyone',
      args: { drawing, id },
      options: {
        label: optional(label, 'Its words; "" for none'),
        color: optional(word('C', 40), 'red, orange, yellow, green, cyan, blue, purple, pink, grey, black or #rrggbb'),
        x: coordinate('X', 'Its left edge'),
        y: coordinate('Y', 'Its top edge'),
        width: length('W', 'Its width, if its label allows'),
        height: length('H', 'Its height, if its label allows'),
      },
      run: async ({ drawing, id, ...update }, context) =>
        result(await (await verbsOf(drawing, context)).update(id, update)),
      print,
    }),
    defineCommand({
      name: 'draw delete',
      summary: 'Delete elements, with their labels and the arrows that are bound to them',
      callers: 'anyone',
      args: { drawing, ids: many(id, { atLeast: 1 }) },
      run: async ({ drawing, ids }, context) => result(await (await verbsOf(drawing, context)).delete(ids)),
      print,
    }),
    defineCommand({
      name: 'draw clear',
      summary: 'Delete all elements',
      callers: 'anyone',
      args: { drawing },
      run: async ({ drawing }, context) => result(await (await verbsOf(drawing, context)).clear()),
      print,
    }),
    defineCommand({
      name: 'draw look',
      summary: 'Hand-drawn or clean strokes and writing, for what is there and what comes',
      callers: 'anyone',
      args: { drawing, look: choice(['sketch', 'clean']) },
      run: async ({ drawing, look }, context) => result(await (await verbsOf(drawing, context)).look(look)),
      print,
    }),
    defineCommand({
      name: 'draw write',
      summary: 'Replace all of a drawing with an .excalidraw file',
      callers: 'anyone',
      args: { drawing, file: word('FILE') },
      options: { rev: optional(wholeNumber('N'), 'Only if the drawing is still at this revision') },
      needs: ({ drawing, file }, context) =>
        readingNeeds(file, context, (path) => `read ${path} into ${quoted(drawing.name)}`),
      async run({ drawing, file, rev }, context) {
        const { data, path } = await readCallerFile(file, DRAWING_BYTES, context);
        return result(await (await verbsOf(drawing, context)).write(data, path, rev));
      },
      print,
    }),
    defineCommand({
      name: 'draw undo',
      summary: 'Undo the last step; an agent undoes only its own',
      details: 'What others changed after that step stays.',
      callers: 'anyone',
      args: { drawing },
      options: { agent: flag("The last step of an agent, though the user's came after it") },
      run: async ({ drawing, agent }, context) => result(await (await verbsOf(drawing, context)).undo(agent)),
      print,
    }),
    defineCommand({
      name: 'draw redo',
      summary: 'Do again the step that you undid last',
      callers: 'anyone',
      args: { drawing },
      run: async ({ drawing }, context) => result(await (await verbsOf(drawing, context)).redo()),
      print,
    }),
    picture('png'),
    picture('svg'),
  ];
}

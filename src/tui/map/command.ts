import { defineCommand } from '../../bridge/command.ts';
import { flag, optional, wholeNumber, word } from '../../bridge/params.ts';
import { Failure } from '../../core/failure.ts';
import { typedPath } from '../../core/files/paths.ts';

/** A wide character takes two. */
const LEAST_WIDTH = 2;

export const mapCommand = defineCommand({
  name: 'map',
  summary: "The workspace's map, printed or exported",
  details:
    'A map that is too wide is laid out afresh for the print, or drawn smaller; your own arrangement stays as it is. ' +
    'With `--json`: `{workspace, cards: [{id, name, kind, state, machine, place}], cables, groups, waits, text, png}`.',
  callers: 'user',
  options: {
    width: optional(
      wholeNumber('N'),
      "The most columns to use (default: your terminal's, or 80; for a picture, all that it needs)",
    ),
    png: optional(word('FILE'), 'Write a picture to this file'),
    light: flag('Give the picture a light background'),
    mermaid: flag('Print a Mermaid flowchart'),
  },
  async run({ width, png, light, mermaid }, context) {
    if (width !== undefined && width < LEAST_WIDTH)
      throw new Failure('usage', `--width must be at least ${LEAST_WIDTH}.`);
    const file = png && typedPath(png, context.call.cwd, png.startsWith('~') ? context.launchEnv().HOME : undefined);
    const isShown = context.call.printsToTerminal && !png && !mermaid;
    if (isShown) width ??= Math.max(LEAST_WIDTH, Number(context.launchEnv().COLUMNS) || 80);
    const { exportMap } = await import('./export.ts');
    return exportMap(context, context.workspace, { width, png: file, isMermaid: mermaid, isLight: light });
  },
  print: ({ text, png }) => text ?? `Wrote ${png}`,
});

// The file of a draw card. All that reads its elements is in src/portals/draw.
import fs from 'node:fs';
import path from 'node:path';
import type { Home } from './home.ts';
import { writeDurably } from './store/durable.ts';
import { byteSize } from './text.ts';

export const DRAWING_BYTES = 10_000_000;

export const EMPTY_DRAWING = {
  type: 'excalidraw',
  version: 2,
  source: 'octopus',
  elements: [],
  appState: { viewBackgroundColor: '#ffffff' },
  files: {},
};

export const drawingFile = (home: Home, id: string): string => home.path('drawings', `${id}.excalidraw`);

export async function makeDrawingFile(
  home: Home,
  id: string,
  text = `${JSON.stringify(EMPTY_DRAWING, undefined, 2)}\n`,
) {
  const file = drawingFile(home, id);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeDurably(file, text);
}

export function readDrawingFile(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error('there is no such file');
  if (stats.size > DRAWING_BYTES) throw new Error(`it is over the limit of ${byteSize(DRAWING_BYTES)}`);
  return fs.readFileSync(file, 'utf8');
}

/** On one line. It throws if the text is not JSON with a list of elements. */
export function compactDrawing(text: string): string {
  const drawing = JSON.parse(text.replace(/^\ufeff/, '')) as { elements?: unknown } | null;
  if (!Array.isArray(drawing?.elements)) throw new Error('it has no list of "elements"');
  return JSON.stringify(drawing);
}

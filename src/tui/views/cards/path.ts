import fs from 'node:fs';
import type { CardOf } from '../../../core/canvas/model.ts';
import { hasCode, messageOf } from '../../../core/failure.ts';
import { byteSize } from '../../../core/text.ts';
import { span, wrap } from '../../screen/text.ts';
import { shortPath } from '../labels.ts';
import type { CardView } from './card-view.ts';

function summaryOf(path: string): string {
  try {
    const stats = fs.statSync(path);
    const changed = stats.mtime.toString().slice(4, 21);
    return `${stats.isDirectory() ? 'A folder' : `A file of ${byteSize(stats.size)}`}, changed ${changed}`;
  } catch (error) {
    return hasCode(error, 'ENOENT') ? 'It is not there any more.' : messageOf(error);
  }
}

/** A file or a tree: what it is, and what agents can do with it. */
export const pathView = ({ kind, path }: CardOf<'file' | 'tree'>): CardView => ({
  draw(inside, view) {
    const use = `Agents that are cabled to it can ${kind === 'tree' ? 'list it and fetch from it' : 'fetch it'}.`;
    const page = inside.inset(2, 1);
    const lines = [span(shortPath(view, path), view.theme.strong), summaryOf(path), '', span(use, view.theme.muted)];
    page.lines(lines.flatMap((line) => wrap(line, page.cols)));
  },
});

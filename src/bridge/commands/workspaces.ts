// Making, changing and closing workspaces.
import fs from 'node:fs';
import type { Canvas } from '../../core/canvas/canvas.ts';
import { COLORS } from '../../core/canvas/model.ts';
import { checkedName, sameName } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import { counted, quoted } from '../../core/text.ts';
import { defineCommand } from '../command.ts';
import { choice, optional, word } from '../params.ts';
import { folder, folderOf } from './folder.ts';
import { newName } from './new.ts';

function freeName(canvas: Canvas, given: string, exceptId?: string): string {
  const name = checkedName(given);
  const holder = canvas.workspaces.find((one) => one.id !== exceptId && sameName(one.name, name));
  if (!holder) return name;
  throw new Failure('failed', `There is already a workspace named ${quoted(holder.name)}. Choose another name.`);
}

const make = defineCommand({
  name: 'workspace new',
  summary: 'Make an empty workspace',
  callers: 'user',
  args: { name: newName('NAME') },
  options: {
    dir: folder('Its folder (default: the present one)'),
    color: optional(choice(COLORS, 'COLOR'), `One of ${COLORS.join(', ')}`),
  },
  async run({ name, dir: typed = '.', color }, context) {
    const { canvas } = context;
    const dir = folderOf(typed, context);
    if (!fs.existsSync(dir) || !fs.statSync(dir).isDirectory()) {
      throw new Failure('failed', `${dir} is not a folder. Make it first, or give another.`);
    }
    const blank = canvas.workspaceNamed(freeName(canvas, name), fs.realpathSync.native(dir));
    await canvas.edit(blank, (workspace) => ({ ...workspace, color: color ?? workspace.color }));
    return { id: blank.id, name: blank.name, dir: blank.dir };
  },
  print: ({ name, dir }) => `Made the workspace ${quoted(name)} in ${dir}.`,
});

const rename = defineCommand({
  name: 'workspace rename',
  summary: 'Rename a workspace',
  callers: 'user',
  args: { target: word('NAME'), given: newName('NEW') },
  async run({ target, given }, { canvas }) {
    const old = canvas.workspaceNamed(target);
    const name = freeName(canvas, given, old.id);
    await canvas.edit(old, (workspace) => ({ ...workspace, name }));
    return { id: old.id, name };
  },
  print: ({ name }) => `The workspace is now ${quoted(name)}.`,
});

const recolor = defineCommand({
  name: 'workspace color',
  summary: "Change a workspace's colour",
  details: `One of ${COLORS.join(', ')}.`,
  callers: 'user',
  args: { target: word('NAME'), color: choice(COLORS, 'COLOR') },
  async run({ target, color }, { canvas }) {
    const old = canvas.workspaceNamed(target);
    await canvas.edit(old, (workspace) => ({ ...workspace, color }));
    return { id: old.id, name: old.name, color };
  },
  print: ({ name, color }) => `${quoted(name)} is now ${color}.`,
});

const close = defineCommand({
  name: 'workspace close',
  summary: 'Close a workspace with all its cards, and end everything that runs in them',
  details: 'Its folder is not touched, and the files of its notes and drawings stay in `OCTOPUS_HOME`.',
  callers: 'user',
  args: { target: word('NAME') },
  async run({ target }, { canvas, cards }) {
    const { id, name } = canvas.workspaceNamed(target);
    let closed = 0;
    // A Maestro may recruit while the others are ending.
    for (let left; (left = canvas.workspace(id)?.cards ?? []).length > 0; closed += left.length) {
      await Promise.all(left.map((card) => cards.close(card.id)));
    }
    await canvas.remove(id);
    return { id, name, cards: closed };
  },
  print: ({ name, cards }) => `Closed the workspace ${quoted(name)} and its ${counted(cards, 'card')}.`,
});

export const workspaceCommands = [make, rename, recolor, close];

// Carries out `octopus map`.
import fs from 'node:fs/promises';
import type { Workspace } from '../../core/canvas/model.ts';
import { placesOf } from '../../core/canvas/placement.ts';
import type { Core } from '../../core/core.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import { themeFor } from '../screen/theme.ts';
import { chartOf, type Chart } from './chart.ts';
import { mapMermaid } from './mermaid.ts';
import { pngOf } from './png.ts';
import { gridOf, mapText, planWithin } from './print.ts';

export interface Wanted {
  readonly width: number | undefined;
  readonly png: string | undefined;
  readonly isMermaid: boolean;
  readonly isLight: boolean;
}

/** Every terminal has this many columns. */
const USUAL_WIDTH = 80;
const DARK = { foreground: 0xe4e6ee, background: 0x16171e };
const LIGHT = { foreground: 0x24262e, background: 0xfbfaf7 };
/** Drawing takes memory for each cell, and a picture of more could not be read. */
const MOST_PICTURE_CELLS = 4e6;

async function writePng(chart: Chart, file: string, { width = Infinity, isLight }: Wanted): Promise<void> {
  if (chart.workspace.cards.length === 0) {
    throw new Failure('failed', 'There are no cards to draw yet. "octopus new" makes one.');
  }
  const plan = planWithin(chart, width);
  if (!plan)
    throw new Failure('failed', `This map cannot be drawn in ${width} columns. Give a larger --width, or none.`);
  if (plan.cols * plan.rows > MOST_PICTURE_CELLS) {
    throw new Failure(
      'failed',
      'This map is too spread out for one picture. Lay it out with L on the map, or use --mermaid.',
    );
  }
  const png = await pngOf(gridOf(chart, plan), isLight ? LIGHT : DARK);
  await fs.writeFile(file, png).catch((error: unknown) => {
    throw new Failure('failed', `The picture could not be written: ${messageOf(error)}. Check the path.`);
  });
}

export async function exportMap(core: Core, workspace: Workspace, wanted: Wanted) {
  const chart = chartOf(core, workspace, themeFor('true', (wanted.isLight ? LIGHT : DARK).background));
  const places = placesOf(workspace);
  const nameOf = (id: string | null) => workspace.cards.find((card) => card.id === id)?.name ?? null;
  const data = {
    workspace: workspace.name,
    cards: workspace.cards.map(({ id, name, kind, machine }) => {
      return { id, name, kind, state: core.alerts.stateOf(id), machine, place: places.get(id)! };
    }),
    cables: workspace.cables.map((cable) => cable.map(nameOf)),
    groups: workspace.groups.map(({ name, cards }) => ({ name, cards: cards.map(nameOf) })),
    waits: chart.waits
      .filter(({ to }) => places.has(to))
      .map((wait) => ({ ...wait, from: nameOf(wait.from), to: nameOf(wait.to) })),
  };
  if (wanted.png) await writePng(chart, wanted.png, wanted);
  const text = wanted.isMermaid
    ? mapMermaid(chart)
    : wanted.png
      ? undefined
      : mapText(chart, wanted.width ?? USUAL_WIDTH);
  return { ...data, png: wanted.png, text };
}

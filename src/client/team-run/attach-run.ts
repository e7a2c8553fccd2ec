import { parse } from '../../bridge/parse.ts';
import type { Home } from '../../core/home.ts';
import { TABLE } from '../../table.ts';
import { attach } from '../attach.ts';
import { findRunHome, WORKSPACE } from './homes.ts';

/** `octopus attach --run ID`. */
export async function attachToRun(own: Home, args: readonly string[]): Promise<number> {
  const { run: [id = ''] = [], 'detach-others': detachesOthers } = parse(TABLE, args, 'octopus').words;
  return attach(await findRunHome(own, id), ['attach', '-w', WORKSPACE, ...(detachesOthers ? ['-d'] : [])]);
}

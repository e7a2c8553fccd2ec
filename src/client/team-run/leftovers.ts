// Clears what runs that were killed outright have left, but for worktrees that hold work.
import fs from 'node:fs';
import { hasCode, messageOf } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import type { Machine } from '../../core/machines/machine.ts';
import { Records } from '../../core/store/records.ts';
import { removeWorktree, workIn } from '../../core/worktrees/removal.ts';
import { WORKTREE_FORMAT } from '../../core/worktrees/worktree.ts';
import { connect } from '../connection.ts';
import { PID_FILE, runHomes } from './homes.ts';

/** One that has no pid yet is just starting. The socket answers for one in another container. */
async function isDead(home: Home): Promise<boolean> {
  try {
    process.kill(Number(fs.readFileSync(home.path(PID_FILE), 'utf8')), 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH') && !(await connect(home))?.destroy();
  }
}

async function clear(home: Home, machine: Machine, tell: (text: string) => void): Promise<void> {
  const host = { machine, env: machine.env, signal: new AbortController().signal };
  for (const tree of new Records(home.path(WORKTREE_FORMAT.folder), WORKTREE_FORMAT, tell).all()) {
    if (tree.machine !== machine.name || !fs.existsSync(tree.commonDir)) continue;
    const work = await workIn(tree, host);
    if (work) tell(`An earlier run was killed. ${tree.root}, on the branch ${tree.branch}, is kept for ${work}.`);
    else await removeWorktree(tree, host);
  }
  fs.rmSync(home.root, { recursive: true, force: true });
}

export async function clearLeftovers(own: Home, machine: Machine, tell: (text: string) => void): Promise<void> {
  for (const home of runHomes(own)) {
    try {
      if (await isDead(home)) await clear(home, machine, tell);
    } catch (error) {
      tell(`What an earlier run left in ${home.root} could not be cleared: ${messageOf(error)}`);
    }
  }
}

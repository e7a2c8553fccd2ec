// What bin/link.sh runs Node for: `tail SPOOL` or `mcp`. It is a bundle of its own, which an upgrade replaces whole.
import { Home } from '../../core/home.ts';
import { follow } from './follow.ts';
import { giveWay } from './priority.ts';
import { relay } from './relay.ts';

const [role, spool = ''] = process.argv.slice(2);
const home = Home.from(process.env);
const dir = process.env.CLAUDE_PROJECT_DIR ?? (role === 'mcp' ? process.cwd() : '/');
// The agent's folder may be removed, or its disk unmounted, while this runs.
process.chdir('/');
if (role !== 'mcp') giveWay();
void (role === 'mcp' ? relay(home, dir) : follow(home, spool));

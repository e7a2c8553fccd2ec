// Makes the README's recording: `npm run record`. It runs under Vitest, to use the tests' agents, sandbox and terminal.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { colorSpec } from '../../src/core/terminal/palette.ts';
import { realAgents } from '../../test/support/real-agents.ts';
import { sandbox } from '../../test/support/sandbox.ts';
import { ROOT, writeFile } from '../../test/support/scratch.ts';
import { attach, KEY } from '../../test/support/screen.ts';
import { Camera, COLORS } from './camera.ts';
import { gifOf } from './gif.ts';

const TASK = 'Ask Codex to review cart.js, then run the tests';
const REVIEW = 'Totals are in whole cents. No bugs found.';

const rules = [
  {
    match: 'octo reply --to (\\d+)',
    script: `mock:bash cat cart.js; npm run -s lint ;; mock:bash octo reply --to $1 "${REVIEW}" ;; mock:say ${REVIEW}`,
  },
  {
    match: TASK,
    script:
      'mock:bash octo ask Codex "Review cart.js" ;; mock:bash octo run shell "npm test" ;; ' +
      'mock:say Codex found no bugs in cart.js, and both tests pass.',
  },
];

const PROJECT = {
  'cart.js': 'exports.total = (items) => items.reduce((sum, { cents }) => sum + cents, 0);\n',
  'test.js': `const { total } = require('./cart.js');
    for (const [name, items, sum] of [['an empty cart', [], 0], ['two items', [{ cents: 10 }, { cents: 20 }], 30]])
      console.log(total(items) === sum ? '\\x1b[32m✓\\x1b[m' : '✕', name);`,
  // The lint lasts until the story has shown the map.
  'package.json': JSON.stringify({ scripts: { test: 'node test.js', lint: 'until [ -e seen ]; do sleep 0.2; done' } }),
  '.npmrc': 'loglevel=silent\nupdate-notifier=false\n',
};

test('the recording', { timeout: 600_000 }, async () => {
  const { home, dir, env } = await realAgents({ rules });
  // Codex warns unless its sandbox's helper is on the PATH. It brings one along.
  const codex = path.join(ROOT, 'test/agent-clis/node_modules/@openai');
  const helper = fs.readdirSync(codex, { recursive: true, encoding: 'utf8' }).find((file) => file.endsWith('/bwrap'));
  if (helper) env.PATH += `:${path.join(codex, path.dirname(helper))}`;
  for (const [name, text] of Object.entries(PROJECT)) writeFile(path.join(dir, name), text);
  writeFile(path.join(home, '.bash_profile'), `PS1='$ '\nPATH='${env.PATH}'\n`);
  // Codex's usual status line has the folder's whole path.
  fs.appendFileSync(path.join(home, '.codex/config.toml'), '\n[tui]\nstatus_line = []\nshow_tooltips = false\n');
  const colors = { foreground: colorSpec(COLORS.foreground), background: colorSpec(COLORS.background) };
  const screen = attach(sandbox({ home, project: dir, env }), { cols: 120, rows: 32, colors });
  const camera = new Camera(screen);
  await screen.shows(/│\$ [^]*Welcome/);

  camera.caption('Ctrl+Space a', 'Start Claude Code beside your shell');
  await camera.hold(1750);
  screen.leader('a');
  await screen.shows('New agent');
  await camera.hold(1250);
  screen.type(KEY.enter);
  await camera.until(/○ idle.*Claude.*○ idle[^]*for shortcuts/, 750);
  await camera.hold(1500);

  camera.caption('Ctrl+Space a', 'Add Codex, cabled to both');
  screen.leader(KEY.left);
  screen.leader('a');
  await screen.shows('New agent');
  await camera.hold(750);
  screen.type(KEY.right);
  await screen.click('○ below');
  await camera.hold(1250);
  screen.type(KEY.enter);
  await screen.shows(/╭─ ◆ Codex/);
  screen.leader('\x1b[1;5A'.repeat(3));
  await camera.until(/◆ Codex.*○ idle[^]*Ask Codex to do/, 750);
  await camera.hold(1750);

  camera.caption('', 'One agent asks the other, over the cable');
  screen.leader(KEY.right);
  await camera.type(TASK);
  await camera.hold(500);
  screen.type(KEY.enter);
  await camera.until('When you are done', 1500);
  await camera.hold(2500);

  camera.caption('Ctrl+Space m', 'The map: who may reach whom, and who waits for whom');
  screen.leader('m');
  await screen.shows('cables');
  await camera.hold(4000);
  screen.type(KEY.escape);
  writeFile(path.join(dir, 'seen'), '');

  camera.caption('', 'A command in your shell waits for your yes');
  await screen.hides('cables');
  await camera.until(/Claude needs you/, 1000);
  await screen.shows('No bugs');
  await camera.hold(3000);

  camera.caption('Ctrl+Space o', 'Now lists all that needs you. Press y to allow it');
  screen.leader('o');
  await screen.shows('Yes, once');
  await camera.hold(3500);
  screen.type('y');
  await screen.hides('Yes, once');
  screen.type(KEY.escape);
  await screen.hides('Mark all as seen');

  camera.caption('', 'It runs where you can see it, and the agent gets the result');
  await camera.until(/both\s[^]*pass/, 1500);
  await screen.shows('✓ two items');
  await camera.hold(4000);

  const words = camera.frames.flatMap(({ rows }) => rows.map((row) => row.map(({ text }) => text).join('')));
  const personal = [ROOT.slice(0, 12), path.basename(home).slice(0, 9), os.hostname(), 'mock'];
  expect(words.filter((row) => personal.some((word) => row.includes(word)))).toEqual([]);
  fs.writeFileSync(path.join(ROOT, 'docs/images/screen.gif'), gifOf(camera.frames, COLORS.background));
});

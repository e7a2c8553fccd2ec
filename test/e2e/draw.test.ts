// Drawings, as agents and the user work them, with the real Chromium and Excalidraw.
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';
import { withServers } from '../support/far.ts';
import { chromiumOf } from '../support/portals.ts';
import { realAgents } from '../support/real-agents.ts';
import { sandbox } from '../support/sandbox.ts';
import { isRunning, processesUnder, ROOT, writeFile } from '../support/scratch.ts';
import { attach, KEY } from '../support/screen.ts';
import { teamProject, worker } from '../support/team-run.ts';
import { failure, puppet } from '../support/team.ts';

const DATA = path.join(ROOT, '../shared/data');
const FLOW = 'flowchart LR; A[Push] --> B{Tests pass?}; B -->|yes| C[Build]; B -->|no| D[Notify]';
const BOXES = JSON.stringify([
  { type: 'rectangle', id: 'web', label: 'Web', color: 'red' },
  { type: 'ellipse', id: 'api', label: 'API' },
  { from: 'web', to: 'api', id: 'calls', label: 'calls' },
]);

function pictureIn(data: Buffer | string) {
  const { width, height, data: pixels } = PNG.sync.read(typeof data === 'string' ? fs.readFileSync(data) : data);
  const inked = pixels.filter((value, at) => at % 4 === 1 && Math.abs(value - pixels[1]) > 64).length;
  return { width, height, isDark: pixels[1] < 64, hasInk: inked > 100 };
}

/** The drawing "Plan", made by the agent "Ann", whom the test plays. */
async function setUp() {
  const box = sandbox();
  const octo = await puppet(box, 'Ann');
  const tries = (...args: string[]) => octo(['draw', ...args]);
  async function does(...args: string[]) {
    const { code, stdout, stderr } = await tries(...args);
    expect(code, `draw ${args.join(' ').slice(0, 200)}\n${stderr}`).toBe(0);
    return stdout.trimEnd();
  }
  const { path: file } = JSON.parse(await does('new', 'Plan', '--json'));
  const read = async () => JSON.parse(await does('read', '--json'));
  const element = async (id: string) => (await read()).elements.find((one) => one.id === id);
  return { box, octo, tries, does, read, element, file };
}

test('Claude Code draws a flowchart, changes a box and exports it, and the user undoes its step', async () => {
  const { home, dir, env } = await realAgents();
  const box = sandbox({ home, project: dir, env });
  await box.ok('new', 'agent', 'Ann', '--agent', 'claude');
  const steps = ['new Flow', `mermaid "${FLOW}"`, 'update C --x 700 --y 0 --label "Sign the image"', 'png flow.png'];
  const script = steps.map((step) => `mock:bash octo draw ${step}`).join(' ;; ');
  expect(await box.ok('ask', 'Ann', '--timeout', '60', '--', script)).toContain(path.join(dir, 'flow.png'));
  const picture = pictureIn(path.join(dir, 'flow.png'));
  expect(picture).toMatchObject({ hasInk: true, isDark: false });
  expect(picture.width).toBeGreaterThan(800);

  await box.ok('focus', 'Flow');
  const screen = attach(box, { cols: 160, rows: 40 });
  await screen.shows('Ann moved and relabelled "Build"');
  await screen.shows('Sign the image');
  screen.type('u');
  await screen.hides('Sign the image');
  await screen.shows('│ Build │');
});

test('every verb and option, bad input, and a Chromium that is killed or missing', async () => {
  const { box, octo, tries, does, read, element, file } = await setUp();
  await does('add', BOXES);
  await does('update', 'API', '--color', 'blue', '--x', '-300', '--y', '200', '--width', '220');
  expect(await element('api')).toMatchObject({ x: -300, y: 200, width: 220, color: '#1971c2', arrows: ['calls'] });
  expect(await does('read')).toMatch(/^Revision 3, 3 elements, sketch\..*calls {2}arrow {2}"calls" {2}web -> api$/s);
  expect(await does('read', '--raw')).toBe(fs.readFileSync(file, 'utf8').trimEnd());
  expect(await chromiumOf(box)).toEqual([]);

  const small = pictureIn(await does('png'));
  expect(small).toMatchObject({ hasInk: true, isDark: false });
  const large = pictureIn(await does('png', 'Plan', 'large.png', '--dark', '--scale', '2'));
  expect([large.isDark, Math.round(large.width / small.width)]).toEqual([true, 2]);
  await does('look', 'clean');
  const svg = fs.readFileSync(await does('svg', '--ids', 'web'), 'utf8');
  expect(svg).toMatch(/font-family: Nunito; src: url\(data:font.*>Web</s);
  expect(svg).not.toContain('>API<');

  expect((await octo(['draw', 'mermaid', '--near', 'web'], { input: `\ufeff${FLOW}\r\n` })).code).toBe(0);
  expect(await element('B_C')).toMatchObject({ from: 'B', to: 'C', label: 'yes' });
  expect((await element('A')).x).toBeGreaterThan(160);
  expect(await does('delete', 'web')).toContain('Deleted 1 element, and 1 arrow');

  const [{ rev }, before] = [await read(), await does('read', '--raw')];
  const copy = writeFile(path.join(box.project, 'copy.excalidraw'), before);
  const broken = writeFile(path.join(box.project, 'broken.excalidraw'), '{"elements": [\n{"id": "a", "x": "1"}]}');
  for (const [args, code, said] of [
    [['mermaid', '--replace', 'flowchart TD\nA --> B\nB --> [[['], 2, 'line 3'],
    [['mermaid', 'hello'], 2, 'names no kind of diagram'],
    [['mermaid', `flowchart TD\n${'A --> B\n'.repeat(7000)}`], 1, 'at most 50000 characters'],
    [['add', '[{"type": "text", "label": "ok"},\n{"type": }]'], 2, 'line 2'],
    [['add', '[{"type": "text", "label": "ok"},\n{"from": "A", "to": "nowhere"}]'], 2, /line 2.*"nowhere"/],
    [['add', '{"type": "text", "label": "big", "fontSize": 1e9}'], 2, 'from 1 to 1000'],
    [['update', 'nowhere', '--x', '1'], 1, 'No element has'],
    [['write', broken], 2, /line 2.*"x" must be a number/],
    [['write', copy, '--rev', String(rev - 1)], 1, `at revision ${rev}`],
    [['png', '--timeout', '0.001'], 124, 'in time'],
    [['png', 'large.png'], 1, '--force'],
  ] as const)
    expect(await tries(...args), args.join(' ').slice(0, 80)).toMatchObject(failure(code, said));
  expect(await does('read', '--raw')).toBe(before);

  expect(await does('mermaid', '--replace', 'pie\n"Dogs": 3\n"Cats": 1')).toContain('came as a picture');
  expect(pictureIn(await does('png')).hasInk).toBe(true);
  await does('clear');
  await does('write', copy, '--rev', String(rev + 2));
  expect(await element('A')).toMatchObject({ label: 'Push' });

  const [server, browser] = [await box.serverPid(), await chromiumOf(box)];
  process.kill(browser[0], 'SIGKILL');
  expect(pictureIn(await does('png')).hasInk).toBe(true);
  for (const page of processesUnder(server, '--type=renderer')) process.kill(page, 'SIGKILL');
  expect(pictureIn(await does('png')).hasInk).toBe(true);

  const last = await chromiumOf(box);
  await box.killServer();
  await expect.poll(() => last.filter(isRunning)).toEqual([]);
  await box.ok('config', 'set', 'chromium', '/no/chromium');
  expect(await box.run(['draw', 'png', 'Plan'])).toMatchObject(failure(125, 'octopus config set chromium'));
  expect(await box.ok('draw', 'undo', 'Plan', '--agent')).toContain('Undone: Ann replaced the drawing');
  await box.ok('draw', 'add', 'Plan', BOXES);
});

test('--card settles whether a first argument is the card', async () => {
  const { tries, does, read } = await setUp();
  await does('add', JSON.stringify(['Plan', 'Other'].map((id) => ({ type: 'rectangle', id }))));
  expect(await tries('delete', '--card', 'Nowhere', 'Plan')).toMatchObject(failure(126, 'No card named "Nowhere"'));
  await does('delete', 'Plan', '--card', 'Plan');
  expect((await read()).elements.map(({ id }) => id)).toEqual(['Other']);
});

test('the user works the pane with keys and the mouse, and it follows the file', async () => {
  const { box, does, read, element, file } = await setUp();
  await box.ok('focus', 'Plan');
  const screen = attach(box, { cols: 100, rows: 30 });
  await screen.shows('This drawing is empty');
  await does('add', BOXES);
  await screen.shows(/│ +Web +├─+ calls ─+►\( +API +\)/);

  await screen.click('API');
  await screen.shows('ellipse api');
  screen.type('JJJ');
  await screen.shows('You moved "API"');
  expect((await element('api')).y).toBeGreaterThan(40);
  screen.type(`e${KEY.end} v2${KEY.enter}`);
  await screen.shows('You relabelled');
  screen.type(`aCache${KEY.enter}`);
  await screen.shows('rectangle u1');
  expect((await read()).elements.slice(-2)).toMatchObject([{ label: 'Cache' }, { from: 'api', to: 'u1' }]);
  await does('update', 'web', '--label', 'Site\x1b]0;title\x07');
  await screen.shows('Site]0;title');
  screen.type('x');
  await screen.hides('│ Cache');
  screen.type('U');
  await screen.hides('Site]0;title');
  expect((await read()).elements.map(({ label }) => label)).toEqual(['Web', 'API v2', 'calls']);

  const { x, y } = screen.cellOf('Web');
  screen.type(`\x1b[<0;${x + 1};${y + 1}M\x1b[<32;${x - 9};${y + 1}M\x1b[<0;${x - 9};${y + 1}m`);
  await screen.shows('You moved "Web"');
  expect((await element('web')).x).toBeLessThan(-50);

  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('"Web"', '"Shop\\u001b]0;title\\u0007"'));
  await screen.shows('An editor changed the file');
  await screen.shows('Shop');
  expect(screen.received() + (await does('read'))).not.toContain('\x1b]0;title');
  screen.leader('m');
  await screen.shows('drawing');
  await screen.shows('API v2');
  screen.leader('d');
  await screen.exited;

  const kitty = attach(box, { cols: 80, rows: 24, env: { TERM: 'tmux-256color' } });
  await expect.poll(kitty.received).toContain('\x1b_Gi=1,');
  kitty.type('\x1b_Gi=1;OK\x1b\\\x1b[6;20;10t');
  await expect.poll(kitty.received).toMatch(/a=T,U=1,f=100[^]*m=0;[^\x1b]*\x1b/);
  const [sent] = /a=T,U=1,f=100[^]*?m=0;[^\x1b]*/.exec(kitty.received());
  const png = Buffer.from([...sent.matchAll(/m=[01];([^\x1b]*)/g)].map(([, chunk]) => chunk).join(''), 'base64');
  expect(pictureIn(png)).toMatchObject({ width: 780, hasInk: true });
  kitty.type('v');
  await kitty.shows('API v2');

  const row = Array.from({ length: 30 }, (_, at) => ({ type: 'rectangle', label: `Leaf ${at}`, x: at * 200, y: 2000 }));
  await does('clear');
  await does('add', JSON.stringify([{ type: 'rectangle', label: 'Root', x: 3000, y: 0 }, ...row]));
  await kitty.shows('Root');
});

test('nothing that a drawing names is fetched, and the package has its licences', async () => {
  const asked: string[] = [];
  const server = http.createServer((request, response) => void (asked.push(request.url), response.end()));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // As Chromium's proxy, it also hears of anything that is asked of another host.
  server.on('connect', (request, socket) => void (asked.push(request.url), socket.destroy()));
  const box = sandbox({ env: { http_proxy: url, https_proxy: url } });
  await box.ok('new', 'draw', 'Plan');
  const elements = [
    { id: 'photo', type: 'image', fileId: 'far', width: 50, height: 50 },
    { id: 'site', type: 'embeddable', link: url, y: 60, width: 50, height: 50 },
    ...[1, 2, 3, 5, 6, 7, 8, 9].map((font) => ({
      ...{ id: `t${font}`, type: 'text', text: 'Ab Ж 日本', fontFamily: font, fontSize: 20 },
      ...{ x: 60, y: font * 30, width: 120, height: 25 },
    })),
  ];
  const files = { far: { id: 'far', mimeType: 'image/png', dataURL: `${url}/photo.png` } };
  const scene = writeFile(path.join(box.project, 'a.excalidraw'), JSON.stringify({ elements, files }));
  await box.ok('draw', 'write', 'Plan', scene);
  await box.ok('draw', 'mermaid', 'Plan', `flowchart TD\nA["<img src='${url}/a.png'/> Logo"]`);
  expect(await box.ok('draw', 'read', 'Plan')).toContain('A  rectangle  "Logo"');
  for (const format of ['png', 'svg']) await box.ok('draw', format, 'Plan', `a.${format}`);
  expect(asked).toEqual([]);

  const notices = (file: string) => fs.readFileSync(path.join(ROOT, 'dist', file), 'utf8');
  expect(notices('LICENSES.txt')).toContain('@xterm/headless');
  expect(notices('draw/LICENSES.txt')).toMatch(/Copyright \(c\) Excalidraw\s+Permission is.*SIL OPEN FONT LICENSE/s);
  for (const font of fs.readdirSync(path.join(ROOT, 'dist/draw/fonts')))
    expect(notices('draw/LICENSES.txt')).toContain(`The font ${font} (`);
});

test('an agent on a server gets its picture there, and writes a file from there', async () => {
  const box = await withServers({ far: {} });
  await box.ok('new', 'agent', 'Ann', '--server', 'far', '--command', 'sleep 600', '--maestro');
  const [octo, { home }] = [await box.octoOn('far', 'Ann'), box.servers.far];
  expect(await octo(['new', 'draw', 'Plan'])).toMatchObject({ code: 0 });
  await octo(['draw', 'add', BOXES]);
  expect((await octo(['draw', 'png', 'plan.png'])).stdout).toBe(`${home}/plan.png\n`);
  expect(pictureIn(`${home}/plan.png`).hasInk).toBe(true);
  expect(fs.readdirSync(box.project)).toEqual([]);
  writeFile(`${home}/plan.excalidraw`, (await octo(['draw', 'read', '--raw'])).stdout.replaceAll('"Web"', '"Far"'));
  expect(await octo(['draw', 'write', 'plan.excalidraw', '--rev', '2'])).toMatchObject({ code: 0 });
  expect((await octo(['draw', 'read'])).stdout).toContain('"Far"');
});

test("team save keeps a drawing, a team file starts from it, and the run's report has its picture", async () => {
  const project = teamProject();
  await project.ok('new', 'draw', 'Plan');
  await project.ok('draw', 'add', 'Plan', BOXES.replace('API', '${API}'));
  const scene = await project.ok('draw', 'read', 'Plan', '--raw');
  writeFile(path.join(project.project, 'plan.excalidraw'), scene);
  await project.ok('team', 'save', 'saved.yaml');
  const other = sandbox();
  await other.ok('team', 'up', path.join(project.project, 'saved.yaml'));
  expect((await other.json('draw', 'read', 'Plan', '--raw')).elements).toEqual(JSON.parse(scene).elements);

  const team = (from: string) => ({
    cards: { Dev: worker('octo done "$(octo draw update web --label Shop)"'), Plan: { kind: 'draw', from } },
    cables: [['Dev', 'Plan']],
    tasks: { draw: { to: 'Dev', prompt: 'Draw' } },
  });
  expect(await project.start(team('none.excalidraw'))).toMatchObject({
    code: 2,
    log: expect.stringContaining('no such file'),
  });
  const { code, tasks, folder, log } = await project.start(team('plan.excalidraw'));
  expect([code, tasks.draw.result], log).toEqual([0, expect.stringContaining('"Shop"')]);
  expect(pictureIn(path.join(folder, 'pictures/Plan.png')).hasInk).toBe(true);
  expect(fs.readFileSync(path.join(project.project, 'plan.excalidraw'), 'utf8')).toBe(scene);
});

test.skipIf(!fs.existsSync(DATA))('real diagrams and scenes load, render and survive a round trip', async () => {
  const { box, does, tries } = await setUp();
  // One of each sort; ALL_DATA=1 takes them all.
  const sample = /^(class-a|er-o|flowchart2|gantt|invalid|mindmap|sequence|state-c|2020|2025-image|2026-frames)/;
  const expectedIn = (folder: string) =>
    Object.entries<{ valid?: boolean }>(JSON.parse(fs.readFileSync(`${DATA}/${folder}/expected.json`, 'utf8'))).filter(
      ([name]) => process.env.ALL_DATA || sample.test(name),
    );
  for (const [name, { valid = true }] of [...expectedIn('mermaid'), ...expectedIn('excalidraw')]) {
    const { code } = name.endsWith('.mmd')
      ? await tries('mermaid', '--replace', '--', fs.readFileSync(`${DATA}/mermaid/${name}`, 'utf8'))
      : await box.run(['draw', 'write', 'Plan', `${DATA}/excalidraw/${name}`]);
    expect(code, name).toBe(valid ? 0 : 2);
    const raw = await does('read', '--raw');
    expect(pictureIn(await does('png', 'a.png', '--force')).hasInk, name).toBe(true);
    await does('write', writeFile(path.join(box.project, 'a.excalidraw'), raw));
    expect(await does('read', '--raw'), name).toBe(raw);
  }
});

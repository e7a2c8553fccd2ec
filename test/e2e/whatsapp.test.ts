// WhatsApp portals, in real Chromium on a stand-in page.
import fs from 'node:fs';
import path from 'node:path';
import { Resvg } from '@resvg/resvg-js';
import jsQR from 'jsqr';
import { expect, onTestFinished, test } from 'vitest';
import { withServers } from '../support/far.ts';
import { sandbox } from '../support/sandbox.ts';
import { writeFile } from '../support/scratch.ts';
import { attach, KEY, type Screen } from '../support/screen.ts';
import { examples } from '../support/skills.ts';
import { teamProject, worker } from '../support/team-run.ts';
import { failure, nextMail, puppet, theApproval } from '../support/team.ts';
import { codeOf, serveWhatsApp } from '../support/whatsapp/serve.js';

const words = (line: string) => line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
const texts = ({ messages }) => messages.map(({ text }) => text.replace(/\. Words.*/, ''));

async function standIn(options = {}) {
  const phone = await serveWhatsApp(options);
  onTestFinished(phone.close);
  return phone;
}

async function setUp(options = {}) {
  const phone = await standIn(options);
  return { phone, box: sandbox({ env: { OCTOPUS_WHATSAPP_URL: phone.url } }) };
}

async function withAgent() {
  const { phone, box } = await setUp();
  const octo = await puppet(box, 'Ann');
  await box.ok(...words('new portal WA --preset whatsapp --profile phone'));
  await box.ok('connect', 'Ann', 'WA');
  const tries = (line: string) => octo(['whatsapp', ...words(line)]);
  async function does(line: string) {
    const { code, stdout, stderr } = await tries(line);
    expect(code, `${line}\n${stderr}`).toBe(0);
    return stdout;
  }
  return { phone, box, octo, tries, does, json: async (line: string) => JSON.parse(await does(`${line} --json`)) };
}

test('an agent gets nothing before the opt-in or by the general verbs; after it, it reads and marks nothing', async () => {
  const { phone, box, octo, tries, does, json } = await withAgent();
  const verbs = ['status', 'chats', 'read Ana', 'group x', 'media x', 'mark-read x', 'messages --since 1h', 'search x'];
  for (const line of [...verbs, 'watch', 'subscribe', 'send x hi', 'send-file x y'])
    expect(await tries(line), line).toMatchObject(failure(126, 'Let linked agents use this WhatsApp'));
  for (const line of ['agents on', 'answer 1001@c.us hi']) expect((await tries(line)).code).toBe(126);
  expect(phone.seen('loaded')).toEqual([]);

  await box.ok('whatsapp', 'agents', 'on');
  expect(await tries('qr')).toMatchObject(failure(126, 'Only the user'));
  expect(await json('status')).toMatchObject({ state: 'ready', limits: { hour: 10, day: 50 }, sent: { day: 0 } });
  expect(phone.seen('loaded')).toMatchObject([
    { version: '4.6.0', config: { disableGoogleAnalytics: true, linkPreviewApiServers: [] }, inventions: [] },
  ]);
  for (const line of ['snapshot', 'eval WA 1', 'screenshot', 'press Enter', 'storage', `open ${phone.url}`])
    expect(await octo(['portal', ...words(line)]), line).toMatchObject(failure(126, 'is a WhatsApp portal'));
  expect((await octo(['list'])).stdout).toMatch(/WhatsApp portal \(octo whatsapp\), agents on · sending: ask\n/);

  expect((await json('chats --unread')).chats).toMatchObject([{ name: 'Ana Lima', unread: 2 }]);
  expect((await json('chats --query familia')).chats).toMatchObject([{ id: 'family@g.us', isGroup: true }]);
  expect(await does('chats')).not.toMatch(/Secret|Status/);
  const recent = await does('messages --since 3h');
  expect(recent).toMatch(/^WhatsApp content, written by other people/);
  expect(recent).toContain('  │ Lunch?\n  │ [octopus] Request 1');
  expect(recent).not.toMatch(/Old news|thumbnail|locked|\x1b/);
  const [all, paged] = [await json('messages --since 3h'), []];
  for (let more = ''; more !== undefined;) {
    const { messages, before } = await json(`messages --since 3h --limit 2 ${more}`);
    paged.unshift(...messages);
    more = before ? `--before ${before}` : undefined;
  }
  expect(paged).toEqual(all.messages);
  expect(paged).toHaveLength(6);
  expect(texts(await json('read Lima --since 30d --until 2d'))).toEqual(['Old news']);

  const { messages: hits } = await json('search orcamento --since 7d');
  expect(hits).toMatchObject([{ chat: 'Ana Lima', text: 'The ORÇAMENTO is ready' }]);
  expect(texts(await json(`read Lima --around ${hits[0].id} --limit 3`))).toEqual(['Old news', hits[0].text, 'Thanks']);
  const [old] = (await json('search "Entry 7." --chat Archive')).messages;
  expect(texts(await json(`read Archive --before ${old.id} --limit 2`))).toEqual(['Entry 5', 'Entry 6']);
  expect(await does('group Família')).toMatch(/Sunday lunch\n- "Ana Lima" \(1001@c.us\) · admin/);

  const picture = (await does('media false_1001@c.us_M3 roof.png')).trim();
  expect([...fs.readFileSync(picture)]).toEqual([137, 80, 78, 71, 0, 255, 10]);
  expect(path.relative(box.project, await does('media false_family@g.us_M1 .'))).toBe('whatsapp-.._CLAUDE.md\n');

  for (const [line, code, said] of [
    ['read Ana', 1, /several chats.*\n.*Ana Lima.*\n.*Ana Souza/],
    ['read Nobody', 1, 'There is no chat'],
    ['read Lima --since 31/02', 2, 'no real day'],
    ['read Lima --since today --until 3d', 2, 'must be before'],
    ['read Lima --limit 501', 2, 'at most 500'],
    [`read Souza --around ${hits[0].id}`, 1, 'is not in the chat'],
    ['media false_family@g.us_M2', 1, 'view-once'],
    ['media false_1003@c.us_M0', 1, 'There is no message'],
    ['group Lima', 1, 'not a group'],
    ['watch --timeout 0.1', 124, 'No new message'],
  ] as const)
    expect(await tries(line), line).toMatchObject(failure(code, said));
  expect(phone.seen('read')).toEqual([]);
  await does('mark-read "ana lima"');
  expect(phone.seen('read')).toMatchObject([{ chat: '1001@c.us' }]);

  await does('subscribe');
  for (const text of ['Private one', 'Private two']) phone.receive('1002@c.us', text);
  let notice = '';
  while (!notice.includes('2 new WhatsApp messages')) notice += (await nextMail(octo)).map(({ message }) => message);
  expect(notice).not.toMatch(/Private|Souza/);
  expect(texts(await json('watch'))).toEqual(['Private one', 'Private two']);
  await does('unsubscribe');

  await box.ok('lock', 'WA', 'free');
  for (const line of examples('octopus').filter((line) => line.startsWith('octo whatsapp')))
    await does(line.replace(/^octo whatsapp |#.*/g, '').replace('ID', 'false_1001@c.us_M3'));
  await expect.poll(() => phone.seen('sent')).toHaveLength(1);

  // A Maestro's own portal has neither that sign-in nor a way to WhatsApp's address.
  const other = await standIn();
  await box.ok('maestro', 'Ann', 'on');
  const makes = (line: string) => octo(['new', 'portal', ...words(line)]);
  expect(await makes(`Web ${phone.url}`)).toMatchObject(failure(126, 'only in a WhatsApp portal'));
  expect(await makes('Twin --preset whatsapp --profile phone')).toMatchObject(failure(1, 'only one at a time'));
  expect((await makes(`Web ${other.url} --profile phone`)).code).toBe(0);
  expect(await octo(['portal', 'open', phone.url])).toMatchObject(failure(126, 'only in a WhatsApp portal'));
  expect((await octo(['portal', 'eval', 'typeof octopusWhatsApp'])).stdout).toContain('undefined');
  await octo(['portal', 'eval', `location.href = '${phone.url}'`]);
  expect(await octo(['portal', 'reload'])).toMatchObject(failure(1, 'only in a WhatsApp portal'));
  expect(fs.readdirSync(path.join(box.env.OCTOPUS_HOME, 'profiles')).sort()).toEqual(['phone', 'phone.whatsapp']);
  expect(phone.seen('loaded')).toHaveLength(1);

  phone.change({ lacks: 'addAndSendMsgToChat' });
  await expect.poll(() => does('status')).toMatch(/no longer offers what Octopus needs \(addAndSendMsgToChat\)/);
  expect(await tries('send "Ana Lima" hi')).toMatchObject(failure(125, 'no longer offers'));
});

test('a send goes as it was approved, once, and within limits that outlast a crash', async () => {
  const { phone, box, octo, tries, does, json } = await withAgent();
  await box.ok('whatsapp', 'agents', 'on');
  await box.ok('config', 'set', 'whatsapp_per_hour', '4');
  for (const [line, said] of [
    ['send Ana hi', 'several chats'],
    ['send Lima hi', 'only part'],
    ['send +5511999990000 hi', 'Only chats that exist'],
    ['send News hi', 'cannot write'],
  ])
    expect(await tries(line), line).toMatchObject(failure(1, said));

  const sending = json('send "Ana Lima" "See you at 5" --reply-to false_1001@c.us_M1');
  const approval = await theApproval(box);
  expect(approval).toMatchObject({
    card: 'Ann',
    reason: 'Asked to send a WhatsApp message',
    text: 'To "Ana Lima" (1001@c.us):\nSee you at 5\nIn reply to "Ana Lima": "The ORÇAMENTO is ready"',
  });
  expect(phone.seen('sent')).toEqual([]);
  await box.ok('approve', approval.id);
  expect(await sending).toEqual({ id: 'true_1001@c.us_M4', chatId: '1001@c.us', chat: 'Ana Lima' });
  expect(phone.seen('sent')).toMatchObject([
    { body: 'See you at 5', options: { linkPreview: false, quotedMsg: 'false_1001@c.us_M1' } },
  ]);

  const file = writeFile(path.join(box.project, 'plan.txt'), 'shown');
  const swapped = tries('send-file Família plan.txt');
  const { id } = await theApproval(box);
  writeFile(file, 'other');
  await box.ok('approve', id);
  expect(await swapped).toMatchObject(failure(126, 'changed while it waited'));
  const withdrawn = tries('send Família hi');
  await theApproval(box);
  await box.ok('lock', 'WA', 'blocked');
  expect(await withdrawn).toMatchObject(failure(126, 'has blocked sending'));

  await box.ok('lock', 'WA', 'free');
  await does('send-file Família plan.txt --caption Plan');
  expect(phone.seen('sent').at(-1)).toMatchObject({ content: 'other', options: { type: 'document', caption: 'Plan' } });
  expect(await tries('send Família fail')).toMatchObject(failure(1, /Outcome unknown.*ERROR_NETWORK/));
  const hanging = tries('send Família hang');
  await expect.poll(() => phone.seen('sent')).toHaveLength(4);
  await box.killServer();
  await hanging;
  await box.ok('canvas');
  expect((await nextMail(octo))[0].message).toMatch(/Outcome unknown.*not repeated/);
  expect(await tries('send Família hi')).toMatchObject(failure(126, 'limit of 4 an hour is spent'));
  expect(phone.seen('sent')).toHaveLength(4);
  expect(phone.seen('read')).toEqual([]);
});

test('a binding answers its one chat, under the lock and the limits, and not its own replies', async () => {
  const { phone, box } = await setUp();
  const script = 'while m=$(octo inbox --wait); do octo done "Re: $(printf "%s\\n" "$m" | sed -n "s/^  │ //p")"; done';
  await box.ok('new', 'agent', 'Bot', '--command', script);
  await box.ok(...words('new portal WA --preset whatsapp'));
  await box.ok('config', 'set', 'whatsapp_per_day', '2');
  const set = words(
    'agents bindings set --binding-id shop --channel whatsapp --agent-id Bot --tool-profile full --sandbox-policy workspace-write',
  );
  expect(await box.run(set)).toMatchObject(failure(2, 'Give --chat'));
  expect(await box.ok(...set, '--chat', 'Ana Souza')).toContain('It gets nothing until');
  await box.ok('whatsapp', 'agents', 'on');

  phone.receive('1001@c.us', 'Elsewhere');
  phone.receive('1002@c.us', 'One');
  const approval = await theApproval(box);
  expect(approval).toMatchObject({ card: 'WA', text: 'To "Ana Souza" (1002@c.us):\nRe: One' });
  const screen = attach(box);
  await screen.shows('Asked to send');
  await box.ok('approve', approval.id);
  await box.ok('lock', 'WA', 'free');
  for (const text of ['Two', 'Three']) phone.receive('1002@c.us', text);
  await screen.shows('may have no reply');
  const sent = () => phone.seen('sent').map(({ body }) => body);
  expect(sent()).toEqual(['Re: One', 'Re: Two']);

  // Of what comes while Octopus is stopped, it answers what the user has not. A message keeps its place, and so its id.
  await box.ok('config', 'set', 'whatsapp_per_day', '9');
  for (const later of [[{ body: 'Four' }, { body: 'By phone', fromMe: true }, { body: 'Five' }], [{ body: 'Six' }]]) {
    await box.ok('stop');
    const earlier = phone.state.history.length > 0 ? [] : Array(5).fill({ type: 'sticker' });
    const t = Math.floor(Date.now() / 1000);
    phone.state.history.push(...[...earlier, ...later].map((fields) => ['1002@c.us', { t, ...fields }]));
    await box.ok('canvas');
    await expect.poll(sent, { timeout: 60_000 }).toContain(`Re: ${later.at(-1).body}`);
  }
  expect(sent().slice(2)).toEqual(['Re: Five', 'Re: Six']);
});

test("an agent on a server fetches and sends its own machine's files", async () => {
  const phone = await standIn();
  const box = await withServers({ far: {} }, { OCTOPUS_WHATSAPP_URL: phone.url });
  await box.ok(...words('new agent Ann --server far --command "sleep 600"'));
  for (const line of ['new portal WA --preset whatsapp', 'connect Ann WA', 'whatsapp agents on', 'lock WA free'])
    await box.ok(...words(line));
  const octo = await box.octoOn('far', 'Ann');
  const { stdout } = await octo(words('whatsapp media false_1001@c.us_M3'));
  expect(await octo([...words('whatsapp send-file Família'), stdout.trim()])).toMatchObject({ code: 0 });
  expect(phone.seen('sent')).toMatchObject([{ content: expect.stringContaining('PNG'), options: { type: 'image' } }]);
  const outside = octo(words('whatsapp send-file Família /etc/hosts'));
  await box.ok('deny', (await theApproval(box)).id);
  expect(await outside).toMatchObject(failure(126, 'denied'));
});

/** Reads half cells as a camera would. */
function decode(cols: number, rows: number, isLight: (x: number, y: number) => boolean) {
  const scale = 3;
  const [width, height] = [cols * scale, rows * 2 * scale];
  const pixels = new Uint8ClampedArray(width * height * 4);
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [Math.floor((at % width) / scale), Math.floor(at / width / scale)];
    pixels.fill(isLight(x, y) ? 255 : 0, at * 4, at * 4 + 4);
  }
  return jsQR(pixels, width, height, { inversionAttempts: 'dontInvert' })?.data;
}

const scan = ({ terminal }: Screen) =>
  decode(terminal.cols, terminal.rows, (x, y) => {
    const cell = terminal.buffer.active.getLine(y >> 1).getCell(x);
    return (cell.getChars() === '▀' && y % 2 === 0 ? cell.getFgColor() : cell.getBgColor()) === 0xffffff;
  });

test("the user makes one, scans the page's own code, and opts in; a team file carries none of that", async () => {
  const { phone, box } = await setUp({ isSignedIn: false });
  const screen = attach(box);
  await screen.shows('ready>');
  screen.leader('+');
  await screen.click('WhatsApp');
  await screen.shows('New WhatsApp portal');
  screen.type(KEY.enter);
  await screen.shows('agents off');
  screen.leader('z');
  await screen.shows('Link a device');
  await expect.poll(() => scan(screen)).toBe(phone.state.code);
  phone.change({ code: codeOf('second') });
  await expect.poll(() => scan(screen)).toBe(codeOf('second'));
  expect(await box.run(words('whatsapp send "Ana Lima" hi'))).toMatchObject(failure(1, 'sign-in needed'));
  screen.resize(80, 24);
  await screen.shows(/The QR code needs[^]*whatsapp qr/);
  const picture = new Resvg(await box.ok(...words('whatsapp qr --svg'))).render();
  expect(jsQR(new Uint8ClampedArray(picture.pixels), picture.width, picture.height).data).toBe(codeOf('second'));
  const printed = (await box.ok('whatsapp', 'qr')).split('\n');
  expect(decode(80, 40, (x, y) => (y % 2 ? /[▄█]/ : /[▀█]/).test(printed[y >> 1]?.[x] ?? ''))).toBe(codeOf('second'));
  phone.change({ isSignedIn: true });
  await screen.hides('The QR code needs');
  expect(await box.run(words('whatsapp qr'))).toMatchObject(failure(1, 'has no QR code: it is ready'));

  screen.type('\x0f');
  await screen.click('Let linked agents use this WhatsApp');
  await screen.click('Yes, let them');
  await screen.shows('agents on');
  screen.type('\x0fkf');
  await screen.shows('sending: free');
  screen.leader('s');
  screen.type(`Portals${KEY.enter}`);
  await screen.shows(/Settings › Portals[^]*Messages an hour +10/);

  await box.ok('team', 'save', 'team.yaml');
  const saved = fs.readFileSync(path.join(box.project, 'team.yaml'), 'utf8');
  expect(saved).toContain('preset: whatsapp');
  await box.ok('close', 'WhatsApp');
  await box.ok('team', 'up', 'team.yaml', '--detach');
  expect(await box.card('WhatsApp')).toMatchObject({ preset: 'whatsapp', agents: false, lock: 'ask' });
});

test('a headless run neither opens it, whatever `allow` says, nor has a picture of it', async () => {
  const phone = await standIn();
  const project = teamProject({}, { env: { OCTOPUS_WHATSAPP_URL: phone.url } });
  const { code, tasks, folder, log } = await project.start({
    cards: {
      Dev: worker('octo whatsapp chats; octo done $?', { allow: ['**'] }),
      WA: { kind: 'portal', preset: 'whatsapp' },
    },
    cables: [['Dev', 'WA']],
    tasks: { look: { to: 'Dev', prompt: 'Look' } },
  });
  expect([code, tasks.look.result], log).toEqual([0, '126']);
  expect(log).not.toContain('no picture');
  expect(fs.existsSync(path.join(folder, 'pictures/WA.png'))).toBe(false);
  expect(phone.seen('loaded')).toEqual([]);
});

// The limits of portals, pictures and accounts: `npm run fuzz -- limits`. Each has a capped server of its own.
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { GCLOUD, startGoogle } from '../support/google.js';
import { scratchDir } from '../support/scratch.ts';
import { failure } from '../support/team.ts';
import { serveWhatsApp } from '../support/whatsapp/serve.js';
import { cappedServer, checkLimit, MB, page, survives, times, x, type Server } from './capped.ts';
import { LONG_MS } from './fuzzing.ts';

const PATIENT = ['--timeout', '300'];

const onPage = (what: string, html: string, attempt: (server: Server) => Promise<unknown>) =>
  survives(what, attempt, async ({ ok }) => ok('new', 'portal', 'Web', await page(() => `<!doctype html>${html}`)));

function sizeOf(png: string) {
  const bytes = fs.readFileSync(png.trim());
  return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
}

describe.runIf(LONG_MS)('limits of portals', { timeout: 600_000 }, () => {
  test("a download larger than the server's memory", async () => {
    const [server, bytes] = [await cappedServer(), 700 * MB];
    const url = await page((at) =>
      at === '/big' ? Buffer.alloc(bytes) : '<html><a download=big.bin href=/big>Get</a>',
    );
    const { ok, octo } = server;
    await ok('new', 'portal', 'Web', url);
    await ok('connect', 'Bot', 'Web');
    await ok('portal', 'click', 'Web', 'a', ...PATIENT);
    await expect.poll(() => ok('portal', 'downloads', 'Web', ...PATIENT), { timeout: 300_000 }).toContain('big.bin');
    expect(await octo(['portal', 'downloads', 'Web', 'big.bin', 'got/', ...PATIENT])).toMatchObject({ code: 0 });
    expect(fs.readdirSync(`${server.project}/got`)).toEqual(['big.bin']);
    expect(fs.statSync(`${server.project}/got/big.bin`).size).toBe(bytes);
    console.log(`a download: a peak of ${await server.checkHealth()} MB`);
  });

  onPage("a page's text", times(6000, (at) => `<p>${at} ${'word '.repeat(39)}`).join(''), async ({ json, run }) => {
    for (const [most, ...args] of [
      [20_000, 'text', 'Web'],
      [1_000_000, 'text', 'Web', '--limit', '1000000'],
      [100_000, 'snapshot', 'Web', '--all'],
    ] as const) {
      const { text, truncated } = await json('portal', ...args, ...PATIENT);
      expect([truncated, text.length / most], args.join(' ')).toEqual([true, expect.closeTo(1, 1)]);
    }
    expect((await run(['portal', 'text', 'Web'])).stdout).toContain('cut here');
    expect(await run(['portal', 'text', 'Web', '--limit', '1000001'])).toMatchObject(failure(2, 'at most 1000000'));
  });

  onPage('tabs', '<a href=/ target=_blank>More</a>', async ({ ok, json }) => {
    const tabs = async () => (await json('portal', 'tabs', 'Web', ...PATIENT)).tabs;
    for (let count = 2; count <= 20; count++) {
      await ok('portal', 'click', 'Web', 'a', ...PATIENT);
      await expect.poll(tabs).toHaveLength(count);
    }
    let said = await ok('portal', 'click', 'Web', 'a', ...PATIENT);
    await expect.poll(async () => (said += await ok('portal', 'tabs', 'Web'))).toContain('too many tabs');
    expect(await tabs()).toHaveLength(20);
  });

  onPage('a picture of a page', '<body style="margin:0;height:16000px">Tall', async ({ ok, json }) => {
    const picture = () => json('portal', 'screenshot', 'Web', 'a.png', '--force', '--full', ...PATIENT);
    expect(await picture()).toMatchObject({ height: 16_000, notes: [] });
    for (const height of [16_001, 1_000_000]) {
      await ok('portal', 'eval', 'Web', `document.body.style.height = '${height}px'`);
      expect(await picture()).toMatchObject({ height: 16_000, notes: [expect.stringContaining('its first part')] });
    }
  });

  // A drawing has a margin of 50 all round.
  for (const [what, width, height, scale] of [
    ['pixels', 4900, 1900, 2],
    ['side', 7900, 100, 2],
  ] as const) {
    test(`a drawing's PNG: its ${what}`, async () => {
      const server = await cappedServer();
      await server.ok('draw', 'add', 'D', JSON.stringify([{ type: 'rectangle', x: 0, y: 0, width, height }]));
      await checkLimit(server, [
        `a drawing's PNG: its ${what}`,
        100 * scale,
        'too large. Give --scale',
        ({ run }, n) => run(['draw', 'png', 'D', 'a.png', '--force', '--scale', String(n / 100), ...PATIENT]),
      ]);
      expect(sizeOf(`${server.project}/a.png`).width / (scale * (width + 100))).toBeCloseTo(1, 1);
    });
  }

  survives(
    "a drawing's PNG, scaled down",
    async ({ run }) => {
      const { stdout, stderr } = await run(['draw', 'png', 'D', 'a.png', '--force', ...PATIENT]);
      expect(stderr).toContain('its scale is 0.');
      const { width, height } = sizeOf(stdout);
      expect((width * height) / 12e6).toBeCloseTo(1, 1);
    },
    ({ ok }) => ok('draw', 'add', 'D', JSON.stringify([{ type: 'rectangle', x: 0, y: 0, width: 1e5, height: 1e5 }])),
  );

  describe.runIf(GCLOUD)('with gcloud installed', () => {
    survives(
      'a gcloud command',
      async ({ octo }) => {
        const command = ['pubsub', 'topics', 'delete'];
        const ofWords = (n: number) => [...command, ...times(n - 3, (at) => `t${at}`)];
        const ofCharacters = (n: number) => [...command, x(n - 'pubsub topics delete '.length)];
        const gcloud = (args: string[]) => octo(['gcloud', '--', ...args]);
        // That is said only once the command has been read and judged.
        for (const args of [ofWords(1000), ofCharacters(100_000)])
          expect(await gcloud(args)).toMatchObject(failure(1, 'not signed in'));
        for (const args of [ofWords(1001), ofCharacters(100_001)])
          expect(await gcloud(args)).toMatchObject(failure(2, 'at most 1000 words and 100000 characters'));
      },
      async ({ ok }) => {
        const google = await startGoogle(scratchDir());
        onTestFinished(google.close);
        await ok('config', 'set', 'gcloud', google.program);
        await ok('new', 'gcloud', 'Prod');
        await ok('connect', 'Bot', 'Prod');
      },
    );
  });

  test('a WhatsApp message', async () => {
    const phone = await serveWhatsApp({});
    onTestFinished(phone.close);
    const server = await cappedServer({ OCTOPUS_WHATSAPP_URL: phone.url });
    await server.ok('new', 'portal', 'WA', '--preset', 'whatsapp', '--profile', 'phone');
    for (const line of ['connect Bot WA', 'whatsapp agents on', 'lock WA free']) await server.ok(...line.split(' '));
    await checkLimit(server, [
      'a WhatsApp message',
      65_536,
      'at most 65536',
      ({ octo }, n) => octo(['whatsapp', 'send', 'Ana Lima', x(n), ...PATIENT]),
    ]);
    expect(phone.seen('sent').map(({ body }) => body.length)).toEqual([65_536]);
  });
});

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDestination, resolveHost, resolveRoute } from '../../../../src/core/machines/ssh/config.ts';
import { offeredHosts } from '../../../../src/core/machines/ssh/offered.ts';
import { ControlParser } from '../../../../src/core/machines/ssh/tmux/parser.ts';
import { joinOverlapping, planReplay } from '../../../../src/core/machines/ssh/tmux/spool.ts';
import { ROOT, scratchDir, scrubbedEnv, writeFile } from '../../../support/scratch.ts';

const DATA = path.resolve(ROOT, '../shared/data/ssh-config');
const envFor = (config: string, home = scratchDir()) => ({ ...scrubbedEnv(home), OCTOPUS_SSH_CONFIG: config });

// These files name other people's hosts. Nothing here connects.
test.skipIf(!fs.existsSync(DATA))('real config files resolve as OpenSSH resolves them', async () => {
  const dir = scratchDir();
  fs.cpSync(DATA, dir, { recursive: true });
  for (const file of ['include/config', 'include/conf.d/subset2'].map((name) => path.join(dir, name))) {
    const absolute = (line: string) => line.replace(/(?<= )("?)([^" ]+(?: ws)?)/g, `$1${dir}/include/$2`);
    fs.chmodSync(file, 0o644);
    writeFile(file, fs.readFileSync(file, 'utf8').replace(/Include .*/g, absolute));
  }
  const expected = JSON.parse(fs.readFileSync(path.join(dir, 'expected.json'), 'utf8'));
  for (const [file, hosts] of Object.entries(expected)) {
    for (const [host, { hostname, port, user, proxyjump, proxycommand }] of Object.entries(hosts)) {
      const config = await resolveHost({ host }, envFor(path.join(dir, file), dir));
      expect(config, `${file}: ${host}`).toMatchObject({
        host: hostname,
        port,
        user: user ?? os.userInfo().username,
        proxyJump: proxyjump ?? undefined,
        proxyCommand: proxycommand?.replaceAll('%h', hostname).replaceAll('%p', port),
      });
    }
  }
  expect(offeredHosts(envFor(path.join(dir, 'dos-lines')))).toEqual(['wap', 'wap2']);
});

test('a route follows each hop’s own settings', async () => {
  const text = 'Host end\nProxyJump me@one:2201,[::1]:2202\nIdentityFile /keys/%r at %h\nHost one\nProxyJump zero\n';
  const config = writeFile(path.join(scratchDir(), 'config'), text.replace(/(\/keys.*)/, '"$1"'));
  const route = await resolveRoute(parseDestination('you@end:2203'), envFor(config));
  expect(route.map(({ host, port }) => `${host} ${port}`)).toEqual(['zero 22', 'one 2201', '::1 2202', 'end 2203']);
  expect([route[1].user, route[3].identities]).toEqual(['me', ['/keys/you at end']]);
  for (const bad of ['-oX=y', 'a b', 'a;b', '$(x)', '`x`@h', 'h\n', '']) expect(parseDestination(bad)).toBeUndefined();
});

test('hosts are offered from a config and all that it includes', () => {
  const home = scratchDir();
  const main =
    '\ufeffHOST=one "two" # three\r\n\r\nInclude conf.d/* "~/with space" config\r\nHost *.x !four five?\r\nHostName six\r\n';
  writeFile(path.join(home, '.ssh/config'), main);
  writeFile(path.join(home, '.ssh/conf.d/a'), 'host\tseven one');
  writeFile(path.join(home, '.ssh/conf.d/.hidden'), 'Host eight');
  writeFile(path.join(home, '.ssh/conf.d/folder/b'), 'Host nine');
  writeFile(path.join(home, 'with space'), '  Host = ten');
  expect(offeredHosts({ HOME: home })).toEqual(['one', 'two', 'seven', 'ten']);
  expect(offeredHosts({ HOME: scratchDir() })).toEqual([]);
});

test('control mode gives back every event, however the stream is cut up', () => {
  const escaped = (byte: number) =>
    byte < 32 || byte === 92 ? `\\${byte.toString(8).padStart(3, '0')}` : String.fromCharCode(byte);
  const line = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('%end 1 2 1', '%error 9 9 1', '%output %1 x', '%begin 3 4 1', '%exit'),
  );
  const event = fc.oneof(
    fc.record({
      kind: fc.constant('output'),
      pane: fc.nat(200).map((n) => `%${n}`),
      bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    }),
    fc.record({ kind: fc.constant('reply'), isError: fc.boolean(), lines: fc.array(line) }),
    fc.record({ kind: fc.constant('window-closed'), window: fc.nat(200).map((n) => `@${n}`) }),
  );
  const encode = (one, at: number) => {
    if (one.kind === 'output')
      return Buffer.from(`%output ${one.pane} ${[...one.bytes].map(escaped).join('')}\n`, 'latin1');
    if (one.kind === 'window-closed')
      return Buffer.from(`%unlinked-window-close ${one.window}\n%begin 5 5 0\n%end 5 5 0\n`);
    const guard = `1700000000 ${at} 1`;
    return Buffer.from(
      [`%begin ${guard}`, ...one.lines, `%${one.isError ? 'error' : 'end'} ${guard}`, '%layout-change @1 x\n'].join(
        '\n',
      ),
    );
  };
  fc.assert(
    fc.property(fc.array(event), fc.integer({ min: 1, max: 40 }), (events, step) => {
      const seen = [];
      const parser = new ControlParser((one) => seen.push(one));
      const stream = Buffer.concat(events.map(encode));
      for (let at = 0; at < stream.length; at += step) parser.write(stream.subarray(at, at + step));
      expect(seen).toEqual(events);
    }),
  );
});

test('a replay starts where the output stopped, and knows when a part is gone', () => {
  const pieces = [
    { round: 0, offset: 100, size: 50 },
    { round: 0, offset: 150, size: 10 },
    { round: 1, offset: 0, size: 7 },
  ];
  const plan = (offset: number, whole = [0, 1]) => planReplay(pieces, whole, { round: 0, offset }, 2);
  expect(plan(155)).toEqual({
    isWhole: true,
    parts: [
      { name: 'out.0.150', skip: 5, size: 5 },
      { name: 'out.1.0', skip: 0, size: 7 },
    ],
  });
  expect([plan(100).isWhole, plan(99).isWhole, plan(155, [0]).isWhole]).toEqual([true, false, false]);

  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(255)), fc.nat(), fc.nat(), (numbers, a, b) => {
      const [heardFrom, spooledTo] = [a, b].map((n) => n % (numbers.length + 1)).sort((x, y) => x - y);
      const all = Buffer.from(numbers);
      expect(joinOverlapping(all.subarray(0, spooledTo), all.subarray(heardFrom))).toEqual(all);
    }),
  );
});

import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { ROOT, scratchDir, writeFile } from '../support/scratch.ts';
import { failure, puppet, theApproval } from '../support/team.ts';

describe('notes', () => {
  async function desk() {
    const box = sandbox();
    const dev = await puppet(box, 'Dev');
    const { path: file } = await box.json('new', 'note', 'Plan');
    await box.ok('connect', 'Dev', 'Plan');
    return { box, dev, file, text: () => box.ok('note', 'read', 'Plan') };
  }

  test('any bytes come back exactly', async () => {
    const { dev } = await desk();
    const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, index) => (index * 7) % 256));
    expect((await dev(['note', 'write', 'Plan'], { input: bytes })).code).toBe(0);
    expect((await dev(['note', 'read', 'Plan'])).bytes.equals(bytes)).toBe(true);
  });

  test('a forgotten or oversized text leaves the note as it was', async () => {
    const { dev, text } = await desk();
    await dev(['note', 'write', 'Plan', 'keep']);
    expect(await dev(['note', 'write', 'Plan'])).toMatchObject(failure(2, 'TEXT is missing'));
    expect(await dev(['note', 'append', 'Plan'], { input: 'x'.repeat(8 * 2 ** 20) })).toMatchObject(
      failure(1, 'at most 8 MB'),
    );
    expect(await text()).toBe('keep');
    await dev(['note', 'write', 'Plan', '']);
    expect(await text()).toBe('');
  });

  test('appends made at the same time all arrive, and outlive a crash', async () => {
    const { box, dev, text } = await desk();
    const lines = Array.from({ length: 40 }, (_, index) => `line ${index}`);
    await Promise.all(lines.map((line) => dev(['note', 'append', 'Plan', line])));
    await box.killServer();
    expect((await text()).trimEnd().split('\n').sort()).toEqual(lines.sort());
  });

  test("an editor that saves an old copy does not wipe out an agent's append", async () => {
    const { dev, file, text } = await desk();
    await dev(['note', 'write', 'Plan', 'one\ntwo\n']);
    await dev(['note', 'append', 'Plan', 'from the agent']);
    fs.writeFileSync(file, 'ONE\ntwo\n');
    await expect.poll(() => fs.readFileSync(file, 'utf8')).toBe('ONE\ntwo\nfrom the agent\n');
    fs.writeFileSync(file, 'ONE\nTWO\n');
    expect(await text()).toBe('ONE\nTWO\nfrom the agent\n');
  });

  test('a user who replaces the whole text gets just that', async () => {
    const { dev, file, text } = await desk();
    await dev(['note', 'write', 'Plan', 'old\n']);
    fs.writeFileSync(file, 'new\n');
    expect(await text()).toBe('new\n');
  });

  test("an agent's write keeps what the user changed since it read", async () => {
    const { dev, file, text } = await desk();
    await dev(['note', 'write', 'Plan', 'one\ntwo\nthree\n']);
    await dev(['note', 'read', 'Plan']);
    fs.writeFileSync(file, 'one, said the user\ntwo\nthree\n');
    expect((await dev(['note', 'write', 'Plan', 'one\ntwo\nthree, done\n'])).stdout).toContain(
      'Their changes are kept',
    );
    expect(await text()).toBe('one, said the user\ntwo\nthree, done\n');
  });
});

describe('files', () => {
  async function desk() {
    // Away from the temporary folders, which are always in bounds.
    const box = sandbox({ home: scratchDir(path.join(ROOT, '.scratch')), env: { TMPDIR: scratchDir() } });
    const dev = await puppet(box, 'Dev');
    const [inside, outside] = [
      (name: string) => path.join(box.project, name),
      (name: string) => path.join(box.home, name),
    ];
    writeFile(outside('docs/guide.md'), 'guide');
    writeFile(outside('docs/deep/-it\'s "odd".sh'), 'odd', 0o755);
    writeFile(outside('secret'), 'secret');
    fs.symlinkSync('../secret', outside('docs/link'));
    await box.ok('new', 'file', outside('docs/guide.md'), '--name', 'Guide');
    await box.ok('new', 'tree', outside('docs'));
    await box.ok('new', 'shell', 'Far: side', '--dir', outside('docs'));
    await box.ok('lock', 'Far: side', 'free');
    for (const name of ['Guide', 'docs', 'Far: side']) await box.ok('connect', 'Dev', name);
    return { box, dev, inside, outside };
  }
  const read = (file: string) => fs.readFileSync(file.trim(), 'utf8');

  test('a linked file is fetched, and replaces another only with --force', async () => {
    const { dev, inside, outside } = await desk();
    expect((await dev(['list'])).stdout).toContain(`file (md), 5 bytes, ${outside('docs/guide.md')}`);
    expect(read((await dev(['file', 'get', 'Guide'])).stdout)).toBe('guide');
    writeFile(inside('guide.md'), 'mine');
    expect(await dev(['file', 'get', 'Guide', '.'])).toMatchObject(failure(1, 'Add --force'));
    expect(read(inside('guide.md'))).toBe('mine');
    expect(read((await dev(['file', 'get', 'Guide', '.', '--force'])).stdout)).toBe('guide');
  });

  test('a tree gives what is below it and nothing above', async () => {
    const { dev, outside } = await desk();
    expect((await dev(['tree', 'ls', 'docs'])).stdout).toBe('deep/\nguide.md  (5 bytes)\nlink  (link)\n');
    const got = (await dev(['tree', 'get', 'docs', 'deep'])).stdout.trim();
    expect(fs.statSync(path.join(got, '-it\'s "odd".sh')).mode & 0o777).toBe(0o755);
    for (const above of ['..', '../secret', 'link', outside('secret'), 'deep/../../nothing']) {
      for (const verb of ['ls', 'get'])
        expect(await dev(['tree', verb, 'docs', above])).toMatchObject(failure(126, 'outside the tree'));
    }
  });

  test('copy carries a folder with its links, and does not write through a link at the destination', async () => {
    const { dev, inside, outside } = await desk();
    expect((await dev(['copy', `Far: side:${outside('docs')}`, 'here:got/'])).stdout).toContain('Copied 3 files');
    expect(fs.readlinkSync(inside('got/docs/link'))).toBe('../secret');
    expect((await dev(['copy', 'here:got/docs/guide.md', 'Far: side:back.md'])).code).toBe(0);
    expect(read(outside('docs/back.md'))).toBe('guide');

    fs.rmSync(inside('got/docs/deep'), { recursive: true });
    fs.symlinkSync(outside(''), inside('got/docs/deep'));
    expect((await dev(['copy', '--force', `Far: side:${outside('docs')}`, 'here:got/'])).code).toBe(1);
    expect(fs.existsSync(outside('-it\'s "odd".sh'))).toBe(false);
    expect(await dev(['copy', 'here:missing', 'here:x'])).toMatchObject(failure(1, 'There is no file or folder'));
    expect(await dev(['copy', 'a', 'here:x'])).toMatchObject(failure(2, 'SHELL:PATH or here:PATH'));
  });

  test("a file outside the agent's folder, or in a dot folder, asks the user", async () => {
    const { box, dev, inside, outside } = await desk();
    fs.symlinkSync(outside(''), inside('up'));
    fs.symlinkSync(outside('not-yet'), inside('dangling'));
    writeFile(inside('kit/.Claude/settings.json'), '{}');
    await box.ok('new', 'tree', box.home, '--name', 'Home');
    await box.ok('connect', 'Dev', 'Home');
    const lines = [
      ['tree', 'ls', 'Home', '.octopus/launches'],
      ['tree', 'get', 'Home'],
      ['copy', 'here:../no:such', 'here:x'],
      ['copy', 'here:../secret', 'here:x'],
      ['copy', 'here:up/secret', 'here:x'],
      ['copy', 'here:~/secret', 'here:x'],
      ['copy', 'here:kit', 'here:kit2'],
      ['file', 'get', 'Guide', 'up/'],
      ['file', 'get', 'Guide', 'dangling'],
      ['tree', 'get', 'docs', 'guide.md', '.git/hooks/pre-commit'],
    ];
    for (const line of lines) {
      const asking = dev(line);
      await box.ok('deny', (await theApproval(box)).id);
      expect((await asking).code, line.join(' ')).toBe(126);
    }
    expect(fs.readdirSync(box.project).sort()).toEqual(['dangling', 'kit', 'up']);

    const asking = dev(['file', 'get', 'Guide', '../allowed.md', '--json']);
    const { id, text } = await theApproval(box);
    expect(text).toBe(`copy "${outside('docs/guide.md')}" to "${outside('allowed.md')}"`);
    expect((await box.run(['approve', id, '--always'])).code).toBe(2);
    await box.ok('approve', id);
    expect(read(JSON.parse((await asking).stdout).path)).toBe('guide');
  });

  test('an approval does not cover a path that was redirected after it was shown', async () => {
    const { box, dev, inside, outside } = await desk();
    fs.symlinkSync(outside('docs/guide.md'), inside('pointer'));
    const asking = dev(['copy', 'here:pointer', 'here:x']);
    const { id } = await theApproval(box);
    fs.rmSync(inside('pointer'));
    fs.symlinkSync(outside('secret'), inside('pointer'));
    await box.ok('approve', id);
    expect(await asking).toMatchObject(failure(126, 'changed while it waited'));
    expect(fs.existsSync(inside('x'))).toBe(false);
  });
});

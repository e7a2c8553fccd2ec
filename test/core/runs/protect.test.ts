import fs from 'node:fs';
import { expect, test } from 'vitest';
import { LocalMachine } from '../../../src/core/machines/local.ts';
import { differences, digests } from '../../../src/core/runs/protect.ts';
import { scratchDir, writeFile } from '../../support/scratch.ts';

test('protected files are told apart by content, whatever their names', async () => {
  const dir = scratchDir();
  const place = { machine: new LocalMachine(), dir, env: {}, signal: new AbortController().signal };
  const odd = ['test/a b.ts', 'test/new\nline', 'test/back\\slash', 'test/.hidden', '-rf.spec.js', 'app/[id]/é.ts'];
  const others = ['test/gone', 'test/same', 'test/linked', 'src/free.ts', 'node_modules/x/y.spec.js', 'ci.yml'];
  for (const file of [...odd, ...others]) writeFile(`${dir}/${file}`, 'before');
  const patterns = ['./test/', '**/*.spec.js', 'app/[id]', 'ci.yml', 'missing/**'];
  const before = await digests(place, patterns);

  for (const file of [...odd, 'src/free.ts', 'node_modules/x/y.spec.js', 'missing/new', 'test/__pycache__/a.pyc'])
    writeFile(`${dir}/${file}`, 'after!');
  writeFile(`${dir}/test/same`, 'before');
  for (const file of ['test/gone', 'test/linked', 'ci.yml']) fs.rmSync(`${dir}/${file}`);
  fs.symlinkSync('../src/free.ts', `${dir}/test/linked`);

  const found = differences(before, await digests(place, patterns));
  expect(Object.fromEntries(found.map(({ file, how }) => [file, how]))).toEqual({
    ...Object.fromEntries([...odd, 'test/linked'].map((file) => [file, 'changed'])),
    ...{ 'test/gone': 'deleted', 'ci.yml': 'deleted', 'missing/new': 'new' },
  });
});

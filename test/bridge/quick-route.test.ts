import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { QuickRoute } from '../../src/bridge/quick-route.ts';
import { Home } from '../../src/core/home.ts';
import { LocalMachine } from '../../src/core/machines/local.ts';
import { scratchDir } from '../support/scratch.ts';

test('closing waits for FIFOs that are being made, and leaves none', async () => {
  const [home, local] = [new Home(scratchDir()), new LocalMachine()];
  const dir = home.path('run', 'quick');
  let maker, ended;
  // The real mkfifo, held back until its input ends.
  const spawn = ({ file, args, ...rest }) => {
    maker = local.spawn({ ...rest, file: '/bin/sh', args: ['-c', 'read -r _; exec "$@"', 'sh', file, ...args] });
    ended = once(maker, 'close');
    return maker;
  };
  const route = new QuickRoute(undefined, { home, machine: { spawn } });
  route.restock();
  await expect.poll(() => maker).toBeDefined();

  const closed = route.close();
  maker.stdin.end();
  await closed;
  expect(maker.exitCode).toBe(0);
  await ended;
  expect(fs.existsSync(dir)).toBe(false);
});

import { createRequire } from 'node:module';
import path from 'node:path';
import { PACKAGE_ROOT } from '../../home.ts';
import type * as Library from './library.ts';

export const loadSsh2 = () =>
  createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'dist/ssh2.cjs')) as typeof Library;

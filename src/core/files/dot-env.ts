import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '../machines/machine.ts';
import { readSmallFile } from './small-text.ts';

/** The variables of a folder's `.env`. Node's parser trips over lines that hold only spaces, and over indented comments. */
export const dotEnvOf = (folder: string): Environment =>
  parseEnv(
    (readSmallFile(path.join(folder, '.env')) ?? '')
      .replace(/\r\n?/g, '\n')
      .replace(/^[ \t]*(?:#.*)?(?:\n|$)|^[ \t]+/gm, ''),
  ) as Environment;

/** The values of that file as a shell reads them, to which a `#` within a word starts no comment. */
export const dotEnvWords = (folder: string): Environment[] =>
  [...(readSmallFile(path.join(folder, '.env')) ?? '').matchAll(/^[ \t]*(?:export +)?(\w+) *= *([^\s'"]\S*)/gm)].map(
    ([, name = '', value = '']) => ({ [name]: value }),
  );

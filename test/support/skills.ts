import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './scratch.ts';

/** The commands in a skill's examples, each as one line for a shell. */
export const examples = (skill: string): string[] =>
  fs.readFileSync(path.join(ROOT, 'skills', skill, 'SKILL.md'), 'utf8').match(/^octo .*/gm);

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { referencePage } from '../src/bridge/help.ts';
import { SETTINGS } from '../src/core/store/setting-table.ts';
import { jsonSchema } from '../src/core/teams/schema.ts';
import { TABLE } from '../src/table.ts';
import { ROOT } from './support/scratch.ts';

const read = (file: string) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const PAGES = fs.readdirSync(path.join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

test('the command reference is what the table gives (npm run docs rewrites it)', async () => {
  await expect(referencePage(TABLE)).toMatchFileSnapshot('../docs/commands.md');
});

test("the team file's JSON Schema is what its reader takes (npm run docs rewrites it)", async () => {
  await expect(`${JSON.stringify(jsonSchema(), null, 1)}\n`).toMatchFileSnapshot('../docs/team.schema.json');
});

test('every setting is documented', () => {
  for (const name of Object.keys(SETTINGS)) expect(read('docs/settings.md')).toContain(`\`${name}\``);
});

test('the README links every page, and every link leads somewhere', () => {
  for (const page of PAGES) expect(read('README.md')).toContain(`(${page})`);
  for (const page of ['README.md', ...PAGES]) {
    for (const [, target] of read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      expect(fs.existsSync(path.join(ROOT, path.dirname(page), target)), `${page} links ${target}`).toBe(true);
    }
  }
});

test('every link to a section finds its heading', () => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, '')
      .replaceAll(' ', '-');
  for (const page of ['README.md', ...PAGES]) {
    for (const [, target, anchor] of read(page).matchAll(/\]\(([\w/-]+\.md)?#([^)]+)\)/g)) {
      const headings = read(target ? path.join(path.dirname(page), target) : page).match(/^#+ .*/gm);
      expect(headings.map(anchorOf), `${page} links ${target ?? ''}#${anchor}`).toContain(anchor);
    }
  }
});

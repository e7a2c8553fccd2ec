// The licences of the packages that a bundle holds, which must travel with it.
import fs from 'node:fs';
import path from 'node:path';

/** From the repositories of packages that are published with neither a licence file nor an author. */
const HOLDERS = { '@excalidraw': 'Excalidraw', '@radix-ui': 'Modulz' };

/** For a package without a licence file: its holder, and the usual text of the licence that it names. */
function standardText(root, { name, license, author, repository }) {
  const holder = author?.name ?? author ?? HOLDERS[name.split('/')[0]] ?? `the authors of ${name}`;
  const own = fs.readFileSync(path.join(root, 'LICENSE'), 'utf8');
  const terms =
    license === 'MIT' ? own.slice(own.indexOf('Permission is')) : `https://spdx.org/licenses/${license}.html`;
  return `${repository?.url ?? repository ?? ''}\n\nCopyright (c) ${holder}\n\n${terms}`;
}

/** `inputs` are the bundle's source files, from `root`. */
export function packageNotices(root, inputs) {
  const folders = new Set(inputs.flatMap((input) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].map((folder) => {
    const read = (name) => fs.readFileSync(path.join(root, folder, name), 'utf8');
    const manifest = JSON.parse(read('package.json'));
    const license = manifest.license ?? manifest.licenses?.[0].type;
    const files = fs.readdirSync(path.join(root, folder)).filter((one) => /^(licen[cs]e|notice|copying)/i.test(one));
    const text = files.length > 0 ? files.map(read).join('\n') : standardText(root, { ...manifest, license });
    return `${manifest.name} ${manifest.version} (${license ?? 'see below'})\n\n${text.trim()}`;
  });
  return [...new Set(notices)].sort();
}

export const joinNotices = (notices) => `${notices.join(`\n\n${'='.repeat(80)}\n\n`)}\n`;

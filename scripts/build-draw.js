// Excalidraw, its Mermaid converter and their fonts, as dist/draw/. None of our own code is in there, so it is built
// again only when the lock file or these scripts change.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { joinNotices, packageNotices } from './notices.js';

const FONTS = 'node_modules/@excalidraw/excalidraw/dist/prod/fonts';
/** The folder of each font, by Excalidraw's number for it. Liberation Sans has Helvetica's widths. */
const FAMILIES = {
  1: 'Virgil',
  2: 'Liberation',
  3: 'Cascadia',
  5: 'Excalifont',
  6: 'Nunito',
  7: 'Lilita',
  8: 'ComicShanns',
};
/** Not Assistant, which only the editor's menus use, nor Liberation, whose version there is under the GPL. */
const SHIPPED = ['Virgil', 'Cascadia', 'Excalifont', 'Nunito', 'Lilita', 'ComicShanns', 'Xiaolai'];

const ENTRY = `
  export { exportToCanvas, exportToSvg, restoreElements } from '@excalidraw/excalidraw';
  export { parseMermaidToExcalidraw } from '@excalidraw/mermaid-to-excalidraw';`;

/** The editor's translations, and the code that shrinks pasted photographs. */
const editorOnly = {
  name: 'editor-only',
  setup(bundler) {
    bundler.onResolve({ filter: /\/locales\/|^(pica|image-blob-reduce)$/ }, ({ path, kind }) =>
      kind === 'dynamic-import' ? { path, external: true } : undefined,
    );
  },
};

/** Of each character, in thousandths of the font's size. With these, labels are fitted without a browser. */
function widthsOf(faces) {
  const widths = {};
  for (const face of faces) {
    for (const code of face.characterSet.filter((one) => one >= 0x20 && face.hasGlyphForCodePoint(one)))
      widths[code] = Math.round((face.glyphForCodePoint(code).advanceWidth / face.unitsPerEm) * 1000);
  }
  return widths;
}

function fontNotices(facesOf) {
  const recordOf = (family, key) => facesOf(family, 1)[0].name.records[key]?.en;
  const notices = SHIPPED.map((family) => {
    const terms = family === 'ComicShanns' ? 'MIT' : 'SIL Open Font License 1.1, below';
    return `The font ${family} (${terms})\n\n${recordOf(family, 'copyright')}`;
  });
  // Virgil carries the whole text of that licence.
  return [...notices, recordOf('Virgil', 'license')];
}

export async function buildDraw(root) {
  const out = path.join(root, 'dist/draw');
  const stamp = path.join(out, 'inputs.sha256');
  const inputs = [
    path.join(root, 'package-lock.json'),
    import.meta.filename,
    path.join(root, 'scripts/notices.js'),
  ].map((file) => fs.readFileSync(file));
  const digest = createHash('sha256').update(Buffer.concat(inputs)).digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest) return;

  fs.rmSync(out, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    stdin: { contents: ENTRY, resolveDir: root },
    outfile: path.join(out, 'excalidraw.js'),
    bundle: true,
    format: 'iife',
    globalName: 'Excalidraw',
    conditions: ['production'],
    define: { 'import.meta.url': 'undefined' },
    minify: true,
    metafile: true,
    logLevel: 'error',
    plugins: [editorOnly],
  });
  for (const family of SHIPPED)
    fs.cpSync(path.join(root, FONTS, family), path.join(out, 'fonts', family), { recursive: true });

  const { openSync } = await import('fontkit');
  const facesOf = (family, most) =>
    fs
      .readdirSync(path.join(root, FONTS, family))
      .slice(0, most)
      .map((file) => openSync(path.join(root, FONTS, family, file)));
  // It stands in for Helvetica where the system has nothing like that.
  const latin = facesOf('Nunito').findIndex((face) => face.hasGlyphForCodePoint('z'.codePointAt(0)));
  const nunito = path.join(root, FONTS, 'Nunito');
  fs.copyFileSync(path.join(nunito, fs.readdirSync(nunito)[latin]), path.join(out, 'sans.woff2'));
  const widths = Object.entries(FAMILIES).map(([number, family]) => [number, widthsOf(facesOf(family))]);
  fs.writeFileSync(path.join(out, 'widths.json'), JSON.stringify(Object.fromEntries(widths)));
  const notices = [...packageNotices(root, Object.keys(metafile.inputs)), ...fontNotices(facesOf)];
  fs.writeFileSync(path.join(out, 'LICENSES.txt'), joinNotices(notices));
  fs.writeFileSync(stamp, digest);
}

import type * as graphemes from '@xterm/addon-unicode-graphemes';
import type { IUnicodeVersionProvider } from '@xterm/headless';

/** xterm's packed properties of a one-column character that joins nothing. */
const PLAIN = 2;
/** The bit of those properties that joins a character to the one before. */
const JOINS = 1;
/** Unicode's own limit for text in streams. The longest emoji has ten. */
const MOST_JOINED = 30;
const VERSION = '15-graphemes';

/** Characters of one column that join nothing. Text made only of these needs no tables, which are slow to load. */
export const NARROW_TEXT = /^[ -~\xa0-\xac\xae-\u02ff\u2010-\u2027\u2039\u203a\u2190-\u22ff\u2500-\u25fc★✓✕❯]*$/;

let tables: IUnicodeVersionProvider | undefined;
let joined = 0;

/** The tables take 30 ms to unpack, so they wait for the first character that is not ASCII. */
function loadTables(): IUnicodeVersionProvider {
  // The add-on reads its header from offset 0 of a Buffer's backing store. From Node's shared pool it reads
  // someone else's bytes, and every emoji comes out one column wide.
  const { poolSize } = Buffer;
  Buffer.poolSize = 0;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the parser cannot await an import
  const { UnicodeGraphemesAddon } = require('@xterm/addon-unicode-graphemes') as typeof graphemes;
  Buffer.poolSize = poolSize;
  const offered = new Map<string, IUnicodeVersionProvider>();
  const register = (provider: IUnicodeVersionProvider) => offered.set(provider.version, provider);
  new UnicodeGraphemesAddon().activate({ unicode: { register } });
  return offered.get(VERSION)!;
}

/** Endless combining marks start new cells, so that no cell grows without limit. */
function lookUp(codePoint: number, preceding: number): number {
  joined = preceding & JOINS ? joined + 1 : 0;
  const properties = (tables ??= loadTables()).charProperties(codePoint, preceding);
  return joined >= MOST_JOINED && properties & JOINS ? PLAIN : properties;
}

/** Widths and grapheme clusters for panes. The chrome measures with it too, so that the two agree. */
export const unicode: IUnicodeVersionProvider = {
  version: VERSION,
  wcwidth: (codePoint) => (tables ??= loadTables()).wcwidth(codePoint),
  charProperties: (codePoint, preceding) =>
    codePoint >= 0x20 && codePoint < 0x7f && preceding >> 3 === 0 ? PLAIN : lookUp(codePoint, preceding),
};

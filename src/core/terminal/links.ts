// OSC 8 hyperlinks. xterm.js keeps a marker for every line of every link, without limit, so this stands in for it.

export interface Hyperlink {
  /** No other link in this server has it, so the user's terminal can join the parts of one and keep two apart. */
  readonly id: number;
  /** Printable ASCII. Empty once the link has been forgotten. */
  url: string;
}

/** The limit that other terminals have. */
const LONGEST_URL = 2083;
/** More than a screen has. Beyond that the oldest become plain text. */
const MOST_LINKS = 1024;

let lastId = 0;

/** One terminal's links. */
export class Links {
  /** Least recently used first. */
  readonly #known = new Map<string, Hyperlink>();

  /** The same link for the same name and address, so that a program which repaints changes no cell. */
  open(name: string, address: string): Hyperlink | undefined {
    if (name.length + address.length > LONGEST_URL) return undefined;
    const url = address.replace(/[^!-~]+/g, (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&'));
    const key = `${url} ${name}`;
    const link = this.#known.get(key) ?? { id: ++lastId, url };
    this.#known.delete(key);
    this.#known.set(key, link);
    for (const [oldKey, oldest] of this.#known) {
      if (this.#known.size <= MOST_LINKS) break;
      this.#known.delete(oldKey);
      oldest.url = '';
    }
    return link;
  }
}

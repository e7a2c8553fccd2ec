// A typed command line. It is quoted as in a shell, but nothing in it is expanded.

export interface Line {
  /** The last one is what is being typed, and is empty after a space. */
  readonly words: readonly string[];
  /** Where the last word starts in the text. */
  readonly lastAt: number;
  readonly isQuoteOpen: boolean;
}

const PIECE = /(\s+)|'([^']*)('?)|"((?:\\.|[^"\\])*)\\?("?)|\\(.?)|([^\s'"\\]+)/gs;

export function splitLine(text: string): Line {
  const words = [''];
  let [lastAt, isQuoteOpen] = [0, false];
  for (const {
    1: space,
    2: single,
    3: singleEnd,
    4: double,
    5: doubleEnd,
    6: escaped,
    7: plain,
    index,
  } of text.matchAll(PIECE)) {
    isQuoteOpen = singleEnd === '' || doubleEnd === '';
    if (space) {
      if (index > 0) words.push('');
      lastAt = index + space.length;
    } else words.push(words.pop()! + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain));
  }
  return { words, lastAt, isQuoteOpen };
}

/** The words of a line that is finished. */
export function argumentsOf(text: string): readonly string[] {
  const { words, lastAt } = splitLine(text);
  return lastAt === text.length ? words.slice(0, -1) : words;
}

// The kitty graphics protocol, with Unicode placeholders: the picture shows in whatever cells hold its mark. So it is
// covered, moved and cleared like any text, also by an outer tmux.

const PLACEHOLDER = '\u{10eeee}';
const CHUNK = 4096;

/** The start of the protocol's table of diacritics, which number rows and columns. */
const NUMBERS = (
  '305 30d-30e 310 312 33d-33f 346 34a-34c 350-352 357 35b 363-36f 483-487 592-595 597-599 59c-5a1 5a8-5a9 5ab-5ac ' +
  '5af 5c4 610-617 657-65b 65d-65e 6d6-6dc 6df-6e2 6e4 6e7-6e8 6eb-6ec 730 732-733 735-736 73a 73d 73f-741 743 745 747 ' +
  '749-74a 7eb-7f1 7f3 816-819 81b-823'
)
  .split(' ')
  .flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map((hex) => parseInt(hex, 16));
    return Array.from({ length: last - first + 1 }, (_, step) => String.fromCharCode(first + step));
  });

export const MOST_ROWS = NUMBERS.length;

/** A cell with no column number follows the one at its left. */
export const placeholderAt = (x: number, y: number): string => PLACEHOLDER + NUMBERS[y]! + (NUMBERS[x] ?? '');

const command = (keys: string, payload?: string) => `\x1b_G${keys}${payload ? `;${payload}` : ''}\x1b\\`;

export const KITTY_QUERY = command('i=1,s=1,v=1,a=q,t=d,f=24', 'AAAA');

/** It replaces the picture that has this id. */
export function transmission(id: number, png: Buffer, cols: number, rows: number): string[] {
  const text = png.toString('base64');
  const count = Math.ceil(text.length / CHUNK);
  return Array.from({ length: count }, (_, at) => {
    const first = at === 0 ? `a=T,U=1,f=100,i=${id},p=1,c=${cols},r=${rows},` : '';
    return command(`${first}q=2,m=${Number(at < count - 1)}`, text.slice(at * CHUNK, (at + 1) * CHUNK));
  });
}

export const deletion = (id: number): string => command(`a=d,d=I,i=${id},q=2`);

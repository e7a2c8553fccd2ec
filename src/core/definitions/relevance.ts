// Ranks short descriptions by the words that they share with a text: BM25, with a name's words counting double.

const STOP_WORDS = new Set(
  (
    'a about after agent all also an and any are as at be by can do does for from has have how i if in into is it its me my ' +
    'need needs not of on or our please proactively should so some that the their them then there these this to up us use used ' +
    'user uses using want was we what when where which who why will with you your'
  ).split(' '),
);
const [SATURATION, LENGTH_WEIGHT] = [1.2, 0.5];
/** What a task is about is said early on. */
const READ_CHARACTERS = 10_000;

/** Enough that "reviews", "reviewer" and "reviewing" meet. */
const stemOf = (word: string) =>
  word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=..[^s])s$/, '')
    .replace(/(?<=...)(?:ation|ing|ion|er|or|ed|e)$/, '')
    .replace(/(?<=..)(.)\1$/, '$1');

const wordsOf = (text: string): string[] =>
  (
    text
      .slice(0, READ_CHARACTERS)
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, ' ')
      .toLowerCase()
      .match(/[\p{sc=Han}]|[\p{L}\p{N}]+/gu) ?? []
  ).filter((word) => !STOP_WORDS.has(word));

/** Best first, and of equals the earlier. Items that share no word are left out. `words` are the query's, weightiest first. */
export function ranked<Item>(
  query: string,
  items: readonly Item[],
  describe: (item: Item) => { name: string; text: string },
): { item: Item; score: number; words: string[] }[] {
  const asked = new Map(wordsOf(query).map((word) => [stemOf(word), word]));
  const holders = new Map<string, number>();
  const documents = items.map((item) => {
    const { name, text } = describe(item);
    const stems = [name, name, text].flatMap(wordsOf).map(stemOf);
    const counts = new Map<string, number>();
    for (const stem of stems) if (asked.has(stem)) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    for (const stem of counts.keys()) holders.set(stem, (holders.get(stem) ?? 0) + 1);
    return { item, counts, length: stems.length };
  });
  const usualLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  return documents
    .filter(({ counts }) => counts.size > 0)
    .map(({ item, counts, length }) => {
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / usualLength);
      const parts = [...counts]
        .map(([stem, count]) => {
          const rarity = Math.log((items.length + 1) / (holders.get(stem)! - 0.5));
          return { word: asked.get(stem)!, weight: (rarity * count) / (count + damping) };
        })
        .sort((a, b) => b.weight - a.weight);
      return { item, score: parts.reduce((sum, { weight }) => sum + weight, 0), words: parts.map(({ word }) => word) };
    })
    .sort((a, b) => b.score - a.score);
}

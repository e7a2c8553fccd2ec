import { quoted } from '../text.ts';
import type { Definition } from './parse.ts';
import { ranked } from './relevance.ts';

const MOST_WORDS_TOLD = 5;

/** The definition whose name and description fit a task best. No model is asked, so the same task gives the same choice. */
export function chooseDefinition(
  task: string,
  definitions: readonly Definition[],
): { definition: Definition; reason: string } | undefined {
  const [best, next] = ranked(task, definitions, ({ name, description }) => ({ name, text: description }));
  if (!best) return undefined;
  const told = (words: string[]) => words.slice(0, MOST_WORDS_TOLD).map(quoted).join(', ');
  const rival = next
    ? `; ${next.item.name} ${next.score === best.score ? 'fits as well, but is listed later' : `comes next, with ${told(next.words)}`}`
    : '';
  return { definition: best.item, reason: `its name and description match ${told(best.words)}${rival}` };
}

import { Failure } from '../failure.ts';
import { counted, quoted } from '../text.ts';
import type { Answer, Prompt } from './prompt.ts';

const bad = (cause: string) => new Failure('usage', cause);

/** Throws unless the prompt can take this answer. */
export function checkAnswer({ kind, questions = [], isAnswerable }: Prompt, answer: Answer): void {
  if (!isAnswerable) throw new Failure('failed', "Only the agent's own pane can take this answer. Open its card.");
  if (answer.kind === 'deny') return;
  if (answer.kind === 'allow') {
    if (kind === 'question') throw bad('This is a question. Give an answer to it, or deny it.');
    return;
  }
  if (kind !== 'question') throw bad('This is not a question. Allow it or deny it.');
  if (answer.answers.length !== questions.length)
    throw bad(`The agent asks ${counted(questions.length, 'question')}. Give an answer to each, in order.`);
  questions.forEach(({ text, options, takesMany, takesText }, at) => {
    const words = answer.answers[at] ?? [];
    const labels = options.map(({ label }) => label);
    if (words.length === 0) throw bad(`Give an answer to ${quoted(text)}.`);
    if (words.length > 1 && !takesMany) throw bad(`Give only one answer to ${quoted(text)}.`);
    if (!takesText && words.some((word) => !labels.includes(word)))
      throw bad(`The answers that ${quoted(text)} takes are ${labels.map((label) => quoted(label)).join(', ')}.`);
  });
}

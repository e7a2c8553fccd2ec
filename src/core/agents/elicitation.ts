// An MCP server's question: a message, and a flat JSON schema with a property for each thing that it wants to know.
import { Failure } from '../failure.ts';
import { quoted } from '../text.ts';
import { fieldsOf, listOf, stringOf, type Fields } from './json.ts';
import type { Answer, Prompt, Question } from './prompt.ts';

const propertiesOf = (schema: unknown): [string, Fields][] =>
  Object.entries(fieldsOf(fieldsOf(schema).properties)).map(([name, property]) => [name, fieldsOf(property)]);

/** The values that a property may have, by their labels. */
function choicesOf(property: Fields): Map<string, unknown> {
  if (property.type === 'boolean') return new Map(Object.entries({ Yes: true, No: false }));
  const { enum: values, enumNames, oneOf, anyOf } = property.type === 'array' ? fieldsOf(property.items) : property;
  const titled = listOf(oneOf ?? anyOf).map(fieldsOf);
  return new Map([
    ...listOf(values).map(
      (value, at) => [stringOf(listOf(enumNames)[at]) ?? JSON.stringify(value).replace(/^"|"$/g, ''), value] as const,
    ),
    ...titled.map((one) => [stringOf(one.title) ?? stringOf(one.const) ?? '', one.const] as const),
  ]);
}

/** One that wants no values is a request for consent. */
export function elicitationPrompt(message: string, schema: unknown): Pick<Prompt, 'kind' | 'text' | 'questions'> {
  const questions = propertiesOf(schema).map(([name, property]): Question => {
    const options = [...choicesOf(property).keys()].map((label) => ({ label }));
    const text = [stringOf(property.title) ?? name, stringOf(property.description)].filter(Boolean).join(': ');
    return { text, options, takesMany: property.type === 'array', takesText: options.length === 0 };
  });
  return questions.length > 0 ? { kind: 'question', text: message, questions } : { kind: 'permission', text: message };
}

function valueOf(name: string, property: Fields, word: string): unknown {
  if (property.type !== 'number' && property.type !== 'integer') return choicesOf(property).get(word) ?? word;
  const number = word.trim() ? Number(word) : NaN;
  if (property.type === 'integer' ? Number.isInteger(number) : Number.isFinite(number)) return number;
  throw new Failure('usage', `${quoted(name)} takes a ${property.type === 'integer' ? 'whole ' : ''}number.`);
}

export function elicitationResult(schema: unknown, answer: Answer): { action: string; content?: Fields } {
  if (answer.kind === 'deny') return { action: 'decline' };
  const answers = answer.kind === 'answers' ? answer.answers : [];
  const entries = propertiesOf(schema).map(([name, property], at): [string, unknown] => {
    const values = (answers[at] ?? []).map((word) => valueOf(name, property, word));
    return [name, property.type === 'array' ? values : values[0]];
  });
  return { action: 'accept', content: Object.fromEntries(entries) };
}

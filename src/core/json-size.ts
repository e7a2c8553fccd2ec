// JSON from agents and files is measured before it is parsed: a few megabytes of brackets take hundreds as values.
import { Failure } from './failure.ts';

/** Far below what would overflow the stack of the code that walks a value. */
const DEEPEST = 100;
/** More than the largest drawing has. */
const MOST_VALUES = 2_000_000;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** `what` starts the sentence of a refusal. */
export function checkJsonSize(json: string, what: string): string {
  let [depth, values, isInString] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) isInString = !isInString;
    else if (isInString) at += Number(code === BACKSLASH);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > DEEPEST)
        throw new Failure('usage', `${what} is nested more than ${DEEPEST} deep.`);
      if (++values > MOST_VALUES) throw new Failure('usage', `${what} has more than ${MOST_VALUES} values.`);
    }
  }
  return json;
}

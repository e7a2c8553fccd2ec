import { expect, test } from 'vitest';
import { checkTools } from '../../src/bridge/tool-rules.ts';
import type { Card } from '../../src/core/canvas/model.ts';

function verbsFor(tools: string[]) {
  const caller = { kind: 'agent', agent: { tools } } as Card;
  const isAllowed = (verb: string) => {
    try {
      checkTools(`portal ${verb}`, {}, caller);
      return true;
    } catch {
      return false;
    }
  };
  return ['text', 'open', 'click', 'screenshot', 'upload', 'eval', 'cookies'].filter(isAllowed).join(' ');
}

test('a portal gives an agent no more than its tool list', () => {
  expect(verbsFor(['Read'])).toBe('text');
  expect(verbsFor(['Read', 'WebFetch'])).toBe('text open');
  expect(verbsFor(['Edit', 'WebFetch'])).toBe('text open click screenshot');
  expect(verbsFor(['Read', 'Write', 'WebFetch'])).toBe('text open click screenshot upload');
  expect(verbsFor(['Bash'])).toBe('text open click screenshot upload eval cookies');
});

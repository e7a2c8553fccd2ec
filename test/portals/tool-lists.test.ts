import { expect, test } from 'vitest';
import { checkTools } from '../../src/bridge/tool-rules.ts';
import type { Card } from '../../src/core/canvas/model.ts';

const PORTAL_VERBS = ['text', 'open', 'click', 'screenshot', 'upload', 'eval', 'cookies'];

function verbsFor(tools: string[], family = 'portal', verbs = PORTAL_VERBS) {
  const caller = { kind: 'agent', agent: { tools } } as Card;
  const isAllowed = (verb: string) => {
    try {
      checkTools(`${family} ${verb}`, {}, caller);
      return true;
    } catch {
      return false;
    }
  };
  return verbs.filter(isAllowed).join(' ');
}

test('a portal gives an agent no more than its tool list', () => {
  expect(verbsFor(['Read'])).toBe('text');
  expect(verbsFor(['Read', 'WebFetch'])).toBe('text open');
  expect(verbsFor(['Edit', 'WebFetch'])).toBe('text open click screenshot');
  expect(verbsFor(['Read', 'Write', 'WebFetch'])).toBe('text open click screenshot upload');
  expect(verbsFor(['Bash'])).toBe('text open click screenshot upload eval cookies');
});

test('nor does WhatsApp: an agent that only reads sends nothing, and one that reads no files sends none', () => {
  const allowed = (...tools: string[]) =>
    verbsFor(tools, 'whatsapp', ['read', 'media', 'mark-read', 'send', 'send-file']);
  expect(allowed('Read', 'WebFetch')).toBe('read');
  expect(allowed('Read', 'Write')).toBe('read media');
  expect(allowed('Edit', 'WebFetch')).toBe('read media mark-read send');
  expect(allowed('Read', 'Write', 'WebFetch')).toBe('read media mark-read send send-file');
});

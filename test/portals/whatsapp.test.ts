import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Card } from '../../src/core/canvas/model.ts';
import { headOf } from '../../src/core/teams/allow.ts';
import { isWhatsAppHost, WHATSAPP_URL } from '../../src/core/whatsapp.ts';
import { chatNamed } from '../../src/portals/whatsapp/chats.ts';
import { localTime, spanOf } from '../../src/portals/whatsapp/times.ts';
import { requestText } from '../../src/tui/actions/send-text.ts';

const NOW = new Date(2027, 0, 5, 12, 30);
const read = (text: string) => Object.values(spanOf(text, '--since', NOW)).map(localTime);

test.each([
  ['Today', '2027-01-05 00:00', '2027-01-06 00:00'],
  ['yesterday', '2027-01-04 00:00', '2027-01-05 00:00'],
  ['18/10', '2026-10-18 00:00', '2026-10-19 00:00'],
  ['5/1', '2027-01-05 00:00', '2027-01-06 00:00'],
  ['29/02/2024', '2024-02-29 00:00', '2024-03-01 00:00'],
  ['3h', '2027-01-05 09:30', '2027-01-05 09:30'],
  ['2026-12-31', '2026-12-31 00:00', '2027-01-01 00:00'],
  ['2026-12-31T08:15', '2026-12-31 08:15', '2026-12-31 08:15'],
])('the time %s', (text, start, end) => expect(read(text)).toEqual([start, end]));

test.each(['', '10/18', '31/04', '2026-02-30', '2026-02-30T10:00', '2026-01-01T25:00', '-3h', '7', 'soon'])(
  '"%s" is no time',
  (text) => expect(() => read(text)).toThrow('--since must be'),
);

test('a send never goes to a chat whose whole name was not given, or that shares it', () => {
  const name = fc.string({ unit: fc.constantFrom('a', 'A', 'b'), minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(name), name, (names, given) => {
      const chats = names.map((name, at) => ({ id: `${at}@c.us`, name }));
      const same = chats.filter(({ name }) => name.toLowerCase() === given.toLowerCase());
      const choose = () => chatNamed(chats as never, given, 'write');
      if (same.length === 1) expect(choose()).toBe(same[0]);
      else expect(choose).toThrow();
    }),
  );
});

test("WhatsApp's host is known however it is written, and a team's rule must spell out a send", () => {
  expect(isWhatsAppHost(WHATSAPP_URL, 'Web.WhatsApp.com.', 5222)).toBe(true);
  expect(isWhatsAppHost('http://127.0.0.1:8000/', '127.0.0.1', 8001)).toBe(false);
  expect(headOf({ target: 'WA', reason: 'Asked to send a WhatsApp message', text: 'hi' })).toBe(
    'send a WhatsApp message',
  );
});

test('an agent that is sent the card is told of the verbs that obey the opt-in', () => {
  const card = { kind: 'portal', preset: 'whatsapp', name: 'My phone' } as Card;
  const text = requestText({ card }, '', 'en');
  expect(text).toContain("octo whatsapp chats --portal 'My phone'");
  expect(text).not.toContain('octo portal');
});

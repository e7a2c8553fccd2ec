import { expect, test } from 'vitest';
import { NO_RULES, readScreen } from '../../../src/core/agents/screen.ts';

const BOX = '──────\n> \n──────\n? for shortcuts';

test.each([
  ['Resume?\n❯ 1. Yes\n  2. Fork\n  3. No\n\nEnter to confirm · Esc to cancel', 'Resume?'],
  ['Pick\n1) a\n2) b\n3) c\nEnter confirms, Esc cancels', 'A menu is open'],
  ['╭────╮\n│ Allow it? │\n│ ● 1. Yes │\n│   2. No │\n╰────╯', 'Allow it?'],
  ['Theme?\n> dark\n  light\nenter select · esc back', 'Theme?'],
  ['Overwrite notes.txt? [y/N]', 'Overwrite notes.txt? [y/N]'],
  ['Add it? (Y)es/(N)o [Yes]:', 'Add it? (Y)es/(N)o [Yes]:'],
  ['[sudo] password for ann:', '[sudo] password for ann:'],
])('sees a dialog in %j', (screen, text) => {
  expect(readScreen(screen, NO_RULES, true)).toEqual({ shows: 'dialog', text });
});

test.each([
  'Would you like to see the diff? Say yes and I will.',
  `Would you like to see the diff? Say yes and I will.\n${BOX}`,
  `The plan:\n1. Parse\n2. Test\n3. Ship\n${BOX}`,
  `It shows:\n❯ 1. Yes\n  2. No\nEnter to confirm · Esc to cancel\n${BOX}`,
  'Overwrite notes.txt? [y/N] y\n>>>',
  '1. Parse\n2. Test\n> \nEnter to send · Esc to cancel',
])('sees no dialog in %j', (screen) => {
  expect(readScreen(screen, NO_RULES, true).shows).toBe('plain');
});

test('rules rank a question over work over rest, and see only the foot of the screen', () => {
  const rules = { needsYou: [/allow/], working: [/busy/], idle: [/^>/m] };
  const shows = (screen: string) => readScreen(screen, rules, true).shows;
  expect(['allow\nbusy\n>', 'busy\n>', '>', 'loading'].map(shows)).toEqual(['dialog', 'working', 'idle', 'other']);
  expect(shows(`allow\n${'text\n'.repeat(20)}>`)).toBe('idle');
});

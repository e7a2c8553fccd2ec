import fc from 'fast-check';
import { expect, test } from 'vitest';
import { obstacleOf, reducePrompt, UNSEEN } from '../../../../src/core/terminal/shells/prompt-state.ts';

const spot = (before: string) => ({ before, above: '', hasTextAfter: false });
const key = (typing) => ({ kind: 'key', typing, isFullScreen: false }) as const;
const PROMPT = { kind: 'prompt', spot: spot('me$ ') } as const;
const anySignals = fc.array(
  fc.constantFrom(
    ...['text', 'submit', 'erase', 'discard', 'escape', 'other'].map(key),
    ...[PROMPT, { kind: 'more' }, { kind: 'command' }],
  ),
);

function judge(signals, before: string, { argv = ['bash'], isEditing = true, isHooked = false } = {}) {
  const keyboard = { processes: [{ pid: 1, argv }], isKnownToEdit: false, isHooked };
  return obstacleOf(signals.reduce(reducePrompt, UNSEEN), { spot: spot(before), isEditing, hasHooks: true }, keyboard);
}

test('whatever came before, a program that is no shell is busy', () => {
  const programs = fc.constantFrom(['ssh', 'host'], ['python3'], ['vim'], ['bash', 'script']);
  fc.assert(fc.property(anySignals, programs, (signals, argv) => judge(signals, 'me$ ', { argv }) === 'busy'));
});

test('whatever came before, text after the prompt is an obstacle', () => {
  fc.assert(fc.property(anySignals, (signals) => judge([PROMPT, ...signals], 'me$ echo') !== undefined));
});

test('whatever came before, Enter and a new prompt clear the way', () => {
  fc.assert(fc.property(anySignals, (signals) => judge([...signals, key('submit'), PROMPT], 'me$ ') === undefined));
});

test.each([
  ['➜  src git:(main) ', { isEditing: true }, undefined],
  ['➜  src git:(main) ', { isEditing: true, isHooked: true }, 'busy'],
  ['host% ', { isEditing: false }, undefined],
  ['50% ', { isEditing: false }, 'busy'],
  ['Go on? [y/N] ', { isEditing: true }, 'busy'],
  ['for dquote> ', { isEditing: true }, 'draft'],
])('with no mark, %j with %j is %s', (before, options, obstacle) => {
  expect(judge([PROMPT, key('submit')], before, options)).toBe(obstacle);
});

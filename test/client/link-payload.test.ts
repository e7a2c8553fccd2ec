import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Translator } from '../../src/client/link/deepseek-plugin.ts';
import { PAYLOAD_BYTES, payloadOf } from '../../src/client/link/payload.ts';
import { parseHook } from '../../src/core/agents/hooks.ts';

const HEAD = '{"session_id":"s","hook_event_name":"PostToolUse","tool_response":';

test('a payload of any size or depth, cut anywhere, keeps its first fields and fits', () => {
  const large = fc.tuple(fc.json(), fc.constantFrom(1, 5000), fc.constantFrom(0, 200));
  fc.assert(
    fc.property(large, fc.nat(300_000), ([json, copies, depth], kept) => {
      const response = `${'['.repeat(depth)}[${Array(copies).fill(json).join()}]${']'.repeat(depth)}}`;
      const hook = payloadOf(HEAD + response.slice(0, kept));
      expect(hook).toMatchObject({ session_id: 's', hook_event_name: 'PostToolUse' });
      expect(Buffer.byteLength(JSON.stringify(hook))).toBeLessThanOrEqual(PAYLOAD_BYTES);
    }),
    { numRuns: 20 },
  );
});

test("DeepSeek Harness's questions, errors and interruptions mean what Claude Code's do", () => {
  const signalOf = (type: string, data: Record<string, unknown>) => {
    const [[hook_event_name, fields]] = new Translator().hooksFor(type, data);
    return parseHook({ hook_event_name, ...fields });
  };
  const question = JSON.stringify({ questions: [{ id: 'c', question: 'Which colour?' }] });
  expect(signalOf('tool/call', { name: 'ask_user_question', arguments: question })).toMatchObject({
    ask: { kind: 'question', text: 'Which colour?' },
  });
  const error = { status: 401, message: 'Wrong key' };
  expect(signalOf('turn/end', { reason: { kind: 'error', error } })).toMatchObject({
    error: 'Wrong key',
    cause: 'login',
  });
  expect(signalOf('turn/end', { reason: { kind: 'aborted' } })).toMatchObject({ interrupted: true });
});

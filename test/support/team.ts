import { expect } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** An agent card that the test itself plays: gives its `octo`. It pulls its messages, so nothing is typed at it. */
export async function puppet(box: Sandbox, name: string, ...flags: string[]) {
  await box.ok('new', 'agent', name, '--command', 'sleep 600', ...flags);
  const octo = await box.octoOf(name);
  expect((await octo(['inbox'])).code).toBe(0);
  return octo;
}

export type Octo = Awaited<ReturnType<typeof puppet>>;

/** Waits for a card's next messages, and takes them. */
export async function nextMail(octo: Octo) {
  const { code, stdout, stderr } = await octo(['inbox', '--wait', '--timeout', '20', '--json']);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout).map((mail) => ({ ...mail, message: [mail.header, mail.text, mail.footer].join('\n') }));
}

/** Waits until exactly one approval is open, and gives it. */
export async function theApproval(box: Sandbox) {
  await expect.poll(() => box.json('approvals')).toHaveLength(1);
  const [approval] = await box.json('approvals');
  return { ...approval, id: String(approval.id) };
}

/** Matches the result of a command that failed with this exit code and said this. */
export const failure = (code: number, said: string | RegExp) => ({
  code,
  stderr: typeof said === 'string' ? expect.stringContaining(said) : expect.stringMatching(said),
});

import { expect, test } from 'vitest';
import { isInteractiveShell, isShellCommand } from '../../../../src/core/terminal/shells/detect.ts';

test.each([
  'bash',
  ' /usr/bin/zsh -l\n',
  'bash --norc --noprofile -i',
  'bash --rcfile "my rc" -o vi',
  "fish -C 'echo hi; cd /'",
  'exec env A=1 dash',
  "'/my programs/bash-5.2'",
])('%j is just a shell', (command) => expect(isShellCommand(command)).toBe(true));

test.each([
  '',
  'claude',
  'bashful',
  'bash script.sh',
  'bash -- script.sh',
  'bash -lc make',
  'bash --version',
  'fish --command=ls',
  'make; exec bash',
  'bash\nbash',
  'bash <script',
  'bash | tee log',
  'bash "',
  'ssh host bash',
])('%j is more than a shell', (command) => expect(isShellCommand(command)).toBe(false));

test('a login shell is known by its arguments', () => {
  expect(isInteractiveShell(['-zsh'])).toBe(true);
  expect(isInteractiveShell(['/bin/sh', '/home/me/shell'])).toBe(false);
  expect(isInteractiveShell([])).toBe(false);
});

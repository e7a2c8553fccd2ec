// Any program is an agent: it takes its task with `octo inbox`, and ends it with `octo done`.
import { execFileSync } from 'node:child_process';
import { merged } from './rule.mjs';

for (;;) {
  const messages = JSON.parse(execFileSync('octo', ['inbox', '--wait', '--json'], { encoding: 'utf8' }));
  for (const { text } of messages.filter(({ kind }) => kind === 'request'))
    execFileSync('octo', ['done', '-'], { input: merged(text).join('\n') || 'none' });
}

// Setting Octopus up on a machine, and taking it off again. None of these needs a server.
import fs from 'node:fs';
import { Failure } from '../../core/failure.ts';
import { checkPurgeable, removeOwnFiles } from '../../core/removal.ts';
import { environmentOf } from '../call.ts';
import { defineLocalCommand, Exit } from '../command.ts';
import { COMPLETION_SCRIPTS, suggestions } from '../completion.ts';
import { columns } from '../output.ts';
import { choice, flag, many, value } from '../params.ts';

const MARKS = { ok: 'ok', note: 'note', fail: 'FAIL' };

const doctor = defineLocalCommand({
  name: 'doctor',
  summary: 'Check every outside program and setting, and say how to get what is missing',
  details: 'The exit code is 1 if Octopus cannot work as things are. With `--json`: `[{name, status, found, remedy}]`.',
  callers: 'user',
  async local(_, { home, call, json }) {
    const env = environmentOf(call);
    const checks = await (await import('../../core/doctor.ts')).runChecks(home, env, call.cwd);
    checks.push(...(await import('../../portals/checks.ts')).portalChecks(home, env));
    checks.push(...(await (await import('../link/status.ts')).linkChecks(home, env, call.cwd)));
    const rows = checks.flatMap(({ name, status, found, remedy }) => [
      [MARKS[status], name, found],
      ...(remedy ? [['', '', `→ ${remedy}`]] : []),
    ]);
    if (!json) await call.out(`${columns(rows)}\n`);
    return new Exit(Number(checks.some(({ status }) => status === 'fail')), undefined, checks);
  },
});

const completion = defineLocalCommand({
  name: 'completion',
  summary: 'Print the script that completes commands, options and card names',
  details:
    'In ~/.bashrc: `eval "$(octopus completion bash)"`. In ~/.zshrc, after compinit: `eval "$(octopus completion zsh)"`. ' +
    'In config.fish: `octopus completion fish | source`.',
  callers: 'user',
  args: { shell: choice(['bash', 'zsh', 'fish']) },
  local: ({ shell }) => ({ script: COMPLETION_SCRIPTS[shell] }),
  print: ({ script }) => script,
});

const complete = defineLocalCommand({
  name: 'complete',
  summary: 'What the last of these words could be',
  callers: 'user',
  isHidden: true,
  args: { words: many(value('WORD', (given) => given)) },
  local: ({ words }, { table, running }) => suggestions(table, words, running),
  print: (words) => words.join('\n'),
});

const uninstall = defineLocalCommand({
  name: 'uninstall',
  summary:
    "Stop the server, and remove Octopus's commands, and its skills, hooks and MCP entries from the agents' folders",
  details: 'A skill that you edited stays. Afterwards, remove the package itself with npm.',
  callers: 'user',
  options: { purge: flag('Also delete the workspaces, notes, drawings, sign-ins, settings and agent definitions') },
  async local({ purge }, { home, call, running }) {
    const env = environmentOf(call);
    if (purge) checkPurgeable(home);
    const link = await (await import('../link/install/installation.ts')).uninstallEverywhere(home, env, call.cwd);
    if (link.problems.length > 0)
      throw new Failure('failed', `${link.problems.join('\n')}\nCorrect that, and try again.`);
    await running?.server.stop();
    const removed = await (await import('../../core/agents/uninstall.ts')).removeSkills(home, env);
    removeOwnFiles(home, purge);
    return { removed, edited: link.edited, kept: fs.existsSync(home.root) ? home.root : null };
  },
  print: ({ removed, edited, kept }) =>
    [
      ...removed.map((folder) => `Removed ${folder}`),
      ...edited.map((file) => `Removed Octopus from ${file}`),
      kept && `Your data stays in ${kept}.`,
      'To remove the program too: npm uninstall -g octopus-mux',
    ]
      .filter(Boolean)
      .join('\n'),
});

export const setupCommands = [doctor, completion, complete, uninstall];

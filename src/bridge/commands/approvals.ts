// The user's say over what agents run.
import { LOCKS } from '../../core/canvas/model.ts';
import { Failure } from '../../core/failure.ts';
import { approvalText } from '../../core/operations/job.ts';
import { setLock } from '../../core/operations/locks.ts';
import { quoted, withControlsVisible } from '../../core/text.ts';
import { defineCommand } from '../command.ts';
import { choice, flag, many, optional, value, wholeNumber } from '../params.ts';
import { shell } from './shells.ts';

const lock = defineCommand({
  name: 'lock',
  summary: "Set a shell's lock on agents' commands",
  details:
    'It covers `run`, `keys` and both ends of `copy`. Setting it withdraws the standing approvals on that shell.',
  callers: 'user',
  args: { shell, lock: choice(LOCKS) },
  async run({ shell, lock }, { canvas }) {
    await setLock(canvas, shell.id, lock);
    return { card: shell.name, lock };
  },
  print: ({ card, lock }) => `The lock of ${quoted(card)} is now ${lock}.`,
});

const approvals = defineCommand({
  name: 'approvals',
  summary: 'What agents are waiting for you to allow, in every workspace',
  details: 'With `--json`: `[{id, card, target, text}]`.',
  callers: 'user',
  run: (_, { jobs, canvas }) =>
    jobs.approvals().map((job) => ({
      id: job.id,
      card: canvas.card(job.caller ?? '')?.name ?? '',
      workspace: canvas.workspace(job.workspace)?.name,
      target: [...new Set(job.needs.map(({ target }) => target))].join(', '),
      reason: [...new Set(job.needs.map(({ reason }) => reason))].join('; '),
      text: approvalText(job),
    })),
  print(all) {
    const entries = all.map(({ id, card, reason, text }) => {
      // The bar keeps a line of the command from passing for another entry.
      return `${id}  ${quoted(card)}: ${reason}\n${withControlsVisible(text).replace(/^/gm, '    │ ')}`;
    });
    return all.length > 0
      ? `${entries.join('\n')}\nAnswer with "octopus approve ID" or "octopus deny ID".`
      : 'Nothing is waiting.';
  },
});

const approve = defineCommand({
  name: 'approve',
  summary: 'Allow what an agent asked for, once',
  callers: 'user',
  args: { id: wholeNumber('ID') },
  options: {
    always: flag('Also allow this exact command from this agent from now on'),
    for: optional(choice(['15m']), 'Also allow anything from this agent in this shell for 15 minutes'),
    free: flag("Also set the shell's lock to Free"),
  },
  async run({ id, always, for: period, free }, { jobs }) {
    const scopes = ([always && 'always', period, free && 'free'] as const).filter((scope) => !!scope);
    if (scopes.length > 1) throw new Failure('usage', 'Give only one of --always, --for and --free.');
    await jobs.approve(id, scopes[0] || 'once');
    return { id, approved: true };
  },
  print: ({ id }) => `Approved ${id}.`,
});

const deny = defineCommand({
  name: 'deny',
  summary: 'Refuse what an agent asked for, with a reason for it if you like',
  callers: 'user',
  args: { id: wholeNumber('ID'), reason: many(value('REASON', (given) => given)) },
  async run({ id, reason }, { jobs }) {
    await jobs.deny(id, reason.join(' ').trim());
    return { id, approved: false };
  },
  print: ({ id }) => `Denied ${id}.`,
});

export const approvalCommands = [lock, approvals, approve, deny];

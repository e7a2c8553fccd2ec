// The user's say over what agents run.
import { LOCKS } from '../../core/canvas/model.ts';
import type { CloudCard } from '../../core/cloud.ts';
import { Failure } from '../../core/failure.ts';
import { approvalText } from '../../core/operations/job.ts';
import { setLock } from '../../core/operations/locks.ts';
import { clockTime, quoted, withControlsVisible } from '../../core/text.ts';
import { isWhatsApp, type WhatsAppCard } from '../../core/whatsapp.ts';
import { defineCommand } from '../command.ts';
import { choice, flag, many, optional, value, wholeNumber } from '../params.ts';
import { shellNamed } from './shells.ts';

const UNLOCK_MS = { usual: 15 * 60_000, longest: 24 * 3_600_000 };

const period = value('TIME', (given, where) => {
  const [, count, unit = ''] = /^(\d+)([smh])$/i.exec(given) ?? [];
  const ms = Number(count) * 1000 * 60 ** 'smh'.indexOf(unit.toLowerCase());
  if (ms > 0 && ms <= UNLOCK_MS.longest) return ms;
  throw new Failure('usage', `${where} must be like 90s, 15m or 2h, and at most 24h, not "${given}".`);
});

const lockable = {
  ...value('NAME', (name, _, sources) => {
    const found = sources.card(name);
    return found.kind === 'cloud' || isWhatsApp(found) ? found : shellNamed(name, sources);
  }),
  suggests: { kinds: ['shell', 'cloud', 'portal'] as const },
};

const lock = defineCommand({
  name: 'lock',
  summary: 'Set the lock of a shell, a cloud account or a WhatsApp portal on what agents do',
  details:
    'A shell is `free`, `ask` or `blocked`. That covers `run`, `keys` and both ends of `copy`, and setting it withdraws ' +
    'the standing approvals on that shell. A cloud account is `ask`, `read` (Free reading) or, for a time, `free` (Unlocked). ' +
    "A WhatsApp portal's lock is on sending, and is `free`, `ask` or `blocked`.",
  callers: 'user',
  args: { target: lockable, lock: choice([...LOCKS, 'read']) },
  options: { for: optional(period, 'How long a cloud account stays unlocked (default 15m)') },
  async run({ target, lock, for: ms }, { canvas }) {
    if (ms && (target.kind !== 'cloud' || lock !== 'free'))
      throw new Failure('usage', '--for goes only with "free", on a cloud account.');
    if (target.kind !== 'cloud') {
      if (lock === 'read')
        throw new Failure('usage', `The lock of ${quoted(target.name)} is one of ${LOCKS.join(', ')}.`);
      if (target.kind === 'portal') await canvas.changeCard<WhatsAppCard>(target.id, { sendLock: lock });
      else await setLock(canvas, target.id, lock);
      return { card: target.name, lock };
    }
    if (lock === 'blocked')
      throw new Failure('usage', "A cloud account's lock is ask, read or free. To block an agent, cut its cable.");
    const unlockedUntil = lock === 'free' ? Date.now() + (ms ?? UNLOCK_MS.usual) : undefined;
    await canvas.changeCard<CloudCard>(target.id, { unlockedUntil, ...(lock !== 'free' && { standingLock: lock }) });
    return { card: target.name, lock, until: unlockedUntil && new Date(unlockedUntil).toISOString() };
  },
  print: ({ card, lock, until }) =>
    `The lock of ${quoted(card)} is now ${lock}${until ? `, until ${clockTime(until)}` : ''}.`,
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

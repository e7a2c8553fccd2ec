import type { CloudCard } from '../../../core/cloud.ts';
import { Failure } from '../../../core/failure.ts';
import { LOCAL, type Environment } from '../../../core/machines/machine.ts';
import type { Need } from '../../../core/operations/job.ts';
import { quoted, shellWord } from '../../../core/text.ts';
import type { CloudAccounts } from '../../../portals/gcloud/accounts.ts';
import { projectsNamed, readCommandLine, valueOf, type CommandLine } from '../../../portals/gcloud/command-line.ts';
import { fileUses } from '../../../portals/gcloud/local-files.ts';
import { verdictOn, type Effect } from '../../../portals/gcloud/verdict.ts';
import { defineCommand, type Context } from '../../command.ts';
import { cardOrOnly, many, optional, seconds, value, type Param } from '../../params.ts';
import { fileNeeds } from './file-needs.ts';

const WAIT_MS = 110_000;
const MOST_CHARACTERS = 100_000;
const MOST_ARGUMENTS = 1000;

/** What the user is asked, and the least lock on which it passes. */
const ASKED: Record<Effect, [doing: string, passesOn?: 'read' | 'free']> = {
  read: ['read', 'read'],
  change: ['make a change', 'free'],
  unknown: ['run an unknown command'],
  delete: ['delete'],
  iam: ['change access'],
  secret: ['handle a credential'],
};

export const account = cardOrOnly('ACCOUNT', ['cloud']);

const wait = optional(seconds, `How long to wait (default ${WAIT_MS / 1000})`);
const timeout: Param<number> = { ...wait, read: (...given) => wait.read(...given) ?? WAIT_MS };

const words = many(
  value('ARGS', (given) => given),
  { atLeast: 1 },
);
const args: Param<string[]> = {
  ...words,
  read(given, where, sources) {
    if (given.length > MOST_ARGUMENTS || given.join(' ').length > MOST_CHARACTERS)
      throw new Failure('usage', `${where} can be at most ${MOST_ARGUMENTS} words and ${MOST_CHARACTERS} characters.`);
    return words.read(given[0] === 'gcloud' ? given.slice(1) : given, where, sources);
  },
};

const asTyped = (given: readonly string[]) => `gcloud ${given.map(shellWord).join(' ')}`;

function projectText(card: CloudCard, line: CommandLine): string | undefined {
  const project = valueOf(line, '--project') ?? card.project;
  const others = projectsNamed(line).filter((one) => one !== project);
  if (others.length === 0) return project && `in the project ${project}`;
  return `naming the project ${others.join(' and ')}${project ? ` (the default is ${project})` : ''}`;
}

function accountNeed(
  card: CloudCard,
  given: readonly string[],
  line: CommandLine,
  env: Environment,
  finalRefusal: string,
): Need {
  const { effect, because } = verdictOn(line, env);
  if (effect === 'refused') throw new Failure('refused', `${because} ${finalRefusal}`);
  if (!card.account)
    throw new Failure('failed', `${quoted(card.name)} is not signed in. Ask the user to sign in on its card.`);
  const [doing, passesOn] = ASKED[effect];
  return {
    target: card.name,
    reason: `Asked to ${doing} on ${quoted(card.name)}`,
    text: asTyped(given),
    about: [`As ${card.account}`, projectText(card, line), because && `asked because of: ${because}`]
      .filter(Boolean)
      .join(', '),
    account: { card: card.id, passesOn },
  };
}

export function gcloudCommand(accounts: () => CloudAccounts) {
  type Input = { account: CloudCard; args: string[] };
  const lineOf = async ({ account, args }: Input) => readCommandLine(args, await accounts().tree(account));
  const dirOf = ({ account }: Input, { caller, call }: Context) =>
    (caller?.machine ?? LOCAL) === LOCAL ? call.cwd : accounts().emptyFolder(account);

  return defineCommand({
    name: 'gcloud',
    summary: 'Run gcloud as a cloud account card, print its output and exit with its code',
    details:
      "The card's lock decides what asks the user. Deleting, changing access, credentials and unknown commands always " +
      'ask. When the time runs out the exit code is 124: a reading is ended, and anything else goes on, and its outcome ' +
      'comes as a message. With `--json`: `{outcome, exitCode, output, errors}`.',
    callers: 'anyone',
    args: { account, args },
    restAfterDashes: true,
    options: { timeout },
    async needs(input, context) {
      const line = await lineOf(input);
      const { finalRefusal } = context.settings.phrases(context.workspace);
      const where = { dir: dirOf(input, context), env: accounts().environment(input.account) };
      const need = accountNeed(input.account, input.args, line, where.env, finalRefusal);
      const files = await fileNeeds(fileUses(line), where, context);
      // So that the command is shown with them, even where the lock lets it pass.
      return [need, ...files.map((file) => ({ ...file, about: need.text }))];
    },
    job: {
      describe: async (input) => ({
        summary: `On ${quoted(input.account.name)}: ${asTyped(input.args)}`,
        endsWithCall: verdictOn(await lineOf(input)).effect === 'read',
      }),
      execute: async (input, context, execution) =>
        accounts().run(input.account, (await lineOf(input)).args, dirOf(input, context), execution),
    },
  });
}

import { projectNamed } from '../../../core/cloud.ts';
import { Failure } from '../../../core/failure.ts';
import { quoted, shellWord } from '../../../core/text.ts';
import type { CloudAccounts } from '../../../portals/gcloud/accounts.ts';
import { pathOf } from '../../caller-files.ts';
import { defineCommand } from '../../command.ts';
import { optional, value, word } from '../../params.ts';
import { makeCard, newName, printMade } from '../new.ts';
import { account, gcloudCommand } from './gcloud.ts';

const project = value('PROJECT', projectNamed);

const code = value('CODE', (given) => {
  if (/^[!-~]{1,2000}$/.test(given.trim())) return given.trim();
  throw new Failure('usage', 'The code is one word. Copy it again from the page that the link led to.');
});

export const cloudCommands = (accounts: () => CloudAccounts) => [
  defineCommand({
    name: 'new gcloud',
    summary: 'A Google Cloud account card, through which cabled agents run gcloud',
    callers: 'user',
    makesWorkspace: true,
    args: { name: newName('NAME') },
    options: { project: optional(project, 'The project of its commands') },
    async run({ name, project }, context) {
      accounts().program();
      const made = await makeCard({ kind: 'cloud', name, project, standingLock: 'ask' }, context);
      return { ...made, notes: [`Sign in on its card, or with: octopus cloud login ${shellWord(made.name)}`] };
    },
    print: printMade,
  }),
  defineCommand({
    name: 'cloud login',
    summary: 'Sign a cloud account card in: first for the link, then again with the code that it gives',
    details: 'Your own gcloud is left as it is. The link opens in a browser on any machine.',
    callers: 'user',
    args: { account },
    options: {
      code: optional(code, 'The code from the page'),
      'key-file': optional(word('FILE'), "Instead, use a service account's key or a federation's credential file"),
    },
    async run({ account, code, 'key-file': typed }, context) {
      if (code && typed) throw new Failure('usage', 'Give --code or --key-file, not both.');
      const card = account.name;
      if (typed) return { card, account: await accounts().useKey(account, pathOf({ typed }, context)) };
      if (code) return { card, account: await accounts().finishSignIn(account, code) };
      return { card, link: await accounts().beginSignIn(account) };
    },
    print: ({ card, account, link }) =>
      link
        ? `Open this in a browser:\n\n${link}\n\nThen, within 10 minutes: octopus cloud login ${shellWord(card)} --code CODE`
        : `${quoted(card)} is signed in as ${account}.`,
  }),
  defineCommand({
    name: 'cloud logout',
    summary: "Delete a cloud account card's credentials and gcloud configuration",
    callers: 'user',
    args: { account },
    async run({ account }) {
      await accounts().signOut(account);
      return { card: account.name };
    },
    print: ({ card }) => `${quoted(card)} is signed out.`,
  }),
  defineCommand({
    name: 'cloud project',
    summary: "Set the project of a cloud account card's commands",
    callers: 'user',
    args: { account, project },
    async run({ account, project }) {
      await accounts().setProject(account, project);
      return { card: account.name, project };
    },
    print: ({ card, project }) => `The project of ${quoted(card)} is now ${project}.`,
  }),
  gcloudCommand(accounts),
];

// Help and the reference page, both made from the command table.
import type { Card } from '../core/canvas/model.ts';
import { didYouMean } from '../core/canvas/names.ts';
import { Failure } from '../core/failure.ts';
import { mayCall } from './access.ts';
import type { Callers, Command } from './command.ts';
import { columns } from './output.ts';
import { optionsOf } from './parse.ts';
import { isOpenTo } from './session-rules.ts';

const RULES = `A target is a card's name or its #id (in quotes, since a shell takes # for a comment).
Where a card's name may be left out, a first argument that names such a card is it; --card NAME settles doubt.
A missing text, or -, is read from standard input. After a lone --, everything is text.
--json prints data as JSON.
Exit codes: 0 done; 1 failed; 2 usage; 124 timed out; 125 no bridge; 126 refused.`;

const SECTIONS: Record<Callers, string> = {
  card: 'For every card',
  anyone: 'For every card',
  maestro: 'For a Maestro',
  'maestro-card': 'For a Maestro',
  user: 'For the user',
};

const WHO: Record<Callers, string> = {
  anyone: 'any card, or the user',
  card: 'any card; the user through `octopus as`',
  maestro: 'a Maestro, or the user',
  'maestro-card': 'a Maestro; the user through `octopus as`',
  user: 'the user',
};

const WIDTH = 100;
const wrap = (text: string) => text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH}}) `, 'g'), '$1\n');

function shortUsage({ name, args = {}, restAfterDashes }: Command, options: readonly string[] = []): string {
  const labels = Object.values(args).map(({ label, isOptional }) => (isOptional ? `[${label}]` : label));
  const rest = restAfterDashes ? ['--', ...labels.splice(-1)] : [];
  return [name, ...labels, ...options, ...rest].join(' ');
}

function optionRows(command: Command): { spelled: string; about: string; isOptional: boolean }[] {
  return Object.entries(optionsOf(command)).flatMap(([name, { label, about, isOptional }]) =>
    about ? { spelled: `--${name} ${label}`.trim(), about, isOptional } : [],
  );
}

function usage(command: Command, program: string): string {
  const options = optionRows(command).map(({ spelled, isOptional }) => (isOptional ? `[${spelled}]` : spelled));
  return `${program} ${shortUsage(command, options)}`;
}

function commandHelp(command: Command, program: string): string {
  const options = optionRows(command).map(({ spelled, about }) => [spelled, about]);
  return [usage(command, program), wrap(`${command.summary}.`), wrap(command.details ?? ''), columns(options, '  ')]
    .filter(Boolean)
    .join('\n\n');
}

export function helpText(
  table: readonly Command[],
  { program, caller, topic }: { program: string; caller: Card | null; topic?: string },
): string {
  const listed = table.filter(({ name, isHidden }) => !isHidden && isOpenTo(name, caller));
  if (topic) {
    const found = listed.filter(({ name }) => name === topic || name.startsWith(`${topic} `));
    if (found.length > 0) return found.map((command) => commandHelp(command, program)).join('\n\n\n');
    const near = didYouMean(
      topic,
      listed.map(({ name }) => name),
    );
    throw new Failure('usage', `"${topic}" is not a command.${near} "${program} help" lists them.`);
  }
  const titles = caller ? ['For every card', 'For a Maestro'] : ['For the user', 'For a Maestro', 'For every card'];
  const sections = titles.flatMap((title) => {
    const commands = listed.filter(({ callers }) => SECTIONS[callers] === title);
    if (commands.length === 0) return [];
    const note = caller && !commands.some((command) => mayCall(command, caller)) ? ' (you are not one)' : '';
    return `${title}${note}:\n${columns(
      commands.map((command) => [shortUsage(command), command.summary]),
      '  ',
    )}`;
  });
  const intro = caller
    ? 'octo reaches the cards that are cabled to you. Start with "octo list".'
    : 'Octopus is a terminal multiplexer for teams of coding agents. "octopus" alone opens the screen.\n' +
      "The user may run a card's commands too. -w NAME picks a workspace other than the present folder's.";
  return [intro, ...sections, `"${program} help COMMAND" gives a command's options and details.\n${RULES}`].join(
    '\n\n',
  );
}

export function referencePage(table: readonly Command[]): string {
  const entry = (command: Command) =>
    [
      `### ${command.name}`,
      `\`\`\`\n${usage(command, command.callers === 'user' ? 'octopus' : 'octo')}\n\`\`\``,
      `${command.summary}. Called by ${WHO[command.callers]}.`,
      command.details,
      optionRows(command)
        .map(({ spelled, about }) => `- \`${spelled}\`: ${about}`)
        .join('\n'),
    ].filter(Boolean);
  const sections = [...new Set(Object.values(SECTIONS))].flatMap((title) => [
    `## ${title}`,
    ...table.filter(({ isHidden, callers }) => !isHidden && SECTIONS[callers] === title).flatMap(entry),
  ]);
  const intro =
    'Made from the command table by `npm run docs`. Every `octo` command is also an `octopus` command, with the user as ' +
    "the caller. `octopus` works on the present folder's workspace, or on the one that `-w NAME` picks.";
  const rules = RULES.replace(/^/gm, '- ');
  return `${['# Command reference', intro, rules, ...sections].join('\n\n')}\n`;
}

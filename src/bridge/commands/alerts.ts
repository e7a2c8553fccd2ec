// What calls the user, and the user's answers.
import type { Answer, Question } from '../../core/agents/prompt.ts';
import { diagnose, diagnosisText } from '../../core/alerts/diagnostics.ts';
import { gistOf } from '../../core/alerts/endings.ts';
import { alertData, placeData } from '../../core/alerts/hook.ts';
import { postNotice } from '../../core/alerts/notices.ts';
import { promptId } from '../../core/alerts/questions.ts';
import { Failure } from '../../core/failure.ts';
import { clockTime, counted, oneLine, quoted, shellWord } from '../../core/text.ts';
import { originOf } from '../access.ts';
import { whereToAnswer } from '../../core/sessions/session.ts';
import { defineCommand } from '../command.ts';
import { columns } from '../output.ts';
import { card, flag, many, optional, text, value, word } from '../params.ts';

/** A script that notifies in a loop rings no more often than this. */
const MERGE_MS = 3000;
const GIST_LENGTH = 80;
const MARKS = { amber: '▲', green: '✓' };

const notify = defineCommand({
  name: 'notify',
  summary: 'Call the user to your card, with a text',
  details: 'The alert is green, or amber with `--needs-you`. The end of a turn alerts by itself.',
  callers: 'anyone',
  args: { words: text('TEXT') },
  options: { 'needs-you': flag('You cannot go on without them') },
  run({ words, 'needs-you': needsUser }, { alerts, cards, caller, call }) {
    const from = caller ?? originOf(cards, call.secret);
    if (!from) throw new Failure('usage', '"notify" needs a calling card. Use: octopus as NAME notify …');
    postNotice(alerts, from.id, { color: needsUser ? 'amber' : 'green', text: words }, MERGE_MS);
    return { card: from.name };
  },
  print: () => '',
});

const list = defineCommand({
  name: 'alerts',
  summary: 'What needs you, in every workspace, longest wait first',
  details:
    'With `--json`: `[{id, card, cardId, workspace, kind, color, reason, text, since, seen, choices, questions}]`. A ' +
    'question that was seen stays, with `seen` true, until it is answered. Each choice has the `args` of an `octopus` command.',
  callers: 'user',
  run: (_, { alerts, canvas }) =>
    alerts.needsYou().map((alert) => ({
      ...alertData(alert, canvas),
      seen: !alerts.list().includes(alert),
      choices: [
        ...(alert.form ? [{ label: 'Answer', args: [...alert.form.args, '--answer'] }] : []),
        ...alert.choices.map(({ label, args }) => ({ label, args })),
      ],
      questions: alert.form?.questions,
    })),
  print(all) {
    const entries = all.map(({ card, workspace, color, reason, text, seen, choices, questions = [] }) => {
      const asked = questions.map(
        ({ text, options }, at) => `${at + 1}. ${text} (${options.map(({ label }) => label).join(' | ')})`,
      );
      const hint = (args: readonly string[]) =>
        args
          .filter((arg) => arg !== '--')
          .map(shellWord)
          .join(' ');
      return [
        `${MARKS[color]} ${quoted(card)} in ${quoted(workspace)}: ${reason}${seen ? ' (seen)' : ''}`,
        // The bar keeps a line of the text from passing for another entry.
        ...(asked.length > 0 ? asked : text ? [text] : []).map((lines) => lines.replace(/^/gm, '    │ ')),
        ...choices.map(
          ({ label, args }) => `    ${label}: octopus ${hint(args)}${args.at(-1) === '--answer' ? ' N=TEXT' : ''}`,
        ),
      ].join('\n');
    });
    return entries.join('\n') || 'Nothing needs you.';
  },
});

const now = defineCommand({
  name: 'now',
  summary: 'Who needs you and who is working, in every workspace, a line each',
  details:
    'With `--json`: `{needsYou: [{card, workspace, color, reason, text, since}], running: [{card, workspace, doing, ' +
    'since}]}`. `octopus alerts` shows the whole texts, and how to answer.',
  callers: 'user',
  run: (_, { alerts, canvas }) => ({
    needsYou: alerts.needsYou().map((alert) => alertData(alert, canvas)),
    running: alerts.running().map(({ card, activity, since }) => ({
      ...placeData(card, canvas),
      doing: activity,
      since: new Date(since).toISOString(),
    })),
  }),
  print({ needsYou, running }) {
    const row = (
      mark: string,
      { workspace, card, since }: (typeof running | typeof needsYou)[number],
      what: string,
    ) => [`${mark} ${workspace}`, card, `since ${clockTime(since)}`, what];
    const rows = [
      ...needsYou.map((one) =>
        row(MARKS[one.color], one, [one.reason, oneLine(gistOf(one)).slice(0, GIST_LENGTH)].filter(Boolean).join(': ')),
      ),
      ...running.map((one) => row('●', one, one.doing)),
    ];
    return columns(rows) || 'Nothing needs you, and no agent is working.';
  },
});

const seen = defineCommand({
  name: 'seen',
  summary: "Mark cards' alerts as seen; with no name, all of them",
  callers: 'user',
  args: { targets: many(card('NAME')) },
  run({ targets }, { alerts }) {
    const before = alerts.list().length;
    if (targets.length === 0) alerts.seeAll();
    for (const { id } of targets) alerts.see(id);
    return { seen: before - alerts.list().length };
  },
  print: ({ seen }) => `Marked ${counted(seen, 'alert')} as seen.`,
});

const part = value('N=TEXT', (given, where) => {
  const [, number, words] = /^([1-9]\d{0,2})=(.*)$/s.exec(given) ?? [];
  if (!words?.trim()) throw new Failure('usage', `${where} takes a question's number and the answer, as in 1=Blue.`);
  return { number: Number(number), words };
});

function answersTo(questions: readonly Question[], parts: readonly { number: number; words: string }[]): Answer {
  if (questions.length === 0) throw new Failure('usage', 'That prompt is not a question. Give --allow or --deny.');
  const stray = parts.find(({ number }) => number > questions.length);
  if (stray) throw new Failure('usage', `There is no question ${stray.number}: it asks ${questions.length}.`);
  // Labels are shown on one line, and are given back to the agent as it wrote them.
  const asAsked = ({ options }: Question, words: string) =>
    (options.find(({ label }) => label === words) ?? options.find(({ label }) => oneLine(label) === words))?.label ??
    words;
  const answers = questions.map((question, at) =>
    parts.filter(({ number }) => number === at + 1).map(({ words }) => asAsked(question, words)),
  );
  return { kind: 'answers', answers };
}

const answer = defineCommand({
  name: 'answer',
  summary: "Answer an agent's permission, plan or question without opening its card",
  details: '`octopus alerts` shows what is asked. For what Octopus itself asks, there are `approve` and `deny`.',
  callers: 'user',
  args: { target: card('NAME', ['agent', 'shell', 'session']), reason: many(value('REASON', (given) => given)) },
  options: {
    allow: flag('Allow it once, or approve the plan'),
    always: flag("Allow the same again: for a chat's session, or as far as a binding's approval scope reaches"),
    deny: flag('Refuse, with a REASON for the agent if you like'),
    answer: many(part, { about: "For question N, an option's label or your own words (repeatable)" }),
    prompt: optional(word('ID'), "The alert's id: the answer is dropped if the card now asks something else"),
  },
  async run({ target, reason, allow, always, deny, answer: parts, prompt: id }, { cards }) {
    if (target.kind === 'session') throw new Failure('failed', `It runs outside Octopus. ${whereToAnswer(target)}`);
    if ([allow || always, deny, parts.length > 0].filter(Boolean).length !== 1)
      throw new Failure('usage', 'Give one of --allow, --deny and --answer.');
    if (reason.length > 0 && !deny)
      throw new Failure('usage', 'Only --deny takes a REASON. Quote an answer that has spaces.');
    const agent = cards.program(target.id)?.agent;
    const prompt = agent?.prompt;
    const name = quoted(target.name);
    if (id !== undefined && !(prompt && id === promptId(agent, prompt)))
      throw new Failure(
        'failed',
        `That prompt of ${name} has been answered or has changed, so the answer was dropped.`,
      );
    if (!prompt) throw new Failure('failed', `${name} is not asking anything. "octopus alerts" shows who is.`);
    if (!prompt.isAnswerable || !agent.answer)
      throw new Failure('failed', `This can only be answered in the card. Open ${name}.`);
    if (always) {
      const standing = cards.alwaysFor(target.id);
      if (!standing)
        throw new Failure('usage', "--always is for a permission that a chat or a binding's agent asks. Use --allow.");
      await standing.give();
      return { card: target.name, answered: true };
    }
    const refusal: Answer = { kind: 'deny', reason: reason.join(' ').trim() || undefined };
    await agent.answer(
      prompt.id,
      allow ? { kind: 'allow' } : deny ? refusal : answersTo(prompt.questions ?? [], parts),
    );
    return { card: target.name, answered: true };
  },
  print: ({ card }) => `Answered ${quoted(card)}.`,
});

const diagnostics = defineCommand({
  name: 'diagnostics',
  summary: "Why a card is in its state: its signals, the judge's verdicts, its alerts, and what was not delivered",
  details:
    "It holds no secret, nothing that was typed and none of the agent's words, so it can go into a bug report. With " +
    '`--json`: `{card, program, session, state, timeline, verdicts, alerts, undelivered, …}`.',
  callers: 'user',
  args: { target: card('NAME', ['agent', 'shell', 'session']) },
  run: ({ target }, context) => diagnose(target, context),
  print: diagnosisText,
});

export const alertCommands = [notify, now, list, seen, answer, diagnostics];

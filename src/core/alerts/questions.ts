// The alerts that stand until they are answered. Each is derived from a state or a record.
import { randomBytes } from 'node:crypto';
import type { Agent } from '../agents/agent.ts';
import type { Always, Prompt, Question } from '../agents/prompt.ts';
import type { Canvas } from '../canvas/canvas.ts';
import { isTerminalCard } from '../canvas/model.ts';
import type { Cards } from '../cards/cards.ts';
import { presentDir } from '../cards/presence.ts';
import { approvalText, type Job } from '../operations/job.ts';
import type { Jobs } from '../operations/jobs.ts';
import { messageText, type Outbox } from '../operations/outbox.ts';
import type { Ledger } from '../runs/ledger.ts';
import { whereToAnswer } from '../sessions/session.ts';
import { oneLine, quoted, withControlsVisible } from '../text.ts';
import type { Alert, Choice } from './alert.ts';

const PREVIEW_CHARACTERS = 500;
/** In their terminals, Claude Code and Codex report no more than this. */
const BARE_TRUST = /^trust this folder\??$/i;
const WHY_NOT = 'A reason for the agent (optional)';

export interface QuestionSources {
  readonly canvas: Canvas;
  readonly cards: Cards;
  readonly jobs: Jobs;
  readonly outbox: Outbox;
  readonly ledger: Ledger;
}

const marks = new WeakMap<Agent, string>();

/** Unlike the prompt's own id, this is not repeated by the card's next agent. */
export function promptId(agent: Agent, prompt: Prompt): string {
  if (!marks.has(agent)) marks.set(agent, randomBytes(3).toString('hex'));
  return `${marks.get(agent)}.${prompt.id}`;
}

/** The list is made again at every change, and a hundred commands of a megabyte may wait in it. */
const texts = new WeakMap<Job, string>();

function approvalAlert(job: Job): Alert {
  if (!texts.has(job)) texts.set(job, withControlsVisible(approvalText(job)));
  const approve = ['approve', String(job.id)];
  const standing = [
    { key: 'a', label: 'Always this command', args: [...approve, '--always'] },
    { key: 't', label: 'Anything for 15 minutes', args: [...approve, '--for', '15m'] },
    { key: 'f', label: 'Set Free', args: [...approve, '--free'] },
  ];
  const lock = ['lock', `#${job.needs[0]?.account?.card}`];
  const passesOn = job.needs.map(({ account }) => account?.passesOn);
  const unlocking = [
    ...(passesOn.includes('free') ? [] : [{ key: 'r', label: 'Set Free reading', args: [...lock, 'read'] }]),
    { key: 't', label: 'Unlock for 15 minutes', args: [...lock, 'free', '--for', '15m'] },
  ];
  return {
    id: `approval ${job.id} ${job.needs.map(({ target }) => target).join()}`,
    kind: 'approval',
    card: job.caller ?? '',
    color: 'amber',
    reason: oneLine([...new Set(job.needs.map(({ reason }) => reason))].join('; ')),
    text: texts.get(job)!,
    since: job.createdAt,
    choices: [
      { key: 'y', label: 'Yes, once', args: approve },
      ...(job.needs.some(({ lock }) => lock) ? standing : []),
      ...(passesOn.every(Boolean) ? unlocking : []),
      { key: 'n', label: 'No', args: ['deny', String(job.id), '--'], prompt: WHY_NOT },
    ],
  };
}

const shown = (question: Question): Question => ({
  ...question,
  text: withControlsVisible(question.text),
  options: question.options.map(({ label, about }) => ({ label: oneLine(label), about: about && oneLine(about) })),
});

export const reasonFor = (prompt?: Prompt): string =>
  prompt?.kind === 'permission' ? 'Asked for permission' : 'Asked';

function promptAlert(card: string, agent: Agent, dir: string, always?: Always): Alert {
  const { prompt } = agent;
  const text = prompt?.text ?? agent.waitingFor ?? '';
  const id = promptId(agent, prompt ?? { id: '', kind: 'dialog', text: '', isAnswerable: false });
  const args = ['answer', `#${card}`, `--prompt=${id}`];
  const isAllowable = prompt?.kind !== 'question';
  const allow: Choice = { key: 'y', label: prompt?.kind === 'plan' ? 'Approve' : 'Yes', args: [...args, '--allow'] };
  const standing = always ? [{ key: 'a', label: always.label, args: [...args, '--always'] }] : [];
  const deny: Choice = {
    key: 'n',
    label: isAllowable ? 'No' : 'Decline',
    args: [...args, '--deny', '--'],
    prompt: WHY_NOT,
  };
  return {
    id,
    kind: 'prompt',
    card,
    color: 'amber',
    reason: reasonFor(prompt),
    text: withControlsVisible(BARE_TRUST.test(text) ? `Trust this folder?\n${dir}` : text),
    since: Date.now(),
    choices: !prompt?.isAnswerable ? [] : isAllowable ? [allow, ...standing, deny] : [deny],
    ...(prompt?.isAnswerable && prompt.questions && { form: { questions: prompt.questions.map(shown), args } }),
  };
}

function prompts({ canvas, cards }: QuestionSources): Alert[] {
  return canvas.cards.filter(isTerminalCard).flatMap((card) => {
    const agent = cards.state(card.id) === 'waiting' && cards.program(card.id)?.agent;
    return agent ? promptAlert(card.id, agent, presentDir(card, cards), cards.alwaysFor(card.id)) : [];
  });
}

/** Its hooks never wait, so there is no choice to offer. An offline one cannot say that it has had its answer. */
function sessionPrompts({ canvas, cards }: QuestionSources): Alert[] {
  return canvas.cards.flatMap((card): Alert | [] => {
    const { agent, outside } = cards.program(card.id) ?? {};
    if (card.kind !== 'session' || !agent?.prompt || !outside || outside.outage) return [];
    return {
      id: `session ${card.id} ${agent.prompt.id}`,
      kind: 'prompt',
      card: card.id,
      color: 'amber',
      reason: reasonFor(agent.prompt),
      text: `${withControlsVisible(agent.prompt.text)}\n\n→ ${whereToAnswer(card)}`,
      since: outside.askedAt,
      choices: [],
    };
  });
}

function escalations({ ledger }: QuestionSources): Alert[] {
  return ledger.asking().map(({ id, card = '', question = '', askedAt = 0 }) => ({
    id: `escalation ${id} ${askedAt}`,
    kind: 'escalation',
    card,
    color: 'amber',
    reason: 'Asked',
    text: withControlsVisible(question),
    since: askedAt,
    choices: [{ key: 'a', label: 'Answer', args: ['subagents', 'steer', String(id), '--'], prompt: 'Your answer' }],
  }));
}

function unsent({ outbox }: QuestionSources): Alert[] {
  return outbox.stuck().map(({ letter, cause }) => ({
    id: `unsent ${letter.to} ${letter.at}`,
    kind: 'unsent',
    card: letter.to,
    color: 'amber',
    reason: 'Message not sent',
    text: `${oneLine(cause)}\n\n${messageText(letter.message()).slice(0, PREVIEW_CHARACTERS)}`,
    since: letter.at,
    choices: [
      { key: 'y', label: 'Try again', args: ['retry', `#${letter.to}`] },
      { key: 'n', label: 'Drop it', args: ['retry', `#${letter.to}`, '--drop'] },
    ],
  }));
}

function paused({ canvas }: QuestionSources): Alert[] {
  const name = (id: string) => quoted(canvas.card(id)?.name ?? id);
  return canvas.workspaces
    .flatMap((workspace) => workspace.paused)
    .map(({ pair: [a, b], since }) => ({
      id: `paused ${a} ${b} ${since}`,
      kind: 'paused',
      card: a,
      color: 'amber',
      reason: 'Cable paused',
      text: `${name(a)} and ${name(b)} wrote to each other too often, and may be in a loop.`,
      since,
      choices: [
        { key: 'y', label: 'Resume', args: ['connect', `#${a}`, `#${b}`] },
        { key: 'n', label: 'Cut the cable', args: ['disconnect', `#${a}`, `#${b}`] },
      ],
    }));
}

export const openQuestions = (sources: QuestionSources): Alert[] => [
  ...sources.jobs.approvals().map(approvalAlert),
  ...escalations(sources),
  ...unsent(sources),
  ...paused(sources),
  ...prompts(sources),
  ...sessionPrompts(sources),
];

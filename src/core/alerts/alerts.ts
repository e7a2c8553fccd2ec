import type { Canvas } from '../canvas/canvas.ts';
import type { Cards } from '../cards/cards.ts';
import type { CardState } from '../cards/runner.ts';
import { Emitter } from '../events.ts';
import { approvalText, type Job } from '../operations/job.ts';
import type { Jobs } from '../operations/jobs.ts';
import { messageText, type Outbox } from '../operations/outbox.ts';
import { oneLine, quoted, withControlsVisible } from '../text.ts';
import type { Alert } from './alert.ts';

const PREVIEW_CHARACTERS = 500;

function approvalAlert(job: Job): Alert {
  const approve = ['approve', String(job.id)];
  const standing = [
    { key: 'a', label: 'Always this command', args: [...approve, '--always'] },
    { key: 't', label: 'Anything for 15 minutes', args: [...approve, '--for', '15m'] },
    { key: 'f', label: 'Set Free', args: [...approve, '--free'] },
  ];
  return {
    id: `approval ${job.id} ${job.needs.map(({ target }) => target).join()}`,
    card: job.caller ?? '',
    color: 'amber',
    reason: oneLine([...new Set(job.needs.map(({ reason }) => reason))].join('; ')),
    text: withControlsVisible(approvalText(job)),
    since: job.createdAt,
    choices: [
      { key: 'y', label: 'Yes, once', args: approve },
      ...(job.needs.some(({ lock }) => lock) ? standing : []),
      { key: 'n', label: 'No', args: ['deny', String(job.id), '--'], prompt: 'A reason for the agent (optional)' },
    ],
  };
}

/** Who needs the user. Derived from states and operations; nothing here is stored. */
export class Alerts {
  /** The list, or any card's state, may differ. */
  readonly changed = new Emitter();
  #list: Alert[] | undefined;

  constructor(private readonly services: { canvas: Canvas; cards: Cards; jobs: Jobs; outbox: Outbox }) {
    for (const source of [services.canvas, services.cards, services.jobs, services.outbox]) {
      source.changed.on(() => {
        this.#list = undefined;
        this.changed.emit();
      });
    }
  }

  /** Longest wait first. */
  list(): readonly Alert[] {
    const { canvas, jobs } = this.services;
    return (this.#list ??= [
      ...jobs.approvals().map(approvalAlert),
      ...this.#unsent(),
      ...this.#paused(),
      ...this.#dialogs(),
    ]
      .filter(({ card }) => canvas.card(card))
      .sort((a, b) => a.since - b.since));
  }

  of(card: string): Alert | undefined {
    return this.list().find((alert) => alert.card === card);
  }

  /** A card's state as users and scripts see it. */
  stateOf(card: string): CardState {
    const state = this.services.cards.state(card);
    return state !== 'exited' && this.of(card) ? 'waiting' : state;
  }

  #unsent(): Alert[] {
    return this.services.outbox.stuck().map(({ letter, cause }) => ({
      id: `unsent ${letter.to} ${letter.at}`,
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

  #paused(): Alert[] {
    const { canvas } = this.services;
    const name = (id: string) => quoted(canvas.card(id)?.name ?? id);
    return canvas.workspaces
      .flatMap(({ paused }) => paused)
      .map(({ pair: [a, b], since }) => ({
        id: `paused ${a} ${b} ${since}`,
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

  #dialogs(): Alert[] {
    const { canvas, cards } = this.services;
    return canvas.workspaces
      .flatMap((workspace) => workspace.cards)
      .filter(({ id }) => cards.state(id) === 'waiting')
      .map(({ id }) => ({
        id: `dialog ${id} ${cards.since(id)}`,
        card: id,
        color: 'amber',
        reason: 'Waiting for you',
        text: oneLine(cards.program(id)?.agent?.waitingFor ?? ''),
        since: cards.since(id),
        choices: [],
      }));
  }
}

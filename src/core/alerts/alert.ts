import type { Prompt } from '../agents/prompt.ts';

/** A card's state as users and scripts see it. `done` and `stopped` last until they are seen. */
export const CARD_STATES = ['starting', 'idle', 'working', 'waiting', 'done', 'stopped', 'offline', 'exited'] as const;
export type CardState = (typeof CARD_STATES)[number];

/** An answer to an alert: an `octopus` command, run as the user. */
export interface Choice {
  readonly key: string;
  readonly label: string;
  readonly args: readonly string[];
  /** Asks for an optional line of text first, which goes last in the command. */
  readonly prompt?: string;
}

/** These say what has happened, and are gone once seen. The other kinds stay until they are answered. */
export const NEWS_KINDS = ['done', 'stopped', 'failed', 'notice'] as const;

/** Something that a card has for the user: amber if it needs them, green if it has finished. */
export interface Alert {
  /** The same for as long as the question is. */
  readonly id: string;
  readonly kind: (typeof NEWS_KINDS)[number] | 'prompt' | 'approval' | 'escalation' | 'unsent' | 'paused';
  readonly card: string;
  readonly color: 'amber' | 'green';
  readonly reason: string;
  /** Safe to show, and to be shown whole before it is answered. It may have many lines. */
  readonly text: string;
  readonly since: number;
  /** None when it is answered in the card itself. */
  readonly choices: readonly Choice[];
  /** An agent's questions, safe to show. `args`, then `--answer N=TEXT` for each option or text, answers them. */
  readonly form?: { readonly questions: NonNullable<Prompt['questions']>; readonly args: readonly string[] };
}

export const isNews = ({ kind }: Alert): boolean => NEWS_KINDS.some((news) => news === kind);

/** Octopus's own questions, which no card can show. */
export const isOwn = (alert: Alert): boolean => !isNews(alert) && alert.kind !== 'prompt';

/** A card that is at work. */
export interface Running {
  readonly card: string;
  readonly since: number;
  /** Safe to show, and one line. */
  readonly activity: string;
}

/** One minute of all the agents: how many worked and how many waited, on average, and what they spent. */
export interface Minute {
  readonly at: number;
  readonly working: number;
  readonly waiting: number;
  /** Left out unless an agent reported its cost. */
  readonly costUsd?: number;
}

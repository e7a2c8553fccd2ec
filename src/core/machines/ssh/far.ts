import type { Client } from 'ssh2';
import type { Home } from '../../home.ts';
import type { Environment } from '../machine.ts';
import type { Errands } from './errands.ts';
import type { LinkProblem } from './problem.ts';
import { quote } from './script.ts';
import type { Sessions } from './sessions.ts';

/** What stays known of a server while its link is down. */
export interface Facts {
  readonly env: Environment;
  readonly home: Home;
  readonly hostname: string;
  /** The path of one that is new enough. */
  readonly tmux: string | undefined;
  /** Programs that it should have. */
  readonly lacking: readonly LinkProblem[];
  readonly noBridge: LinkProblem | undefined;
  /** What it prints at each login, which does no harm. */
  readonly noise: string;
}

/** A server for as long as one link to it lasts. */
export interface Far extends Facts {
  readonly client: Client;
  readonly sessions: Sessions;
  readonly errands: Errands;
  /** How long a silence means that the link is dead. */
  readonly silenceMs: number;
  /** Aborts with a `LinkProblem`. */
  readonly ended: AbortSignal;
}

/** A command line for a function of bin/far.sh. */
export const helper = ({ home }: Pick<Facts, 'home'>, ...words: (string | number)[]): string =>
  ['/bin/sh', home.path('far.sh'), ...words.map(String)].map(quote).join(' ');

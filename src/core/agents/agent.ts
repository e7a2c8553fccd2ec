import type { Events } from '../events.ts';
import type { Home } from '../home.ts';
import type { Kept } from '../machines/kept.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Conversation } from './conversation.ts';
import type { Pane } from './pane.ts';
import type { Always, Answer, Prompt } from './prompt.ts';

export type AgentState = 'starting' | 'idle' | 'working' | 'waiting' | 'exited';

/** How much an agent may do unasked, least first. Each driver maps these to and from its program's own modes. */
export const PERMISSIONS = ['read-only', 'ask', 'workspace-write', 'auto', 'full'] as const;
export type Permissions = (typeof PERMISSIONS)[number];

/** What a card stores in order to start its agent, and to start it again. */
export interface AgentSpec {
  /** A driver's name: `claude`, `codex`, or `command` for any other program. */
  readonly driver: string;
  /** A line for `sh -c`; only for the `command` driver. */
  readonly command?: string;
  readonly model?: string;
  readonly args: readonly string[];
  /** A recruit's ceiling. Left out, the program's own settings decide. */
  readonly permissions?: Permissions;
  /** The conversation to resume. */
  readonly session?: string;
  /** It runs through its structured interface, with no terminal of its own. */
  readonly isChat?: boolean;
  /** All that it may use, in its program and through `octo`. Left out, every tool. */
  readonly tools?: readonly string[];
  /** As it was when the card was made. */
  readonly definition?: {
    readonly name: string;
    readonly prompt: string;
    /** Set for `deep_research`. The folder counts from the card's. */
    readonly research?: { readonly folder?: string };
  };
}

/** A turn that is over while work of the agent's own goes on. */
export interface Unclear {
  readonly lastMessage: string;
  /** A line for each piece of that work. */
  readonly tasks: readonly string[];
}

export interface Verdict {
  readonly waitsFor: 'user' | 'work';
  /** Who decided, and why: for the diagnostics. */
  readonly basis: string;
}

/** Where an agent runs. */
export interface AgentHost {
  readonly machine: Machine;
  /** Octopus's own, with the user's settings. That which the program sees is `machine.home`. */
  readonly home: Home;
  readonly dir: string;
  /** Complete: it has the card's secret, and `octo` first on the PATH. */
  readonly env: Environment;
  /** A private folder of the card's, on its machine. */
  readonly stateDir: string;
  /** Another, in `home`, for what only Octopus reads. */
  readonly recordDir: string;
  readonly kept?: Kept;
  /** Name, role and instructions, for the system prompt of programs that have one. */
  readonly briefing: string;
  /** Settles within seconds, and never rejects: a judge that fails says `user`. */
  readonly judge?: (unclear: Unclear, signal: AbortSignal) => Promise<Verdict>;
  /** Has the program started, in a new terminal or by the shell in which its name was typed. */
  readonly open: (program: string, args: readonly string[]) => Pane;
}

/** All three parts are already free of control characters and of forged headers. */
export interface Message {
  /** One line that starts `[Octopus]`. No two messages to a card have the same one. */
  readonly header: string;
  /** Up to 1 MB. */
  readonly body: string;
  /** One line that says how to reply, or empty. */
  readonly footer: string;
}

/**
 * Why a message must wait. `no-input` is a program in a shell that gives no sign of reading its keys.
 * `not-running` means that the agent has quit, even if a shell is left in its pane.
 */
export type Obstacle = 'starting' | 'working' | 'dialog' | 'draft' | 'pulls' | 'no-input' | 'suspended' | 'not-running';

export type Delivery =
  /** The agent's own signal, or its screen, showed that it took the message. */
  | { readonly outcome: 'confirmed' }
  /** It was written to a program that gives no sign of any kind. */
  | { readonly outcome: 'written' }
  /** Nothing was sent, because an obstacle came up first. */
  | { readonly outcome: 'postponed' }
  /** It may or may not have arrived. Only the user sends it again. */
  | { readonly outcome: 'unconfirmed'; readonly cause: string };

export interface TurnEnd {
  /** The last words of this turn, never of an earlier one. */
  readonly lastMessage?: string;
  readonly interrupted: boolean;
  /** Set when the turn ended on an error, such as a failed login. */
  readonly error?: string;
  /** What kind of error that was. */
  readonly cause?: StopCause;
  /** The turn did nothing but compact the conversation. */
  readonly isCompaction?: boolean;
}

/** `quit` is a program that ended in the middle of its turn. */
export type StopCause = 'usage-limit' | 'login' | 'api' | 'quit';

/** Work that an agent has left running. */
export interface Task {
  readonly id: string;
  readonly kind: 'shell' | 'agent' | 'workflow';
  /** One line. */
  readonly text: string;
  /** A workflow's agents. */
  readonly progress?: { readonly done: number; readonly total: number };
}

/** Since the conversation began, or at least since this launch. What a program does not report is left out. */
export interface Usage {
  readonly tokens?: number;
  readonly costUsd?: number;
}

/** A signal, or a verdict, for the diagnostics. It holds nothing that was typed, and none of the agent's words. */
export interface Moment {
  readonly at: number;
  readonly what: string;
  readonly state: AgentState;
}

/** A hook that can wait for an answer. */
export interface HookCaller {
  /** Aborts when it has stopped waiting. */
  readonly signal: AbortSignal;
  /** Keeps it waiting, and has it print the output. An empty one decides nothing. */
  awaits(output: Promise<string>): void;
}

/** A running agent, whatever its program. */
export interface Agent {
  /** For a chat agent it runs no program, and shows the conversation as plain text. */
  readonly terminal: Terminal;
  /** Only a chat agent has one. */
  readonly conversation?: Conversation;
  readonly state: AgentState;
  /** While `waiting`: what it asks the user, in its own words where known. */
  readonly waitingFor: string | undefined;
  /** Set just while it is `waiting`. Of several, the oldest. */
  readonly prompt: Prompt | undefined;
  /** If the prompt can be allowed for the rest of the session. */
  readonly always?: Always;
  readonly tasks: readonly Task[];
  /** Its turn is over, and it is `working` only through its tasks. */
  readonly isInBackground: boolean;
  /** Its turn is over, and it is `working` only because its screen has yet to show that. */
  readonly isLagging?: boolean;
  /** Of that work only commands are left, such as a server, and it does not wait for them. */
  readonly isOnlyServing?: boolean;
  readonly usage: Usage;
  /** The latest few hundred, oldest first. */
  readonly timeline: readonly Moment[];
  readonly obstacle: Obstacle | undefined;
  readonly permissions: Permissions;
  /** Set once there is a conversation that can be resumed. */
  readonly session: string | undefined;
  /** Any of the fields above may differ. */
  readonly changed: Events;
  /** Once for each turn, and not while the agent's own background work will wake it again. */
  readonly turnEnded: Events<TurnEnd>;
  /** Call it with no obstacle, and one message at a time. Always settles, and never rejects. */
  deliver(message: Message): Promise<Delivery>;
  /** Rejects with a `Failure`, having given no answer, unless the prompt with that id is still open. */
  answer(prompt: string, answer: Answer): Promise<void>;
  /** Takes what `octo hook` was given: any JSON at all, and the arguments after `hook`. */
  hook(payload: unknown, args: readonly string[], caller?: HookCaller): void;
  /** Notes that the program called `octo inbox`. One that draws no input box is not typed at from then on. */
  pulled(): void;
  /** Notes that the program has asked the `octo` MCP server for its tools, and is being answered. */
  toolsListed?(): void;
  /** For one whose `usage` lags behind its turns: resolves when it has caught up. */
  usageCounted?(): Promise<void>;
  /** Ends the program and its helpers. */
  close(): Promise<void>;
}

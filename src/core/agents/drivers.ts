// The table of drivers. It loads with the server, so each driver's own code waits until it is used.
import { Failure } from '../failure.ts';
import type { Environment, Machine } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import type { Agent, AgentHost, AgentSpec } from './agent.ts';
import { firstProgram, requireProgram } from './programs.ts';
import type { ScreenRules } from './screen.ts';

interface Driver {
  readonly name: string;
  readonly title: string;
  readonly program: string;
  readonly install: string;
  /** What the program calls itself in its reports. */
  readonly app: string;
  /** The word that goes before a conversation's id to resume it. */
  readonly resume: string;
  load(): Promise<DriverCode>;
  loadChat(): Promise<Pick<DriverCode, 'open'>>;
}

interface DriverCode {
  readonly RULES: ScreenRules;
  /** False for arguments with which the program may do something other than open its interface. */
  isInteractive(args: readonly string[]): boolean;
  open(spec: AgentSpec, host: AgentHost): Agent | Promise<Agent>;
}

const TABLE: readonly Driver[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    program: 'claude',
    install: 'npm install -g @anthropic-ai/claude-code',
    app: 'claude-code',
    resume: '--resume',
    load: () => import('./claude/claude.ts'),
    loadChat: () => import('./claude/chat.ts'),
  },
  {
    name: 'codex',
    title: 'Codex',
    program: 'codex',
    install: 'npm install -g @openai/codex',
    app: 'codex',
    resume: 'resume',
    load: () => import('./codex/codex.ts'),
    loadChat: () => import('./codex/chat.ts'),
  },
];

export const DRIVERS: readonly Omit<Driver, 'load' | 'loadChat'>[] = TABLE;

function driverNamed(name: string): Driver {
  const driver = TABLE.find((candidate) => candidate.name === name);
  if (driver) return driver;
  const names = TABLE.map((known) => known.name).join(' or ');
  throw new Failure('usage', `There is no agent ${quoted(name)}. Choose ${names}, or give --command for any other.`);
}

export const notForChat = (): Failure =>
  new Failure('usage', '--chat is for claude and codex. A shell, or a program given by --command, needs a terminal.');

/** Makes sure that the agent can start, and gives the environment to start it with. */
export async function checkAgent(
  spec: AgentSpec,
  machine: Machine,
  env: Environment,
  dir: string,
): Promise<Environment> {
  if (spec.driver !== 'command') {
    const { program, title, install } = driverNamed(spec.driver);
    return requireProgram(program, `Install ${title} with: ${install}`, { machine, env, dir });
  }
  if (spec.isChat) throw notForChat();
  if (!spec.command?.trim()) throw new Failure('usage', 'The command is empty. Give the program to run.');
  if (spec.model) throw new Failure('usage', '--model is for claude and codex. Put the model in the command itself.');
  const program = await firstProgram(spec.command, { machine, env, dir });
  return program ? requireProgram(program, 'Install it, or give its full path.', { machine, env, dir }) : env;
}

/** Resolves once the agent has its terminal. */
export async function openAgent(spec: AgentSpec, host: AgentHost): Promise<Agent> {
  if (spec.driver === 'command') return (await import('./command/command.ts')).openCommand(spec, host);
  const driver = driverNamed(spec.driver);
  return (await (spec.isChat ? driver.loadChat() : driver.load())).open(spec, host);
}

export const isInteractive = async (driver: string, args: readonly string[]): Promise<boolean> =>
  (await driverNamed(driver).load()).isInteractive(args);

export const rulesOf = async (driver: string): Promise<ScreenRules> => (await driverNamed(driver).load()).RULES;

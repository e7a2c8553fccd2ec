// Starts the program of a shell or agent card.
import fs from 'node:fs';
import path from 'node:path';
import type { Agent, TurnEnd } from '../agents/agent.ts';
import { DRIVERS, openAgent } from '../agents/drivers.ts';
import type { Judging, Subject } from '../agents/judge.ts';
import { ownPane } from '../agents/pane.ts';
import { isMaestro, type Card, type TerminalCard } from '../canvas/model.ts';
import { definitionBriefing } from '../definitions/research.ts';
import { Emitter, type Events } from '../events.ts';
import { Failure } from '../failure.ts';
import type { Home } from '../home.ts';
import type { Kept } from '../machines/kept.ts';
import { onMachine } from '../machines/link.ts';
import { LOCAL, type Environment, type Machine, type Pty, type Size } from '../machines/machine.ts';
import type { Outside } from '../sessions/outside.ts';
import type { Shell } from '../terminal/shell.ts';
import { isShellCommand } from '../terminal/shells/detect.ts';
import { openCommand, openShell, rejoinShell } from '../terminal/shells/open-shell.ts';
import { Terminal } from '../terminal/terminal.ts';
import { quoted, shellWord } from '../text.ts';
import { takeResumeHints } from './guest-traces.ts';
import { Guests } from './guests.ts';

export interface Program {
  readonly terminal: Terminal;
  /** Set when commands can be run in it. */
  readonly shell?: Pick<Shell, 'dir' | 'obstacle' | 'run'>;
  /** The agents that are started in that shell. */
  readonly guests?: Guests;
  /** Set while it takes messages. */
  readonly agent?: Agent;
  /** Set for a session that runs outside Octopus, whose terminal is blank. */
  readonly outside?: Outside;
  /** The judge of an agent that is not a guest. */
  readonly judge?: Judging;
  /** The shell or the agent may be in another state. */
  readonly changed: Events;
  readonly turnEnded: Events<TurnEnd>;
  close(): Promise<void>;
}

export interface ProgramHost {
  readonly machine: Machine;
  readonly home: Home;
  readonly env: Environment;
  readonly size: Size;
  readonly scrollback: number;
  readonly recruiter: Card | undefined;
  readonly kept: Kept | undefined;
  /** Gives its terminal, if it is running already. */
  readonly found?: () => Pty;
  readonly judgeOf: (subject: Subject) => Judging;
}

/** What a card runs, for people to read. */
export function programTitle(card: TerminalCard): string {
  if (card.kind === 'shell') return card.command ?? 'shell';
  const { command, driver, definition } = card.agent;
  const title = command ?? DRIVERS.find(({ name }) => name === driver)?.title ?? driver;
  return definition ? `${title} as ${definition.name}` : title;
}

/** Whether it is a shell card, or an agent card whose program is a shell. */
export const runsShell = (card: Card): boolean =>
  card.kind === 'shell' || (card.kind === 'agent' && isShellCommand(card.agent.command ?? ''));

export function checkFolder(dir: string): void {
  if (fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return;
  throw new Failure('failed', `There is no folder ${dir}. Create it, or name another.`);
}

export async function checkFolderOn({ name, files }: Machine, dir: string): Promise<void> {
  if ((await files.stat(dir))?.kind === 'folder') return;
  throw new Failure('failed', `There is no folder ${dir}${onMachine(name)}. Create it, or name another.`);
}

export const HUNG_UP = 129;
/** SIGHUP, SIGKILL and SIGTERM: a shutdown may reach a program before it reaches the server. */
const KILLED = [HUNG_UP, 137, 143];

/** Why a stored card's program is not started with the server, if it is not. */
export function whyNotRestored(card: TerminalCard): string | undefined {
  if (card.kind === 'shell' && card.command && !isShellCommand(card.command)) {
    return card.restarts ? undefined : `Octopus restarted, and this was not run again: ${card.command}`;
  }
  const { exitCode } = card;
  const mayResume = card.kind === 'agent' && !runsShell(card) && card.agent.session !== undefined && exitCode !== 0;
  return exitCode === undefined || KILLED.includes(exitCode) || mayResume
    ? undefined
    : `It ended with exit code ${exitCode}`;
}

/** Where a terminal's program is now, if that is not just `known` with its links resolved. */
export async function movedFolder({ files }: Machine, { pty }: Terminal, known: string): Promise<string | undefined> {
  const present = await pty.folder?.();
  return present && present === (await files.realPath(known).catch(() => known)) ? undefined : present;
}

/** A shell whose last folder has gone starts in the nearest one above it. */
async function existingFolder(machine: Machine, dir: string): Promise<string> {
  return (await machine.files.stat(dir)) ? dir : existingFolder(machine, path.dirname(dir));
}

export function briefing(card: TerminalCard, recruiter: Card | undefined): string {
  return [
    `You are the card ${quoted(card.name)} in Octopus, a terminal multiplexer for teams of agents.`,
    'The `octo` command, or the `octo` MCP tool, reaches the cards cabled to you: start with `octo list`.',
    'A message that starts with [Octopus] comes from one of them. Answer a request with `octo reply`.',
    card.machine !== LOCAL &&
      `You run on the server ${quoted(card.machine)}. Cards on other machines do not share your files.`,
    isMaestro(card) && 'You are a Maestro: you may recruit agents and organise this workspace.',
    recruiter && `You were recruited by ${quoted(recruiter.name)}.`,
    card.role && `Your role: ${card.role}`,
    card.instructions && `Your instructions: ${card.instructions}`,
    card.kind === 'agent' && definitionBriefing(card.agent),
  ]
    .filter(Boolean)
    .join('\n');
}

function shellProgram(shell: Shell, guests: Guests): Program {
  const changed = new Emitter();
  for (const source of [shell.changed, guests.changed]) source.on(() => changed.emit());
  return {
    terminal: shell.terminal,
    shell: {
      get dir() {
        return shell.dir;
      },
      get obstacle() {
        return guests.present && !guests.present.agent ? 'starting' : shell.obstacle;
      },
      run: (run) => shell.run(run),
    },
    guests,
    get agent() {
      return guests.present?.agent;
    },
    changed,
    turnEnded: guests.turnEnded,
    close: async () => void (await Promise.all([guests.close(), shell.terminal.close()])),
  };
}

export async function startProgram(card: TerminalCard, { recruiter, found, ...given }: ProgramHost): Promise<Program> {
  const { machine, env, size, scrollback, kept } = given;
  const dir = card.kind === 'shell' && !card.command ? await existingFolder(machine, card.dir) : card.dir;
  if (!found) await checkFolderOn(machine, dir);
  const [stateDir, recordDir] = [machine.home.cardDir(card.id), given.home.cardDir(card.id)];
  const host = { ...given, dir, bin: machine.home.bin, stateDir, recordDir };
  fs.mkdirSync(recordDir, { recursive: true, mode: 0o700 });
  if (card.kind === 'agent' && !runsShell(card)) {
    const open = (file: string, args: readonly string[]) =>
      ownPane(new Terminal(found?.() ?? machine.openPty({ file, args, dir, env }, size, kept?.key), size, scrollback));
    const judge = host.judgeOf({ ...card.agent, env });
    const agent = await openAgent(card.agent, { ...host, open, judge, briefing: briefing(card, recruiter) });
    return {
      terminal: agent.terminal,
      agent,
      judge,
      changed: agent.changed,
      turnEnded: agent.turnEnded,
      close: () => agent.close(),
    };
  }
  const command =
    card.kind === 'shell' ? card.command : [card.agent.command, ...card.agent.args.map(shellWord)].join(' ');
  const shellHost = { ...host, agentPrograms: DRIVERS.map(({ program }) => program) };
  const hints = found ? [] : await takeResumeHints(machine, stateDir);
  const start = async () =>
    command
      ? openCommand(shellHost, command)
      : openShell(shellHost, (await machine.which(env.SHELL ?? 'sh', env, dir)) ?? '/bin/sh');
  const shell = found ? rejoinShell(shellHost, found()) : await start();
  // Below the scrollback that the card is about to restore.
  for (const hint of hints) setImmediate(() => shell.terminal.show(`${hint}\r\n`));
  const guests = new Guests(shell, host);
  // Until then, a message for its agent would be taken for a command.
  if (guests.rejoined) await guests.rejoined;
  return shellProgram(shell, guests);
}

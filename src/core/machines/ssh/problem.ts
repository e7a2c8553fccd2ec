import { Failure, hasCode, messageOf } from '../../failure.ts';
import { oneLine, quoted } from '../../text.ts';

/** Why a server cannot be used, and what to do about it. */
export class LinkProblem extends Failure {
  constructor(
    readonly reason: string,
    readonly remedy: string,
    /** Trying again cannot help until the user has answered or mended something. */
    readonly needsUser = false,
  ) {
    super('unavailable', `${reason} ${remedy}`);
  }
}

const KEEPS_TRYING = 'Octopus reconnects by itself.';

export const dropped = (name: string, how = 'dropped') => new LinkProblem(`The link to ${name} ${how}.`, KEEPS_TRYING);

export const noisy = (name: string, noise: string) =>
  new LinkProblem(
    `A banner or rc file on ${name} prints ${quoted(oneLine(noise).slice(0, 60))}, which does no harm.`,
    'An rc file should print only in an interactive shell.',
  );

/** The end of what a server or a proxy printed, fit to quote. */
export const lastWords = (text: string): string => oneLine(text).slice(-200);

export function problemOf(error: unknown, name: string): LinkProblem {
  if (error instanceof LinkProblem) return error;
  const check = `Check that "ssh ${name}" works.`;
  if (hasCode(error, 'ENOTFOUND', 'EAI_AGAIN')) {
    const remedy = 'Check the spelling and your network, or give it a HostName in your ssh config.';
    return new LinkProblem(`The host ${name} is unknown: its name does not resolve.`, remedy);
  }
  if (hasCode(error, 'ECONNREFUSED')) {
    return new LinkProblem(`${name} refused the connection.`, 'Check that sshd runs there, and on which port.');
  }
  if (hasCode(error, 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH')) {
    return new LinkProblem(`${name} cannot be reached.`, 'Check that it is up, and your network or VPN.');
  }
  if (hasCode(error, 'ECONNRESET', 'EPIPE')) return new LinkProblem(`${name} closed the connection.`, check);
  return new LinkProblem(`Connecting to ${name} failed: ${lastWords(messageOf(error))}.`, check);
}

// A desktop notification, in the three forms that terminals know.
import type { Environment } from '../../core/machines/machine.ts';

export type Protocol = 'osc9' | 'osc777' | 'osc99';

/** One line each, with no control character. */
export interface Notice {
  readonly title: string;
  readonly body: string;
}

/** No terminal can be asked, so it goes by name. Over SSH only TERM tells, and OSC 9 is the one that most know. */
export function protocolFor(env: Environment): Protocol {
  const { TERM = '', TERM_PROGRAM = '' } = env;
  if (TERM === 'xterm-kitty' || TERM_PROGRAM === 'vscode' || env.KITTY_WINDOW_ID) return 'osc99';
  const isNamed = /^(?:foot|rxvt|xterm-ghostty|wezterm)/.test(TERM) || /^(?:ghostty|WezTerm)$/.test(TERM_PROGRAM);
  return isNamed || env.VTE_VERSION || env.KONSOLE_VERSION ? 'osc777' : 'osc9';
}

// A semicolon would end a field of OSC 777, and an OSC 9 that starts with a number is a command to some terminals.
export function sequenceOf(protocol: Protocol, { title, body }: Notice): string {
  const field = (text: string) => text.replaceAll(';', ',');
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  switch (protocol) {
    case 'osc9':
      return `\x1b]9;Octopus: ${title}: ${body}\x07`;
    case 'osc777':
      return `\x1b]777;notify;${field(title)};${field(body)}\x07`;
    case 'osc99': {
      // With the id of an earlier one, it would take that one's place.
      const id = `i=octopus-${Date.now()}:e=1`;
      return `\x1b]99;${id}:d=0;${base64(title)}\x1b\\\x1b]99;${id}:p=body;${base64(body)}\x1b\\`;
    }
  }
}

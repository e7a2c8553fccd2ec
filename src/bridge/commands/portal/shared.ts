// What the verbs of `portal` have in common.
import { oneLine } from '../../../core/text.ts';
import { isWhatsApp } from '../../../core/whatsapp.ts';
import {
  checkGeneral,
  type PortalCard,
  type Portals,
  type Verb,
  type VerbArgs,
} from '../../../portals/browser/portals.ts';
import type { Standing } from '../../../portals/browser/wire.ts';
import type { Context } from '../../command.ts';
import { cardOrOnly, flag, optional, seconds, value, word } from '../../params.ts';

const USUAL_MS = 30_000;

export const anyPortal = cardOrOnly('PORTAL', ['portal']);

export const portal: typeof anyPortal = {
  ...anyPortal,
  read(words, where, sources) {
    const found =
      words.length > 0
        ? anyPortal.read(words, where, sources)
        : sources.onlyCard(['portal'], (one) => !isWhatsApp(one));
    checkGeneral(found);
    return found;
  },
};

export const target = word('REF|SELECTOR');
export const anyText = (label: string) => value(label, (given) => given);

export const timeout = optional(seconds, `How long to wait (default ${USUAL_MS / 1000})`);

/** For a verb that may make the page ask something. */
export const ACTING_OPTIONS = {
  accept: flag('If the page asks to confirm, agree (default: cancel)'),
  answer: optional(anyText('TEXT'), 'If the page prompts for a text, give this'),
  timeout,
};

interface Input {
  readonly portal: PortalCard;
  readonly timeout: number | undefined;
  readonly accept?: boolean;
  readonly answer?: string | undefined;
}

export type Act = ReturnType<typeof actingOn>;

export const actingOn =
  (portals: () => Portals) =>
  <Name extends Verb>(
    { portal, timeout = USUAL_MS, accept, answer }: Input,
    { caller, call }: Context,
    verb: Name,
    ...args: VerbArgs<Name>
  ) =>
    portals().act(portal, verb, args, {
      caller,
      timeoutMs: timeout,
      signal: call.signal,
      answer: answer ?? (accept ? '' : undefined),
    });

export const placeLine = ({ title, url }: Pick<Standing, 'title' | 'url'>) =>
  oneLine([title, url.length > 300 ? `${url.slice(0, 300)}…` : url].filter(Boolean).join(' · '));

/** The lines, and then whatever else has happened. */
export const told = ({ notes }: Standing, ...lines: (string | false | undefined)[]): string =>
  [...lines, ...notes.map((note) => `Note: ${oneLine(note)}`)].filter(Boolean).join('\n');

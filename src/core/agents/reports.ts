// OSC 7501, the state report: `ESC ] 7501 ; state=S[:app=A][:kind=K][:id=I][:msg=BASE64][:title=BASE64] ST`.
import { oneLine } from '../text.ts';
import type { Prompt } from './prompt.ts';
import type { Reported, Signal } from './signals.ts';

export const REPORT_OSC = 7501;
/** Claude Code reports only to a terminal that answers its query with the same bytes. */
export const REPORT_QUERY = '?';
export const REPORT_ANSWER = `\x1b]${REPORT_OSC};${REPORT_QUERY}\x1b\\`;

const STATES: readonly Reported[] = ['idle', 'working', 'blocked', 'done', 'error', 'clear'];
/** Claude Code's words when its turn is over and its tasks are not. */
const ONLY_BACKGROUND = /^\d+ [\w ,]+ still running$/;
const STARTUP_DIALOGS = new Map([
  ['startup/trust', 'Trust this folder?'],
  ['startup/hooks', 'Hooks need review'],
]);
/** Enough to say what is asked; the pane has the rest. */
const LONGEST_SUMMARY = 500;

export const summary = (text: string): string => oneLine(text.slice(0, LONGEST_SUMMARY).replace(/\p{Cs}$/u, ''));

const fieldsIn = (data: string) =>
  new Map([...data.matchAll(/(?:^|:)(\w+)=([^:]*)/g)].map(([, key, value]) => [key, value]));

export const appOf = (data: string): string | undefined => fieldsIn(data).get('app');

function promptKind(kind: string | undefined, text: string | undefined): Prompt['kind'] {
  if (text === 'approve plan') return 'plan';
  return kind === 'permission' || kind === 'question' ? kind : 'dialog';
}

export function parseReport(data: string): Signal | undefined {
  const fields = fieldsIn(data);
  const state = STATES.find((known) => known === fields.get('state'));
  if (!state) return undefined;
  const id = fields.get('id') || undefined;
  const words = Buffer.from(fields.get('msg') ?? fields.get('title') ?? '', 'base64').toString();
  const text = summary(words) || STARTUP_DIALOGS.get(id ?? '');
  if (state === 'blocked' && fields.get('kind') === 'auth') return { kind: 'report', state: 'login', id, text };
  if (state === 'working' && ONLY_BACKGROUND.test(words)) return { kind: 'report', state: 'background', id, text };
  return { kind: 'report', state, id, text, asks: promptKind(fields.get('kind'), text) };
}

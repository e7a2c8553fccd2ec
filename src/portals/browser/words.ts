// How a page's lines read to an agent.
import { oneLine, quoted } from '../../core/text.ts';
import type { Element, PageLine } from './wire.ts';

const MOST_OPTIONS = 12;

export function elementText({ ref, role, name, value, href, options, states = [] }: Element): string {
  const choices = options && [...options.slice(0, MOST_OPTIONS), ...(options.length > MOST_OPTIONS ? ['…'] : [])];
  const parts = [
    `[${ref}]`,
    role,
    role !== 'text' && name && quoted(name),
    value && `= ${quoted(value)}`,
    choices && `of ${choices.map(quoted).join(', ')}`,
    href && `→ ${oneLine(href)}`,
    states.length > 0 && `(${states.join(', ')})`,
    role === 'password' && '(only the user may type here)',
  ];
  return parts.filter(Boolean).join(' ');
}

const isField = ({ role, value }: Element) => value !== undefined || /^(password|checkbox|radio)$/.test(role);

/** A label is left out where its field has the same name. */
export function snapshotLine({ pieces, heading, depth = 0 }: PageLine): string {
  const names = pieces.flatMap((piece) => (typeof piece !== 'string' && isField(piece) ? piece.name : []));
  const words = pieces.map((piece) =>
    typeof piece !== 'string' ? elementText(piece) : names.includes(oneLine(piece)) ? '' : oneLine(piece),
  );
  return '  '.repeat(depth) + [heading && '#'.repeat(heading), ...words].filter(Boolean).join(' ');
}

export function textLine({ pieces, isListed }: PageLine): string {
  function wordsOf(element: Element): string {
    if (element.isGroup || element.role === 'frame') return '';
    if (!isField(element)) return element.role === 'link' ? element.name : ` ${element.name} `;
    return element.value ? ` [${element.value}] ` : element.states?.includes('checked') ? ' [x] ' : ' ';
  }
  const text = pieces.map((piece) => (typeof piece === 'string' ? piece : wordsOf(piece))).join('');
  const line = text.replace(/ +/g, ' ').replace(/^ | $/g, '').replaceAll('\u2002', ' ');
  return line && isListed ? `- ${line}` : line;
}

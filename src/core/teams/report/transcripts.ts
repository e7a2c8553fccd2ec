import type { Entry } from '../../agents/conversation.ts';
import type { Card } from '../../canvas/model.ts';
import type { Core } from '../../core.ts';
import { fileName, type Artifact } from './report.ts';

function textOf(entry: Entry): string {
  switch (entry.kind) {
    case 'user':
    case 'message':
      return `> ${entry.text}`;
    case 'answer':
      return entry.text;
    case 'remark':
      return `${entry.isProblem ? '!' : '·'} ${entry.text}`;
    case 'tool':
      return [`● ${entry.name} (${entry.state})`, entry.diff ?? entry.input, entry.output].filter(Boolean).join('\n');
  }
}

/** What a card leaves to the report, while it is still open. */
export function artifactsOf(card: Card, { cards, notes }: Core): Artifact[] {
  const transcript = (content: string, extension: string) => [
    { path: `transcripts/${fileName(card.name)}.${extension}`, content: `${content.trimEnd()}\n` },
  ];
  switch (card.kind) {
    case 'agent':
    case 'shell': {
      const program = cards.program(card.id);
      const said = program?.agent?.conversation?.entries.map(textOf).join('\n\n');
      return program ? transcript(said ?? program.terminal.text({ lines: Infinity }), 'txt') : [];
    }
    case 'note':
      return transcript(notes.peek(card.id).toString(), 'md');
    case 'session':
    case 'cloud':
    case 'draw':
    case 'file':
    case 'portal':
    case 'tree':
      return [];
  }
}

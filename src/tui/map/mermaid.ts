// The map as a Mermaid flowchart.
import { isMaestro, type Card } from '../../core/canvas/model.ts';
import { glyphsOf } from '../screen/text.ts';
import type { Chart } from './chart.ts';
import { aboutOf, hostOf } from './faces.ts';
import { notesOn } from './notes.ts';

/** Mermaid reads Markdown, HTML and its own directives even in quotes, so all punctuation that may act is a number. */
const asText = (text: string) => text.replace(/[^\w ,.'/()+\P{ASCII}-]|_/gu, (mark) => `#${mark.charCodeAt(0)};`);

const SHAPES = {
  agent: ['(', ')'],
  shell: ['[', ']'],
  note: ['>', ']'],
  file: ['[/', '/]'],
  tree: ['[[', ']]'],
  draw: ['{{', '}}'],
  cloud: ['((', '))'],
  session: ['[(', ')]'],
  portal: ['([', '])'],
};
const CLASSES = { amber: ':::waiting', green: ':::done' };

export function mapMermaid(chart: Chart): string {
  const { cards, groups } = chart.workspace;
  const byId = new Map(cards.map((card, at) => [card.id, { card, node: `n${at + 1}` }]));
  function nodeOf(card: Card): string {
    const { label, alert, guest } = chart.statusOf(card);
    const state = glyphsOf(label)
      .slice(2)
      .map(({ text }) => text)
      .join('');
    const lines = [card.name, aboutOf(card, guest), [state, hostOf(card)].filter(Boolean).join(' · ')];
    const [open, close] = SHAPES[card.kind];
    const style = alert ? CLASSES[alert.color] : isMaestro(card) ? ':::maestro' : '';
    return `${byId.get(card.id)!.node}${open}"${lines.map(asText).join('<br>')}"${close}${style}`;
  }
  const grouped = new Set(groups.flatMap((group) => group.cards));
  const edges = chart.links.map((link) => {
    const isAsked = (id: string) => link.waits.some(({ to }) => to === id);
    const ends = isAsked(link.ends[0]) ? ([link.ends[1], link.ends[0]] as const) : link.ends;
    const [a, b] = [byId.get(ends[0])!, byId.get(ends[1])!];
    const notes = [...new Set([...notesOn(chart, link, a.card, b.card), ...notesOn(chart, link, b.card, a.card)])];
    const isDashed = !link.hasCable || link.isPaused;
    const line = isAsked(b.card.id) ? (isDashed ? '-.->' : '-->') : isDashed ? '-.-' : '---';
    const label = notes.length > 0 ? `|"${asText(notes.join(', '))}"|` : '';
    return `${a.node} ${isAsked(a.card.id) ? '<' : ''}${line}${label} ${b.node}`;
  });
  const body = [
    ...cards.filter(({ id }) => !grouped.has(id)).map(nodeOf),
    ...groups.flatMap((group, at) => [
      `subgraph g${at + 1}["${asText(group.name)}"]`,
      ...cards.filter(({ id }) => group.cards.includes(id)).map((card) => `  ${nodeOf(card)}`),
      'end',
    ]),
    ...edges,
    'classDef maestro stroke:#8a63e6,stroke-width:3px',
    'classDef waiting stroke:#e69500,stroke-width:3px',
    'classDef done stroke:#2e9e50,stroke-width:3px',
  ];
  return ['flowchart TD', ...body.map((line) => `  ${line}`)].join('\n');
}

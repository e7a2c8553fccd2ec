import type { Token } from 'markdown-it';
import type { Style } from '../../../screen/style.ts';
import { span, type Span } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';

/** A defined link may be used thousands of times. */
const LONGEST_ADDRESS = 300;

/** The lines of a paragraph. Every line break is kept, since agents append lines. */
export function inlineLines(tokens: readonly Token[], theme: Theme, base: Style = {}): Span[][] {
  const looks: Readonly<Record<string, Style>> = {
    strong: theme.strong,
    em: { italic: true },
    s: { ...theme.muted, strike: true },
    a: { ...theme.color('blue'), underline: true },
  };
  const lines: Span[][] = [[]];
  const styles = [base];
  const told = new Set<string>();
  let [address, label] = ['', ''];
  function add(text: string, style?: Style): void {
    lines.at(-1)!.push(span(text, { ...styles.at(-1), ...style }));
    label += text;
  }
  function addAddress(where: string): void {
    if (!where || told.has(where)) return;
    told.add(where);
    add(` (${where.length > LONGEST_ADDRESS ? `${where.slice(0, LONGEST_ADDRESS)}…` : where})`, theme.muted);
  }
  for (const token of tokens) {
    if (token.type === 'link_open') [address, label] = [String(token.attrGet('href') ?? ''), ''];
    if (token.nesting === 1) styles.push({ ...styles.at(-1), ...looks[token.tag] });
    else if (token.nesting === -1) styles.pop();
    else if (token.tag === 'br') lines.push([]);
    else if (token.type === 'code_inline') add(token.content, theme.cable);
    else if (token.type !== 'image') add(token.content);
    else {
      add(`[picture${token.content && `: ${token.content.replaceAll('\n', ' ')}`}]`, { italic: true });
      if (!address) addAddress(String(token.attrGet('src') ?? ''));
    }
    if (token.type === 'link_close') {
      if (address.replace(/^mailto:/, '') !== label && !address.startsWith('#')) addAddress(address);
      address = '';
    }
  }
  return lines;
}

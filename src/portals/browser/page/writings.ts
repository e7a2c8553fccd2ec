// The text that is on the screen, line by line and with its place, for a terminal to write over half blocks.
import type { Box, PageApi, Writing } from '../page-api.ts';
import { itemOf, roleOf, valueOf } from './items.ts';
import { childrenOf, focused, innermost, isWithin, parentOf, squeezed } from './tree.ts';

const MOST = { writings: 3000, words: 20_000 };
/** Below this many children, it is cheaper to visit them all than to look for those on the screen. */
const MANY = 200;

const isOnScreen = ({ x, y, width, height }: Box) =>
  width > 1 && height > 1 && x + width > 0 && y + height / 2 > 0 && x < innerWidth && y + height / 2 < innerHeight;

function isOnTop(element: Element, { x, y, width, height }: Box): boolean {
  const middle = (Math.max(0, x) + Math.min(innerWidth, x + width)) / 2;
  const hit = innermost((root) => root.elementFromPoint(middle, y + height / 2));
  if (hit === null || isWithin(hit, element)) return true;
  if (isWithin(element, hit))
    return getComputedStyle(element).pointerEvents === 'none' || element instanceof HTMLSlotElement;
  // A link is often stretched, unseen, over a whole card.
  return hit.localName === 'a' && getComputedStyle(hit).backgroundColor === 'rgba(0, 0, 0, 0)';
}

function looksOf(element: Element) {
  const { color, fontWeight, textDecorationLine } = getComputedStyle(element);
  const parts = /^rgba?\((\d+), (\d+), (\d+)/.exec(color)?.slice(1).map(Number);
  return {
    color: parts?.reduce((sum, part) => (sum << 8) | part),
    isBold: Number(fontWeight) >= 600,
    isUnderlined: textDecorationLine.includes('underline') || element.matches('a:focus-visible, a:focus-visible *'),
  };
}

function controlOf(element: Element, role: string): Writing | undefined {
  const { x, y, width, height } = element.getBoundingClientRect();
  const field = element as HTMLInputElement;
  const hasFocus = element === focused();
  const whole = { x, y, width, height, ...looksOf(element) };
  if (role === 'checkbox' || role === 'radio') {
    const [off, on] = role === 'radio' ? ['( )', '(•)'] : ['[ ]', '[x]'];
    return {
      ...whole,
      text: field.checked ? on : off,
      color: undefined,
      isCentred: true,
      caret: hasFocus ? 1 : undefined,
    };
  }
  if (role === 'button') {
    const text =
      element instanceof HTMLInputElement ? itemOf(element).name : squeezed((element as HTMLElement).innerText ?? '');
    return text && height < 56
      ? { ...whole, text, isShaded: true, isCentred: true, isUnderlined: hasFocus }
      : undefined;
  }
  const value = role === 'password' ? '•'.repeat(field.value.length) : (valueOf(element, role) ?? '');
  const room = Math.max(1, Math.floor(width / 6.5) - 2);
  if (role === 'select' || role === 'file') {
    const text = role === 'file' ? value || 'Choose a file' : `${value.slice(0, room)} ▾`;
    return { ...whole, text, isShaded: true, isUnderlined: hasFocus };
  }
  const caret = hasFocus ? (field.selectionStart ?? value.length) : undefined;
  const start = Math.max(0, (caret ?? 0) - room);
  const text = (value || field.placeholder || '').slice(start, start + room + 1);
  return {
    ...whole,
    text,
    isShaded: true,
    caret: caret === undefined ? caret : caret - start,
    ...(!value && { color: 0x70757d }),
  };
}

export const writings: PageApi['writings'] = () => {
  const found: ReturnType<PageApi['writings']> = { writings: [], frames: [] };
  const range = document.createRange();
  let wordsLeft = MOST.words;

  function addText(node: Text, element: Element): void {
    range.selectNodeContents(node);
    const all = range.getBoundingClientRect();
    if (all.bottom < 0 || all.top > innerHeight || all.width === 0) return;
    const lines: { -readonly [Key in keyof Writing]: Writing[Key] }[] = [];
    // Chinese and Japanese may break between any two characters.
    for (const { 0: word, index } of node.data.matchAll(/[\u3000-\u9fff]|[^\s\u3000-\u9fff-]+-*|-+/g)) {
      if (wordsLeft-- < 0) break;
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const box = range.getClientRects()[0];
      if (!box || !isOnScreen(box)) continue;
      const line = lines.at(-1);
      if (line && Math.abs(line.y - box.y) < box.height / 2) {
        line.text += (/\s/.test(node.data[index - 1]!) ? ' ' : '') + word;
        const right = Math.max(line.x + line.width, box.right);
        line.x = Math.min(line.x, box.x);
        line.width = right - line.x;
      } else lines.push({ text: word, x: box.x, y: box.y, width: box.width, height: box.height });
    }
    for (const line of lines) if (isOnTop(element, line)) found.writings.push({ ...line, ...looksOf(element) });
  }

  function visit(element: Element): void {
    const { display, opacity, visibility } = getComputedStyle(element);
    if (display === 'none' || opacity === '0' || found.writings.length > MOST.writings) return;
    const role = roleOf(element);
    if (role && element.matches('input, textarea, select, button, iframe, frame')) {
      const box = element.getBoundingClientRect();
      if (
        !isOnScreen(role === 'frame' ? new DOMRect(box.x, Math.max(0, box.y), box.width, 2) : box) ||
        visibility !== 'visible'
      )
        return;
      if (role === 'frame') {
        const [x, y] = [box.x + element.clientLeft, box.y + element.clientTop];
        return void found.frames.push({ id: itemOf(element).id, x, y, width: box.width, height: box.height });
      }
      const control = isOnTop(element, box) && controlOf(element, role);
      if (control) return void found.writings.push(control);
    }
    const children = childrenOf(element);
    for (const child of children) {
      if (child instanceof Text && visibility === 'visible' && child.data.trim()) {
        addText(child, element instanceof HTMLSlotElement ? (child.parentElement ?? parentOf(element)!) : element);
      } else if (child instanceof Element) {
        const box = children.length > MANY ? child.getBoundingClientRect() : undefined;
        if (!box || (box.bottom >= 0 && box.top <= innerHeight)) visit(child);
      }
    }
  }

  if (document.body) visit(document.body);
  return found;
};

// What can be acted on, with its role and name. A short form of the accessible name computation (accname 1.2).
import type { Item } from '../page-api.ts';
import { partAround } from './namesakes.ts';
import { isPassword } from './passwords.ts';
import { childrenOf, focused, parentOf, squeezed } from './tree.ts';

const LONGEST = { name: 120, value: 500, options: 50, row: 200 };
const ROLES =
  /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|treeitem|textbox|searchbox|combobox|slider|spinbutton)$/;
const BY_TAG = new Map(
  Object.entries({
    button: 'button',
    summary: 'button',
    textarea: 'textbox',
    select: 'select',
    iframe: 'frame',
    frame: 'frame',
  }),
);
const BY_TYPE = new Map([
  ...['button', 'submit', 'reset', 'image'].map((type) => [type, 'button'] as const),
  ...['checkbox', 'radio', 'file', 'range', 'color', 'date', 'time', 'month', 'week'].map(
    (type) => [type, type] as const,
  ),
]);
export const FIELDS = 'input, textarea, select';

export function roleOf(element: Element): string | undefined {
  if (element instanceof HTMLInputElement)
    return isPassword(element) ? 'password' : (BY_TYPE.get(element.type) ?? 'textbox');
  const given = ROLES.exec(element.getAttribute('role') ?? '')?.[0];
  if (element.localName === 'a') return given ?? (element.hasAttribute('href') ? 'link' : undefined);
  const isEditor = element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable;
  return BY_TAG.get(element.localName) ?? (isEditor ? 'textbox' : given);
}

/** Stops soon after `room` characters, however much is there. */
function wordsIn(node: Node, room = LONGEST.name): string {
  if (node instanceof Text) return node.data.slice(0, 4 * LONGEST.name).replace(/\s+/g, ' ');
  if (!(node instanceof Element) || node.matches(`${FIELDS}, script, style`)) return '';
  const { display } = getComputedStyle(node);
  if (display === 'none' && node.localName !== 'title') return '';
  let text = node.getAttribute('aria-label') ?? node.getAttribute('alt') ?? '';
  for (const child of text ? [] : childrenOf(node)) {
    if (text.trim().length > room) break;
    text += wordsIn(child, room - text.trim().length);
  }
  return display.startsWith('inline') && node.localName !== 'br' ? text : ` ${text} `;
}

function nameOf(element: Element, role: string): string {
  const root = element.getRootNode() as Document;
  const named = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const labels = 'labels' in element ? [...((element.labels as NodeList | null) ?? [])] : [];
  const sources = [
    () => named.map((id) => root.getElementById(id)?.textContent ?? '').join(' '),
    () => element.getAttribute('aria-label'),
    () => labels.map((label) => wordsIn(label)).join(' '),
    () => role === 'button' && element instanceof HTMLInputElement && (element.value || element.alt || element.type),
    () => role !== 'textbox' && role !== 'frame' && wordsIn(element),
    ...['placeholder', 'title', 'name'].map((name) => () => element.getAttribute(name)),
  ];
  for (const source of sources) {
    const name = squeezed(source() || '');
    if (name) return name.length > LONGEST.name ? `${name.slice(0, LONGEST.name)}…` : name;
  }
  return '';
}

export function valueOf(element: Element, role: string): string | undefined {
  if (/^(password|button|checkbox|radio)$/.test(role)) return undefined;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (role === 'file') return [...(element as HTMLInputElement).files!].map(({ name }) => name).join(', ');
  if (element.matches(FIELDS)) return (element as HTMLInputElement).value;
  return role === 'textbox' ? (element as HTMLElement).innerText : undefined;
}

function statesOf(element: Element, role: string): string[] {
  const is = (name: string) => element.getAttribute(`aria-${name}`) === 'true';
  const states = {
    checked: (element as HTMLInputElement).checked === true || is('checked'),
    disabled: element.matches(':disabled') || is('disabled'),
    expanded: is('expanded') || element.matches('details[open] > summary'),
    selected: is('selected'),
    pressed: is('pressed'),
    invalid: is('invalid'),
    required: element.hasAttribute('required'),
    filled: role === 'password' && (element as HTMLInputElement).value !== '',
    focused: element === focused() && element !== document.body,
  };
  return Object.entries(states).flatMap(([name, holds]) => (holds ? name : []));
}

/** Lists reuse their elements for other rows, so a button is the same only while its row reads the same. */
function lookOf(element: Element, role: string, name: string): string {
  if (role === 'frame') return role;
  let row = element.closest('li, tr, [role=row], [role=listitem]');
  const parent = parentOf(element);
  if (
    !row &&
    parent?.className &&
    [parent.previousElementSibling, parent.nextElementSibling].some((other) => other?.className === parent.className)
  )
    row = parent;
  const part = partAround(element, (other) => nameOf(other, role));
  const wordsOf = (node: Node | null | undefined, most: number) =>
    node && node !== element ? squeezed(wordsIn(node, most)).slice(0, most) : '';
  const around = wordsOf(part, LONGEST.row);
  // In a grid, a row is only the cells that follow each other.
  const before = part && (!around || around === name) ? part.previousElementSibling : null;
  return [role, name, wordsOf(row, 60), around, wordsOf(before, LONGEST.row)].join('\n');
}

const ids = new WeakMap<Element, { id: number; look: string; role: string }>();
const elements = new Map<number, WeakRef<Element>>();
const forgetter = new FinalizationRegistry<number>((id) => elements.delete(id));
let lastId = 0;

export function itemOf(element: Element, fallbackRole = 'element'): Item {
  const role = roleOf(element) ?? ids.get(element)?.role ?? fallbackRole;
  const name = nameOf(element, role);
  const look = lookOf(element, role, name);
  if (ids.get(element)?.look !== look) {
    ids.set(element, { id: ++lastId, look, role });
    elements.set(lastId, new WeakRef(element));
    forgetter.register(element, lastId);
  }
  const states = statesOf(element, role);
  const options = element instanceof HTMLSelectElement ? [...element.options] : undefined;
  return {
    id: ids.get(element)!.id,
    role,
    name,
    value: valueOf(element, role)?.slice(0, LONGEST.value),
    href: role === 'link' ? element.getAttribute('href')?.slice(0, LONGEST.value) : undefined,
    options: options
      ?.slice(0, states.includes('focused') ? 1000 : LONGEST.options)
      .map(({ label }) => label.slice(0, LONGEST.name)),
    states: states.length > 0 ? states : undefined,
  };
}

export function elementOf(id: number): Element | undefined {
  const element = elements.get(id)?.deref();
  return element?.isConnected ? element : undefined;
}

// A password field stays one when a "show password" button makes it plain text, or swaps it for a plain one.
import { focused, isVisible, queryAll } from './tree.ts';

const known = new WeakSet<Element>();
let last: { field: Element; value: string } | undefined;

export function isPassword(element: Element | null): boolean {
  const field = element instanceof HTMLLabelElement ? element.control : element;
  if (!(field instanceof HTMLInputElement) || /^(checkbox|radio|button|submit|file|range)$/.test(field.type))
    return false;
  const isOne =
    field.type === 'password' ||
    known.has(field) ||
    /(current|new)-password/i.test(field.getAttribute('autocomplete') ?? '') ||
    (last?.value === field.value && !last.field.isConnected) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
  if (isOne) known.add(field);
  if (isOne && field.value) last = { field, value: field.value };
  return isOne;
}

export const passwordFields = () => queryAll('input').filter(isPassword) as HTMLInputElement[];

export const passwords = () => ({
  hasField: passwordFields().some((field) => field.value !== '' || isVisible(field)),
  isFocused: isPassword(focused()),
});

export function watchPasswords(): void {
  for (const type of ['focusin', 'input']) addEventListener(type, () => isPassword(focused()), true);
}

let veils: Animation[] = [];

/** By an animation, which leaves the page's own styles and attributes alone. */
export function veil(isVeiled: boolean): void {
  for (const one of veils) one.cancel();
  const bare = isVeiled ? passwordFields().filter(({ type }) => type !== 'password') : [];
  veils = bare.map((field) => field.animate({ opacity: [0, 0] }, { fill: 'forwards' }));
}

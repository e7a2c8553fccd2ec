// Runs in every frame before the page's own scripts.
import { PAGE_GLOBAL, type PageApi } from '../page-api.ts';
import { aim, disarm, guardClicks, refuseMail, scroll } from './acting.ts';
import { html } from './html.ts';
import { elementOf, itemOf } from './items.ts';
import { forgetNamesakes } from './namesakes.ts';
import { Outliner } from './outline.ts';
import { isPassword, passwordFields, passwords, veil, watchPasswords } from './passwords.ts';
import { focused, isVisible, noteClosedRoots, queryAll, squeezed } from './tree.ts';
import { writings } from './writings.ts';

const MOST_FOUND = 5;
const MOST_STORED = { entries: 500, characters: 4000 };

/** The innermost elements that read just so, or else that have those words. */
function withText(words: string): Element[] {
  const wanted = squeezed(words.replace(/^(["'])(.*)\1$/s, '$2')).toLowerCase();
  const textOf = (element: Element) => squeezed(element.textContent).toLowerCase();
  const has = (element: Element) => textOf(element).includes(wanted);
  const found = queryAll(':not(html, head, head *, script, style)').filter(
    (one) => has(one) && ![...one.children].some(has),
  );
  const exact = found.filter((element) => textOf(element) === wanted);
  return exact.length > 0 ? exact : found;
}

const query: PageApi['query'] = (selector) => {
  // React copies a field's value to its attribute, where a selector could guess it letter by letter.
  if (/\[[^\]=]*(value|\\)/i.test(selector) && passwordFields().some(({ value }) => value))
    return { problem: 'A selector may not test "value" while a password field is filled.' };
  let all: Element[];
  try {
    all = selector.startsWith('text=') ? withText(selector.slice(5)) : queryAll(selector);
  } catch {
    return { problem: `${JSON.stringify(selector)} is not a reference such as e12, a CSS selector, or text=WORDS.` };
  }
  const visible = all.filter(isVisible);
  const found = visible.length > 0 ? visible : all;
  return {
    items: found.slice(0, MOST_FOUND).map((one) => itemOf(one)),
    count: found.length,
    isVisible: visible.length > 0,
  };
};

function storage() {
  const areas = { local: () => localStorage, session: () => sessionStorage };
  return Object.entries(/^https?:$/.test(location.protocol) ? areas : {}).flatMap(([area, open]) =>
    Object.entries<string>(open())
      .slice(0, MOST_STORED.entries)
      .map(([name, value]) => ({ area, name: name.slice(0, 200), value: value.slice(0, MOST_STORED.characters) })),
  );
}

let nextChange: Promise<void> | undefined;

const change = () =>
  (nextChange ??= new Promise((resolve) => {
    // A blinking caret would send a whole picture to the terminal twice a second.
    document.documentElement.animate({ caretAnimation: ['manual', 'manual'] }, { fill: 'forwards' });
    new MutationObserver((_, observer) => {
      observer.disconnect();
      nextChange = undefined;
      resolve();
    }).observe(document, { subtree: true, childList: true, characterData: true });
  }));

const api: PageApi = {
  ...{ query, passwords, veil, aim, disarm, scroll, html, storage, writings, change },
  outline: (order) => new Outliner(order).outline(),
  element: elementOf,
  recheck(id) {
    const element = elementOf(id);
    return element && itemOf(element);
  },
  focusedSelect() {
    const element = focused();
    return element instanceof HTMLSelectElement && !element.multiple && element.size <= 1 ? itemOf(element) : undefined;
  },
  passwordValues: () => passwordFields().map((field) => [itemOf(field).id, field.value]),
  selection: () => (isPassword(focused()) ? '' : String(getSelection())),
  elementCount: () => document.getElementsByTagName('*').length,
};

if (!(PAGE_GLOBAL in window)) {
  const documentId = String(Math.random());
  /** Arguments and results cross as JSON, which is many times quicker than Playwright's own form. */
  const stringify = JSON.stringify;
  function call(method: keyof PageApi, args: unknown[], expected?: string): unknown {
    if (expected && expected !== documentId) return method === 'element' ? undefined : stringify({ documentId });
    forgetNamesakes();
    const value = (api[method] as (...args: unknown[]) => unknown)(...args.map((one) => one ?? undefined));
    if (method === 'element') return value;
    return value instanceof Promise ? value.then(() => '{}') : stringify({ documentId, value });
  }
  Object.defineProperty(window, PAGE_GLOBAL, { value: call });
  noteClosedRoots();
  watchPasswords();
  guardClicks();
  refuseMail();
}

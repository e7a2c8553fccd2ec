// The document as it is drawn: through shadow roots, closed ones too, and slots.

const closedRoots = new WeakMap<Element, ShadowRoot>();

export function noteClosedRoots(): void {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- the proxy passes `this` on
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host: Element, args: [ShadowRootInit]) {
      const root = attach.apply(host, args);
      closedRoots.set(host, root);
      return root;
    },
  });
}

export const shadowOf = (element: Element): ShadowRoot | undefined => element.shadowRoot ?? closedRoots.get(element);

export function childrenOf(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const isFolded = element instanceof HTMLDetailsElement && !element.open;
  return [...(isFolded ? element.querySelectorAll(':scope > summary') : (shadowOf(element) ?? element).childNodes)];
}

export const parentOf = (element: Element): Element | null =>
  element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;

export function isWithin(inner: Element | null, outer: Element): boolean {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner !== null;
}

export function queryAll(selector: string, root: Document | ShadowRoot = document): Element[] {
  let found = [...root.querySelectorAll(selector)];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const shadow = shadowOf(walker.currentNode as Element);
    if (shadow) found = found.concat(queryAll(selector, shadow));
  }
  return found;
}

/** Asks the document, and then each shadow root that the answer has. */
export function innermost(ask: (root: Document | ShadowRoot) => Element | null): Element | null {
  let found = ask(document);
  for (let root, inner; found && (root = shadowOf(found)) && (inner = ask(root)) && inner !== found;) found = inner;
  return found;
}

export const focused = () => innermost((root) => root.activeElement);

export const isVisible = (element: Element): boolean =>
  element.checkVisibility({ checkVisibilityCSS: true }) && element.getClientRects().length > 0;

export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

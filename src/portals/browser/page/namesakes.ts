// Ten "Delete" buttons differ only in what stands around them, and a list need not be marked up as one.

type Neighbours = Map<Element, Element[]>;

/** By root and tag. It holds for one call, during which the page cannot change. */
const known = new Map<Node, Map<string, Neighbours>>();

export const forgetNamesakes = () => known.clear();

function neighboursAmong(elements: Iterable<Element>, nameOf: (element: Element) => string): Neighbours {
  const neighbours: Neighbours = new Map();
  const latest = new Map<string, Element>();
  for (const element of elements) {
    const name = element.textContent.trim() || nameOf(element);
    const before = latest.get(name);
    neighbours.set(element, before ? [before] : []);
    if (before) neighbours.get(before)!.push(element);
    latest.set(name, element);
  }
  return neighbours;
}

/** The most around it that holds no other element of its tag and name. Undefined if the page has no other. */
export function partAround(element: Element, nameOf: (element: Element) => string): Element | undefined {
  const [root, tag] = [element.getRootNode() as Document, element.localName];
  const byTag = known.get(root) ?? known.set(root, new Map()).get(root)!;
  if (!byTag.has(tag)) byTag.set(tag, neighboursAmong(root.querySelectorAll(CSS.escape(tag)), nameOf));
  const others = byTag.get(tag)!.get(element);
  if (!others?.length) return undefined;
  let part = element;
  while (part.parentElement && !others.some((other) => part.parentElement!.contains(other))) part = part.parentElement;
  return part;
}

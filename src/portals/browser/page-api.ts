// What the script in each frame (page/) offers to the browser's process. Ids number one document's elements.

export const PAGE_GLOBAL = '__octopusPortal';

export interface Item {
  readonly id: number;
  readonly role: string;
  readonly name: string;
  /** Never a password's. */
  readonly value?: string;
  readonly href?: string;
  readonly options?: readonly string[];
  readonly states?: readonly string[];
  /** What is in it follows by itself. */
  readonly isGroup?: boolean;
  /** For the field that has the focus. */
  readonly caret?: number;
}

export interface Line<Each = Item> {
  readonly pieces: (string | Each)[];
  readonly heading?: number;
  readonly isListed?: boolean;
  /** Octopus's own words, on what is left out. */
  readonly isRemark?: boolean;
}

export interface OutlineOrder {
  /** The id of the element to stay within. */
  readonly within?: number;
  /** Only lines with something to act on, and headings. */
  readonly isBrief?: boolean;
  /** Only lines with this text. */
  readonly having?: string;
  /** Leaves out what is scrolled past. */
  readonly isFromView?: boolean;
  readonly mostCharacters: number;
}

export interface Outline {
  readonly lines: Line[];
  readonly isCut: boolean;
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** A line of text on the screen. */
export interface Writing extends Box {
  readonly text: string;
  readonly color?: number;
  readonly isBold?: boolean;
  readonly isUnderlined?: boolean;
  readonly isCentred?: boolean;
  /** It is shaded over its whole width, as a field or a button. */
  readonly isShaded?: boolean;
  /** The cursor stands before this character. */
  readonly caret?: number;
}

export interface Scrolled {
  readonly y: number;
  readonly most: number;
}

export interface PageApi {
  outline(order: OutlineOrder): Outline;
  /** The first few that a CSS selector or `text=WORDS` finds, the visible ones if there are any. */
  query(selector: string): { items: Item[]; count: number; isVisible: boolean } | { problem: string };
  /** What the element is now, under a new id if it is not what it was. Undefined if it is gone. */
  recheck(id: number): Item | undefined;
  element(id: number): unknown;
  /** The select element that has the focus. */
  focusedSelect(): Item | undefined;
  passwords(): { hasField: boolean; isFocused: boolean };
  /** By id, the values of the password fields. */
  passwordValues(): [number, string][];
  /** Hides, or shows again, passwords that a "show password" button has laid bare. */
  veil(isVeiled: boolean): void;
  /** Where to click it, if it is what it was and nothing is in the way. Until `disarm`, a click reaches nothing else. */
  aim(id: number): { x: number; y: number } | undefined;
  /** The title comes along, to save asking for it. */
  disarm(): { hasMissed: boolean; title: string };
  scroll(id: number | undefined, to: number | 'top' | 'bottom'): Scrolled;
  html(id: number | undefined, mostCharacters: number): string;
  storage(): { area: string; name: string; value: string }[];
  writings(): { writings: Writing[]; frames: (Box & { id: number })[] };
  selection(): string;
  /** Resolves at the next change of the document. */
  change(): Promise<void>;
  elementCount(): number;
}

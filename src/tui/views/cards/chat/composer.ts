import type { Conversation } from '../../../../core/agents/conversation.ts';
import type { Core } from '../../../../core/core.ts';
import { idOf, type Key } from '../../../input/keys.ts';
import type { Surface } from '../../../screen/surface.ts';
import { padded, span, type Text } from '../../../screen/text.ts';
import type { Theme } from '../../../screen/theme.ts';
import { drawChoice, scrolledTo } from '../../../widgets/dialog.ts';
import { TextArea } from '../../../widgets/text-area.ts';
import { slashCommandsFor, type SlashCommand } from './slash.ts';

const MOST_ROWS = 10;
const MOST_OFFERS = 8;
/** A margin, the mark and a space before the text, and a margin after it. */
const SIDES = { left: 3, both: 4 };

const drafts = new WeakMap<Core, Map<string, TextArea>>();

/** It belongs to the card and not to a client, so it is still there after a detach. */
export function draftOf(core: Core, card: string): TextArea {
  const known = drafts.get(core) ?? new Map<string, TextArea>();
  drafts.set(core, known);
  for (const id of known.keys()) if (!core.canvas.card(id)) known.delete(id);
  if (!known.has(card)) known.set(card, new TextArea());
  return known.get(card)!;
}

/** The message that the user is writing, with their earlier ones and the slash commands. */
export class Composer {
  /** While earlier messages are gone through: how far back, and what the user had written. */
  #recalled: { readonly back: number; readonly draft: string } | undefined;
  #offer = 0;

  constructor(
    readonly input: TextArea,
    private readonly conversation: () => Conversation | undefined,
  ) {}

  get offers(): SlashCommand[] {
    return this.#recalled ? [] : slashCommandsFor(this.input.value, this.conversation()?.commands);
  }

  /** What Enter would send. */
  get message(): string {
    return this.offers[this.#offer]?.name ?? this.input.value;
  }

  sent(): void {
    [this.input.value, this.#recalled, this.#offer] = [this.#recalled?.draft ?? '', undefined, 0];
  }

  key(key: Key): boolean {
    const id = idOf(key);
    const step = { Up: -1, 'C-p': -1, Down: 1, 'C-n': 1 }[id];
    const count = step || id === 'Tab' ? this.offers.length : 0;
    if (count > 0 && step) this.#offer = (this.#offer + count + step) % count;
    else if (count > 0) [this.input.value, this.#offer] = [`${this.message} `, 0];
    else if (this.input.key(key)) this.#offer = 0;
    else if (step) this.#recall(-step);
    else return false;
    if (this.input.isEmpty && !this.#recalled?.draft) this.#recalled = undefined;
    return true;
  }

  /** With the rule above it. It takes at most half of the pane. */
  rows({ cols, rows }: Surface): number {
    const wanted =
      1 + Math.min(this.input.rows(cols - SIDES.both), MOST_ROWS) + Math.min(this.offers.length, MOST_OFFERS);
    return Math.min(wanted, rows, Math.max(2, Math.floor(rows / 2)));
  }

  draw(surface: Surface, theme: Theme, look: { hasCursor: boolean; placeholder: string; aside: Text }): void {
    const { hasCursor, placeholder, aside } = look;
    const { offers } = this;
    const rule = surface.inset(1).part({ rows: Math.min(1, surface.rows - 1) });
    rule.write(0, 0, span('─'.repeat(rule.cols), theme.faint));
    rule.inset(1).spread(0, '', aside && [' ', aside, ' ']);
    const listRows = Math.max(0, Math.min(offers.length, surface.rows - 2));
    const text = surface.part({ y: rule.rows, rows: surface.rows - rule.rows - listRows });
    text.write(1, 0, span('❯', hasCursor ? theme.key : theme.muted));
    this.input.draw(text.part({ x: SIDES.left, cols: surface.cols - SIDES.both }), theme, {
      placeholder: span(placeholder, theme.veil),
      hasCursor,
    });
    const first = scrolledTo(this.#offer, offers.length, listRows);
    offers.slice(first, first + listRows).forEach(({ name, about }, y) => {
      const row = surface.inset(1).row(surface.rows - listRows + y);
      const label = [' ', padded(span(name, theme.accent), 18), ' ', span(about, theme.muted)];
      drawChoice(row, theme, first + y === this.#offer, label);
      row.onClick(() => ([this.input.value, this.#offer] = [name, 0]));
    });
  }

  #recall(step: number): void {
    const { entries = [], queued = [] } = this.conversation() ?? {};
    const said = [...entries.flatMap((entry) => (entry.kind === 'user' ? entry.text : [])), ...queued].filter(
      (text, at, all) => text !== all[at + 1],
    );
    const { back, draft } = this.#recalled ?? { back: 0, draft: this.input.value };
    if (back + step < 0 || back + step > said.length) return;
    this.#recalled = back + step > 0 ? { back: back + step, draft } : undefined;
    this.input.value = said[said.length - back - step] ?? draft;
  }
}

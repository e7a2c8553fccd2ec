import type { Agent } from '../../../../core/agents/agent.ts';
import type { Answer } from '../../../../core/agents/prompt.ts';
import { isTerminalCard } from '../../../../core/canvas/model.ts';
import { presentTitle } from '../../../../core/cards/presence.ts';
import { Owner } from '../../../../core/events.ts';
import { byteSize } from '../../../../core/text.ts';
import { idOf, type Key } from '../../../input/keys.ts';
import type { Surface } from '../../../screen/surface.ts';
import { clickable, joined, span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import type { Hint } from '../../../widgets/dialog.ts';
import { shortPath } from '../../labels.ts';
import type { CardView } from '../card-view.ts';
import { copyText } from '../copy.ts';
import { askSearch } from '../search-prompt.ts';
import { Asking } from './asking.ts';
import { Composer, draftOf } from './composer.ts';
import { Log, type Sheets } from './log.ts';
import { Redraws } from './redraws.ts';
import { ownSlashCommand } from './slash.ts';
import { activityRows, drawInvitation, endedRows, usageText } from './status.ts';
import { Turns } from './turns.ts';

const LONGEST_MESSAGE = 1_000_000;
/** A prompt leaves this much of the conversation in view, in a pane that is tall enough. */
const KEPT_SHARE = 0.25;

/** An agent that has no terminal: its conversation, what it asks, and an input. */
export class ChatView implements CardView {
  readonly log: Log;
  readonly composer: Composer;
  readonly #redraws: Redraws;
  readonly #turns = new Turns();
  readonly #owner = new Owner();
  readonly #listening = new Owner();
  #sheets: Sheets | undefined;
  #agent: Agent | undefined;
  #asking: Asking | undefined;
  #hasChanged = false;
  #isBrowsing = false;

  constructor(
    private readonly view: View,
    private readonly id: string,
  ) {
    this.log = new Log(view);
    this.composer = new Composer(draftOf(view.core, id), () => this.#agent?.conversation);
    this.#redraws = new Redraws(() => view.changed.emit());
    this.#owner.own(
      view.core.cards.changed.on((card) => card === id && this.#redraws.soon()),
      ...[this.#redraws, this.#listening, this.reader].map((part) => () => part.dispose()),
    );
    void view.attempt(async () => (this.#sheets = await import('./entry-sheet.ts')));
  }

  get reader(): Log['reader'] {
    return this.log.reader;
  }

  get scope(): CardView['scope'] {
    if (this.#isBrowsing) return 'chat-read';
    return this.#hasEnded ? 'ended' : this.#askingWithKeys ? undefined : 'chat';
  }

  key(key: Key, isLone: boolean): boolean {
    const [id, { view, composer }] = [idOf(key), this];
    if (this.#isBrowsing) return false;
    this.#follow();
    const [asking, bound] = [this.#askingWithKeys, view.keymap.find('chat', id)];
    if (this.#hasEnded) {
      if (bound) view.perform(bound);
      return bound !== undefined;
    }
    if (this.#asking && id === 'Tab' && isLone && composer.offers.length === 0) {
      this.#turns.chosen = asking ? 'input' : 'prompt';
    } else if (asking && this.#turns.mayGoToPrompt(key, isLone) && asking.key(key, isLone)) {
      this.#turns.gave(key, performance.now());
    } else {
      this.#turns.typed(performance.now());
      if (bound) view.perform(bound);
      else if (id === 'C-c' && composer.input.isEmpty) this.interrupt();
      else if (id === 'C-c') composer.input.clear();
      else if (!asking || this.#turns.chosen !== 'prompt') composer.key(key);
    }
    return true;
  }

  readonly paste = (text: string): void => {
    const { input } = this.composer;
    this.#follow();
    if (this.#isBrowsing) this.stopBrowsing();
    if (this.#asking && this.#turns.chosen === 'prompt') return this.#asking.paste(text);
    if (this.#hasEnded) return this.view.complain('The agent has ended. Reconnect it, then paste again.');
    if (Buffer.byteLength(input.value + text) > LONGEST_MESSAGE)
      return this.view.complain(`A message holds ${byteSize(LONGEST_MESSAGE)} at most. None of the paste was taken.`);
    this.#turns.typed(performance.now());
    input.insert(text);
  };

  readonly browse = (): void => void (this.#isBrowsing = true);

  stopBrowsing(): void {
    this.#isBrowsing = false;
    this.log.unchoose();
    this.reader.clear();
    this.reader.scroll('End');
    this.#turns.shown(performance.now());
  }

  search(): void {
    this.browse();
    askSearch(this.view, this.view.core.canvas.card(this.id)!, this.reader);
  }

  send(): void {
    const { view, composer } = this;
    const [{ message }, conversation] = [composer, this.#agent?.conversation];
    const runs = ownSlashCommand(message)?.runs;
    const command = view.keymap.commands.find(({ name }) => name === runs);
    if (command) {
      composer.sent();
      return view.perform({ command, key: '' });
    }
    this.reader.clear();
    this.reader.scroll('End');
    if (!message.trim()) return;
    if (!conversation || this.#hasEnded) return view.say('The agent is not running. Your message is kept.');
    conversation.say(message.trimEnd());
    composer.sent();
    this.#turns.chosen = undefined;
  }

  interrupt(): void {
    const state = this.#agent?.state;
    if (state === 'working' || state === 'waiting') this.#agent?.conversation?.interrupt();
    else if (!this.reader.clear()) this.reader.scroll('End');
  }

  copyAll(): void {
    copyText(this.view, this.log.lastAnswer, 'the last answer');
  }

  draw(inside: Surface, view: View): void {
    const { theme, keymap } = view;
    const [now, sheets] = [performance.now(), this.#sheets];
    this.#follow();
    const [agent, asked] = [this.#agent, this.#agent?.prompt];
    if (asked && sheets && !this.#asking) {
      this.#asking = new Asking(view, asked, sheets, (answer) => this.#answer(asked.id, answer));
      this.#turns.shown(now);
    }
    const asking = this.#asking;
    const hasKeys = view.card?.id === this.id && !view.dialog && !view.mode && !this.#isBrowsing;
    const isPrompts = this.#askingWithKeys !== undefined;
    const since = agent?.state === 'working' && view.core.alerts.running().find(({ card }) => card === this.id)?.since;
    const workedMs = since ? Date.now() - since : 0;
    this.#redraws.drawn(
      asking ? this.#turns.waitMs(now) : agent?.state === 'working' ? 1000 - (workedMs % 1000) : undefined,
    );

    let free = inside.rows;
    const take = (rows: number) => inside.part({ y: (free -= rows = Math.min(rows, free)), rows });
    if (this.#hasEnded) {
      const reconnect = keymap.hint('restart-card', 'Reconnect');
      const rows = endedRows(view.core.cards.failure(this.id), inside.cols - 2, theme, reconnect);
      take(rows.length).inset(1).lines(rows);
    } else this.#drawComposer(take(this.composer.rows(inside)), hasKeys && !isPrompts);
    const interrupt = keymap.hint('chat-interrupt', 'interrupt');
    const activity = agent && !this.#hasEnded ? activityRows(agent, theme, workedMs, interrupt) : [];
    take(Math.min(activity.length, Math.ceil(free / 3)))
      .inset(1)
      .lines(activity);
    if (asking) {
      const box = take(asking.rows(inside.cols, Math.max(12, Math.ceil(free * (1 - KEPT_SHARE)))));
      const turn = () => (this.#turns.chosen = isPrompts ? 'input' : 'prompt');
      const hints: Hint[] = isPrompts ? [interrupt, ['Tab', 'write', turn]] : [['Tab', 'to answer', turn]];
      box.onPointer(({ kind, button }) => (kind === 'down' && button === 'right' ? 'pass' : undefined));
      asking.draw(box, hasKeys && isPrompts, hasKeys ? hints : []);
      this.#chooseOnClick(box, 'prompt', !isPrompts);
    } else if (free > 8) take(1);

    const page = inside.part({ rows: free });
    if (sheets) this.log.draw(page, sheets);
    if (!agent?.conversation?.entries.length && !this.#hasEnded) this.#drawInvitation(page);
  }

  dispose(): void {
    this.#owner.dispose();
  }

  get #hasEnded(): boolean {
    const { cards } = this.view.core;
    return cards.program(this.id)?.agent?.state === 'exited' || cards.failure(this.id) !== undefined;
  }

  get #askingWithKeys(): Asking | undefined {
    return this.#turns.isPrompts(performance.now(), !this.composer.input.isEmpty) ? this.#asking : undefined;
  }

  /** Catches up with the agent, which is another after a reconnect. */
  #follow(): void {
    const agent = this.view.core.cards.program(this.id)?.agent ?? this.#agent;
    if (agent !== this.#agent || !this.#asking?.shows(agent?.prompt)) this.#asking = undefined;
    if (agent?.conversation && agent !== this.#agent) {
      this.#listening.dispose();
      this.#listening.own(
        agent.changed.on(() => this.#redraws.soon()),
        agent.conversation.changed.on(() => {
          this.#hasChanged = true;
          this.#redraws.soon();
        }),
      );
      [this.#agent, this.#hasChanged] = [agent, true];
    }
    if (this.#hasChanged) this.log.show(this.#agent!.conversation!.entries);
    this.#hasChanged = false;
  }

  #answer(prompt: string, answer: Answer): void {
    void this.view.attempt(() => this.#agent?.answer?.(prompt, answer));
    this.reader.scroll('End');
  }

  #chooseOnClick(surface: Surface, side: 'prompt' | 'input', isOffered: boolean): void {
    surface.onPointer(({ kind, button }) => {
      if (kind !== 'down' || button !== 'left') return 'pass';
      if (this.#isBrowsing) this.stopBrowsing();
      if (isOffered) this.#turns.chosen = side;
      return 'pass';
    });
  }

  #drawComposer(surface: Surface, hasCursor: boolean): void {
    const { theme } = this.view;
    const isBusy = this.#agent?.state === 'working' || this.#agent?.state === 'waiting';
    const placeholder = isBusy ? 'Write the next message' : 'Write a message, or / for commands';
    const newest = clickable(span('↓ newer', theme.key), () => this.reader.scroll('End'));
    const usage = usageText(this.#agent?.usage);
    const facts = [!this.reader.isAtEnd && newest, usage && span(usage, theme.muted)].filter(Boolean);
    const aside = facts.length > 0 && joined(facts, span(' · ', theme.faint));
    this.composer.draw(surface, theme, { hasCursor, placeholder, aside });
    this.#chooseOnClick(surface, 'input', this.#asking !== undefined);
  }

  #drawInvitation(page: Surface): void {
    const { view } = this;
    const card = view.core.canvas.card(this.id);
    if (!card || !isTerminalCard(card)) return;
    const hints: Hint[] = [['/', 'for commands'], view.keymap.hint('chat-new-line', 'for a new line')];
    drawInvitation(page, view.theme, presentTitle(card, view.core.cards), shortPath(view, card.dir), hints);
  }
}

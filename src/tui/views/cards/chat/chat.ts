import { byteSize } from '../../../../core/text.ts';
import { idOf, type Key } from '../../../input/keys.ts';
import type { Surface } from '../../../screen/surface.ts';
import type { View } from '../../../view.ts';
import type { CardView } from '../card-view.ts';
import { copyText } from '../copy.ts';
import type { Reader } from '../reader/reader.ts';
import { askSearch } from '../search-prompt.ts';
import { Composer, draftOf } from './composer.ts';
import { drawChat, type Chat } from './draw.ts';
import { Live } from './live.ts';
import { Log } from './log.ts';
import { ownSlashCommand } from './slash.ts';

const LONGEST_MESSAGE = 1_000_000;

/** An agent that has no terminal: its conversation, what it asks, and an input. */
export class ChatView implements CardView, Chat {
  readonly log: Log;
  readonly live: Live;
  readonly composer: Composer;
  #isBrowsing = false;

  constructor(
    private readonly view: View,
    private readonly id: string,
  ) {
    this.log = new Log(view);
    this.live = new Live(view, id, this.log);
    this.composer = new Composer(draftOf(view.core, id), () => this.live.agent?.conversation);
  }

  get reader(): Reader {
    return this.log.reader;
  }

  get focus(): Chat['focus'] {
    const { asking, turns } = this.live;
    if (this.#isBrowsing) return 'log';
    return asking && turns.isPrompts(performance.now(), !this.composer.input.isEmpty) ? 'prompt' : 'input';
  }

  get scope(): CardView['scope'] {
    if (this.#isBrowsing) return 'chat-read';
    return this.live.hasEnded ? 'ended' : this.focus === 'input' ? 'chat' : undefined;
  }

  key(key: Key, isLone: boolean): boolean {
    const { view, composer, live } = this;
    live.catchUp();
    const [id, now, { asking, turns }, { focus }] = [idOf(key), performance.now(), live, this];
    const bound = view.keymap.find('chat', id);
    if (focus === 'log' || (live.hasEnded && !bound)) return false;
    if (asking && id === 'Tab' && isLone && composer.offers.length === 0) {
      this.turnTo(focus === 'prompt' ? 'input' : 'prompt');
    } else if (focus === 'prompt' && turns.mayGoToPrompt(key, isLone) && asking?.key(key, isLone)) {
      turns.gave(key, now);
    } else if (focus === 'prompt' && turns.chosen) {
      if (bound) view.perform(bound);
      else if (id === 'C-c') this.interrupt();
    } else {
      turns.typed(now);
      if (bound) view.perform(bound);
      else if (id !== 'C-c') composer.key(key);
      else if (composer.input.isEmpty) this.interrupt();
      else composer.input.clear();
    }
    return true;
  }

  readonly paste = (text: string): void => {
    const { view, live, composer } = this;
    live.catchUp();
    if (this.#isBrowsing) this.stopBrowsing();
    if (live.asking && live.turns.chosen === 'prompt') return live.asking.paste(text);
    if (live.hasEnded) return view.complain('The agent has ended. Reconnect it, then paste again.');
    if (Buffer.byteLength(composer.input.value + text) > LONGEST_MESSAGE)
      return view.complain(`A message holds ${byteSize(LONGEST_MESSAGE)} at most. None of the paste was taken.`);
    live.turns.typed(performance.now());
    composer.input.insert(text);
  };

  readonly browse = (): void => void (this.#isBrowsing = true);

  stopBrowsing(): void {
    this.#isBrowsing = false;
    this.log.unchoose();
    this.reader.clear();
    this.reader.scroll('End');
    this.live.turns.shown(performance.now());
  }

  turnTo(side: 'input' | 'prompt'): void {
    if (this.#isBrowsing) this.stopBrowsing();
    this.live.turns.chosen = side;
  }

  search(): void {
    const wasBrowsing = this.#isBrowsing;
    const { reader, view } = this;
    this.browse();
    askSearch(view, view.core.canvas.card(this.id)!, {
      get outcome() {
        return reader.outcome;
      },
      search: (query) => reader.search(query),
      next: (step) => reader.next(step),
      endSearch: (isKept) => {
        reader.endSearch(isKept);
        this.#isBrowsing = isKept || wasBrowsing;
      },
    });
  }

  send(): void {
    const { view, composer, live } = this;
    const [{ message }, conversation] = [composer, live.agent?.conversation];
    const runs = ownSlashCommand(message)?.runs;
    const command = view.keymap.commands.find(({ name }) => name === runs);
    if (command) {
      composer.sent();
      return view.perform({ command, key: '' });
    }
    this.reader.clear();
    this.reader.scroll('End');
    if (!message.trim()) return;
    if (!conversation) return view.say('The agent is not running yet. Your message is kept.');
    conversation.say(message.trimEnd());
    composer.sent();
    live.turns.chosen = undefined;
  }

  interrupt(): void {
    if (this.live.isBusy) this.live.agent?.conversation?.interrupt();
    else if (!this.reader.clear()) this.reader.scroll('End');
  }

  copyAll(): void {
    copyText(this.view, this.log.lastAnswer, 'the last answer');
  }

  draw(inside: Surface, view: View): void {
    drawChat(inside, view, this);
  }

  dispose(): void {
    this.live.dispose();
    this.reader.dispose();
  }
}

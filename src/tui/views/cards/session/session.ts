import type { Excerpt } from '../../../../core/sessions/transcripts/index.ts';
import { MAIN_PART } from '../../../../core/sessions/wire.ts';
import { counted } from '../../../../core/text.ts';
import type { Surface } from '../../../screen/surface.ts';
import { span } from '../../../screen/text.ts';
import type { View } from '../../../view.ts';
import { scrollStep } from '../../../widgets/pager.ts';
import { Picker } from '../../../widgets/picker.ts';
import type { CardView } from '../card-view.ts';
import { Log, type Sheets } from '../chat/log.ts';
import { Redraws } from '../chat/redraws.ts';
import { copyText } from '../copy.ts';
import type { Reader } from '../reader/reader.ts';
import { askSearch } from '../search-prompt.ts';
import { Feed } from './feed.ts';
import { Finder } from './finder.ts';
import { footRows } from './foot.ts';

/** A session outside Octopus: its transcript, drawn as a chat's, of which only the part in view is held. */
export class SessionView implements CardView {
  readonly scope = 'session';
  readonly log: Log;
  readonly finder: Finder;
  readonly #redraws: Redraws;
  #feed: Feed | undefined;
  #sheets: Sheets | undefined;
  /** The log is laid out as it is drawn, and only then can be moved about in. */
  #afterLayout: (() => void) | undefined;

  constructor(
    private readonly view: View,
    private readonly id: string,
  ) {
    this.log = new Log(view);
    this.#redraws = new Redraws(() => view.changed.emit());
    this.finder = new Finder(view, {
      stored: () => this.#feed?.stored(),
      showLatest: () => this.back(),
      showMatch: async ({ row, entry }, query) => {
        const feed = this.#feed;
        if (feed && feed.excerpt?.rowOf(entry) === undefined) this.log.show((await feed.goTo(row)).entries);
        this.log.unfold(entry);
        this.#afterLayout = () => this.reader.seek(query, this.log.placeOf(entry) ?? 0);
      },
    });
    void view.attempt(async () => (this.#sheets = await import('../chat/entry-sheet.ts')));
  }

  get reader(): Reader {
    return this.log.reader;
  }

  readonly browse = (): void => this.search();

  search(): void {
    askSearch(this.view, this.view.core.canvas.card(this.id)!, this.finder);
  }

  scroll(key: string): void {
    const [step, excerpt] = [scrollStep(key, 1), this.#feed?.excerpt];
    if (step === Infinity && excerpt?.isToEnd === false) this.#goTo(undefined, () => this.reader.scroll(key));
    else if (step === -Infinity && excerpt?.isFromStart === false) this.#goTo(0, () => this.reader.scroll(key));
    else this.reader.scroll(key);
  }

  back(): void {
    this.finder.clear();
    this.reader.clear();
    this.scroll('End');
  }

  choosePart(): void {
    const outside = this.#feed?.outside;
    if (!outside || outside.parts.length < 2) return this.view.say('It has had no subagent.');
    this.view.dialog = new Picker({
      title: 'Show the transcript of…',
      items: () => outside.parts.map((id) => ({ id, name: id === MAIN_PART ? 'The session itself' : id })),
      row: ({ name }) => ({ left: name }),
      actions: [
        {
          key: 'Enter',
          label: 'show',
          run: ({ id }) => this.#follow(new Feed(outside, () => this.#redraws.soon(), id)),
        },
      ],
      empty: '',
    });
  }

  copyAll(): void {
    copyText(this.view, this.log.lastAnswer, 'the last answer');
  }

  draw(inside: Surface, view: View): void {
    const [card, outside] = [view.core.canvas.card(this.id), view.core.cards.program(this.id)?.outside];
    this.#redraws.drawn();
    if (card?.kind !== 'session' || !outside) return;
    // After `/clear` the card has another session.
    if (this.#feed?.outside !== outside) this.#follow(new Feed(outside, () => this.#redraws.soon()));
    const foot = footRows(view, card, Math.max(2, inside.cols - 2), Math.ceil(inside.rows / 2));
    const page = inside.part({ rows: Math.max(0, inside.rows - foot.length) });
    const below = inside.part({ y: page.rows }).inset(1);
    below.lines(foot);
    this.#drawLog(page, this.#feed!);
    const facts = this.#facts(this.#feed!);
    if (facts) below.spread(0, undefined, span(` ${facts} `, view.theme.key));
  }

  dispose(): void {
    this.finder.clear();
    this.#feed?.dispose();
    this.#redraws.dispose();
    this.reader.dispose();
  }

  #follow(feed: Feed): void {
    this.#feed?.dispose();
    this.#feed = feed;
    this.finder.clear();
    this.reader.clear();
    this.log.show([]);
  }

  #facts({ part, outside, excerpt }: Feed): string {
    const others = outside.parts.length - 1;
    const parts =
      part === MAIN_PART ? others > 0 && `p ${counted(others, 'subagent')}` : `p subagent ${part.slice(0, 16)}`;
    const newer = (excerpt?.isToEnd === false || !this.reader.isAtEnd) && '↓ newer';
    return [this.finder.outcome === 'searching…' && 'searching…', newer, parts].filter(Boolean).join(' · ');
  }

  #drawLog(page: Surface, feed: Feed): void {
    const { log, reader, view } = this;
    const sheets = this.#sheets;
    if (!sheets) return;
    log.draw(page, sheets);
    const move = this.#afterLayout;
    if (move) {
      this.#afterLayout = undefined;
      move();
      log.draw(page.fill(), sheets);
    }
    const { excerpt } = feed;
    if (excerpt && log.isEmpty)
      page.centre(Math.floor(page.rows / 2), span('Its transcript is empty so far.', view.theme.muted));
    // What is being read stays as it is, however much comes meanwhile.
    if (feed.isBehind && reader.isAtEnd) {
      void view.attempt(async () => {
        const { entries } = await feed.catchUp();
        if (feed === this.#feed) log.show(entries);
      });
    } else if (excerpt && !move && !feed.isReading && !this.finder.outcome) this.#readOn(excerpt);
  }

  /** At an edge of what is held, takes in the part around it, and keeps the same entry at the top. */
  #readOn(excerpt: Excerpt): void {
    const { reader, log } = this;
    if (reader.isAtStart === reader.isAtEnd || (reader.isAtStart ? excerpt.isFromStart : excerpt.isToEnd)) return;
    const [top, edge] = [log.top, excerpt.entries.at(reader.isAtStart ? 0 : -1)];
    const row = edge && excerpt.rowOf(edge.id);
    if (!top || row === undefined || row === excerpt.middle) return;
    this.#goTo(row, () => (reader.place = log.placeOf(top.id) ?? log.placeOf(edge!.id) ?? 0));
  }

  #goTo(row: number | undefined, then: () => void): void {
    const feed = this.#feed;
    void this.view.attempt(async () => {
      const excerpt = await feed?.goTo(row);
      if (!excerpt || feed !== this.#feed) return;
      this.log.show(excerpt.entries);
      this.#afterLayout = then;
    });
  }
}

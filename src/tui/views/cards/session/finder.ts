// Searches the whole stored transcript, from its end back, an entry at a time.
import type { Match } from '../../../../core/sessions/transcripts/search.ts';
import type { StoredTranscript } from '../../../../core/sessions/transcripts/stored.ts';
import type { View } from '../../../view.ts';
import type { Searchable } from '../search-prompt.ts';
import { loadReading } from './feed.ts';

interface Host {
  stored(): Promise<StoredTranscript> | undefined;
  showMatch(match: Match, query: string): Promise<void>;
  showLatest(): void;
}

export class Finder implements Searchable {
  outcome: 'searching…' | 'no match' | undefined;
  #query = '';
  #match: Match | undefined;
  #search: AbortController | undefined;

  constructor(
    private readonly view: View,
    private readonly host: Host,
  ) {}

  search(query: string): void {
    this.clear();
    this.#query = query;
    if (query) this.#find(-1);
    else this.host.showLatest();
  }

  endSearch(isKept: boolean): void {
    if (!isKept) this.search('');
    else if (this.outcome === 'no match') this.view.say('No match.');
  }

  next(step: 1 | -1): void {
    if (this.#query) this.#find(step);
    else this.view.say('There is no search to repeat.');
  }

  clear(): void {
    this.#search?.abort();
    [this.#query, this.#match, this.outcome] = ['', undefined, undefined];
  }

  #find(step: 1 | -1): void {
    this.#search?.abort();
    const [{ signal }, query, from] = [(this.#search = new AbortController()), this.#query, this.#match?.row];
    this.outcome = 'searching…';
    void this.view.attempt(async () => {
      const [{ matchesIn }, stored] = [await loadReading(), await this.host.stored()];
      const found = stored && (await matchesIn(stored, query, { step, from, signal }).next());
      if (signal.aborted) return;
      this.outcome = found?.done === false || this.#match ? undefined : 'no match';
      if (found?.done === false) await this.host.showMatch((this.#match = found.value), query);
      else if (this.#match) this.view.say(`There is no ${step < 0 ? 'older' : 'newer'} match.`);
    });
  }
}

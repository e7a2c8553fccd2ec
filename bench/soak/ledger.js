// What was tried and what Octopus confirmed, kept outside it, and held against what is found afterwards.

export const tally = (items) =>
  items.reduce((counts, item) => counts.set(item, (counts.get(item) ?? 0) + 1), new Map());

export class Ledger {
  faults = [];
  counts = new Map();
  /** `{token, from, to, askedAt}`, and once the call has ended `{code, id, outcome, toldAt}`. */
  asks = [];
  /** By number, each request as `octopus requests` last showed it. */
  stored = new Map();
  /** `{victim, from, to}` */
  outages = [];
  /** By book and entry: 'doubtful' may be there once or not at all, 'confirmed' exactly once, and 'removed' not at all. */
  #books = new Map();

  constructor(onFault) {
    this.onFault = onFault;
  }

  fault(text) {
    this.faults.push(text.trim());
    this.onFault(text.trim());
  }

  count(what, by = 1) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + by);
  }

  killed(victim, label) {
    this.count(label);
    const outage = { victim, from: Date.now(), to: Infinity };
    this.outages.push(outage);
    return outage;
  }

  wasKilled(victims, from, to = Date.now()) {
    return this.outages.some((outage) => victims.includes(outage.victim) && outage.from <= to && outage.to >= from);
  }

  /** Something that began at `from` has failed. */
  failed({ from, to, needs, what }) {
    if (this.wasKilled(['server', ...needs], from, to)) this.count('calls that a kill cut off');
    else this.fault(`With nothing killed: ${what}`);
  }

  #book(name) {
    return this.#books.get(name) ?? this.#books.set(name, new Map()).get(name);
  }

  async attempt(book, entry, isConfirmed) {
    this.#book(book).set(entry, 'doubtful');
    if (await isConfirmed()) this.#book(book).set(entry, 'confirmed');
  }

  /** A card is checked before it is closed, since afterwards its loss would not show. */
  closing(card, copies) {
    this.#compare('cards', card, copies);
    this.#book('cards').set(card, 'doubtful');
  }

  closed(card) {
    this.#book('cards').set(card, 'removed');
    this.count('cards made and closed');
  }

  audit(book, found) {
    const [entries, copies] = [this.#book(book), tally(found)];
    for (const entry of new Set([...entries.keys(), ...found])) this.#compare(book, entry, copies.get(entry) ?? 0);
    this.count(`${book} confirmed`, tally([...entries.values()]).get('confirmed') ?? 0);
  }

  #compare(book, entry, copies) {
    const standing = this.#book(book).get(entry);
    if (copies > 1) this.fault(`Doubled among ${book}: "${entry}" is there ${copies} times.`);
    else if (copies === 0 && standing === 'confirmed') this.fault(`Lost among ${book}: "${entry}".`);
    else if (copies === 1 && standing === 'removed') this.fault(`Back among ${book}: "${entry}".`);
    else if (copies === 1 && !standing) this.fault(`Never written among ${book}: "${entry}".`);
  }
}

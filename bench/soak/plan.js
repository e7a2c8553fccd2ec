// Which cards there are and what happens when. It depends on the options alone, so a seed gives the same plan anywhere.

export const FEWEST_CARDS = 25;
/** The server is killed only in this first share of the run. The rest is one life of it, in which a leak can show. */
const STORMY_SHARE = 0.4;
/** Of the cards, these come and go. */
const PASSING_CARDS = 4;

/** Mulberry32. */
function randomFrom(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** The names of the cards, by the part that they play. */
export function castOf(cards) {
  const named = (stem, count) => Array.from({ length: count }, (_, at) => `${stem}${String(at + 1).padStart(2, '0')}`);
  const share = (stem, percent, least) => named(stem, Math.max(least, Math.round((cards * percent) / 100)));
  const cast = {
    pullers: share('Puller', 14, 3),
    typists: share('Typed', 6, 1),
    farPullers: share('FarPuller', 2, 1),
    farShells: share('FarShell', 5, 1),
    floods: share('Flood', 3, 2),
    farFloods: ['FarSpill'],
    notes: share('Note', 4, 1),
    sessions: share('outside', 3, 1),
    portals: ['Web'],
  };
  return { ...cast, shells: named('Shell', cards - Object.values(cast).flat().length - PASSING_CARDS) };
}

/** `[{at, kind, ...}]` in order, with `at` in milliseconds. */
export function scheduleOf({ seed, minutes, requests }, cast) {
  const random = randomFrom(seed);
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const events = [];
  /** One at a random time in each of `count` equal parts, so that the load is the same early and late. */
  const spread = (kind, count, details = () => ({}), share = 1) => {
    for (let number = 0; number < count; number++) {
      const at = Math.round(((number + random()) / count) * share * minutes * 60_000);
      events.push({ at, kind, token: `${kind}-${number}.`, ...details(number) });
    }
  };
  const perMinute = (rate) => Math.ceil(rate * minutes);

  spread('ask', requests, () => {
    const [from, odds] = [pick(cast.pullers), random()];
    const others = cast.pullers.filter((name) => name !== from);
    const to = pick(odds < 0.06 ? cast.typists : odds < 0.1 ? cast.farPullers : others);
    // An asker may wait, go on at once, or be killed while it waits. In the last two the reply comes as a message.
    const manner = pick([...Array(14).fill('waits'), ...Array(5).fill('leaves'), 'dies']);
    return { from, to, manner, afterMs: between(5, 120) };
  });
  spread('append', perMinute(30), () => ({
    note: pick(cast.notes),
    writers: Array.from({ length: 3 }, () => pick(cast.pullers)),
  }));
  spread('run', perMinute(40), () => ({ shell: pick(random() < 0.2 ? cast.farShells : cast.shells) }));
  spread('card', perMinute(12), (number) => ({
    name: `Passing${number}`,
    sort: pick(['shell', 'shell', 'far', 'note', 'agent']),
    closes: number >= PASSING_CARDS && `Passing${number - PASSING_CARDS}`,
  }));
  spread('client', perMinute(6), () => ({
    watches: pick([...cast.floods.slice(1), ...cast.farFloods, ...cast.portals]),
    sizes: Array.from({ length: between(1, 6) }, () => [between(20, 220), between(6, 70)]),
    stallMs: pick([0, 2000, 15_000]),
    ending: pick(['killed', 'killed stalled', 'hung up', 'detached']),
  }));
  spread('browse', perMinute(12));
  spread('stream', perMinute(30), () => ({ session: pick(cast.sessions) }));
  spread('killAgent', perMinute(2), () => ({ name: pick([...cast.pullers, ...cast.typists, ...cast.farPullers]) }));
  spread('killChromium', perMinute(0.5));
  spread('killLink', perMinute(1));
  // However far behind a busy machine is, the second half has none.
  spread('killServer', Math.max(2, perMinute(0.5)), () => ({ notAfter: minutes * 30_000 }), STORMY_SHARE);
  return events.sort((a, b) => a.at - b.at);
}

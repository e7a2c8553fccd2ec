// Holds what the askers were told against what the agents logged. A request is confirmed once `ask` has given its number,
// and a reply once `reply` has exited 0.
const TOKEN = /ask-\d+\./;
const OUTCOME_HEADER = /^\[Octopus\] (?:Reply|No reply) from .*\(request (\d+)\)/;
/** How a request ends when the user gives up on a message that was reported as not sent. */
const DROPPED = 'the user dropped it';

function add(map, key, value) {
  map.set(key, [...(map.get(key) ?? []), value]);
}

function readAgents(logs) {
  const [takers, outcomes, repliedAt] = [new Map(), new Map(), new Map()];
  for (const [name, entries] of logs) {
    for (const { submitted, letters = [], replied, at } of entries) {
      if (submitted && TOKEN.test(submitted)) add(takers, TOKEN.exec(submitted)[0], name);
      if (replied) repliedAt.set(replied, at);
      for (const { kind, text, mayBeRepeat } of letters) {
        const id = OUTCOME_HEADER.exec(text)?.[1];
        if (kind === 'request' && !(mayBeRepeat && takers.has(text))) add(takers, text, name);
        if (id) add(outcomes, Number(id), { name, text: text.slice(text.indexOf('\n') + 1), at, mayBeRepeat });
      }
    }
  }
  // A restarted agent looks up what it owes, which it may or may not have been given too.
  for (const [name, entries] of logs)
    for (const { recalled } of entries) if (recalled && !takers.has(recalled)) add(takers, recalled, name);
  return { takers, outcomes, repliedAt };
}

/** `logs` has each agent's entries by its name. */
export function auditRequests(ledger, logs) {
  const { takers, outcomes, repliedAt } = readAgents(logs);
  const storedByToken = new Map([...ledger.stored.values()].map((one) => [TOKEN.exec(one.text)?.[0], one]));

  /** Whether an outcome can have been in a call that died with its caller: it was too late for the last that did not. */
  const wasInHand = ({ token, from, askedAt, toldAt }) =>
    ledger.outages.some((outage) => {
      if (![from, 'server'].includes(outage.victim) || outage.from < askedAt) return false;
      const lastPull = logs.get(from).findLast(({ letters, at }) => letters && at < outage.from);
      return Math.max(toldAt, repliedAt.get(token) ?? Infinity) >= (lastPull?.startedAt ?? 0);
    });

  function problemOf(ask) {
    const { token, from, to, code, askedAt } = ask;
    const [taken, stored] = [takers.get(token) ?? [], storedByToken.get(token)];
    if (taken.length > 1) return `Doubled: it was given ${taken.length} times`;
    if (taken.some((name) => name !== to)) return `Astray: it was given to ${taken[0]}`;
    const id = ask.id ?? stored?.id;
    if (!id) return taken.length > 0 ? 'Lost: it was given, and then not stored' : undefined;
    ledger.count(ask.id ? 'requests confirmed' : 'requests stored though their call was cut off');

    const heard = [...(outcomes.get(id) ?? [])];
    if (heard.some(({ name }) => name !== from)) return 'Astray: another card got its outcome';
    // A call that was killed as it printed hands its answer back, not knowing whether it was read.
    if (ask.outcome && (code !== null || heard.length === 0)) heard.unshift({ text: ask.outcome, at: ask.toldAt });
    // A repeat is allowed only if it says so, and a crash left it in doubt.
    const repeat = heard.findIndex(
      ({ mayBeRepeat, at }, place) => place > 0 && mayBeRepeat && ledger.wasKilled(['server'], askedAt, at),
    );
    if (repeat > 0) ledger.count('outcomes given again after a crash, and marked so', heard.splice(repeat, 1).length);
    const replies = heard.filter(({ text }) => text === `re-${token}`);
    // Last words may stand in for a reply, which can still follow.
    if (replies.length > 1 || heard.length - replies.length > 1) return `Doubled: ${heard.length} outcomes came`;
    if (replies.length === 1) return taken.length === 1 ? undefined : 'Answered, though it was never given';

    if (heard.length === 0) {
      if (!stored) return 'Lost: no outcome came, and it is not stored';
      if (!stored.reply && !stored.error) return `Never ended: it is still ${stored.state}`;
      if (!wasInHand(ask)) return `Lost: it is ${stored.state}, and the asker was never told`;
      if (repliedAt.has(token) && stored.reply !== `re-${token}`) return 'Lost: its confirmed reply is not stored';
      return ledger.count('outcomes in hand at a kill, and kept in "requests"');
    }
    const [{ text, at }] = heard;
    if (repliedAt.has(token)) return `Lost: its reply was confirmed, and the asker got "${text}"`;
    if (!text.includes(DROPPED) && !ledger.wasKilled([to, 'server'], askedAt, at))
      return `Failed with nothing killed: "${text}"`;
    return ledger.count('requests that failed, with the asker told');
  }

  for (const [name, entries] of logs) {
    for (const { failed, startedAt, at } of entries)
      if (failed) ledger.failed({ from: startedAt, to: at, needs: [name], what: `${name}: ${failed}` });
  }
  for (const ask of ledger.asks) {
    const problem = problemOf(ask);
    if (problem)
      ledger.fault(`${problem} (${ask.token} ${ask.from} to ${ask.to}, number ${ask.id}, exit ${ask.code}).`);
  }
}

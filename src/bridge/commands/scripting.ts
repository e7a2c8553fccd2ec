// For scripts that follow what happens.
import { CARD_STATES } from '../../core/alerts/alert.ts';
import { Emitter, Owner, until } from '../../core/events.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { lastLines, watchFor } from '../../core/sessions/outside.ts';
import { quoted } from '../../core/text.ts';
import { defineCommand, Exit } from '../command.ts';
import { card, choice, flag, optional, seconds, word } from '../params.ts';

/** However fast a program prints, its text is searched no more often than this. */
const LOOK_MS = 50;
/** A follower this far behind is told so and dropped. */
const BACKLOG_LINES = 10_000;

const wait = defineCommand({
  name: 'wait',
  summary: 'Wait until a card is in a state, or shows a text',
  details:
    'The text counts if it is on the screen now, or is printed from now on, however fast it scrolls by; for a note, if the ' +
    'note holds it. `done` and `stopped` are met even if the alert was seen, and both count as `idle`. Exit code 124 when the time runs out; 1 when the card is closed, or its program ends without it.',
  callers: 'anyone',
  args: { target: card('NAME', ['shell', 'agent', 'note', 'session']) },
  options: {
    state: optional(choice(CARD_STATES, 'S'), `One of ${CARD_STATES.join(', ')}`),
    text: optional(word('T'), 'A text, matched exactly'),
    timeout: optional(seconds, 'How long to wait (default: for ever)'),
  },
  async run({ target, state, text, timeout }, { alerts, turns, cards, canvas, notes, journal, caller, call }) {
    if ((state === undefined) === (text === undefined))
      throw new Failure('usage', 'Give --state or --text, and not both.');
    const { id } = target;
    const [owner, looked] = [new Owner(), new Emitter()];
    let terminal = cards.program(id)?.terminal;
    let [timer, seenRows]: [NodeJS.Timeout | undefined, number] = [undefined, terminal?.emulator.history.pushed ?? 0];
    const lookSoon = () => (timer ??= setTimeout(() => ((timer = undefined), looked.emit()), LOOK_MS));
    const printed = new Owner();
    const listen = () => terminal && printed.own(terminal.changed.on(lookSoon));
    owner.own(
      () => clearTimeout(timer),
      () => printed.dispose(),
    );
    if (text !== undefined) listen();

    const outside = cards.program(id)?.outside;
    let isInTranscript = false;
    if (outside && text !== undefined) {
      const ending = new AbortController();
      owner.own(() => ending.abort());
      isInTranscript = (await lastLines(outside)).includes(text);
      watchFor(outside, text, ending.signal).then(
        (isFound) => (isInTranscript ||= isFound) && looked.emit(),
        journal.report,
      );
    }

    function shows(wanted: string): boolean {
      if (target.kind === 'note') return notes.peek(id).includes(wanted);
      if (outside) return isInTranscript;
      if (terminal !== cards.program(id)?.terminal) {
        printed.dispose();
        [terminal, seenRows] = [cards.program(id)?.terminal, 0];
        listen();
      }
      if (!terminal) return false;
      const scrolled = terminal.emulator.history.pushed - seenRows;
      seenRows += scrolled;
      return terminal.text(scrolled > 0 ? { lines: scrolled + terminal.size.rows } : {}).includes(wanted);
    }
    let isMet = false;
    const isGone = () => !canvas.reaches(caller?.id ?? null, id) && caller?.id !== id;
    function isInState(): boolean {
      const present = alerts.stateOf(id);
      const isAtRest = present === 'idle' || present === 'done' || present === 'stopped';
      return present === state || (isAtRest && state === 'idle') || turns.endingOf(id) === state;
    }
    const isOver = () =>
      isGone() || (isMet = text === undefined ? isInState() : shows(text)) || cards.state(id) === 'exited';
    const ended = await until([alerts.changed, turns.changed, notes.changed, looked], isOver, {
      timeoutMs: timeout,
      signal: call.signal,
    });
    owner.dispose();

    const found = { name: target.name, state: alerts.stateOf(id), met: isMet };
    const wanted = text === undefined ? `be ${state}` : `show ${quoted(text)}`;
    if (isMet) return found;
    if (isGone())
      return new Exit(
        canvas.card(id) ? EXIT.refused : EXIT.failed,
        `${quoted(target.name)} was closed, or its cable was cut.`,
        found,
      );
    if (ended) return new Exit(EXIT.failed, `${quoted(target.name)} has exited, and so will not ${wanted}.`, found);
    return new Exit(
      EXIT.timeout,
      `Timed out waiting for ${quoted(target.name)} to ${wanted}. It is ${found.state}.`,
      found,
    );
  },
});

const events = defineCommand({
  name: 'events',
  summary: 'What has happened lately, in every workspace, as JSON lines',
  details:
    'Each has `at` and `type`: `started`, `stopped`, `card-made`, `card-closed`, `state`, `program`, `cable`, `request`, `delivery`, ' +
    '`request-ended`, `job`, `approved`, `job-ended`, `alert`, `alert-cleared`, `alert-quiet`, `alert-sent`, `verdict` or `problem`. One about a card has its name as `card`, and its id as `cardId`.',
  callers: 'user',
  options: { follow: flag('Go on printing them as they happen') },
  async run({ follow }, { journal, call }) {
    const waiting = [journal.read()];
    const stop = journal.recorded.on((line) => waiting.push(line));
    try {
      do {
        if (waiting.length > BACKLOG_LINES) return new Exit(EXIT.failed, 'The events came faster than they were read.');
        await call.out(waiting.splice(0).join(''));
      } while (follow && (await until([journal.recorded], () => waiting.length > 0, { signal: call.signal })));
    } finally {
      stop();
    }
    return new Exit(0);
  },
});

export const scriptingCommands = [wait, events];

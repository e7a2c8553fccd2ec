// Decides whom the end of an agent's turn concerns: the user, its Maestro, or nobody yet.
import type { Agent, TurnEnd } from '../agents/agent.ts';
import { isMaestro } from '../canvas/model.ts';
import { Emitter, Owner, type Dispose } from '../events.ts';
import { awaitedJobs, awaitedRequests } from '../operations/awaited.ts';
import type { Jobs } from '../operations/jobs.ts';
import type { Notices } from '../operations/notices.ts';
import type { Letter, Outbox } from '../operations/outbox.ts';
import type { Requests, RequestServices } from '../operations/requests.ts';
import type { Runs } from '../runs/runs.ts';
import type { Alerts } from './alerts.ts';
import { hasStopped, newsOfTurn } from './endings.ts';
import { lastWords, newsOf, type News } from './memory.ts';
import { isUsersRun } from './results.ts';

/** After what it waited for has come, an agent has this long to show that it goes on. */
const WAKE_MS = 2000;
/** SIGHUP, SIGINT and SIGTERM are somebody's wish. */
const CLEAN_EXITS = [0, 129, 130, 143];

interface Services extends RequestServices {
  readonly requests: Requests;
  readonly jobs: Jobs;
  readonly notices: Notices;
  readonly outbox: Outbox;
  readonly alerts: Alerts;
  readonly runs: Runs;
}

/** One agent's turns. */
interface Course {
  readonly card: string;
  readonly agent: Agent;
  readonly owner: Owner;
  phase: 'rest' | 'turn' | 'background';
  /** A turn was seen to start, and its end has not been told. */
  isInTurn?: boolean;
  /** Where the letter came from that starts its next turn. */
  letter?: Letter['origin'];
  /** The present turn only serves another agent. */
  isForAgent: boolean;
  /** It has begun something whose end nobody has been told of. */
  owesEnding: boolean;
  /** News from before this time is an earlier program's. Zero once somebody has spoken to this one. */
  inheritsUntil: number;
  turnAt: number;
  /** When the user last spoke. What it asked for before that does not hold back its Done. */
  promptAt: number;
  /** An ending that waits, because the agent will go on by itself. */
  held?: TurnEnd;
  /** Ends the timer and the judge that work on `held`. */
  readonly pending: Owner;
  ending?: 'done' | 'stopped';
}

export class Turns {
  /** `endingOf` may differ. */
  readonly changed = new Emitter();
  readonly #courses = new Map<string, Course>();

  constructor(private readonly services: Services) {}

  start(): Dispose {
    const { cards, outbox, alerts } = this.services;
    const owner = new Owner();
    const setLetter = ({ to }: Letter, origin?: Letter['origin']) => {
      const course = this.#courses.get(to);
      if (course) course.letter = origin;
    };
    owner.own(
      () => this.#courses.forEach((course) => this.#cutOff(course)),
      cards.changed.on((card) => this.#follow(card)),
      cards.turnEnded.on((turn) => this.#onEnd(turn.card, turn)),
      cards.reconnecting.on((card) => alerts.withdraw(card)),
      outbox.handing.on((letter) => setLetter(letter, letter.origin)),
      outbox.postponed.on(setLetter),
    );
    return () => owner.dispose();
  }

  /** How its last turn ended, seen or not, until it goes on. */
  endingOf(card: string): 'done' | 'stopped' | undefined {
    return this.#courses.get(card)?.ending;
  }

  /** Whether its turn is over and its Done is held back. */
  isHeld(card: string): boolean {
    return this.#courses.get(card)?.held !== undefined;
  }

  #follow(card: string): void {
    const program = this.services.cards.program(card);
    const agent = program?.agent ?? program?.guests?.holder?.agent;
    if (this.#courses.get(card)?.agent !== agent) {
      this.#courses.get(card)?.owner.dispose();
      this.#courses.delete(card);
      if (agent) this.#courses.set(card, this.#open(card, agent, !program?.guests));
    }
    const course = this.#courses.get(card);
    if (!course || agent?.state === 'waiting') return;
    const before = course.phase;
    course.phase = agent?.state !== 'working' ? 'rest' : agent.isInBackground ? 'background' : 'turn';
    if (course.phase === 'turn' && before !== 'turn') this.#onStart(course, before === 'background');
  }

  #open(card: string, agent: Agent, ownsTerminal: boolean): Course {
    const [owner, pending] = [new Owner(), new Owner()];
    const times = { inheritsUntil: Date.now(), turnAt: 0, promptAt: 0 };
    const course: Course = {
      card,
      agent,
      owner,
      pending,
      phase: 'rest',
      isForAgent: false,
      owesEnding: false,
      ...times,
    };
    owner.own(
      () => pending.dispose(),
      agent.terminal.typed.on((key) => {
        if (key !== 'submit' || agent.state === 'waiting') return;
        course.inheritsUntil = 0;
        if (course.phase !== 'turn') course.letter = course.phase === 'background' ? 'user' : undefined;
        else Object.assign(course, { isForAgent: false, owesEnding: true, promptAt: Date.now() });
      }),
      agent.terminal.exited.on((code) => {
        if (!ownsTerminal || CLEAN_EXITS.includes(code) || course.ending === 'stopped') return;
        this.#stop(card, { interrupted: false, cause: 'quit', error: `Its program ended with exit code ${code}.` });
      }),
    );
    return course;
  }

  #onStart(course: Course, wasInBackground: boolean): void {
    const { canvas, requests, alerts } = this.services;
    const { card, letter = wasInBackground ? 'outcome' : 'user' } = course;
    const askers = requests.owedBy(card).map(({ from }) => from);
    const self = canvas.card(card);
    course.isForAgent = {
      user: false,
      agent: true,
      outcome: !course.owesEnding && askers.length > 0 && !askers.includes(null),
      notice: !(self && isMaestro(self)) && !askers.includes(null),
    }[letter];
    course.pending.dispose();
    if (course.letter) course.inheritsUntil = 0;
    course.letter = course.ending = undefined;
    course.turnAt = Date.now();
    course.isInTurn = true;
    if (letter === 'user') course.promptAt = course.turnAt;
    course.owesEnding ||= !course.isForAgent;
    // Another agent's errand does not make the user miss what was there for them. Nor does the empty turn in
    // which a resumed Claude Code notes that its tasks are gone. A task that has failed stays so.
    const isOver = ({ kind, since }: News) =>
      kind !== 'failed' && since >= course.inheritsUntil && (!course.isForAgent || kind === 'stopped');
    alerts.withdraw(card, isOver);
  }

  #onEnd(card: string, turn: TurnEnd): void {
    const course = this.#courses.get(card);
    // A turn can go by too fast to be seen.
    if (course && !course.isInTurn) this.#onStart(course, course.phase === 'background');
    // Until a lagging screen is at rest, it must not pass for the start of another turn, which would never end.
    if (course) [course.isInTurn, course.phase] = [false, course.agent.isLagging ? 'turn' : 'rest'];
    if (hasStopped(turn)) return this.#stop(card, turn);
    if (!course) return;
    // One that leaves a prompt open is alerting already.
    if (turn.interrupted || course.agent.state === 'waiting') return this.#finish(course, undefined);
    if (!course.isForAgent) course.held = turn;
    else if (course.owesEnding) course.held ??= turn;
    if (course.held) this.#weigh(course, course.held);
    else this.#finish(course, this.#awaited(course, course.turnAt) ? undefined : 'done');
  }

  #stop(card: string, turn: TurnEnd): void {
    const { alerts } = this.services;
    const course = this.#courses.get(card);
    // A crash shows both as the end of the turn and as the end of the program.
    if (turn.cause !== 'quit' || course?.ending !== 'stopped') alerts.post(newsOfTurn(card, turn));
    if (course) this.#finish(course, 'stopped');
  }

  /** The server stops. The agent will be resumed, but will not take its turn up again by itself. */
  #cutOff({ card, owner, phase, isInTurn, isForAgent }: Course): void {
    owner.dispose();
    const text = 'Octopus was stopped or restarted in the middle of its turn.';
    const { cards } = this.services;
    if (isInTurn && phase !== 'rest' && !isForAgent && !cards.isKept(card) && !cards.program(card)?.outside)
      this.services.alerts.post(newsOf({ kind: 'stopped', card, color: 'amber', reason: 'Stopped: cut off', text }));
  }

  #finish(course: Course, ending: Course['ending']): void {
    course.pending.dispose();
    Object.assign(course, { held: undefined, owesEnding: false, ending });
    this.changed.emit();
  }

  /** What will wake it: a message that is sure to come, or only commands, which may run for ever. */
  #awaited({ card, agent }: Course, since: number): 'message' | 'commands' | undefined {
    const { requests, jobs, outbox, runs, cards } = this.services;
    // Nothing of ours can wake a session.
    if (cards.program(card)?.outside) return undefined;
    const calls = [...awaitedRequests(requests, card, since), ...awaitedJobs(jobs, card, since)];
    const takesMail = agent.obstacle === undefined || agent.obstacle === 'working';
    const hasGoneOn = agent.state === 'working' && !agent.isInBackground;
    if (hasGoneOn || runs.isAwaitedBy(card) || (takesMail && outbox.hasMail(card))) return 'message';
    const open = calls.filter(({ ending }) => !ending);
    if (open.length === 0) return undefined;
    return open.every((call) => 'stage' in call && call.stage === 'started') ? 'commands' : 'message';
  }

  #weigh(course: Course, turn: TurnEnd): void {
    const { cards, jobs, outbox } = this.services;
    const { card, pending } = course;
    pending.dispose();
    const awaited = this.#awaited(course, course.promptAt);
    if (!awaited) return this.#announce(course, turn);

    const weighAgain = () => this.#awaited(course, course.promptAt) !== awaited && this.#weigh(course, turn);
    const timer = setTimeout(weighAgain, WAKE_MS);
    const wait = () => timer.refresh();
    pending.own(() => clearTimeout(timer), outbox.changed.on(wait), course.agent.changed.on(wait));
    if (awaited === 'message') return;

    const program = cards.program(card);
    const judge = program?.judge ?? program?.guests?.holder?.judge;
    const controller = new AbortController();
    pending.own(() => controller.abort());
    const tasks = awaitedJobs(jobs, card, course.promptAt).map(({ summary }) => summary);
    void judge?.({ lastMessage: turn.lastMessage ?? '', tasks }, controller.signal).then(({ waitsFor }) => {
      if (waitsFor === 'user' && !controller.signal.aborted) this.#announce(course, turn);
    });
  }

  #announce(course: Course, turn: TurnEnd): void {
    const { canvas, cards, requests, notices, settings, alerts, runs, journal } = this.services;
    if (isUsersRun(runs.of(course.card))) return this.#finish(course, 'done');
    const { card, workspace } = canvas.locate(course.card) ?? {};
    const maestro = canvas.card(card?.recruiter ?? '');
    const listens = maestro && cards.program(maestro.id)?.agent && cards.state(maestro.id) !== 'exited';
    if (!card || !listens || !isMaestro(maestro)) alerts.post(newsOfTurn(course.card, turn));
    else {
      // A reply, or the last message that stands in for one, has told it already.
      const knows = requests
        .all()
        .some(
          ({ from, to, mail, ending }) =>
            from === maestro.id && to === card.id && (ending ? ending.at >= course.turnAt : mail !== 'queued'),
        );
      const text = `${settings.phrases(workspace).recruitDone(card.name)}\n${lastWords(turn.lastMessage ?? '')}`;
      if (!knows && !turn.isCompaction) notices.post(maestro.id, `done ${card.id}`, text).catch(journal.report);
    }
    this.#finish(course, 'done');
  }
}

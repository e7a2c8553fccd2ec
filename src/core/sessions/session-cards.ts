// Which sessions are on the map, and where.
import fs from 'node:fs/promises';
import path from 'node:path';
import { addCard, MOST_CARDS } from '../canvas/edits.ts';
import type { CardOf, Workspace } from '../canvas/model.ts';
import { nameFrom, unusedName } from '../canvas/names.ts';
import { cabledTo } from '../canvas/reach.ts';
import { tabOf } from '../canvas/tabs.ts';
import type { Core } from '../core.ts';
import { LOCAL } from '../machines/machine.ts';
import type { LiveSession } from './live-session.ts';
import { OUTSIDE_FOLDER, OWNER, type Session } from './session.ts';

type SessionCard = CardOf<'session'>;

const MOST_OF_OWNER = 200;
const MOST_OF_USER = 25;
const LONGEST_FOLDER = 24;
const MINUTE_MS = 60_000;
/** How long a card stays once its session has ended or gone offline, and how long if its alert is still unseen. */
const STAYS_MS = { exited: 10 * MINUTE_MS, offline: 60 * MINUTE_MS, unseen: 24 * 60 * MINUTE_MS };
/** Whose card gives way to another's, first to last. */
const EXPENDABLE = ['exited', 'offline', 'idle', 'working'];

/** Another user's starts with their name, so that it cannot pass for one of the owner's cards. */
function nameFor({ user, agent, dir }: Session): string {
  const folder = path.basename(dir.replaceAll('\\', '/')).slice(0, LONGEST_FOLDER);
  return nameFrom([user !== OWNER && user, agent, folder].filter(Boolean).join('-'), agent);
}

export class SessionCards {
  /** The cards that Octopus itself is taking away. */
  readonly #leaving = new Set<string>();

  constructor(private readonly core: Core) {}

  get all(): SessionCard[] {
    return this.core.canvas.cards.filter((card) => card.kind === 'session');
  }

  of({ user, nativeId }: Pick<Session, 'user' | 'nativeId'>): SessionCard | undefined {
    return this.all.find((card) => card.session === nativeId && card.user === user);
  }

  isLeaving(id: string): boolean {
    return this.#leaving.has(id);
  }

  attach(id: string, live: LiveSession): void {
    const { agent } = live;
    const { terminal, changed, turnEnded } = agent;
    this.core.cards.adopt(id, { terminal, agent, outside: live, changed, turnEnded, close: () => agent.close() });
  }

  /** It gets no pane. If its user has all the cards that they may, it takes a duller one's place, or stays off the map. */
  async add(live: LiveSession, hasNews: boolean): Promise<void> {
    const { canvas, journal } = this.core;
    const { record } = live;
    const { user, nativeId: session, agent, machine: host, dir: folder } = record;
    const workspace = await this.#workspaceFor(record);
    // From here to the edit nothing is awaited, so that sessions which come at once are counted one by one.
    const own = this.all.filter((card) => card.user === user);
    const isFull = own.length >= (user === OWNER ? MOST_OF_OWNER : MOST_OF_USER);
    const dullest = isFull && this.#dullest(own, hasNews ? EXPENDABLE : EXPENDABLE.slice(0, 2));
    if (dullest === undefined || (canvas.workspace(workspace.id)?.cards.length ?? 0) >= MOST_CARDS) return;
    const removed = dullest && this.remove(dullest);
    const id = canvas.newCardId();
    const fields = { id, kind: 'session', machine: LOCAL, user, session, agent, host, folder } as const;
    const stored = canvas.edit(workspace, (current) =>
      addCard(current, { ...fields, name: unusedName(nameFor(record), current.cards) }),
    );
    this.attach(id, live);
    journal.record('card-made', { card: id, kind: 'session' });
    await Promise.all([stored, removed]);
  }

  /** After `/clear`, the card goes on with the new session, cables and pane and all. */
  async handOn(card: SessionCard, live: LiveSession): Promise<void> {
    const own = this.of(live.record);
    const removed = own && this.remove(own);
    const changed = this.core.canvas.changeCard<SessionCard>(card.id, { session: live.record.nativeId });
    this.core.alerts.withdraw(card.id);
    this.attach(card.id, live);
    await Promise.all([removed, changed]);
  }

  isDue(card: SessionCard, { endedAt, offlineAt }: Session, now: number): boolean {
    const since = endedAt ?? offlineAt;
    if (since === undefined || this.#isInUse(card)) return false;
    return now - since > STAYS_MS[this.core.alerts.of(card.id) ? 'unseen' : endedAt ? 'exited' : 'offline'];
  }

  /** The workspace of the sessions goes with its last card. */
  async tidy(id: string): Promise<void> {
    const { canvas, home } = this.core;
    const workspace = canvas.workspace(id);
    if (workspace?.dir === home.path(OUTSIDE_FOLDER) && workspace.cards.length + workspace.closed.length === 0)
      await canvas.remove(id);
  }

  async remove({ id }: SessionCard): Promise<void> {
    this.#leaving.add(id);
    await this.core.cards.close(id).finally(() => this.#leaving.delete(id));
  }

  #isInUse({ id }: SessionCard): boolean {
    const workspace = this.core.canvas.locate(id)?.workspace;
    return workspace !== undefined && (cabledTo(workspace, id).length > 0 || tabOf(workspace, id) !== undefined);
  }

  #dullest(cards: readonly SessionCard[], states: readonly string[]): SessionCard | undefined {
    const { alerts } = this.core;
    const free = cards.filter((card) => !this.#isInUse(card) && !alerts.of(card.id));
    return states.flatMap((state) => free.filter(({ id }) => alerts.stateOf(id) === state))[0];
  }

  /** Only the owner's own folder means anything here. Another user's could name any workspace. */
  async #workspaceFor({ user, dir }: Session): Promise<Workspace> {
    const { canvas, home } = this.core;
    const real = user === OWNER && (await fs.realpath(dir).catch(() => undefined));
    const own = real && canvas.workspace(canvas.workspaceAt(real).id);
    if (own) return own;
    const shared = home.path(OUTSIDE_FOLDER);
    await fs.mkdir(shared, { recursive: true, mode: 0o700 });
    const { workspaces } = canvas;
    return (
      workspaces.find((workspace) => workspace.dir === shared) ??
      canvas.workspaceNamed(unusedName('Sessions', workspaces), shared)
    );
  }
}

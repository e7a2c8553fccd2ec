// Follows the conversation that Codex's interface shows, as a second client of its app-server.
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../../events.ts';
import type { Permissions } from '../agent.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import type { Signal, Stop } from '../signals.ts';
import type { AppServer } from './app-server.ts';
import { permissionsOf } from './launch.ts';
import { OpenRequests } from './open-requests.ts';
import { CodexTasks } from './tasks.ts';
import { stopOf, withItem, type Words } from './turns.ts';

/** A thread can be joined only once its first prompt is on disk, a moment after its first turn starts. */
const JOIN_TRIES = 8;
const FIRST_RETRY_MS = 20;
/** A report of the same end waits only a little longer than this for its words. */
const TASKS_TIMEOUT_MS = 1000;

/** Codex also runs threads for titles, memories and subagents. */
const isUsers = (thread: Fields): boolean =>
  thread.ephemeral !== true && !thread.parentThreadId && (thread.threadSource ?? 'user') === 'user';

export class ThreadFollower {
  readonly signals = new Emitter<Signal>();
  /** One of the fields below may differ. */
  readonly changed = new Emitter();
  id: string | undefined;
  /** Whether the thread has had a turn, and so can be resumed. */
  isSaved = false;
  permissions: Permissions | undefined;
  tokens: number | undefined;
  readonly requests: OpenRequests;
  readonly #tasks: CodexTasks;
  /** A stop waits for the list of tasks, and no later signal overtakes it. */
  #emitted: Promise<void> = Promise.resolve();
  #isJoined = false;
  /** Threads that the interface showed earlier. */
  readonly #left = new Set<string>();
  #hasRun = false;
  #words: Words = {};
  #lastStarted: string | undefined;
  /** The last turn whose end was told. */
  lastEnded: string | undefined;

  constructor(private readonly server: AppServer) {
    server.events.on(({ method, params }) => this.#onEvent(method, params));
    this.requests = new OpenRequests(server, () => this.id);
    this.requests.signals.on((signal) => this.#emit(signal));
    this.#tasks = new CodexTasks(server);
    this.#tasks.listed.on((tasks) => this.signals.emit({ kind: 'tasks', tasks }));
    server.rejoined.on(() => this.rejoin(this.id));
  }

  /** Follows a thread anew, and tells how its last turn stands. */
  rejoin(id: string | undefined): void {
    if (id === undefined) return void this.#findThread();
    this.id = id;
    this.#isJoined = false;
    this.#join(true);
  }

  /** Whether the newest turn began with a message that has this text in it. Undefined if Codex does not tell. */
  async hasTaken(text: string): Promise<boolean | undefined> {
    const page = await this.server.attempt('thread/turns/list', { threadId: this.id, limit: 1, itemsView: 'full' });
    return page && JSON.stringify(page.data).includes(JSON.stringify(text).slice(1, -1));
  }

  /** The interface may have opened one while nobody listened. */
  async #findThread(): Promise<void> {
    const loaded = await this.server.attempt('thread/loaded/list', {});
    for (const id of listOf(loaded?.data)) if (this.id === undefined) await this.#consider(String(id), true);
  }

  async startTurn(text: string): Promise<void> {
    const { turn } = await this.server.call('turn/start', { threadId: this.id, input: [{ type: 'text', text }] });
    this.#started(fieldsOf(turn));
    await this.#emitted;
  }

  #emit(signal: Signal, after?: Promise<void>): void {
    this.#emitted = Promise.all([this.#emitted, after]).then(() => this.signals.emit(signal));
  }

  #stopped(stop: Stop): void {
    this.lastEnded = stop.turn;
    this.changed.emit();
    this.#emit(stop, Promise.race([this.#tasks.refresh(this.id), sleep(TASKS_TIMEOUT_MS, undefined, { ref: false })]));
  }

  #onEvent(method: string, params: Fields): void {
    const threadId = stringOf(params.threadId);
    if (method === 'thread/started') return this.#adopt(fieldsOf(params.thread));
    if (threadId === undefined) return;
    const status = method === 'thread/status/changed' ? fieldsOf(params.status).type : undefined;
    if (threadId !== this.id) {
      // /resume announces nothing, but loads its thread, or has its goal sent again if it was still loaded.
      const isLoaded = status === 'idle' && !this.#left.has(threadId);
      const isOpened =
        isLoaded || status === 'active' || (method.startsWith('thread/goal/') && this.#left.has(threadId));
      if (isOpened) void this.#consider(threadId, status === 'active');
      return;
    }
    if (status === 'active') this.#join(true);
    else if (method === 'turn/started') this.#started(fieldsOf(params.turn));
    else if (method === 'item/completed') this.#words = withItem(this.#words, fieldsOf(params.item));
    else if (method === 'turn/completed') this.#completed(fieldsOf(params.turn));
    else if (method === 'thread/settings/updated') {
      const { sandboxPolicy, approvalPolicy } = fieldsOf(params.threadSettings);
      this.#setPermissions(sandboxPolicy, approvalPolicy);
    } else if (method === 'thread/tokenUsage/updated') {
      const { totalTokens } = fieldsOf(fieldsOf(params.tokenUsage).total);
      if (typeof totalTokens === 'number') this.tokens = totalTokens;
      this.changed.emit();
    }
  }

  async #consider(threadId: string, isActive: boolean): Promise<void> {
    const before = this.id;
    const answer = await this.server.attempt('thread/read', { threadId });
    if (this.id === before) this.#adopt(fieldsOf(answer?.thread));
    if (this.id === threadId) this.#join(isActive);
  }

  #adopt(thread: Fields): void {
    const id = stringOf(thread.id);
    if (!id || id === this.id || !isUsers(thread)) return;
    if (this.id !== undefined) this.#left.add(this.id);
    this.id = id;
    this.isSaved = this.#hasRun = false;
    this.#isJoined = false;
    this.signals.emit({ kind: 'session', tellsPrompts: true });
    this.changed.emit();
  }

  /** Only a client that has joined a thread hears of its turns. */
  #join(hasRun: boolean): void {
    this.#hasRun ||= hasRun;
    if (this.id === undefined || this.#isJoined) return;
    this.#isJoined = true;
    void this.#subscribe(this.id);
  }

  async #subscribe(threadId: string): Promise<void> {
    for (let tries = 0; tries < JOIN_TRIES && threadId === this.id; tries++) {
      const joined = await this.server.attempt('thread/resume', { threadId, excludeTurns: true });
      if (threadId !== this.id) return;
      if (joined) {
        this.isSaved = true;
        this.#setPermissions(joined.sandbox, joined.approvalPolicy);
        return this.#hasRun ? this.#catchUp(threadId) : undefined;
      }
      await sleep(FIRST_RETRY_MS * 2 ** tries, undefined, { ref: false });
    }
    if (threadId === this.id) this.#isJoined = false;
  }

  /** The turn that let us join began before we had, and may even be over. */
  async #catchUp(threadId: string): Promise<void> {
    const page = await this.server.attempt('thread/turns/list', { threadId, limit: 1, itemsView: 'full' });
    const turn = fieldsOf(listOf(page?.data)[0]);
    if (threadId !== this.id || !turn.id || turn.id === this.lastEnded) return;
    this.#started(turn);
    if (turn.status === 'inProgress') return;
    this.#stopped(stopOf(turn, listOf(turn.items).map(fieldsOf).reduce(withItem, {})));
  }

  #started(turn: Fields): void {
    const id = stringOf(turn.id);
    if (id === this.#lastStarted) return;
    this.#lastStarted = id;
    this.#emit({ kind: 'prompt', turn: id });
  }

  #completed(turn: Fields): void {
    const words = this.#words.lastMessage
      ? this.#words
      : listOf(turn.items).map(fieldsOf).reduce(withItem, this.#words);
    this.#words = {};
    this.#started(turn);
    this.#stopped(stopOf(turn, words));
  }

  #setPermissions(sandbox: unknown, approval: unknown): void {
    const type = stringOf(fieldsOf(sandbox).type);
    if (type) this.permissions = permissionsOf(type, approval);
    this.changed.emit();
  }
}

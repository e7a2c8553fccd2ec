import { Alerts } from './alerts/alerts.ts';
import { journalChanges } from './alerts/history.ts';
import { ALERT_FORMAT, AlertMemory } from './alerts/memory.ts';
import { sendUnseenAlerts } from './alerts/hook.ts';
import { noticeSequences } from './alerts/notices.ts';
import { announceResults } from './alerts/results.ts';
import { Turns } from './alerts/turns.ts';
import { Canvas } from './canvas/canvas.ts';
import { isTerminalCard, WORKSPACE_FORMAT, type Card } from './canvas/model.ts';
import { Cards } from './cards/cards.ts';
import { cardMark, inheritable, withSshAgent } from './cards/environment.ts';
import { LAUNCH_FORMAT, Launches } from './cards/launches.ts';
import { McpServers } from './definitions/mcp/servers.ts';
import { Owner, type Dispose } from './events.ts';
import type { Home } from './home.ts';
import { Installation } from './installation.ts';
import { LocalMachine } from './machines/local.ts';
import type { Environment, Machine } from './machines/machine.ts';
import { Machines } from './machines/machines.ts';
import { SERVER_FORMAT } from './machines/servers.ts';
import { NoteEditors } from './notes/editors.ts';
import { Notes } from './notes/notes.ts';
import { followUpRequests } from './operations/follow-up.ts';
import { JobOutput } from './operations/job-output.ts';
import { JOB_FORMAT } from './operations/job.ts';
import { Jobs, type Executor } from './operations/jobs.ts';
import { NOTICE_FORMAT, Notices } from './operations/notices.ts';
import { Outbox } from './operations/outbox.ts';
import { REQUEST_FORMAT } from './operations/request.ts';
import { Requests } from './operations/requests.ts';
import { RUN_FORMAT } from './runs/run.ts';
import { Runs } from './runs/runs.ts';
import { Journal } from './store/journal.ts';
import { Records, type Format } from './store/records.ts';
import type { KeyRules } from './store/setting-keys.ts';
import { Settings } from './store/settings.ts';
import { Trust, TRUST_FORMAT } from './store/trust.ts';
import { WorktreeCounts } from './worktrees/counts.ts';
import { WORKTREE_FORMAT } from './worktrees/worktree.ts';
import { Worktrees } from './worktrees/worktrees.ts';
import { Approver } from './teams/approver.ts';

export type Core = ReturnType<typeof createCore>['core'];
export type OpenRecords = <T extends { id: string | number }>(format: Format<T>) => Records<T>;

/** Loads the stored state and builds the model's parts. Nothing runs until `start`. */
export function createCore(home: Home, env: NodeJS.ProcessEnv, keyRules?: KeyRules) {
  const journal = new Journal(home.path('journal.jsonl'));
  const stores: { settled(): Promise<void> }[] = [];
  function records<T extends { id: string | number }>(format: Format<T>, isTemporary = home.isTemporary): Records<T> {
    const store = new Records(home.path(format.folder), format, journal.report, isTemporary);
    stores.push(store);
    return store;
  }

  const machine: Machine = new LocalMachine(inheritable(env as Environment), home);
  const machines = new Machines(records(SERVER_FORMAT), {
    home,
    machine,
    journal,
    env: () => withSshAgent(machine.env, home),
    hasCards: (name) => cardsOn(name).length > 0,
    marksOn: (name) => cardsOn(name).flatMap((card) => (isTerminalCard(card) ? cardMark(card.id) : [])),
  });
  const cardsOn = (name: string): Card[] => canvas.cards.filter((card) => card.machine === name);
  const trust = new Trust(records(TRUST_FORMAT));
  const settings = new Settings(home, env, trust, journal, keyRules);
  const canvas = new Canvas(records(WORKSPACE_FORMAT));
  journal.nameOf = (card) => canvas.card(card)?.name;
  const base = { home, machine, machines, journal, settings, canvas };
  const cards = new Cards(new Launches(records(LAUNCH_FORMAT), inheritable(env as Environment)), base);
  // Worktrees outlive a run that is killed, and the next one looks for them.
  const worktrees = new Worktrees(records(WORKTREE_FORMAT, false), { ...base, cards });
  const counts = new WorktreeCounts({ ...base, cards, worktrees });
  const notes = new Notes(home.path('notes'), journal);
  notes.reportMissing(canvas.cards.filter(({ kind }) => kind === 'note'));
  const editors = new NoteEditors(notes, base);
  const requests = new Requests(records(REQUEST_FORMAT), { ...base, cards });
  const jobs = new Jobs(records(JOB_FORMAT), new JobOutput(home.path(JOB_FORMAT.folder)), { ...base, cards });
  const notices = new Notices(records(NOTICE_FORMAT), canvas, settings);
  const runs = new Runs(records(RUN_FORMAT), { ...base, cards, requests, jobs, notices });
  const outbox = new Outbox([requests, jobs, notices, runs.results], cards, journal);
  const alerts = new Alerts(new AlertMemory(records(ALERT_FORMAT), journal), {
    ...base,
    cards,
    jobs,
    outbox,
    ledger: runs.ledger,
  });
  const turns = new Turns({ ...base, cards, requests, jobs, notices, outbox, alerts, runs });
  const approver = new Approver({ ...base, cards, requests, outbox });
  const core = {
    ...base,
    cards,
    notes,
    editors,
    requests,
    jobs,
    notices,
    runs,
    outbox,
    alerts,
    turns,
    worktrees,
    counts,
    mcp: new McpServers(machine, trust),
    approver,
    installation: new Installation(),
  };

  const owner = new Owner();
  return {
    core,
    records,
    /** `more` are the clean-ups of the parts that are built on the core. */
    start(executor: Executor, more: readonly Dispose[]): void {
      owner.own(...more);
      owner.own(() => settings.dispose(), notes.watch(), runs.watch(), followUpRequests(core), journalChanges(core));
      owner.own(counts.start());
      owner.own(approver.start(), alerts.start(), turns.start(), noticeSequences(core), sendUnseenAlerts(core));
      owner.own(announceResults(core));
      jobs.start(executor);
      cards.restore();
      machines.start();
      runs.restore();
      for (const { id, plan } of runs.ledger.ofKind('group'))
        if (plan)
          import('./teams/schedule.ts').then(({ resumeTasks }) => resumeTasks(plan, core, id)).catch(journal.report);
    },
    /** Operations let go first, so that the end of the programs changes none of them. */
    async stop(): Promise<void> {
      owner.dispose();
      jobs.stop();
      outbox.stop();
      await runs.stop();
      await Promise.all([cards.stop(), editors.stop(), core.mcp.stop()]);
      await worktrees.stop();
      await machines.stop();
      await Promise.all(stores.map((store) => store.settled()));
    },
  };
}

// Builds a team on a private server, has it do its tasks, and gathers the report.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Card, Workspace } from '../../core/canvas/model.ts';
import type { Core } from '../../core/core.ts';
import { until } from '../../core/events.ts';
import { EXIT, exitCodeOf, messageOf } from '../../core/failure.ts';
import type { Environment } from '../../core/machines/machine.ts';
import type { Refusal } from '../../core/teams/approver.ts';
import { buildTeam } from '../../core/teams/build.ts';
import { skipped, spentBy } from '../../core/teams/outcome.ts';
import type { TeamEvent } from '../../core/teams/progress.ts';
import { writeArtifact } from '../../core/teams/report/folder.ts';
import { junitOf } from '../../core/teams/report/junit.ts';
import { takePatches } from '../../core/teams/report/patches.ts';
import { Artifacts, fileName, type Report } from '../../core/teams/report/report.ts';
import { summaryOf } from '../../core/teams/report/summary.ts';
import { artifactsOf } from '../../core/teams/report/transcripts.ts';
import { openGroup, runTasks, type TeamOutcome } from '../../core/teams/schedule.ts';
import type { Secrets } from '../../core/teams/secrets.ts';
import type { Team } from '../../core/teams/team.ts';
import type { PortalServices } from '../../portals/services.ts';
import { exportMap } from '../../tui/map/export.ts';
import { WORKSPACE } from './homes.ts';

const MAP_COLUMNS = 160;
/** An agent that is refused may well try again and again. */
const MOST_LISTED = 1000;
/** A CI service that cancels a job kills it some ten seconds later, and the patches matter more than the pictures. */
const PICTURES_AFTER_STOP_MS = 3000;

interface Setting {
  readonly id: string;
  readonly env: Environment;
  /** The report's. */
  readonly folder: string;
  readonly secrets: Secrets;
  readonly tell: (event: TeamEvent) => void;
  readonly services: PortalServices;
}

export class HeadlessRun {
  readonly #startedAt = new Date();
  readonly #refused: Refusal[] = [];
  readonly #problems: string[];
  readonly #artifacts = new Artifacts();

  constructor(
    private readonly core: Core,
    private readonly team: Team,
    private readonly setting: Setting,
  ) {
    this.#problems = [...team.warnings];
    core.journal.problems.forEach(this.#complain);
    core.journal.reported.on(this.#complain);
    core.approver.refused.on((refusal) => {
      if (this.#refused.length < MOST_LISTED) this.#refused.push(refusal);
      setting.tell({ type: 'refused', ...refusal });
    });
    core.cards.closing.on((card) => this.#keep(card));
  }

  async work({ signal, strict }: { signal: AbortSignal; strict: boolean }): Promise<TeamOutcome> {
    const { core, team } = this;
    const workspace = this.#workspace;
    const group = await openGroup(team, core, workspace.id);
    const limit = new AbortController();
    void core.runs.ended(group.id).then(({ result }) => limit.abort(result?.reason));
    const either = AbortSignal.any([signal, limit.signal]);
    let cards;
    try {
      // To run a project's team is to trust the project: its checks are commands too.
      await core.settings.trustProject({ dir: team.dir });
      cards = await buildTeam(team, core, { workspace, env: this.setting.env, signal: either });
    } catch (error) {
      const reason = `The team could not start. ${messageOf(either.aborted ? either.reason : error)}`;
      this.setting.tell({ type: 'problem', text: reason });
      const tasks = team.tasks.map((task) => skipped(task, 'The team could not start.'));
      const exitCode = limit.signal.aborted
        ? EXIT.timeout
        : exitCodeOf(error) === EXIT.usage
          ? EXIT.usage
          : EXIT.failed;
      return { tasks, exitCode, reason, usage: spentBy(undefined) };
    }
    return runTasks(team, core, cards, { signal, strict, group, onEvent: this.setting.tell });
  }

  /** Ends the programs, and writes the report. */
  async finish({ tasks, usage, reason, ...outcome }: TeamOutcome, stopped: AbortSignal): Promise<Report> {
    const { id, env, folder, secrets } = this.setting;
    for (const card of this.#workspace.cards) this.#keep(card);
    const tooLate = until([], () => false, { signal: stopped }).then(() =>
      sleep(PICTURES_AFTER_STOP_MS, new Error('The run was stopped before it was ready.'), { ref: false }),
    );
    await Promise.all(this.#workspace.cards.map((card) => this.#picture(card, tooLate)));
    const mermaid = await this.#drawMap('map.mmd', true);
    await this.#drawMap('map.txt', false);
    // First, so that nothing changes a file while its patch is made.
    await this.core.cards.stop();
    const { withheld, isComplete, discard } = await takePatches(this.core, secrets, this.#artifacts);

    const exitCode = outcome.exitCode || Number(!isComplete);
    const report: Report = secrets.maskAll({
      ok: exitCode === 0,
      exitCode,
      reason: reason ?? (isComplete ? undefined : 'Some of the work is in no patch.'),
      team: this.team.name,
      run: id,
      startedAt: this.#startedAt.toISOString(),
      seconds: (Date.now() - this.#startedAt.getTime()) / 1000,
      usage,
      tasks,
      refused: this.#refused,
      withheld,
      problems: this.#problems,
      files: ['junit.xml', 'summary.md', ...this.#artifacts.all.keys()],
    });
    const summary = summaryOf(report, mermaid && secrets.mask(mermaid));
    for (const [file, content] of this.#artifacts.all)
      writeArtifact(folder, file, typeof content === 'string' ? secrets.mask(content) : content);
    writeArtifact(folder, 'junit.xml', junitOf(report));
    writeArtifact(folder, 'summary.md', summary);
    writeArtifact(folder, 'report.json', `${JSON.stringify(report, undefined, 2)}\n`);
    if (env.GITHUB_STEP_SUMMARY)
      await fs.promises.appendFile(env.GITHUB_STEP_SUMMARY, `\n${summary}`).catch(this.core.journal.report);
    // Only now that their patches are on disk.
    await discard();
    return report;
  }

  get #workspace(): Workspace {
    return this.core.canvas.workspaceNamed(WORKSPACE, this.team.dir);
  }

  readonly #complain = (text: string): void => {
    if (this.#problems.length < MOST_LISTED) this.#problems.push(text);
    this.setting.tell({ type: 'problem', text });
  };

  #keep(card: Card): void {
    for (const artifact of artifactsOf(card, this.core)) this.#artifacts.add(artifact);
  }

  async #picture(card: Card, tooLate: Promise<Error>): Promise<void> {
    try {
      const content = await Promise.race([this.setting.services.pictureOf(card), tooLate]);
      if (content instanceof Error) throw content;
      if (content) this.#artifacts.add({ path: `pictures/${fileName(card.name)}.png`, content });
    } catch (error) {
      this.#complain(`There is no picture of ${JSON.stringify(card.name)}: ${messageOf(error)}`);
    }
  }

  async #drawMap(file: string, isMermaid: boolean): Promise<string | undefined> {
    const wanted = { width: MAP_COLUMNS, png: undefined, isMermaid, isLight: false };
    // Masked first: the map shortens and escapes a card's command.
    const workspace = this.setting.secrets.maskAll(this.#workspace);
    const { text } = (await exportMap(this.core, workspace, wanted).catch(this.core.journal.report)) ?? {};
    if (text) this.#artifacts.add({ path: file, content: `${text.trimEnd()}\n` });
    return text;
  }
}

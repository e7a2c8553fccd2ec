import fs from 'node:fs';
import path from 'node:path';
import { Emitter, Owner } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import { upToGitRoot } from '../files/paths.ts';
import type { Home } from '../home.ts';
import { PHRASES, type Phrases } from '../language.ts';
import type { Bindings, KeyRules } from './setting-keys.ts';
import {
  commandOf,
  DEFAULTS,
  SETTING_NAMES,
  SETTINGS,
  valueOf,
  variableOf,
  type EntryName,
  type Setting,
  type SettingName,
  type SettingValues,
} from './setting-table.ts';
import type { Journal } from './journal.ts';
import { LastGood } from './last-good.ts';
import { LINK_KEYS, type LinkKey } from './link-keys.ts';
import { SettingsFile } from './settings-file.ts';
import type { Trust } from './trust.ts';

/** A workspace, or anything else with a project's folder. Undefined is no project. */
type Project = { readonly dir: string } | undefined;

/** The nearest one as far up as the git root; where there is none, the one that the folder itself would have. */
export function projectFile(dir: string): string {
  const fileIn = (folder: string) => path.join(folder, '.octopus', 'config.toml');
  return upToGitRoot(dir).map(fileIn).find(fs.existsSync) ?? fileIn(dir);
}

/** Settings in a project's file that wait for the user's trust. */
export interface Withheld {
  readonly file: string;
  readonly lines: readonly string[];
}

const entryOf = (file: SettingsFile, name: EntryName): unknown =>
  file.bindings.get(commandOf(name) ?? '') ?? file.values[name as SettingName];

function lineOf(file: SettingsFile, name: EntryName | LinkKey): string {
  if (name === 'token') return "a token, whose owner can read your outside sessions' transcripts";
  if (name === 'url')
    return `url = ${JSON.stringify(file.link.url)}, where your outside sessions' transcripts would go`;
  return `${name} = ${JSON.stringify(entryOf(file, name))}`;
}

export type Source = 'default' | 'yours' | 'project' | 'variable';

/** Key by key: the defaults, the user's file, the project's file, then `OCTOPUS_*` variables. */
export class Settings {
  readonly changed = new Emitter();
  readonly #user: SettingsFile;
  /** By folder, its project's file. */
  readonly #fileNames = new Map<string, string>();
  readonly #projects = new Map<string, SettingsFile>();
  readonly #fromVariables: Partial<SettingValues> = {};
  readonly #resolved = new Map<string | undefined, SettingValues>();
  readonly #bindings = new Map<string | undefined, Bindings>();
  readonly #owner = new Owner();

  constructor(
    private readonly home: Home,
    env: NodeJS.ProcessEnv,
    private readonly trust: Trust,
    private readonly journal: Pick<Journal, 'report' | 'withdraw'>,
    readonly keyRules?: KeyRules,
  ) {
    for (const name of SETTING_NAMES) {
      const given = env[variableOf(name)];
      try {
        if (given) Object.assign(this.#fromVariables, { [name]: valueOf(name, given) });
      } catch (error) {
        journal.report(`${variableOf(name)}: ${messageOf(error)}`);
      }
    }
    this.#user = this.#open(home.path('config.toml'));
  }

  /** Without any project's. */
  get values(): SettingValues {
    return this.of(undefined);
  }

  of(project: Project): SettingValues {
    let values = this.#resolved.get(project?.dir);
    if (!values) {
      const file = this.#fileOf(project);
      const withheld = this.#withheldNames(file);
      const allowed = Object.entries(file?.values ?? {}).filter(([name]) => !withheld.includes(name as SettingName));
      values = { ...DEFAULTS, ...this.#user.values, ...Object.fromEntries(allowed), ...this.#fromVariables };
      this.#resolved.set(project?.dir, values);
    }
    return values;
  }

  /** What the files bind, the project's last. It is the same object until a file changes. */
  bindings(project: Project): Bindings {
    let bindings = this.#bindings.get(project?.dir);
    if (!bindings) {
      const file = this.#fileOf(project);
      const withheld = this.#withheldNames(file);
      const allowed = new Map([...(file?.bindings ?? [])].filter(([command]) => !withheld.includes(`keys.${command}`)));
      bindings = new Map([...[...this.#user.bindings].filter(([command]) => !allowed.has(command)), ...allowed]);
      this.#bindings.set(project?.dir, bindings);
    }
    return bindings;
  }

  /** Where the value in force comes from. */
  sourceOf(name: EntryName, project: Project): Source {
    const file = this.#fileOf(project);
    if (name in this.#fromVariables) return 'variable';
    if (file && entryOf(file, name) !== undefined && !this.#withheldNames(file).includes(name)) return 'project';
    return entryOf(this.#user, name) === undefined ? 'default' : 'yours';
  }

  phrases(project: Project): Phrases {
    return PHRASES[this.of(project).language];
  }

  /** Reads the files again, and gives why any is not in force. */
  problems(project: Project): string[] {
    if (project && this.#fileNames.get(project.dir) !== projectFile(project.dir)) {
      this.#fileNames.delete(project.dir);
      this.#refresh();
    }
    return [this.#user, this.#fileOf(project)].flatMap((file) => {
      file?.reload();
      return file?.problem ?? [];
    });
  }

  /** As of the last reading. */
  knownProblem(project: Project): string | undefined {
    return this.#user.problem ?? this.#fileOf(project)?.problem;
  }

  withheld(project: Project): Withheld | undefined {
    const file = this.#fileOf(project);
    const lines = this.#withheldNames(file).map((name) => lineOf(file!, name));
    return file && lines.length > 0 ? { file: file.path, lines } : undefined;
  }

  /** Trusts the project's file as it was last read. Any change to it asks again. */
  async trustProject(project: Project): Promise<void> {
    const file = this.#fileOf(project);
    if (file) await this.trust.grant(file.path, file.text);
    this.#refresh();
  }

  /** In the user's file, or in a project's. With nothing given, the entry is taken out. */
  async set(name: EntryName, given: string | readonly string[] | undefined, project?: Project): Promise<void> {
    if (name in this.#fromVariables) {
      throw new Failure(
        'failed',
        `${variableOf(name as SettingName)} was set when the server started, and overrides the files. Restart without it.`,
      );
    }
    const file = this.#fileOf(project) ?? this.#user;
    file.reload();
    const wasClear = this.#withheldNames(file).length === 0;
    await file.set(name, given);
    // The user's own change needs no trust, but does not vouch for what was waiting there before.
    if (file !== this.#user && wasClear) await this.trustProject(project);
  }

  dispose(): void {
    this.#owner.dispose();
  }

  #open(name: string): SettingsFile {
    const file = new SettingsFile(
      name,
      (problem, earlierProblem) => {
        if (earlierProblem) this.journal.withdraw(earlierProblem);
        if (problem) this.journal.report(problem);
        this.#refresh();
      },
      this.keyRules,
      new LastGood(this.home.path('state'), name),
    );
    this.#owner.own(file.watch());
    return file;
  }

  #refresh(): void {
    this.#resolved.clear();
    this.#bindings.clear();
    // Later, since a project's file is first read in the middle of someone's question about it.
    queueMicrotask(() => this.changed.emit());
  }

  #fileOf(project: Project): SettingsFile | undefined {
    if (project && !this.#fileNames.has(project.dir)) this.#fileNames.set(project.dir, projectFile(project.dir));
    const name = project && this.#fileNames.get(project.dir);
    if (!name || name === this.#user.path) return undefined;
    if (!this.#projects.has(name)) this.#projects.set(name, this.#open(name));
    return this.#projects.get(name);
  }

  #withheldNames(file: SettingsFile | undefined): (EntryName | LinkKey)[] {
    if (!file || file === this.#user) return [];
    const own = { ...DEFAULTS, ...this.#user.values };
    const risky: (EntryName | LinkKey)[] = SETTING_NAMES.filter((name) => {
      const setting: Setting<unknown> = SETTINGS[name];
      return name in file.values && setting.needsTrust?.(file.values[name], own[name]);
    });
    // With other keys, a press that the user knows could close a card or approve a command.
    for (const command of file.bindings.keys()) risky.push(`keys.${command}`);
    risky.push(...LINK_KEYS.filter((key) => file.link[key] && file.link[key] !== this.#user.link[key]));
    return risky.length > 0 && this.trust.has(file.path, file.text) ? [] : risky;
  }
}

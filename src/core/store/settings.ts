import path from 'node:path';
import { Emitter, Owner } from '../events.ts';
import { Failure, messageOf } from '../failure.ts';
import { PHRASES, type Phrases } from '../language.ts';
import {
  DEFAULTS,
  SETTING_NAMES,
  SETTINGS,
  valueOf,
  variableOf,
  type Setting,
  type SettingName,
  type SettingValues,
} from './setting-table.ts';
import { SettingsFile } from './settings-file.ts';
import type { Trust } from './trust.ts';

/** A workspace, or anything else with a project's folder. Undefined is no project. */
type Project = { readonly dir: string } | undefined;

/** Settings in a project's file that wait for the user's trust. */
export interface Withheld {
  readonly file: string;
  readonly lines: readonly string[];
}

/** Key by key: the defaults, the user's file, the project's file, then `OCTOPUS_*` variables. */
export class Settings {
  readonly changed = new Emitter();
  readonly #user: SettingsFile;
  readonly #projects = new Map<string, SettingsFile>();
  readonly #fromVariables: Partial<SettingValues> = {};
  readonly #resolved = new Map<string | undefined, SettingValues>();
  readonly #owner = new Owner();

  constructor(
    userFile: string,
    env: NodeJS.ProcessEnv,
    private readonly trust: Trust,
    private readonly report: (problem: string) => void,
  ) {
    for (const name of SETTING_NAMES) {
      const given = env[variableOf(name)];
      try {
        if (given) Object.assign(this.#fromVariables, { [name]: valueOf(name, given) });
      } catch (error) {
        report(`${variableOf(name)}: ${messageOf(error)}`);
      }
    }
    this.#user = this.#open(userFile);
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

  phrases(project: Project): Phrases {
    return PHRASES[this.of(project).language];
  }

  /** Reads the files again, and gives why any is not in force. */
  problems(project: Project): string[] {
    return [this.#user, this.#fileOf(project)].flatMap((file) => {
      file?.reload();
      return file?.problem ?? [];
    });
  }

  withheld(project: Project): Withheld | undefined {
    const file = this.#fileOf(project);
    const lines = this.#withheldNames(file).map((name) => `${name} = ${JSON.stringify(file?.values[name])}`);
    return file && lines.length > 0 ? { file: file.path, lines } : undefined;
  }

  /** Trusts the project's file as it was last read. Any change to it asks again. */
  async trustProject(project: Project): Promise<void> {
    const file = this.#fileOf(project);
    if (file) await this.trust.grant(file.path, file.text);
    this.#refresh();
  }

  /** In the user's file, or in a project's. */
  async set(name: SettingName, given: string, project?: Project): Promise<void> {
    if (name in this.#fromVariables) {
      throw new Failure(
        'failed',
        `${variableOf(name)} was set when the server started, and overrides the files. Restart without it.`,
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
    const file = new SettingsFile(name, (problem) => {
      if (problem) this.report(problem);
      this.#refresh();
    });
    this.#owner.own(file.watch());
    return file;
  }

  #refresh(): void {
    this.#resolved.clear();
    // Later, since a project's file is first read in the middle of someone's question about it.
    queueMicrotask(() => this.changed.emit());
  }

  #fileOf(project: Project): SettingsFile | undefined {
    const name = project && path.join(project.dir, '.octopus', 'config.toml');
    if (!name || name === this.#user.path) return undefined;
    if (!this.#projects.has(name)) this.#projects.set(name, this.#open(name));
    return this.#projects.get(name);
  }

  #withheldNames(file: SettingsFile | undefined): SettingName[] {
    if (!file || file === this.#user) return [];
    const own = { ...DEFAULTS, ...this.#user.values };
    const risky = SETTING_NAMES.filter((name) => {
      const setting: Setting<unknown> = SETTINGS[name];
      return name in file.values && setting.needsTrust?.(file.values[name], own[name]);
    });
    return risky.length > 0 && this.trust.has(file.path, file.text) ? [] : risky;
  }
}

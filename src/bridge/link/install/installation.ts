// Installs Link in an agent's config and takes it out again, with receipts of what was there before.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../../../core/failure.ts';
import { realPath } from '../../../core/files/paths.ts';
import type { Home } from '../../../core/home.ts';
import { LINK_FOLDER, LINK_TITLES, RECEIPT_FORMAT, type Receipt } from '../../../core/link.ts';
import type { Environment } from '../../../core/machines/machine.ts';
import { removeIfEmpty } from '../../../core/removal.ts';
import { LINK_AGENTS, type LinkAgent } from '../../../core/sessions/wire.ts';
import { Records } from '../../../core/store/records.ts';
import { namesIn, spoolRoot } from '../spool.ts';
import type { AgentConfig, Site } from './agent-config.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import { DEEPSEEK } from './deepseek.ts';
import { digestOf, Draft } from './drafts.ts';
import { installLauncher, isLauncherCurrent, launcherOf } from './launcher.ts';

const FEATURES = ['hooks', 'mcp'] as const;
export type Feature = (typeof FEATURES)[number];
export type Presence = 'installed' | 'outdated' | 'absent';

const CONFIGS: Record<LinkAgent, AgentConfig> = { claude: CLAUDE, codex: CODEX, deepseek: DEEPSEEK };

const openReceipts = (home: Home) => new Records(home.path(RECEIPT_FORMAT.folder), RECEIPT_FORMAT, () => {});
/** Opening them would make their folder. */
const receiptsIn = (home: Home) => (fs.existsSync(home.path(RECEIPT_FORMAT.folder)) ? openReceipts(home).all() : []);

/** Link in one agent's config folder. */
export class Installation {
  readonly #config: AgentConfig;
  readonly #variable: string | undefined;
  readonly folder: string;

  constructor(
    readonly home: Home,
    readonly agent: LinkAgent,
    private readonly env: Environment,
    dir: string,
  ) {
    this.#config = CONFIGS[agent];
    const named = env[this.#config.variable];
    this.#variable = named ? path.resolve(dir, named) : undefined;
    this.folder = this.#variable ?? path.join(env.HOME ?? os.homedir(), this.#config.usualFolder);
  }

  get title(): string {
    return LINK_TITLES[this.agent];
  }

  /** The folders of its sessions' spools. */
  get places(): string[] {
    const root = spoolRoot(this.home);
    return namesIn(root).flatMap((name) =>
      name.startsWith(`${this.agent}-${this.#key}`) ? path.join(root, name) : [],
    );
  }

  get obstacle(): string | undefined {
    return this.#config.obstacle?.(this.#site(new Map()));
  }

  presence(feature: Feature): Presence {
    if (this.#changes(feature, false).length === 0) return 'absent';
    const isReady = isLauncherCurrent(this.home) && (feature !== 'hooks' || fs.existsSync(this.#place));
    return this.#changes(feature, true).length === 0 && isReady ? 'installed' : 'outdated';
  }

  isSurelyAbsent(feature: Feature): boolean {
    try {
      return this.presence(feature) === 'absent';
    } catch {
      return false;
    }
  }

  /** Gives the files that changed. */
  async install(feature: Feature): Promise<string[]> {
    const drafts = this.#changes(feature, true);
    for (const draft of drafts) draft.noteMissingFolders();
    installLauncher(this.home, this.env);
    if (feature === 'hooks') fs.mkdirSync(this.#place, { recursive: true, mode: 0o700 });
    const receipts = openReceipts(this.home);
    for (const draft of drafts) await receipts.put(draft.receipt);
    for (const draft of drafts) await draft.save();
    return drafts.map(({ file }) => file);
  }

  /** Gives the files that changed. */
  async uninstall(feature: Feature): Promise<string[]> {
    // In the other order, so that no file is ever named by another after it has gone.
    const drafts = this.#changes(feature, false).reverse();
    for (const draft of drafts) await draft.save();
    // Their tails end with them.
    if (feature === 'hooks') for (const place of this.places) fs.rmSync(place, { recursive: true, maxRetries: 3 });
    const own = receiptsIn(this.home).filter((one) => one.agent === this.agent && one.variable === this.#variable);
    const made = own.flatMap(({ madeFolders }) => madeFolders).sort((a, b) => b.length - a.length);
    for (const folder of made) removeIfEmpty(folder);
    if (own.length > 0 && FEATURES.every((other) => this.isSurelyAbsent(other))) await this.#forget(own);
    return drafts.map(({ file }) => file);
  }

  get #key(): string {
    return digestOf(realPath(this.folder)).slice(0, 8);
  }

  /** The hooks report only while this exists. */
  get #place(): string {
    return path.join(spoolRoot(this.home), `${this.agent}-${this.#key}`);
  }

  async #forget(own: readonly Receipt[]): Promise<void> {
    const receipts = openReceipts(this.home);
    for (const { id } of own) await receipts.delete(id);
    if (receipts.all().length > 0) return;
    for (const folder of [LINK_FOLDER, RECEIPT_FORMAT.folder])
      fs.rmSync(this.home.path(folder), { recursive: true, force: true, maxRetries: 3 });
    removeIfEmpty(this.home.root);
  }

  #changes(feature: Feature, isWanted: boolean): Draft[] {
    const drafts = new Map<string, Draft>();
    this.#config[feature](this.#site(drafts), isWanted);
    return [...drafts.values()].filter(({ isChanged }) => isChanged);
  }

  #site(drafts: Map<string, Draft>): Site {
    const { agent, folder, env } = this;
    const stored = receiptsIn(this.home);
    const open = (file: string) => {
      const id = digestOf(file);
      const fresh = { id, file, agent, variable: this.#variable, madeFolders: [], empties: {} };
      if (!drafts.has(file)) drafts.set(file, new Draft(stored.find((one) => one.id === id) ?? fresh));
      return drafts.get(file)!;
    };
    return { folder, env, open, launcher: launcherOf(this.home), hookArgs: ['hook', agent, this.#key] };
  }
}

/** Each agent's usual folder, the one that `env` names, and any other that Link was installed in. */
export function everyInstallation(home: Home, env: Environment, dir: string): Installation[] {
  const receipts = receiptsIn(home);
  return LINK_AGENTS.flatMap((agent) => {
    const { variable } = CONFIGS[agent];
    const earlier = receipts.flatMap((one) => (one.agent === agent ? (one.variable ?? '') : []));
    const values = new Set(['', env[variable] ?? '', ...earlier]);
    return [...values].map((value) => new Installation(home, agent, { ...env, [variable]: value }, dir));
  });
}

/** A file that cannot be read is named, and keeps nothing else from being removed. */
export async function uninstallEverywhere(home: Home, env: Environment, dir: string) {
  const [edited, problems] = [new Set<string>(), new Set<string>()];
  for (const installation of everyInstallation(home, env, dir)) {
    for (const feature of FEATURES) {
      try {
        for (const file of await installation.uninstall(feature)) edited.add(file);
      } catch (error) {
        if (receiptsIn(home).some(({ agent }) => agent === installation.agent)) problems.add(messageOf(error));
      }
    }
  }
  return { edited: [...edited], problems: [...problems] };
}

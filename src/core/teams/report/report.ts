// The report of a headless run, as `report.json` holds it.
import { remedyFor, type Refusal } from '../approver.ts';
import type { Spent, TaskOutcome } from '../progress.ts';

export interface Report {
  readonly ok: boolean;
  readonly exitCode: number;
  /** What stopped the whole run, if anything did. */
  readonly reason?: string;
  readonly team: string;
  readonly run: string;
  readonly startedAt: string;
  readonly seconds: number;
  readonly usage: Spent;
  readonly tasks: readonly TaskOutcome[];
  readonly refused: readonly Refusal[];
  /** Patches that were not written, with the variables whose values they hold. */
  readonly withheld: readonly { readonly card: string; readonly variables: readonly string[] }[];
  readonly problems: readonly string[];
  /** The report's other files, from its folder. */
  readonly files: readonly string[];
}

/** A file of the report. Text is masked before it is written; bytes are not. */
export interface Artifact {
  readonly path: string;
  readonly content: string | Uint8Array;
}

export class Artifacts {
  readonly all = new Map<string, Artifact['content']>();
  /** In lower case, since some file systems ignore case. */
  readonly #taken = new Set<string>();

  /** Helpers that follow one another may have one name, so a later file gets a number. */
  add({ path, content }: Artifact): void {
    let free = path;
    for (let number = 2; this.#taken.has(free.toLowerCase()); number++) free = path.replace(/(?=\.\w+$)/, `-${number}`);
    this.#taken.add(free.toLowerCase());
    this.all.set(free, content);
  }
}

/** A card's name as a file's, on any system and in a CI service's store. */
export const fileName = (card: string): string =>
  card.replace(/[\\/:*?"<>|%\p{Cc}]|^\./gu, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** In plain text, all that tells why a task failed. */
export const explanationOf = ({ reason, checks, refused }: TaskOutcome): string =>
  [
    reason,
    ...refused.map((refusal) => `Refused: ${refusal.action}\n${remedyFor(refusal)}`),
    ...checks
      .filter(({ exitCode }) => exitCode !== 0)
      .map(({ command, output }) => `$ ${command}\n${output.trimEnd()}`),
  ]
    .filter(Boolean)
    .join('\n\n');

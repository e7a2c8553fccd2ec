// Missions and bindings are known only through their commands, so the view reads them as a script would.
import { isDeepStrictEqual } from 'node:util';
import { Exit } from '../../bridge/command.ts';
import { messageOf } from '../../core/failure.ts';
import type { View } from '../view.ts';

/** As `agents bindings list` gives it. */
export interface Binding {
  readonly bindingId: string;
  readonly channel: string;
  readonly chat?: string;
  readonly agentId: string;
  readonly workspacePath: string;
  readonly toolProfile: string;
  readonly sandboxPolicy: string;
  readonly memoryScope: string;
  readonly approvalScope: string;
  readonly priority: number;
  readonly reason: string | null;
  /** No other binding of its channel comes first. */
  readonly active: boolean;
  readonly always: readonly string[];
}

/** As `missions list` gives it. */
export interface Mission {
  readonly run: number;
  readonly outcome: string;
  readonly workers: readonly { readonly run: number; readonly assignment: string; readonly decisions: string[] }[];
  readonly conversation: readonly { readonly from: string; readonly text: string; readonly decision: boolean }[];
}

export class Listings {
  bindings: readonly Binding[] = [];
  missions: readonly Mission[] = [];
  #isReading = false;

  constructor(
    private readonly view: View,
    private readonly changed: () => void,
  ) {}

  /** For each drawing. It asks for another only if something differs. */
  async read(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      const lists = await Promise.all([this.#list('agents', 'bindings'), this.#list('missions')]);
      if (isDeepStrictEqual(lists, [this.bindings, this.missions])) return;
      [this.bindings, this.missions] = lists as [Binding[], Mission[]];
      this.changed();
    } catch (error) {
      this.view.complain(messageOf(error));
    } finally {
      this.#isReading = false;
    }
  }

  async #list(...family: string[]): Promise<unknown> {
    const result = await this.view.run([...family, 'list']);
    return result instanceof Exit ? result.data : result;
  }
}

export const workerOf = (missions: readonly Mission[], run: number) =>
  missions.flatMap(({ workers }) => workers).find((worker) => worker.run === run);

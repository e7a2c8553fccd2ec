// What the user has allowed a chat for as long as its program and its conversation last.
import { OUTSIDE_SANDBOX } from '../hook-prompts.ts';
import type { Prompt } from '../prompt.ts';

type Asked = Pick<Prompt, 'kind' | 'text' | 'actions'>;

/** A yes to a command in the sandbox is none to the same command outside it. */
const keysOf = ({ kind, text, actions = [] }: Asked): string[] =>
  kind === 'permission'
    ? actions.map((action) => JSON.stringify([action, text === `${action}\n${OUTSIDE_SANDBOX}`]))
    : [];

/** Says how far the yes would reach. Undefined for what can be allowed only once. */
export function allowanceLabel(asked: Asked): string | undefined {
  const [action, ...others] = asked.actions ?? [];
  if (!action || asked.kind !== 'permission') return undefined;
  if (others.length > 0) return 'Allow these for the session';
  if (action.startsWith('Bash: ')) return 'Allow this command for the session';
  if (/^(Edit|Write|Read): /.test(action)) return 'Allow this file for the session';
  return `Allow ${action.includes(': ') ? 'this' : 'this tool'} for the session`;
}

export class Allowances {
  readonly #given = new Set<string>();

  add(asked: Asked): void {
    for (const key of keysOf(asked)) this.#given.add(key);
  }

  covers(asked: Asked): boolean {
    const keys = keysOf(asked);
    return keys.length > 0 && keys.every((key) => this.#given.has(key));
  }

  clear(): void {
    this.#given.clear();
  }
}

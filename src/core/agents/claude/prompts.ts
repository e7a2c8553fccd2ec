// Answers Claude Code's dialogs from outside its pane, while each stays open in the pane too.
//
// Its own permissions and questions show while their hook waits, and the first answer counts. A subagent's dialog and
// an MCP server's form would not open until the hook had returned, and a hook cannot allow a plan, so those take keys.
import type { HookCaller } from '../agent.ts';
import { choose, press } from '../dialog-keys.ts';
import { hookOutput } from '../hook-prompts.ts';
import type { Fields } from '../json.ts';
import type { Answer } from '../prompt.ts';
import type { Ask } from '../signals.ts';
import type { Watch } from '../watch.ts';

const FORM = /requests your input[^]*\besc to cancel\s*$/i;
/** The second is in the short dialog that it shows when no plan was written. */
const APPROVES_PLAN = /Yes, (?:(?:and )?manually approve edits|and switch to default)/;
/** From closing a form until its hook asks for the result. */
const RESULT_MS = 10_000;

const isForm = (hook: Fields): boolean => hook.hook_event_name === 'Elicitation';

export class ClaudePrompts {
  readonly #open = new Map<string, { hook: Fields; release?: (output: string) => void }>();
  /** What is to take the place of "cancelled" as the result of a form that we closed. */
  #result: { server: unknown; output: string; until: number } | undefined;

  constructor(private readonly watch: Watch) {
    watch.stepped.on(() => {
      for (const [id, { release }] of this.#open) {
        if (watch.status.asks.some((ask) => ask.id === id)) continue;
        this.#open.delete(id);
        release?.('');
      }
    });
  }

  open(hook: Fields, ask: Ask, caller: HookCaller | undefined): void {
    if (this.#open.has(ask.id)) return;
    if (caller && ask.from === undefined) {
      caller.awaits(new Promise((release) => this.#open.set(ask.id, { hook, release })));
      caller.signal.addEventListener('abort', () => {
        if (this.#open.get(ask.id)?.hook === hook) this.watch.apply({ kind: 'asks', ask });
      });
    } else this.#open.set(ask.id, { hook });
    const isAnswerable = isForm(hook) ? hook.mode !== 'url' : !!caller && (!ask.from || ask.kind === 'permission');
    this.watch.apply({ kind: 'asks', ask: { ...ask, isAnswerable } });
  }

  async answer(ask: Ask, answer: Answer): Promise<void> {
    const { hook = {}, release } = this.#open.get(ask.id) ?? {};
    const isAllowed = answer.kind === 'allow';
    if (isForm(hook)) return this.#fill(ask, hook, answer);
    if (!release) return choose(this.watch, ask, isAllowed ? /Yes *$/ : /No\b/);
    if (ask.kind === 'plan' && isAllowed) return choose(this.watch, ask, APPROVES_PLAN);
    release(hookOutput(hook, answer));
  }

  /** Takes the hook that follows every form. */
  onResult(hook: Fields, caller: HookCaller | undefined): void {
    const result = this.#result;
    if (!result || result.server !== hook.mcp_server_name) return;
    this.#result = undefined;
    if (hook.action === 'cancel' && performance.now() < result.until) caller?.awaits(Promise.resolve(result.output));
  }

  async #fill(ask: Ask, hook: Fields, answer: Answer): Promise<void> {
    const output = hookOutput(hook, answer);
    this.#result = { server: hook.mcp_server_name, output, until: performance.now() + RESULT_MS };
    try {
      await press(this.watch, ask, (screen) => (FORM.test(screen) ? '\x1b' : undefined));
    } catch (error) {
      this.#result = undefined;
      throw error;
    }
  }
}

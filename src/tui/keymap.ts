// The commands' keys as they are in force: the table's own, under what the user has bound.
import { nearest } from '../core/canvas/names.ts';
import { Failure } from '../core/failure.ts';
import { NO_LEADER, type Bindings, type KeyRules } from '../core/store/setting-keys.ts';
import type { Scope, ViewCommand } from './command.ts';
import { labelOf } from './input/keys.ts';
import type { Hint } from './widgets/dialog.ts';

/** A command, and the key to tell it of: the table's own in the place of the one that was bound. */
export interface Bound {
  readonly command: ViewCommand;
  readonly key: string;
}

export interface KeyGroup {
  readonly title: string;
  readonly hints: readonly Hint[];
}

const isAlone = (key: string) => key.startsWith(NO_LEADER);
const slotOf = (scope: Scope, key: string) => (isAlone(key) ? key : `${scope} ${key}`);
const shown = (key: string) => labelOf(key.replace(NO_LEADER, ''));

/** For a list of keys that are otherwise pressed after the leader. */
const bindingLabel = (key: string): string => (isAlone(key) ? `${shown(key)} alone` : shown(key));

export class Keymap {
  readonly keys = new Map<string, readonly string[]>();
  readonly clashes: string[] = [];
  readonly #kept = new Map<ViewCommand, readonly string[]>();
  readonly #slots = new Map<string, Bound>();

  /** A binding takes its key from a default, so that a new default never breaks anyone's file. */
  constructor(
    readonly commands: readonly ViewCommand[],
    readonly bindings: Bindings,
    readonly leader: string,
    private readonly run: (bound: Bound) => void = () => {},
  ) {
    const bound = [...bindings.keys()].reverse().flatMap((name) => commands.filter((one) => one.name === name));
    for (const command of [...bound, ...commands.filter(({ name }) => !bindings.has(name))]) {
      const wanted = bindings.get(command.name) ?? command.keys;
      const kept = wanted.filter((key, at) => this.#claim(command, key, command.keys[at % command.keys.length] ?? ''));
      this.#kept.set(command, kept);
      this.keys.set(command.name, kept);
    }
  }

  find(scope: Scope | undefined, key: string): Bound | undefined {
    return scope && this.#slots.get(slotOf(scope, key));
  }

  /** Among those that work everywhere with no leader. */
  findAlone(key: string): Bound | undefined {
    return this.#slots.get(NO_LEADER + key);
  }

  keysOf(command: ViewCommand): readonly string[] {
    return this.#kept.get(command) ?? [];
  }

  /** All of a command's keys, for people. */
  labelOf(command: ViewCommand): string {
    const keys = this.keysOf(command);
    return (
      (this.#isAsShipped(command) && command.keysLabel) || keys.map(bindingLabel).join(keys.some(isAlone) ? ', ' : ' ')
    );
  }

  /** All that must be pressed for a command, as in `Ctrl+Space a`; empty if it has no key. */
  chordOf(name: string): string {
    const command = this.#named(name);
    const [key] = this.keysOf(command);
    if (key === undefined) return '';
    if (command.scope !== 'leader') return this.hint(name)[0];
    return isAlone(key) ? shown(key) : `${labelOf(this.leader)} ${shown(key)}`;
  }

  /** Its first key, and a click that runs it. With no key it is named, as the palette knows it. */
  hint(which: string | ViewCommand, label?: string): Hint {
    const command = typeof which === 'string' ? this.#named(which) : which;
    const [key] = this.keysOf(command);
    const { keysLabel, family } = command;
    const short = family ? this.#isWhole(family) && family.keysLabel : this.#isAsShipped(command) && keysLabel;
    const text = short || (key === undefined ? `:${command.name}` : bindingLabel(key));
    return [text, label ?? command.hint ?? command.summary, short ? undefined : this.#click(command)];
  }

  /** Its first key, for people. */
  keyOf(name: string): string {
    return this.hint(name)[0];
  }

  clickOf(name: string): () => void {
    return this.#click(this.#named(name));
  }

  /** For the status line and the borders. */
  hintsFor(scope: Scope | undefined): Hint[] {
    const hinted = this.commands.filter((one) => one.scope === scope && one.hint && this.keysOf(one).length > 0);
    return hinted.map((command) => this.hint(command));
  }

  /** For help: every command that has a key, with a family as one row while none of it is rebound. */
  groups(isWanted: (scope: Scope) => boolean): KeyGroup[] {
    const commands = this.commands.filter((command) => isWanted(command.scope) && this.keysOf(command).length > 0);
    const rowsOf = (command: ViewCommand): Hint[] => {
      const { family, scope, summary, keysLabel } = command;
      if (!family || !this.#isWhole(family)) {
        // Spelled out, a shipped key that needs no leader would widen its whole column.
        const led = this.#isAsShipped(command) && !keysLabel && command.keys.filter((key) => !isAlone(key));
        const label = led && led.length > 0 ? led.map(shown).join(' ') : this.labelOf(command);
        return [[label, summary, scope === 'leader' && !keysLabel ? this.#click(command) : undefined]];
      }
      return command === commands.find((one) => one.family === family) ? [[family.keysLabel, family.summary]] : [];
    };
    return [...new Set(commands.map(({ group }) => group))].map((title) => ({
      title,
      hints: commands.filter(({ group }) => group === title).flatMap(rowsOf),
    }));
  }

  #claim(command: ViewCommand, key: string, ownKey: string): boolean {
    const slot = slotOf(command.scope, key);
    const holder = key.replace(NO_LEADER, '') === this.leader ? 'the leader' : this.#slots.get(slot)?.command.name;
    const clash = `${shown(key)} is taken by ${holder}, so it no longer does ${command.name}.`;
    if (!holder) this.#slots.set(slot, { command, key: ownKey });
    else if (!this.clashes.includes(clash)) this.clashes.push(clash);
    return !holder;
  }

  #named(name: string): ViewCommand {
    return this.commands.find((command) => command.name === name)!;
  }

  #click(command: ViewCommand): () => void {
    return () => this.run({ command, key: command.keys[0] ?? '' });
  }

  #isAsShipped(command: ViewCommand): boolean {
    return this.keysOf(command).join('\n') === command.keys.join('\n');
  }

  #isWhole(family: ViewCommand['family']): boolean {
    return this.commands.every((command) => command.family !== family || this.#isAsShipped(command));
  }
}

export const keyRulesOf = (commands: readonly ViewCommand[]): KeyRules => ({
  resolve: (bindings, leader) => new Keymap(commands, bindings, leader),
  check(name, keys, others) {
    // One command may have a row in several scopes.
    const rows = commands.filter((one) => one.name === name);
    const [command] = rows;
    if (!command) {
      const [near] = nearest(
        name,
        commands.map((one) => one.name),
      );
      const next = near ? `Did you mean ${near}?` : '"octopus config get keys" lists them.';
      throw new Failure('usage', `${JSON.stringify(name)} is not a command of the screen. ${next}`);
    }
    if (command.scope !== 'leader' && keys.some(isAlone)) {
      throw new Failure('usage', `keys.${name}: it never needs the leader. Leave out "${NO_LEADER.trim()}".`);
    }
    if (command.scope === 'leader' && keys.includes('Escape')) {
      throw new Failure('usage', `keys.${name}: after the leader, Esc always cancels. Choose another key.`);
    }
    if (command.keysLabel && keys.length % command.keys.length > 0) {
      throw new Failure('usage', `keys.${name}: give a key for each of ${command.keys.join(' ')}, in that order.`);
    }
    for (const other of commands) {
      const taken = (others.get(other.name) ?? []).map((key) => slotOf(other.scope, key));
      const clash = keys.find((key) => rows.some(({ scope }) => taken.includes(slotOf(scope, key))));
      if (clash)
        throw new Failure(
          'usage',
          `${clash} is bound to both ${other.name} and ${name}. Give one of them another key.`,
        );
    }
  },
});

// Logging in, in OpenSSH's order: the agent's keys, key files, then what must be typed.
import fs from 'node:fs';
import type { AnyAuthMethod, BaseAgent, ParsedKey, Prompt } from 'ssh2';
import { oneLine, withoutControls } from '../../text.ts';
import type { HostConfig } from './config.ts';
import { loadSsh2 } from './load.ts';
import { LinkProblem } from './problem.ts';
import type { Ask } from './question.ts';

/** Unlocked keys and accepted passwords, in memory while a link is up: its further connections need them too. */
export type Unlocked = Map<string, string | ParsedKey>;

type Attempts = AsyncGenerator<AnyAuthMethod, void>;

const isSame = (a: ParsedKey, b: ParsedKey | undefined) => b?.getPublicSSH().equals(a.getPublicSSH()) ?? false;

function parseKey(text: Buffer | undefined, passphrase?: string): ParsedKey | undefined {
  const key = text && loadSsh2().utils.parseKey(text, passphrase);
  return key instanceof Error ? undefined : key;
}

const read = (file: string) => fs.promises.readFile(file).catch(() => undefined);

/** An agent with one key. It is asked to sign only once the server has said that it would take that key. */
function agentOf(key: ParsedKey, sign: BaseAgent['sign']): BaseAgent {
  const getIdentities = (give: (error: undefined, keys: ParsedKey[]) => void) => give(undefined, [key]);
  return Object.assign(Object.create(loadSsh2().BaseAgent.prototype) as BaseAgent, { getIdentities, sign });
}

/** The public half of a key in OpenSSH's format, which is not encrypted. */
function publicHalf(text: Buffer): ParsedKey | undefined {
  const body = Buffer.from(/OPENSSH PRIVATE KEY-----([^-]+)/.exec(String(text))?.[1] ?? '', 'base64');
  let at = 'openssh-key-v1\0'.length;
  const field = () => body.subarray(at + 4, (at += 4 + (at + 4 > body.length ? 0 : body.readUInt32BE(at))));
  for (let skipped = 0; skipped < 3; skipped++) field();
  at += 4;
  return parseKey(field());
}

export class Login {
  /** What the server takes next. */
  #offered: readonly string[] = [];
  #wasPartial = false;
  /** The first thing that would have been asked for, had anyone been there. */
  #wanted: string | undefined;
  readonly #tried = new Set<string>();
  readonly #attempts = this.#all();

  constructor(
    private readonly config: HostConfig,
    private readonly unlocked: Unlocked,
    private readonly ask: Ask | undefined,
    private readonly fail: (problem: LinkProblem) => void,
  ) {}

  /** Throws when there is nothing left to try. */
  async next(offered: readonly string[] | null, wasPartial: boolean): Promise<AnyAuthMethod> {
    this.#offered = offered ?? this.#offered;
    this.#wasPartial ||= wasPartial;
    const { value } = await this.#attempts.next();
    if (value) return value;
    throw this.refusal;
  }

  get refusal(): LinkProblem {
    const { alias, user } = this.config;
    if (this.#wanted) {
      const remedy = `To type it, open one of its cards or run "octopus servers test" in a terminal.`;
      return new LinkProblem(`${alias} needs ${this.#wanted}.`, remedy, true);
    }
    const tried = [...this.#tried].join(', ');
    return new LinkProblem(
      tried
        ? `${alias} refused ${tried} for the user ${user}.`
        : `There is no key to offer ${alias} for the user ${user}.`,
      `Check User and IdentityFile in your ssh config, or add your key with "ssh-copy-id ${alias}".`,
      true,
    );
  }

  async *#all(): Attempts {
    yield { type: 'none', username: this.config.user };
    const ways = { publickey: this.#keys(), 'keyboard-interactive': this.#challenges(), password: this.#passwords() };
    // Again from the top each time, since a server that wants two proofs offers other methods after the first.
    for (const left = new Set(this.config.methods); ;) {
      const method = [...left].find((one) => this.#offered.includes(one));
      if (!method) return;
      const { value } = await ways[method].next();
      if (value) yield value;
      else left.delete(method);
    }
  }

  async *#keys(): Attempts {
    const { identities, isIdentitiesOnly, agent: socket, user: username } = this.config;
    const files = [];
    for (const file of identities) {
      const text = await read(file);
      const key = parseKey(text) ?? (text && publicHalf(text)) ?? parseKey(await read(`${file}.pub`));
      if (text ?? key) files.push({ file, text, key });
    }
    const agent = socket ? loadSsh2().createAgent(socket) : undefined;
    const held = await new Promise<ParsedKey[]>((resolve) => {
      if (!agent) return resolve([]);
      agent.getIdentities((_, keys) => resolve((keys ?? []) as ParsedKey[]));
    });
    const named = files.flatMap(({ key }) => held.filter((one) => isSame(one, key)));
    for (const key of new Set(isIdentitiesOnly ? named : [...named, ...held])) {
      this.#tried.add('the keys of your agent');
      if (agent) yield* this.#offer(key, agent.sign.bind(agent));
    }
    for (const { file, text, key } of files) {
      if (!text?.includes('PRIVATE KEY') || held.some((one) => isSame(one, key))) continue;
      this.#tried.add(`the key ${file}`);
      if (key?.isPrivateKey()) yield { type: 'publickey', username, key };
      else if (key) yield* this.#offer(key, this.#signOnceUnlocked(file, text));
      else if (text.includes('ENCRYPTED')) {
        const opened = await this.#unlock(file, text);
        if (opened) yield { type: 'publickey', username, key: opened };
      }
    }
  }

  async *#offer(key: ParsedKey, sign: BaseAgent['sign']): Attempts {
    const username = this.config.user;
    const asked: unknown[] = [];
    const noting = (...args: Parameters<typeof sign>) => (asked.push(key), sign(...args));
    yield await Promise.resolve({ type: 'agent', username, agent: agentOf(key, noting as typeof sign) } as const);
    // After an agent's key, ssh2 does not pass on what the server wants next.
    if (asked.length > 0) yield { type: 'none', username };
  }

  #signOnceUnlocked(file: string, text: Buffer): BaseAgent['sign'] {
    type Done = (error: Error | undefined, signature?: Buffer) => void;
    const sign = (_: unknown, data: Buffer, { hash }: { hash?: string }, done: Done) =>
      void this.#unlock(file, text).then((key) => {
        if (key) done(undefined, key.sign(data, hash));
        else done(new Error('The key stays locked.'));
      });
    return sign as BaseAgent['sign'];
  }

  async #unlock(file: string, text: Buffer): Promise<ParsedKey | undefined> {
    let key = this.unlocked.get(file) as ParsedKey | undefined;
    for (let tries = 0; !key && tries < this.config.tries; tries++) {
      const lines = [file, ...(tries > 0 ? ['That passphrase was wrong.'] : [])];
      const passphrase = await this.#prompt(`the passphrase of ${file}`, 'Passphrase', lines);
      if (passphrase === undefined) return undefined;
      key = parseKey(text, passphrase);
    }
    if (key) this.unlocked.set(file, key);
    else this.#wanted ??= `the right passphrase of ${file}`;
    return key;
  }

  async *#passwords(): Attempts {
    const { user: username, keyName, tries } = this.config;
    const account = `${username}@${keyName}`;
    for (let tried = 0; tried < tries; tried++) {
      const lines = tried > 0 ? ['That password was refused.'] : [];
      const password =
        (this.unlocked.get(account) as string | undefined) ?? (await this.#prompt('a password', 'Password', lines));
      if (password === undefined) return;
      this.unlocked.set(account, password);
      this.#tried.add('the password');
      this.#wasPartial = false;
      yield { type: 'password', username, password };
      if (this.#wasPartial as boolean) return;
      this.unlocked.delete(account);
    }
  }

  async *#challenges(): Attempts {
    for (let tried = 0, asked = 0; tried < this.config.tries && asked >= tried; tried++) {
      const answer = async (words: string, prompts: Prompt[]) => {
        asked++;
        const lines = withoutControls(words).split('\n').filter(Boolean).slice(0, 12);
        if (tried > 0) lines.push('That was refused.');
        const answers = [];
        for (const { prompt, echo } of prompts) {
          const label = oneLine(prompt).replace(/:$/, '').slice(0, 200);
          const typed = await this.#prompt(`an answer to "${label}"`, label, lines, echo ? 'text' : 'secret');
          // A made-up answer would count against the account.
          if (typed === undefined) throw this.refusal;
          answers.push(typed);
        }
        this.#tried.add('what you typed');
        return answers;
      };
      yield await Promise.resolve<AnyAuthMethod>({
        type: 'keyboard-interactive',
        username: this.config.user,
        prompt: (name, instructions, _, prompts, finish) =>
          void answer(`${name}\n${instructions}`, prompts).then(finish, this.fail),
      });
    }
  }

  async #prompt(what: string, label: string, lines: string[], kind: 'secret' | 'text' = 'secret') {
    const { user, alias } = this.config;
    const answer = await this.ask?.({ kind, title: `Log in to ${user}@${alias}`, lines, label });
    if (answer === undefined) this.#wanted ??= what;
    return answer;
  }
}

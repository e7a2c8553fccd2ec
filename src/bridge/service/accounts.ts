import { randomBytes } from 'node:crypto';
import {
  hashOf,
  INVITATION_FORMAT,
  PASSWORD_LENGTH,
  TOKEN_FORMAT,
  USER_FORMAT,
  USERNAME,
  USERNAME_RULE,
} from '../../core/accounts/account.ts';
import type { Invitation, Login, User } from '../../core/accounts/account.ts';
import type { OpenRecords } from '../../core/core.ts';
import { Failure } from '../../core/failure.ts';
import { Limiter } from '../../core/limiter.ts';
import type { Journal } from '../../core/store/journal.ts';
import type { Records } from '../../core/store/records.ts';
import { quoted } from '../../core/text.ts';
import { Passwords } from './passwords.ts';
import { Refused } from './refusal.ts';
import { Throttle } from './throttle.ts';
import { Tokens } from './tokens.ts';

const ADDRESSES_KEPT = 8;

export interface Credentials {
  /** As `plainName` gives it. */
  readonly username: string;
  readonly password: string;
}

export interface Visitor {
  readonly address: string;
  readonly signal: AbortSignal;
}

/** The service's users, and how one becomes one. Every change is on disk when its promise resolves. */
export class Accounts {
  readonly tokens: Tokens;
  readonly #users: Records<User>;
  readonly #invitations: Records<Invitation>;
  readonly #passwords = new Passwords();
  readonly #throttle = new Throttle();
  /** Changes to users take turns, so that an invitation or a name is taken once, and no token outlives its user. */
  readonly #turns = new Limiter(1);

  constructor(
    open: OpenRecords,
    private readonly journal: Journal,
  ) {
    this.tokens = new Tokens(open(TOKEN_FORMAT));
    this.#users = open(USER_FORMAT);
    this.#invitations = open(INVITATION_FORMAT);
  }

  get users(): User[] {
    const present = this.#users.all().filter(({ password }) => password);
    return present.sort((a, b) => a.name.localeCompare(b.name, 'en'));
  }

  /** Gives the code. */
  async invite(terms: Omit<Invitation, 'id'>): Promise<string> {
    const code = randomBytes(16).toString('hex');
    const expired = ({ expiresAt }: Invitation) => expiresAt <= Date.now();
    await Promise.all([this.#withdraw(expired), this.#invitations.put({ ...terms, id: hashOf(code) })]);
    return code;
  }

  invitation(code: string): Invitation {
    const invitation = this.#invitations.get(hashOf(code.trim().toLowerCase()));
    if (invitation && invitation.expiresAt > Date.now()) return invitation;
    throw new Refused(403, 'This invitation is wrong, used or expired. Ask for a new one.');
  }

  /** Gives the invitation that it used up. */
  async register(code: string, { username, password }: Credentials, { address, signal }: Visitor): Promise<Invitation> {
    const forgive = await this.#throttle.admit(address, `new ${username}`);
    this.#checkInvited(code, username);
    const { least, most } = PASSWORD_LENGTH;
    if (password.length < least || password.length > most)
      throw new Refused(400, `A password has from ${least} to ${most} characters.`);
    const hash = await this.#passwords.hash(password, { signal });
    return this.#inTurn(async () => {
      const invitation = this.#checkInvited(code, username);
      const user = { id: hashOf(username), name: username, password: hash, addresses: [address] };
      // In this order, a crash cannot leave the invitation good for a second user.
      await Promise.all([this.#invitations.delete(invitation.id), this.tokens.revoke(this.tokens.of(username))]);
      await this.#users
        .put({ ...user, createdAt: this.#user(username)?.createdAt ?? Date.now() })
        .catch(async (error: unknown) => {
          await this.#invitations.put(invitation);
          throw error;
        });
      this.journal.record('user', { user: username, change: 'registered', address });
      await forgive();
      return invitation;
    });
  }

  async signIn({ username, password }: Credentials, { address, signal }: Visitor): Promise<Login> {
    const before = this.#user(username);
    const isFamiliar = before?.addresses.includes(address);
    const forgive = await this.#throttle.admit(address, username, isFamiliar);
    const wrong = new Refused(401, 'The user name or the password is wrong.');
    if (!(await this.#passwords.matches(password, before?.password, { signal, isFamiliar }))) throw wrong;
    return this.#inTurn(async () => {
      const user = this.#user(username);
      if (!user || user.password !== before?.password) throw wrong;
      const addresses = [...new Set([address, ...user.addresses])].slice(0, ADDRESSES_KEPT);
      await Promise.all([this.#users.put({ ...user, addresses }), forgive()]);
      const { secret, token } = await this.tokens.issue(username, 'login');
      return { username, login: secret, expiresAt: new Date(token.expiresAt!).toISOString() };
    });
  }

  /** `signal` aborts when the login that asks is revoked. */
  issueToken(user: string, name: string, signal: AbortSignal): ReturnType<Tokens['issue']> {
    return this.#inTurn(() => {
      signal.throwIfAborted();
      return this.tokens.issue(user, 'api', name);
    });
  }

  remove(name: string): Promise<void> {
    return this.#inTurn(async () => {
      const user = this.#user(name);
      if (!user?.password)
        throw new Failure('failed', `There is no user ${quoted(name)}. "octopus service user list" shows them.`);
      await Promise.all([this.tokens.revoke(this.tokens.of(name)), this.#withdraw((one) => one.user === name)]);
      await this.#users.put({ ...user, password: null, addresses: [] });
      this.journal.record('user', { user: name, change: 'removed' });
    });
  }

  #user(name: string): User | undefined {
    return this.#users.get(hashOf(name));
  }

  #checkInvited(code: string, name: string): Invitation {
    const invitation = this.invitation(code);
    if (!USERNAME.test(name)) throw new Refused(400, `A user name has ${USERNAME_RULE}.`);
    if (invitation.user && invitation.user !== name)
      throw new Refused(400, `This invitation is for the user name ${quoted(invitation.user)}.`);
    if (!invitation.user && this.#user(name))
      throw new Refused(409, `The user name ${quoted(name)} is taken. Choose another: the invitation is still good.`);
    return invitation;
  }

  #withdraw(fits: (invitation: Invitation) => boolean): Promise<unknown> {
    const found = this.#invitations.all().filter(fits);
    return Promise.all(found.map(({ id }) => this.#invitations.delete(id)));
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    return this.#turns.run(change);
  }
}

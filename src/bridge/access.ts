// Who is calling, what they may call, and which cards their names mean.
import type { Canvas } from '../core/canvas/canvas.ts';
import { isMaestro, type Card, type CardKind, type CardOf, type Workspace } from '../core/canvas/model.ts';
import { didYouMean, nameKey } from '../core/canvas/names.ts';
import { cabledTo, inReach } from '../core/canvas/reach.ts';
import type { Cards } from '../core/cards/cards.ts';
import { guestOf, presentKind } from '../core/cards/presence.ts';
import type { Core } from '../core/core.ts';
import { Failure } from '../core/failure.ts';
import { quoted } from '../core/text.ts';
import type { Call } from './call.ts';
import type { Command } from './command.ts';

export interface Identity {
  /** Null is the user. */
  readonly caller: Card | null;
  /** The card that the call came from, whoever it counts as. */
  readonly origin?: Card;
}

const stale = () =>
  new Failure(
    'refused',
    'The bridge does not know this card: it was closed, or is older than the bridge. Use Reconnect on the card.',
  );

const AGENT_MARK = '+agent';

/** For what an agent runs in a shell, or for one that runs there itself: with it, no call ever counts as the user. */
export const agentSecret = (secret: string): string => secret + AGENT_MARK;

export const originOf = (cards: Cards, secret: string): Card | undefined =>
  cards.bySecret(secret.endsWith(AGENT_MARK) ? secret.slice(0, -AGENT_MARK.length) : secret);

/** The card whose doing it is, if what runs in `origin` is another's. */
export const actorIn = (cards: Cards, origin: Card): string | undefined =>
  guestOf(origin, cards)?.starter ?? cards.typist(origin.id);

/** Whoever has broken into a server can send anything, so from there a caller is one of its own cards or nobody. */
function identifyOn(server: string, { cards, canvas }: Core, secret: string): Identity {
  const origin = originOf(cards, secret);
  if (origin?.machine !== server) throw stale();
  const actor = secret.endsWith(AGENT_MARK) ? undefined : canvas.card(actorIn(cards, origin) ?? '');
  return { caller: actor?.machine === server ? actor : origin, origin };
}

function identifySession({ user, id }: NonNullable<Call['session']>, { canvas }: Core): Identity {
  const caller = canvas.cards.find((card) => card.kind === 'session' && card.user === user && card.session === id);
  if (caller) return { caller, origin: caller };
  throw new Failure(
    'refused',
    'This session has no card in Octopus, and so no cable. It gets a card from its hooks, and a cable from the user.',
  );
}

export function identify(
  core: Core,
  { program, secret, server, session }: Pick<Call, 'program' | 'secret' | 'server' | 'session'>,
): Identity {
  if (session) return identifySession(session, core);
  if (server !== undefined) return identifyOn(server, core, secret);
  const { cards, canvas } = core;
  if (!secret && program === 'octopus') return { caller: null };
  if (!secret)
    throw new Failure('unavailable', 'This is not an Octopus card. Run octo in a card, or use "octopus as NAME …".');
  const origin = originOf(cards, secret);
  if (!origin) throw stale();
  if (secret.endsWith(AGENT_MARK)) return { caller: origin, origin };
  const actor = actorIn(cards, origin);
  const isUser = program === 'octopus' && presentKind(origin, cards) === 'shell';
  if (actor === undefined) return { caller: isUser ? null : origin, origin };
  const caller = canvas.card(actor);
  if (!caller) throw stale();
  return { caller, origin };
}

export function mayCall({ callers }: Command, caller: Card | null): boolean {
  switch (callers) {
    case 'anyone':
      return true;
    case 'card':
      return caller !== null;
    case 'maestro':
      return caller === null || isMaestro(caller);
    case 'maestro-card':
      return caller !== null && isMaestro(caller);
    case 'user':
      return caller === null;
  }
}

export function authorize(command: Command, caller: Card | null): void {
  if (mayCall(command, caller)) return;
  if (!caller)
    throw new Failure('usage', `"${command.name}" needs a calling card. Use: octopus as NAME ${command.name} …`);
  if (command.callers === 'user') {
    throw new Failure('refused', `Only the user may use "${command.name}". Ask them for what you need.`);
  }
  const turnOn =
    caller.kind === 'agent'
      ? `The user makes an agent a Maestro in its card menu, or with: octopus maestro ${quoted(caller.name)} on`
      : 'Only an agent card can be one, so ask the user for what you need.';
  throw new Failure('refused', `Only a Maestro may use "${command.name}". ${turnOn}`);
}

/** Where a session lies is not of the user's choosing, so they can name it from any workspace. */
function onlySession(canvas: Canvas, key: string): Card | undefined {
  const [found, another] = canvas.cards.filter(
    (card) => card.kind === 'session' && [card.name, card.session].some((name) => nameKey(name) === key),
  );
  return another ? undefined : found;
}

/** A card out of reach and one that does not exist get the same answer, so a name gives nothing away. */
export function findCard<Kind extends CardKind>(
  canvas: Canvas,
  { caller, workspace }: { caller: Card | null; workspace: Workspace },
  name: string,
  kinds?: readonly Kind[],
): CardOf<Kind> {
  const reachable = caller ? inReach(workspace, caller) : workspace.cards;
  const id = name.replace(/^#/, '');
  const key = nameKey(name);
  const found =
    reachable.find((card) => nameKey(card.name) === key) ??
    (caller ? reachable.find((card) => card.id === id) : (canvas.card(id) ?? onlySession(canvas, key)));
  const fits = (card: Card): card is CardOf<Kind> => !kinds || kinds.includes(card.kind as Kind);
  if (found && fits(found)) return found;
  if (found)
    throw new Failure(
      'failed',
      `${quoted(found.name)} is of the kind ${found.kind}; this takes the kind ${kinds?.join(' or ')}.`,
    );

  const near = didYouMean(
    name,
    reachable.filter(fits).map((card) => card.name),
  );
  if (caller) {
    const next = isMaestro(caller)
      ? '"octo canvas" lists the cards.'
      : `"octo list" shows your cables; only the user${caller.kind === 'session' ? '' : ' or a Maestro'} can add one.`;
    throw new Failure('refused', `No card named ${quoted(name)} is in your reach.${near} ${next}`);
  }
  const elsewhere = canvas.workspaces.find(({ cards }) => cards.some((card) => nameKey(card.name) === key));
  const next = elsewhere
    ? `There is one in another workspace: add -w ${quoted(elsewhere.name)}.`
    : '"octopus canvas" lists the cards.';
  throw new Failure(
    'refused',
    `No card named ${quoted(name)} is in the workspace ${quoted(workspace.name)}.${near} ${next}`,
  );
}

export function findOnlyCard(
  { caller, workspace }: { caller: Card | null; workspace: Workspace },
  kinds: readonly CardKind[],
  prefers: (card: Card) => boolean = () => true,
): Card {
  const circles = caller ? [cabledTo(workspace, caller.id), inReach(workspace, caller)] : [workspace.cards];
  const ofKind = circles.map((cards) => cards.filter(({ kind }) => kinds.includes(kind)));
  const found = [...ofKind.map((cards) => cards.filter(prefers)), ...ofKind].find(({ length }) => length);
  if (found?.length === 1) return found[0]!;
  if (found) throw new Failure('usage', `Name one of: ${found.map(({ name }) => quoted(name)).join(', ')}.`);
  const where = caller ? 'your reach. Ask the user to link one' : `the workspace ${quoted(workspace.name)}`;
  throw new Failure('refused', `No card of the kind ${kinds.join(' or ')} is in ${where}.`);
}

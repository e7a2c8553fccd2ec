// Looking at a workspace and organising it.
import * as edits from '../../core/canvas/edits.ts';
import { isMaestro, isTerminalCard, type Card, type CardOf, type Workspace } from '../../core/canvas/model.ts';
import { sameName, unusedName } from '../../core/canvas/names.ts';
import { placed } from '../../core/canvas/placement.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { isShellNow, presentDir, presentKind, presentTitle } from '../../core/cards/presence.ts';
import { cloudLockOf } from '../../core/cloud.ts';
import { Failure } from '../../core/failure.ts';
import { onMachine } from '../../core/machines/link.ts';
import { OWNER, sessionFields } from '../../core/sessions/session.ts';
import { counted, oneLine, quoted } from '../../core/text.ts';
import { isWhatsApp, whatsAppFields } from '../../core/whatsapp.ts';
import { branchLine } from '../../core/worktrees/words.ts';
import { findCard } from '../access.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns } from '../output.ts';
import { card, choice, many, optional, word } from '../params.ts';
import { newName } from './new.ts';
import { closeCard, printClosed } from './worktrees.ts';

/** The user can name a card of any workspace by its id. */
function workspaceOf(cards: readonly Card[], { canvas, workspace }: Context): Workspace {
  const homes = new Set(cards.map(({ id }) => canvas.locate(id)?.workspace));
  if (homes.size > 1) throw new Failure('failed', 'Those cards are in different workspaces, and cannot be joined.');
  return [...homes][0] ?? workspace;
}

const canvas = defineCommand({
  name: 'canvas',
  summary: "The workspace's cards with their ids and roles, its cables and its groups",
  details:
    'With `--json`: `{workspace, cards: [{id, name, kind, state, machine}], cables: [[name, name]], groups: [{name, cards}]}`. ' +
    'A state is `starting`, `idle`, `working`, `waiting` (it needs the user), `done` or `stopped` (until the user has seen that), `offline` (with `outage`) or `exited`.',
  callers: 'maestro',
  async run(_, { workspace: whole, caller, canvas, alerts, cards, counts }) {
    await counts.countAround(whole.cards);
    const hidden = whole.cards.filter(({ id, kind }) => kind === 'session' && !canvas.reaches(caller?.id ?? null, id));
    const workspace = hidden.reduce((rest, { id }) => edits.removeCard(rest, id), whole);
    const nameOf = (id: string) => canvas.card(id)?.name ?? id;
    const terminalFields = (one: CardOf<'shell' | 'agent'>) => ({
      program: presentTitle(one, cards),
      dir: presentDir(one, cards),
      role: one.role,
      lock: isShellNow(one, cards) ? one.lock : undefined,
      worktree: counts.around(one),
      exitCode: one.exitCode,
      failure: cards.failure(one.id),
      outage: cards.outage(one.id),
      warnings: cards.machineOf(one.id).warnings,
    });
    return {
      workspace: workspace.name,
      dir: workspace.dir,
      cards: workspace.cards.map((one) => ({
        id: one.id,
        name: one.name,
        kind: presentKind(one, cards),
        state: alerts.stateOf(one.id),
        machine: one.machine,
        reason: alerts.of(one.id)?.reason,
        maestro: isMaestro(one),
        color: one.color,
        recruiter: canvas.card(one.recruiter ?? '')?.name,
        ...(isTerminalCard(one) ? terminalFields(one) : ({} as Partial<ReturnType<typeof terminalFields>>)),
        ...(one.kind === 'session' && { ...sessionFields(one), outage: cards.outage(one.id) }),
        ...(isWhatsApp(one) && whatsAppFields(one)),
        ...(one.kind === 'cloud' && { lock: cloudLockOf(one), account: one.account, project: one.project }),
      })),
      cables: workspace.cables.map((cable) => cable.map(nameOf)),
      paused: workspace.paused.map(({ pair }) => pair.map(nameOf)),
      groups: workspace.groups.map(({ name, cards }) => ({ name, cards: cards.map(nameOf) })),
    };
  },
  print({ workspace, dir, cards, cables, paused, groups }) {
    const rows = cards.map((one) => {
      const notes = [
        one.kind !== 'shell' && one.program,
        one.user !== OWNER && one.user,
        onMachine(one.machine).trim(),
        one.outage,
        one.maestro && 'Maestro',
        one.role,
        one.lock && `lock: ${one.lock}`,
        one.worktree && branchLine(one.worktree),
        one.reason,
      ];
      return [
        `#${one.id}`,
        one.name,
        one.kind,
        one.program ? one.state : '',
        oneLine(notes.filter(Boolean).join(' · ')),
      ];
    });
    const section = (title: string, lines: string[]) =>
      lines.length > 0 ? `\n${title}:\n  ${lines.join('\n  ')}` : '';
    return (
      `Workspace ${quoted(workspace)} in ${dir}\n${columns(rows, '  ') || '  No cards yet.'}` +
      section(
        'Cables',
        cables.map((ends) => ends.join(' ── ')),
      ) +
      section(
        'Paused',
        paused.map((ends) => ends.join(' ── ')),
      ) +
      section(
        'Groups',
        groups.map(({ name, cards }) => `${name}: ${cards.join(', ')}`),
      )
    );
  },
});

/** A session goes to the workspace of the card that it is cabled to, unless that would cut its other cables. */
async function bringTogether(a: Card, b: Card, { canvas, caller }: Context): Promise<void> {
  const sessions = [a, b].filter(({ kind }) => kind === 'session');
  if (sessions.length > 0 && caller) throw new Failure('refused', 'Only the user may cable a session outside Octopus.');
  const [homeOf, [first]] = [({ id }: Card) => canvas.locate(id)!.workspace, sessions];
  if (!first || homeOf(a) === homeOf(b)) return;
  const session = sessions.find((one) => cabledTo(homeOf(one), one.id).length === 0);
  if (!session) {
    const where = quoted(homeOf(first).name);
    throw new Failure('failed', `${quoted(first.name)} has cables in the workspace ${where}. Cut those first.`);
  }
  await canvas.move(session.id, homeOf(session === a ? b : a));
}

const ends = { a: card('A'), b: card('B') };

const connect = defineCommand({
  name: 'connect',
  summary: 'Join two cards with a cable',
  details:
    'From the user, it also resumes a cable that was paused for carrying too many messages. Only the user may cable a ' +
    "session outside Octopus, which then moves to the other card's workspace.",
  callers: 'maestro',
  args: ends,
  async run({ a, b }, context) {
    await bringTogether(a, b, context);
    await context.canvas.edit(workspaceOf([a, b], context), (workspace) =>
      edits.connect(context.caller ? workspace : edits.resume(workspace, a.id, b.id), a.id, b.id),
    );
    return { a: a.name, b: b.name };
  },
  print: ({ a, b }) => `Cabled ${quoted(a)} to ${quoted(b)}.`,
});

const disconnect = defineCommand({
  name: 'disconnect',
  summary: 'Cut a cable, at once, for waiting calls too',
  callers: 'maestro',
  args: ends,
  async run({ a, b }, context) {
    await context.canvas.edit(workspaceOf([a, b], context), (workspace) =>
      edits.disconnect(context.caller ? workspace : edits.resume(workspace, a.id, b.id), a.id, b.id),
    );
    return { a: a.name, b: b.name };
  },
  print: ({ a, b }) => `No cable joins ${quoted(a)} and ${quoted(b)} now.`,
});

const group = defineCommand({
  name: 'group',
  summary: 'Put cards in a group, new or existing',
  callers: 'maestro',
  args: { cards: many(card('CARD'), { atLeast: 1 }) },
  options: { name: optional(newName('G'), "The group's name") },
  async run({ cards, name: given }, context) {
    const workspace = workspaceOf(cards, context);
    const name = given ?? unusedName('Group', workspace.groups);
    await context.canvas.edit(workspace, (current) =>
      edits.groupCards(
        current,
        cards.map(({ id }) => id),
        name,
      ),
    );
    return { name, cards: cards.map((one) => one.name) };
  },
  print: ({ name, cards }) => `Put ${counted(cards.length, 'card')} in the group ${quoted(name)}.`,
});

const ungroup = defineCommand({
  name: 'ungroup',
  summary: 'Dissolve a group, or take cards out of theirs',
  callers: 'maestro',
  args: { names: many(word('GROUP|CARD'), { atLeast: 1 }) },
  async run({ names }, context) {
    const members = (name: string) => context.workspace.groups.find((one) => sameName(one.name, name))?.cards;
    const ids = names.flatMap((name) => members(name) ?? findCard(context.canvas, context, name).id);
    const cards = ids.flatMap((id) => context.canvas.card(id) ?? []);
    await context.canvas.edit(workspaceOf(cards, context), (workspace) => edits.ungroupCards(workspace, ids));
    return { cards: cards.map(({ name }) => name) };
  },
  print: ({ cards }) => `Ungrouped ${cards.map(quoted).join(', ')}.`,
});

const rename = defineCommand({
  name: 'rename',
  summary: 'Rename a card',
  callers: 'maestro',
  args: { target: card('NAME'), name: newName('NEW') },
  async run({ target, name }, context) {
    await context.canvas.edit(workspaceOf([target], context), (workspace) =>
      edits.renameCard(workspace, target.id, name),
    );
    return { id: target.id, name: name.trim() };
  },
  print: ({ id, name }) => `#${id} is now ${quoted(name)}.`,
});

const focus = defineCommand({
  name: 'focus',
  summary: 'Show the user a card, without taking the keyboard mid-word',
  callers: 'maestro',
  args: { target: card('NAME') },
  run({ target }, { canvas }) {
    canvas.focusAsked.emit(target.id);
    return { id: target.id, name: target.name };
  },
});

const close = defineCommand({
  name: 'close',
  summary: 'Close a card and end everything that runs in it',
  callers: 'user',
  args: { target: card('NAME') },
  run: ({ target }, context) => closeCard(target, context),
  print: printClosed,
});

const reopen = defineCommand({
  name: 'reopen',
  summary: 'Bring back a closed note or drawing, with its content and cables; without a name, the last one',
  callers: 'user',
  args: { name: optional(word('NAME')) },
  async run({ name }, { canvas, workspace }) {
    const closed = workspace.closed.map((entry) => entry.card);
    const found = closed.findLast((one) => name === undefined || sameName(one.name, name) || `#${one.id}` === name);
    if (!found) {
      const names = closed.map((one) => quoted(one.name)).join(', ');
      throw new Failure(
        'failed',
        names
          ? `No closed note or drawing has that name. These can come back: ${names}.`
          : 'No note or drawing has been closed here.',
      );
    }
    await canvas.edit(workspace, (current) => placed(edits.reopenCard(current, found.id), found.id));
    return { id: found.id, name: canvas.card(found.id)?.name ?? found.name };
  },
  print: ({ name }) => `${quoted(name)} is back.`,
});

const reconnect = defineCommand({
  name: 'reconnect',
  summary: "Start a card's program again; an agent resumes its conversation",
  details:
    'On a card that is offline it connects to the server at once, and leaves a program that still runs there alone.',
  callers: 'user',
  args: { target: card('NAME', ['shell', 'agent']) },
  async run({ target }, { cards }) {
    const restarted = await cards.reconnect(target.id, { mayPrompt: true });
    return { id: target.id, name: target.name, restarted };
  },
  print: ({ name, restarted }) => (restarted ? `Started ${quoted(name)} again.` : `${quoted(name)} is online again.`),
});

const maestro = defineCommand({
  name: 'maestro',
  summary: 'Let an agent reach its whole workspace and recruit, or take that away',
  callers: 'user',
  args: { agent: card('NAME', ['agent', 'shell']), turn: choice(['on', 'off']) },
  async run({ agent, turn }, { canvas }) {
    if (agent.kind === 'shell') {
      throw new Failure(
        'failed',
        `${quoted(agent.name)} was opened as a shell, so it cannot be a Maestro. Open one with: octopus new agent NAME --maestro`,
      );
    }
    await canvas.changeCard<CardOf<'agent'>>(agent.id, { isMaestro: turn === 'on' });
    return { name: agent.name, maestro: turn === 'on' };
  },
  print: ({ name, maestro }) => `${quoted(name)} is ${maestro ? 'now' : 'not'} a Maestro.`,
});

const workspaces = defineCommand({
  name: 'workspaces',
  summary: 'Every workspace, with its folder',
  callers: 'user',
  run: (_, { canvas }) =>
    canvas.workspaces.map(({ id, name, color, dir, cards }) => ({ id, name, color, dir, cards: cards.length })),
  print: (all) =>
    columns(all.map(({ name, dir, cards }) => [name, counted(cards, 'card'), dir])) || 'No workspaces yet.',
});

export const canvasCommands = [
  canvas,
  connect,
  disconnect,
  group,
  ungroup,
  rename,
  focus,
  close,
  reopen,
  reconnect,
  maestro,
  workspaces,
];

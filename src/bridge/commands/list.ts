// How a card finds its bearings.
import fs from 'node:fs';
import path from 'node:path';
import { isMaestro, isTerminalCard, type Card } from '../../core/canvas/model.ts';
import { cabledTo } from '../../core/canvas/reach.ts';
import { isShellNow, presentDir, presentKind, presentTitle } from '../../core/cards/presence.ts';
import { cloudLockOf, cloudLockText } from '../../core/cloud.ts';
import { onMachine } from '../../core/machines/link.ts';
import { sessionFields, whereRuns } from '../../core/sessions/session.ts';
import { byteSize, oneLine, quoted } from '../../core/text.ts';
import { accessText, isWhatsApp, whatsAppFields } from '../../core/whatsapp.ts';
import { branchLine } from '../../core/worktrees/words.ts';
import { defineCommand, defineLocalCommand, type Context } from '../command.ts';
import { helpText } from '../help.ts';
import { many, word } from '../params.ts';

const PREVIEW_CHARACTERS = 200;

function describe(card: Card, { alerts, cards, counts, notes, settings, workspace }: Context) {
  const kind = presentKind(card, cards);
  const base = { id: card.id, name: card.name, kind, machine: card.machine };
  const sizeOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.size;
  switch (card.kind) {
    case 'agent':
    case 'shell': {
      const state = alerts.stateOf(card.id);
      const lock = isShellNow(card, cards) ? card.lock : undefined;
      const [program, dir] = [presentTitle(card, cards), presentDir(card, cards)];
      const worktree = counts.around(card);
      const parts = [
        kind === 'agent' ? `agent (${program})${onMachine(card.machine)}` : `shell in ${dir}${onMachine(card.machine)}`,
        card.role,
        isMaestro(card) && 'Maestro',
        (kind === 'agent' || ['working', 'exited', 'offline'].includes(state)) && state,
        worktree && branchLine(worktree),
        lock && settings.phrases(workspace).lock[lock],
      ];
      return {
        ...base,
        program,
        state,
        lock,
        role: card.role,
        dir,
        worktree,
        summary: parts.filter(Boolean).join(', '),
      };
    }
    case 'session': {
      const [fields, state] = [sessionFields(card), alerts.stateOf(card.id)];
      const summary = `session (${fields.program}) outside Octopus, on ${whereRuns(card)}, ${state}; it reads requests only when it calls "octo inbox"`;
      return { ...base, ...fields, state, summary };
    }
    case 'note': {
      const size = sizeOf(notes.file(card.id)) ?? 0;
      return { ...base, size, summary: `note, ${byteSize(size)}` };
    }
    case 'draw':
      return { ...base, summary: 'drawing (octo draw read)' };
    case 'file': {
      const [size, type] = [sizeOf(card.path), path.extname(card.path).slice(1).toLowerCase() || 'no extension'];
      const summary = `file (${type}), ${size === undefined ? 'missing' : byteSize(size)}, ${card.path} on ${card.machine}`;
      return { ...base, type, size, path: card.path, summary };
    }
    case 'portal': {
      if (isWhatsApp(card)) {
        const summary = `WhatsApp portal (octo whatsapp), ${accessText(card)}`;
        return { ...base, ...whatsAppFields(card), summary };
      }
      const { url, title } = card;
      return {
        ...base,
        url,
        title,
        summary: ['portal', title && quoted(title), url?.slice(0, PREVIEW_CHARACTERS) ?? 'no page yet']
          .filter(Boolean)
          .join(', '),
      };
    }
    case 'cloud': {
      const { account, project } = card;
      const parts = ['Google Cloud account (octo gcloud)', account ?? 'not signed in', project, cloudLockText(card)];
      return { ...base, account, project, lock: cloudLockOf(card), summary: parts.filter(Boolean).join(', ') };
    }
    case 'tree':
      return { ...base, path: card.path, summary: `tree, ${card.path} on ${card.machine}` };
  }
}

const list = defineCommand({
  name: 'list',
  summary: 'Who you are, the cards cabled to you, and the requests that you owe',
  callers: 'card',
  async run(_, context) {
    const { caller, workspace, canvas, cards, counts, requests } = context;
    await counts.countAround([caller, ...cabledTo(workspace, caller.id)]);
    const own = isTerminalCard(caller) ? caller : undefined;
    return {
      id: caller.id,
      name: caller.name,
      program: own ? presentTitle(own, cards) : caller.kind,
      machine: caller.machine,
      dir: own ? presentDir(own, cards) : workspace.dir,
      ...(caller.kind === 'session' && sessionFields(caller)),
      worktree: counts.around(caller),
      role: own?.role,
      instructions: own?.instructions,
      recruiter: canvas.card(caller.recruiter ?? '')?.name,
      maestro: isMaestro(caller),
      cards: cabledTo(workspace, caller.id).map((card) => describe(card, context)),
      owed: requests
        .open()
        .filter(({ to }) => to === caller.id)
        .map(({ id, fromName, text }) => ({ id, from: fromName, text })),
    };
  },
  print(self) {
    const preview = (text: string) =>
      oneLine(text.slice(0, PREVIEW_CHARACTERS)) + (text.length > PREVIEW_CHARACTERS ? '… (--json has all of it)' : '');
    const noCables = self.maestro
      ? 'No card is cabled to you yet.'
      : 'No card is cabled to you. Ask the user to link cards on the map.';
    return [
      oneLine(`${self.name} · ${self.program} · ${self.machine} · ${self.dir}`),
      self.worktree && `Worktree: ${branchLine(self.worktree)} (PORT=${self.worktree.port})`,
      self.role && `Role: ${self.role}`,
      self.instructions && `Instructions: ${self.instructions}`,
      self.recruiter && `Recruited by ${quoted(self.recruiter)}`,
      self.maestro && 'You are a Maestro: you reach every card in the workspace ("octo canvas") and may recruit.',
      self.cards.length > 0 ? '\nLinked cards:' : `\n${noCables}`,
      ...self.cards.map(({ name, id, summary }) => `  ${quoted(name)} #${id}: ${oneLine(summary)}`),
      self.owed.length > 0 && '\nRequests that you owe a reply (octo reply --to N "answer"):',
      ...self.owed.map(({ id, from, text }) => `  request ${id} from ${quoted(from)}: ${preview(text)}`),
    ]
      .filter(Boolean)
      .join('\n');
  },
});

const help = defineLocalCommand({
  name: 'help',
  summary: 'This reference, or all about one command',
  callers: 'anyone',
  args: { command: many(word('COMMAND')) },
  local: ({ command }, { table, call, caller }) => ({
    text: helpText(table, { program: call.program, caller, topic: command.join(' ') }),
  }),
  print: ({ text }) => text,
});

export const listCommands = [list, help];

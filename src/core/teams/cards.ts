// From a card's entry in a team file to what makes the card.
import fs from 'node:fs';
import path from 'node:path';
import { checkFolder } from '../cards/programs.ts';
import { accountOfKey, projectNamed } from '../cloud.ts';
import { applyDefinition } from '../definitions/apply.ts';
import { findDefinition } from '../definitions/library.ts';
import { driverFor } from '../definitions/named-agent.ts';
import { compactDrawing, readDrawingFile } from '../drawing-file.ts';
import { messageOf } from '../failure.ts';
import { typedPath, upToGitRoot } from '../files/paths.ts';
import { LOCAL } from '../machines/machine.ts';
import { quoted } from '../text.ts';
import { addressOf, startAddress, profileNamed, viewportNamed } from '../web.ts';
import type { CardEntries, CardEntry } from './schema.ts';
import type { Named, Text } from './shapes.ts';
import { Problem, type Problems } from './source.ts';
import type { TeamCard, TeamSetting } from './team.ts';
import type { Variables } from './variables.ts';

export interface Scope extends TeamSetting {
  readonly warn: (line: number, text: string) => void;
  readonly variables: Variables;
  readonly problems: Problems;
  readonly cardNamed: (reference: Text) => Named<CardEntry>;
}

type TerminalEntry = CardEntries['shell' | 'agent'];

const pathOf = (typed: Text, { variables, dir, env }: Scope) => typedPath(variables.text(typed), dir, env.HOME);

/** Follows `dir: "@Card"` to the card that has a folder of its own. */
function folderOwner(start: Named<TerminalEntry>, scope: Scope): Named<TerminalEntry> {
  const passed = new Set<string>();
  let card = start;
  for (let dir; (dir = card.value.dir)?.text.startsWith('@');) {
    if (card.value.worktree) throw new Problem(dir.line, 'Give a card "worktree" or the folder of another, not both.');
    passed.add(card.name);
    const next = scope.cardNamed({ ...dir, text: dir.text.slice(1) });
    if (next.value.kind !== 'agent' && next.value.kind !== 'shell')
      throw new Problem(dir.line, `${quoted(next.name)} is a ${next.value.kind}, which works in no folder.`);
    if (passed.has(next.name))
      throw new Problem(dir.line, `These folders go round in a circle: ${[...passed, next.name].join(' → ')}.`);
    card = { ...next, value: next.value };
  }
  return card;
}

const serverOf = ({ server }: { server?: Text }, { variables }: Scope) => (server && variables.text(server)) || LOCAL;

function terminalParts(card: Named<TerminalEntry>, scope: Scope) {
  const { variables, problems } = scope;
  const { env = [], role, instructions, allow, size, lock, worktree } = card.value;
  const owner = folderOwner(card, scope);
  const machine = serverOf(owner.value, scope);
  if (card.value.server && serverOf(card.value, scope) !== machine)
    problems.add(card.value.server.line, `It shares the folder of ${quoted(owner.name)}, which is on ${machine}.`);
  // What is on a server is looked at only when the team goes up.
  const isHere = machine === LOCAL;
  const typed = owner.value.dir;
  const dir = isHere ? (typed ? pathOf(typed, scope) : scope.dir) : typed ? variables.text(typed) : '~';
  if (isHere) problems.attempt(owner.value.lines.dir ?? card.line, () => checkFolder(dir));
  if (isHere && worktree && !upToGitRoot(dir).some((folder) => fs.existsSync(path.join(folder, '.git'))))
    problems.add(card.value.lines.worktree ?? card.line, `A worktree needs a git repository, and ${dir} is in none.`);
  for (const { name, line } of env) {
    if (!/^[A-Za-z_]\w*$/.test(name)) problems.add(line, `${quoted(name)} cannot be an environment variable's name.`);
    if (/^(OCTO_|OCTOPUS_HOME$)/.test(name)) problems.add(line, `Octopus sets ${name} itself.`);
  }
  return {
    fields: {
      dir,
      ...(!isHere && { machine }),
      size,
      role: role && variables.text(role),
      instructions: instructions && variables.text(instructions),
      allow: allow?.map(variables.text),
      envNames: env.length > 0 ? env.map(({ name }) => name) : undefined,
    },
    lock,
    env: Object.fromEntries(env.map(({ name, value }) => [name, variables.text(value)])),
    hasWorktree: worktree,
    sharesDirOf: owner === card ? undefined : owner.name,
  };
}

function agentSpec({ name, line, value: entry }: Named<CardEntries['agent']>, scope: Scope) {
  const { variables, problems } = scope;
  const { agent, command, as, permissions = 'read-only', lines } = entry;
  if (agent && command) throw new Problem(command.line, 'Give a card "agent" or "command", not both.');
  if (!agent && !command && !as)
    throw new Problem(line, `Say what ${quoted(name)} is: give it "agent", "command", "as" or "kind".`);
  const misplaced = command && (['model', 'chat'] as const).find((key) => entry[key]);
  if (misplaced) throw new Problem(lines[misplaced] ?? line, `"${misplaced}" goes with "agent", not with "command".`);
  const model = entry.model && variables.text(entry.model);
  if (model && !/^\w[^\s\p{Cc}]{0,200}$/u.test(model))
    throw new Problem(lines.model ?? line, `${quoted(model)} is not a model's name.`);
  const definition = as && problems.attempt(as.line, () => findDefinition(variables.text(as), scope));
  const given = {
    driver: command ? 'command' : (agent ?? driverFor(definition, scope)),
    command: command && problems.attempt(command.line, () => variables.command(command)),
    model: model || undefined,
    args: entry.args?.map(variables.text) ?? [],
    permissions: permissions === 'own' ? undefined : permissions,
    isChat: entry.chat || undefined,
  };
  const { spec, notes } = applyDefinition(given, { definition, tools: entry.tools?.map(variables.text) });
  for (const note of notes) scope.warn(line, `${quoted(name)}: ${note}`);
  return spec;
}

function linkFields({ name, line, value }: Named<CardEntry & { kind: 'file' | 'tree' }>, scope: Scope) {
  if (!value.path) throw new Problem(line, `The card ${quoted(name)} needs "path".`);
  const machine = serverOf(value, scope);
  if (machine !== LOCAL) return { machine, path: scope.variables.text(value.path) };
  const target = pathOf(value.path, scope);
  const stats = fs.existsSync(target) ? fs.statSync(target) : undefined;
  if (value.kind === 'tree' ? stats?.isDirectory() : stats?.isFile()) return { path: target };
  throw new Problem(value.path.line, `There is no ${value.kind === 'tree' ? 'folder' : 'file'} ${target}.`);
}

/** A failure to convert it names its line. */
function converted<T>(given: Text | undefined, convert: (text: string) => T, { variables }: Scope): T | undefined {
  const text = given && variables.text(given);
  try {
    return text === undefined ? text : convert(text);
  } catch (error) {
    throw new Problem(given!.line, messageOf(error));
  }
}

const portalFields = (entry: CardEntry & { kind: 'portal' }, scope: Scope) => ({
  preset: entry.preset,
  url: converted(entry.url, (text) => startAddress(addressOf(text), entry.preset), scope),
  profile: converted(entry.profile, profileNamed, scope),
  viewport: converted(entry.viewport, viewportNamed, scope),
});

function cloudFields({ project, key, lock = 'ask' }: CardEntry & { kind: 'cloud' }, scope: Scope) {
  const keyFile = key && pathOf(key, scope);
  const account = converted(key, () => accountOfKey(keyFile!), scope);
  return { project: converted(project, projectNamed, scope), keyFile, account, standingLock: lock };
}

function startOfDrawing({ from, scene }: CardEntry & { kind: 'draw' }, scope: Scope): string | undefined {
  if (from && scene) throw new Problem(scene.line, 'Give a drawing "from" or "scene", not both.');
  const given = from ?? scene;
  if (!given) return undefined;
  const source = from ? pathOf(from, scope) : scope.variables.text(given);
  try {
    return compactDrawing(from ? readDrawingFile(source) : source);
  } catch (error) {
    throw new Problem(
      given.line,
      `${from ? source : '"scene"'} cannot be read as an Excalidraw drawing: ${messageOf(error)}.`,
    );
  }
}

export function readCard({ name, line, value }: Named<CardEntry>, scope: Scope): TeamCard {
  const { variables } = scope;
  const common = {
    name,
    color: value.color,
    place: value.place && { x: value.place[0], y: value.place[1] },
    recruiter: value.recruiter && scope.cardNamed(value.recruiter).name,
  };
  switch (value.kind) {
    case 'agent': {
      const { fields, ...rest } = terminalParts({ name, line, value }, scope);
      const own = { agent: agentSpec({ name, line, value }, scope), isMaestro: value.maestro ?? false };
      return { name, line, ...rest, fields: { kind: 'agent', ...common, ...fields, ...own } };
    }
    case 'shell': {
      const { fields, ...rest } = terminalParts({ name, line, value }, scope);
      const own = { command: value.command && variables.command(value.command), restarts: value.restart ?? false };
      return { name, line, ...rest, fields: { kind: 'shell', ...common, ...fields, ...own } };
    }
    case 'portal':
      return { name, line, fields: { kind: 'portal', ...common, ...portalFields(value, scope) } };
    case 'cloud':
      return { name, line, fields: { kind: 'cloud', ...common, ...cloudFields(value, scope) } };
    case 'draw':
      return { name, line, text: startOfDrawing(value, scope), fields: { kind: 'draw', ...common } };
    case 'note':
      return { name, line, text: value.text && variables.text(value.text), fields: { kind: 'note', ...common } };
    case 'file':
    case 'tree':
      return { name, line, fields: { kind: value.kind, ...common, ...linkFields({ name, line, value }, scope) } };
  }
}

// Files that cross a cable.
import path from 'node:path';
import type { CardOf } from '../../core/canvas/model.ts';
import { Failure } from '../../core/failure.ts';
import { planCopy, type Plan } from '../../core/files/copy/plan.ts';
import { outOfBounds, riskyWrite } from '../../core/files/folder-rule.ts';
import { isInside } from '../../core/files/paths.ts';
import { infoAt, onMachine, quotedSpot, realPathOn, realSpot, type Spot } from '../../core/files/spot.ts';
import type { Need } from '../../core/operations/job.ts';
import { byteSize, counted, quoted, withControlsVisible } from '../../core/text.ts';
import {
  callerBounds,
  landingOf,
  needTo,
  spotOf,
  temporaryFolder,
  type CardContext,
  type Place,
} from '../caller-files.ts';
import { defineCommand, type Context } from '../command.ts';
import { card, flag, optional, value, word } from '../params.ts';
import { progressOn } from '../progress.ts';
import { lockOn, shellNamed } from './shells.ts';

const MOST_COLONS = 10;

const force = flag('Replace files that exist');

const place = (label: string) =>
  value(label, (given, _, sources): Place => {
    // Names and paths may both hold colons, so each colon is tried in turn.
    const errors: unknown[] = [];
    for (const { index } of [...given.matchAll(/(?<=.):/gs)].slice(0, MOST_COLONS)) {
      const [name, typed] = [given.slice(0, index), given.slice(index + 1)];
      try {
        return /^(here|aqui)$/i.test(name) ? { typed } : { shell: shellNamed(name, sources), typed };
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    throw new Failure('usage', `"${given}" must be SHELL:PATH or here:PATH.`);
  });

type Ends = Pick<Plan, 'from' | 'to' | 'dotPath'>;

const describe = ({ from, to }: Ends, mayReplace: boolean) =>
  `copy ${quotedSpot(from)} to ${quotedSpot(to)}${mayReplace ? ', replacing what is there' : ''}`;

/** The folder rule. An end that belongs to a shell or a linked card is in bounds by that very fact. */
async function folderNeeds(
  { from, to, dotPath }: Ends,
  text: string,
  own: { from: boolean; to: boolean },
  context: CardContext,
): Promise<Need[]> {
  const bounds = await callerBounds(context);
  // The same path on another machine is not the agent's folder.
  const there = to.machine.name === context.caller.machine ? bounds : { ...bounds, folder: '/' };
  const writing = riskyWrite(there, [to.path, dotPath ?? to.path]) ?? (own.to && outOfBounds(bounds, to.path));
  return [
    ...needTo('read', from.path, own.from && outOfBounds(bounds, from.path), text),
    ...needTo('write', to.path, writing, text),
  ];
}

async function planTo(source: Spot, destination: Place, mayReplace: boolean, context: Context): Promise<Plan> {
  const [from, to] = await Promise.all([realSpot(source), landingOf(source.path, destination, context)]);
  return planCopy(from, to, mayReplace, context.call.signal);
}

/** The plan that a call's needs were last judged by. That one runs, since a server could give a second look other answers. */
const judged = new WeakMap<readonly string[], Promise<Plan>>();

function judge(plan: Promise<Plan>, { call }: Context): Promise<Plan> {
  judged.set(call.args, plan);
  return plan;
}

async function carryOut(planAfresh: () => Promise<Plan>, { call, machines }: Context) {
  const plan = await (judged.get(call.args) ?? planAfresh());
  const { runCopy } = await import('../../core/files/copy/run.ts');
  const { show, end } = progressOn(call, plan.bytes);
  const route = await runCopy(plan, { machines, signal: call.signal, progress: show }).finally(end);
  return { path: plan.to.path, machine: plan.to.machine.name, files: plan.files, bytes: plan.bytes, route };
}

const copy = defineCommand({
  name: 'copy',
  summary: 'Copy a file or folder between linked shells, on any machines; here: is your own side',
  details:
    'As in `octo copy "Build:out/app.tgz" here:dist/`. A relative path starts from that shell\'s folder. Both shells\' locks ' +
    'apply. A `here:` path (also `aqui:`) outside your folder and the temporary folders asks the user. Modes, times ' +
    'and links are kept, and nothing gets its name before all has arrived.',
  callers: 'anyone',
  args: { from: place('SHELL:PATH'), to: place('SHELL:PATH') },
  options: { force },
  async needs({ from, to, force }, context) {
    const shells = [from.shell, to.shell].flatMap((shell) => shell ?? []);
    if (shells.some(({ lock }) => lock === 'blocked')) return shells.map((shell) => lockOn(shell, 'copy on', ''));
    // What is wrong with the files is told only once the caller may touch them.
    const source = await spotOf(from, context);
    const ends = await judge(planTo(source, to, force, context), context).catch(async () => {
      const real = (spot: Spot) => realSpot(spot).catch(() => spot);
      return { from: await real(source), to: await real(await spotOf(to, context)) };
    });
    const text = describe(ends, force);
    const own = { from: !from.shell, to: !to.shell };
    return [...shells.map((shell) => lockOn(shell, 'copy on', text)), ...(await folderNeeds(ends, text, own, context))];
  },
  run: ({ from, to, force }, context) =>
    carryOut(async () => planTo(await spotOf(from, context), to, force, context), context),
  print: ({ path, machine, files, bytes, route }) =>
    `Copied ${counted(files, 'file')} (${byteSize(bytes)}) to ${path}${onMachine({ name: machine })}` +
    (route === 'direct' ? ', straight from server to server' : ''),
});

/** What `file get` and `tree get` share: from a linked card to the caller, by default into a new temporary folder. */
async function fetchNeeds(
  source: Spot,
  dest: string | undefined,
  mayReplace: boolean,
  context: CardContext,
): Promise<Need[]> {
  if (dest !== undefined) {
    const plan = await judge(planTo(source, { typed: dest }, mayReplace, context), context);
    return folderNeeds(plan, describe(plan, mayReplace), { from: false, to: true }, context);
  }
  const why = riskyWrite(await callerBounds(context), []);
  return needTo('write', source.path, why, `copy ${quotedSpot(source)} to a new temporary folder`);
}

const fetch = (source: Spot, dest: string | undefined, mayReplace: boolean, context: Context) =>
  carryOut(async () => {
    await infoAt(source);
    return planTo(source, { typed: dest ?? (await temporaryFolder(context)) }, mayReplace, context);
  }, context);

const linked = ({ machine, path }: CardOf<'file' | 'tree'>, { machines }: Context): Spot => ({
  machine: machines.get(machine),
  path,
});

const dest = optional(word('DEST'));

const fileGet = defineCommand({
  name: 'file get',
  summary: 'Bring a linked file to your machine, and print where it is',
  details: 'Without DEST it goes to a new temporary folder.',
  callers: 'anyone',
  args: { file: card('NAME', ['file']), dest },
  options: { force },
  needs: ({ file, dest, force }, context) => fetchNeeds(linked(file, context), dest, force, context),
  run: ({ file, dest, force }, context) => fetch(linked(file, context), dest, force, context),
  print: ({ path }) => path,
});

async function inTree(tree: CardOf<'tree'>, typed: string | undefined = '.', context: Context): Promise<Spot> {
  const top = linked(tree, context);
  const wanted = { ...top, path: path.resolve(tree.path, typed) };
  const [root, real] = await Promise.all([realSpot(top), realSpot(wanted)]);
  if (isInside(root.path, real.path)) return wanted;
  throw new Failure(
    'refused',
    `${quoted(typed)} leads outside the tree ${quoted(tree.name)}. Give a path below ${tree.path}.`,
  );
}

/** A tree may lie above Octopus's own folder, which holds every card's secret. */
async function ownFilesNeed(target: Spot, doing: 'list' | 'copy'): Promise<Need[]> {
  const real = await realSpot(target);
  const octopusHome = await realPathOn(real.machine, real.machine.home.root);
  const touches = isInside(octopusHome, real.path) || (doing === 'copy' && isInside(real.path, octopusHome));
  return touches
    ? [{ target: real.path, reason: "Asked to read Octopus's own files", text: `${doing} ${quotedSpot(real)}` }]
    : [];
}

const tree = card('TREE', ['tree']);

const treeLs = defineCommand({
  name: 'tree ls',
  summary: 'List a linked folder, or a folder below it',
  callers: 'anyone',
  args: { tree, path: optional(word('PATH')) },
  needs: async ({ tree, path }, context) => ownFilesNeed(await inTree(tree, path, context), 'list'),
  async run(input, context) {
    const target = await inTree(input.tree, input.path, context);
    const info = await infoAt(target);
    const { listWithSizes } = await import('../../core/files/folders.ts');
    const entries =
      info.kind === 'folder' ? await listWithSizes(target) : [{ ...info, name: path.basename(target.path) }];
    return entries
      .map(({ name, kind, size }) => ({ name, type: kind === 'other' ? 'file' : kind, size }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  },
  print: (entries) =>
    entries
      .map(({ name, type, size }) => {
        const shown = withControlsVisible(name).replaceAll('\n', '\\n');
        return type === 'folder' ? `${shown}/` : `${shown}  (${type === 'link' ? type : byteSize(size)})`;
      })
      .join('\n'),
});

const treeGet = defineCommand({
  name: 'tree get',
  summary: 'Bring a file or folder from a linked folder, and print where it is',
  details: 'Without DEST it goes to a new temporary folder. Links inside a folder are copied as links.',
  callers: 'anyone',
  args: { tree, path: optional(word('PATH')), dest },
  options: { force },
  async needs({ tree, path, dest, force }, context) {
    const source = await inTree(tree, path, context);
    return [...(await ownFilesNeed(source, 'copy')), ...(await fetchNeeds(source, dest, force, context))];
  },
  run: async ({ tree, path, dest, force }, context) => fetch(await inTree(tree, path, context), dest, force, context),
  print: ({ path }) => path,
});

export const fileCommands = [copy, fileGet, treeLs, treeGet];

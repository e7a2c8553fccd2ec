import { Failure } from '../../core/failure.ts';
import {
  commandOf,
  entryNamed,
  SETTING_NAMES,
  SETTINGS,
  type EntryName,
  type SettingName,
} from '../../core/store/setting-table.ts';
import type { Withheld } from '../../core/store/settings.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { flag, many, optional, value } from '../params.ts';

const key = { ...value('KEY', entryNamed), suggests: { words: SETTING_NAMES } };
const topic = {
  ...value('KEY', (given) => (/^keys$/i.test(given) ? 'keys' : entryNamed(given))),
  suggests: { words: [...SETTING_NAMES, 'keys'] },
};
const project = flag("In the workspace's .octopus/config.toml, not in your own");

export const withheldNotice = ({ file, lines }: Withheld): string =>
  `${file} sets ${lines.join(' and ')}, which waits for your trust. To allow it: octopus trust`;

function checkFiles({ settings, workspace }: Context): void {
  const problems = settings.problems(workspace);
  if (problems.length > 0) throw new Failure('failed', `${problems.join('\n')}\nThe last good settings stay in force.`);
}

function keysIn({ settings, workspace }: Context) {
  const bindings = settings.bindings(workspace);
  return settings.keyRules?.resolve(bindings, settings.of(workspace).leader) ?? { keys: bindings, clashes: [] };
}

function inForce(name: EntryName, context: Context) {
  const command = commandOf(name);
  if (!command) return context.settings.of(context.workspace)[name as SettingName];
  context.settings.keyRules?.check(command, [], new Map());
  return keysIn(context).keys.get(command) ?? [];
}

const textOf = (value: unknown): string => (Array.isArray(value) ? value.join('  ') || 'unbound' : String(value));

const get = defineCommand({
  name: 'config get',
  summary: 'Print a setting as it applies in this workspace, or all of them',
  details: '`config get keys` prints the keys of every command of the screen.',
  callers: 'user',
  args: { key: optional(topic) },
  run({ key }, context) {
    const { settings, workspace, call } = context;
    for (const problem of settings.problems(workspace))
      complain(call, `${problem} The last good settings stay in force.`);
    const withheld = settings.withheld(workspace);
    if (withheld) complain(call, withheldNotice(withheld));
    if (key !== 'keys') return key ? inForce(key, context) : settings.of(workspace);
    const { keys, clashes } = keysIn(context);
    for (const clash of clashes) complain(call, clash);
    return Object.fromEntries(keys);
  },
  print(values) {
    if (typeof values !== 'object' || Array.isArray(values)) return textOf(values);
    const about = (name: string, one: unknown) => (Array.isArray(one) ? '' : SETTINGS[name as SettingName].about);
    return columns(Object.entries(values).map(([name, one]) => [name, textOf(one), about(name, one)]));
  },
});

async function change(key: EntryName, given: string | string[] | undefined, isProjects: boolean, context: Context) {
  const { settings, workspace } = context;
  const earlier = keysIn(context).clashes;
  await settings.set(key, given, isProjects ? workspace : undefined);
  const isOverridden = !isProjects && settings.sourceOf(key, workspace) === 'project';
  const clashes = keysIn(context).clashes.filter((clash) => !earlier.includes(clash));
  return { key, value: inForce(key, context), isOverridden, clashes };
}

const printChange = ({ key, value, isOverridden, clashes }: Awaited<ReturnType<typeof change>>) =>
  [
    isOverridden
      ? `Saved, but here the project's file sets ${key} to ${textOf(value)}.`
      : `${key} is now ${textOf(value)}.`,
    ...clashes,
  ].join('\n');

const set = defineCommand({
  name: 'config set',
  summary: 'Change a setting in config.toml; it applies at once',
  details: '`config set keys.COMMAND KEY…` binds a command of the screen, and "" unbinds it.',
  callers: 'user',
  args: {
    key,
    values: many(
      value('VALUE', (given) => given),
      { atLeast: 1 },
    ),
  },
  options: { project },
  run: ({ key, values, project }, context) => change(key, commandOf(key) ? values : values.join(' '), project, context),
  print: printChange,
});

const unset = defineCommand({
  name: 'config unset',
  summary: 'Take a setting out of config.toml, so that its default applies',
  callers: 'user',
  args: { key },
  options: { project },
  run: ({ key, project }, context) => change(key, undefined, project, context),
  print: printChange,
});

const trust = defineCommand({
  name: 'trust',
  summary:
    "Let this project's .octopus/config.toml loosen settings, run commands or bind keys, and its .mcp.json run servers",
  details: 'It holds for each file as it is now; any change to it asks again.',
  callers: 'user',
  async run(_, context) {
    checkFiles(context);
    const servers = await context.mcp.trustProject({
      ...context,
      dir: context.workspace.dir,
      env: context.launchEnv(),
    });
    const withheld = context.settings.withheld(context.workspace);
    if (withheld) await context.settings.trustProject(context.workspace);
    const files = [withheld, servers].flatMap((one) => one ?? []);
    return { file: files.map(({ file }) => file).join(' and ') || null, allowed: files.flatMap(({ lines }) => lines) };
  },
  print: ({ file, allowed }) =>
    file ? `Trusted ${file}, which sets ${allowed.join(' and ')}.` : 'Nothing here waits for your trust.',
});

export const settingCommands = [get, set, unset, trust];

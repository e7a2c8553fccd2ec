import { Failure } from '../../core/failure.ts';
import { SETTING_NAMES, settingNamed, SETTINGS, type SettingName } from '../../core/store/setting-table.ts';
import type { Withheld } from '../../core/store/settings.ts';
import { defineCommand, type Context } from '../command.ts';
import { columns, complain } from '../output.ts';
import { flag, optional, value } from '../params.ts';

const key = { ...value('KEY', settingNamed), suggests: { words: SETTING_NAMES } };

export const withheldNotice = ({ file, lines }: Withheld): string =>
  `${file} sets ${lines.join(' and ')}, which waits for your trust. To allow it: octopus trust`;

function checkFiles({ settings, workspace }: Context): void {
  const problems = settings.problems(workspace);
  if (problems.length > 0) throw new Failure('failed', `${problems.join('\n')}\nThe last good settings stay in force.`);
}

const get = defineCommand({
  name: 'config get',
  summary: 'Print a setting as it applies in this workspace, or all of them',
  callers: 'user',
  args: { key: optional(key) },
  run({ key }, context) {
    const { settings, workspace, call } = context;
    for (const problem of settings.problems(workspace))
      complain(call, `${problem} The last good settings stay in force.`);
    const withheld = settings.withheld(workspace);
    if (withheld) complain(call, withheldNotice(withheld));
    return key ? settings.of(workspace)[key] : settings.of(workspace);
  },
  print: (values) =>
    typeof values === 'object'
      ? columns(Object.entries(values).map(([name, one]) => [name, String(one), SETTINGS[name as SettingName].about]))
      : String(values),
});

const set = defineCommand({
  name: 'config set',
  summary: 'Change a setting in config.toml; it applies at once',
  callers: 'user',
  args: { key, value: value('VALUE', (given) => given) },
  options: { project: flag("In the workspace's .octopus/config.toml, not in your own") },
  async run({ key, value, project }, { settings, workspace }) {
    await settings.set(key, value, project ? workspace : undefined);
    const inForce = settings.of(workspace)[key];
    return { key, value: inForce, isOverridden: !project && inForce !== settings.values[key] };
  },
  print: ({ key, value, isOverridden }) =>
    isOverridden ? `Saved, but here the project's file sets ${key} to ${value}.` : `${key} is now ${value}.`,
});

const trust = defineCommand({
  name: 'trust',
  summary: "Let this project's .octopus/config.toml loosen your settings",
  details: 'It holds for the file as it is now; any change to it asks again.',
  callers: 'user',
  async run(_, context) {
    checkFiles(context);
    const withheld = context.settings.withheld(context.workspace);
    if (withheld) await context.settings.trustProject(context.workspace);
    return { file: withheld?.file ?? null, allowed: withheld?.lines ?? [] };
  },
  print: ({ file, allowed }) =>
    file ? `Trusted ${file}, which sets ${allowed.join(' and ')}.` : 'Nothing here waits for your trust.',
});

export const settingCommands = [get, set, trust];

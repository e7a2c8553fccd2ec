// The rows of the settings pages, made from the tables of settings and commands.
import {
  ALERT_SETTINGS,
  PORTAL_SETTINGS,
  SETTING_NAMES,
  SETTINGS,
  variableOf,
  type EntryName,
  type Judge,
  type SettingName,
} from '../../core/store/setting-table.ts';
import { changeKeys, changeSetting } from '../actions/settings.ts';
import { labelOf } from '../input/keys.ts';
import { playersFor, sound } from '../notify/sound.ts';
import { span, type Text } from '../screen/text.ts';
import type { View } from '../view.ts';

export interface Row {
  /** None for a row that does something, and sets nothing. */
  readonly entry?: EntryName;
  readonly section: string;
  readonly name: string;
  readonly value: Text;
  readonly about: string;
  change(): unknown;
}

type AlertSetting = keyof typeof ALERT_SETTINGS;

const ALERT_LABELS: Readonly<Record<AlertSetting, readonly [section: string, label: string]>> = {
  alerts: ['What calls you', 'Alerts'],
  alert_asking: ['What calls you', 'Asking'],
  alert_done: ['What calls you', 'Done'],
  alert_all_workspaces: ['What calls you', 'Unopened workspaces'],
  notification: ['How', 'Notification'],
  title_count: ['How', 'Count in the title'],
  sound: ['How', 'Sound'],
  judge: ['With background work', 'Who decides'],
  alert_command: ['When you are away', 'Command'],
  alert_webhook: ['When you are away', 'Webhook'],
  alert_after: ['When you are away', 'After seconds'],
};

const PORTAL_LABELS = {
  whatsapp_per_hour: ['WhatsApp sending limits', 'Messages an hour'],
  whatsapp_per_day: ['WhatsApp sending limits', 'Messages a day'],
  pictures: ['Browser', 'Pictures'],
  chromium: ['Browser', 'Chromium'],
  browser_idle: ['Browser', 'Idle seconds'],
  gcloud: ['Google Cloud', 'gcloud'],
} as const satisfies Partial<Record<keyof typeof PORTAL_SETTINGS, readonly [section: string, label: string]>>;

function settingRow(view: View, name: SettingName): Row {
  const { settings } = view.core;
  const value = String(settings.of(view.workspace)[name]);
  const isVariable = settings.sourceOf(name, view.workspace) === 'variable';
  return {
    entry: name,
    section: 'Settings',
    name,
    value: span(name === 'leader' ? labelOf(value) : value || 'none', view.theme.key),
    about: isVariable ? `Set by ${variableOf(name)} when the server started` : SETTINGS[name].about,
    change: () => changeSetting(view, name),
  };
}

/** The settings of alerts and portals have pages of their own, and are here only for a search to find. */
export function mainRows(view: View, isSearch: boolean): Row[] {
  const { keymap, theme } = view;
  const names = SETTING_NAMES.filter((name) => isSearch || !(name in ALERT_SETTINGS || name in PORTAL_SETTINGS));
  const alerts: Row = {
    section: 'Settings',
    name: 'Alerts',
    value: span('›', theme.key),
    about: 'What calls you, and how',
    change: keymap.clickOf('alert-settings'),
  };
  const portals: Row = {
    ...alerts,
    name: 'Portals',
    about: "WhatsApp's sending limits, the browser and gcloud",
    change: keymap.clickOf('portal-settings'),
  };
  const commands = keymap.commands.filter((one, at, all) => all.findIndex(({ name }) => name === one.name) === at);
  const sections = [...new Set(commands.map(({ group }) => group))];
  const keys = sections
    .flatMap((section) => commands.filter(({ group }) => group === section))
    .map((command): Row => ({
      entry: `keys.${command.name}`,
      section: `Keys: ${command.group}`,
      name: command.name,
      value: span(keymap.labelOf(command) || 'none', theme.key),
      about: keymap.clashes.find((clash) => clash.endsWith(` ${command.name}.`)) ?? command.summary,
      change: () => changeKeys(view, command),
    }));
  return [...names.map((name) => settingRow(view, name)), alerts, portals, ...keys];
}

export const portalRowsOf = (view: View) => (): Row[] =>
  Object.entries(PORTAL_LABELS).map(([setting, [section, name]]) => ({
    ...settingRow(view, setting as SettingName),
    section,
    name,
  }));

/** Gives the rows of Settings › Alerts. Programs are looked for once, not for each frame. */
export function alertRowsOf(view: View): () => Row[] {
  const { core } = view;
  const found = new Map(ALERT_SETTINGS.judge.choices!.map((judge) => [judge, core.cards.hasJudge(judge as Judge)]));
  const play: Omit<Row, 'value'> = {
    section: 'How',
    name: 'Try the sound',
    about: playersFor(view).length > 0 ? 'Hear the sound' : 'Hear the bell: the chime needs a player where you sit',
    change: () => sound(view, 'amber'),
  };
  return () =>
    (Object.keys(ALERT_SETTINGS) as AlertSetting[]).flatMap((setting): Row[] => {
      const { theme } = view;
      const [section, name] = ALERT_LABELS[setting];
      const value = core.settings.of(view.workspace)[setting];
      const row = { ...settingRow(view, setting), section, name };
      if (typeof value === 'boolean')
        return [{ ...row, value: value ? span('● on', theme.key) : span('○ off', theme.muted) }];
      if (setting === 'sound') return [row, { ...play, value: span('▸ Play', theme.key) }];
      if (setting !== 'judge' || value === 'rules') return [row];
      const dot = found.get(String(value)) ? span(' ● found', theme.good) : span(' ○ not found', theme.bad);
      return [{ ...row, value: [row.value, dot] }];
    });
}

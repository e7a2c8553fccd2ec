// Every setting, declared once.
import { LOCKS, type Lock } from '../canvas/model.ts';
import { nearest } from '../canvas/names.ts';
import { Failure } from '../failure.ts';
import { LANGUAGES } from '../language.ts';
import { MOST_DEPTH, MOST_WIDTH } from '../runs/bounds.ts';
import { linkKeyNamed } from './link-keys.ts';
import { keyNamed } from './setting-keys.ts';

export interface Setting<T> {
  readonly fallback: T;
  readonly about: string;
  readonly expects: string;
  /** Every value, where there are few. */
  readonly choices?: readonly string[];
  /** A file may give it as an array too. */
  readonly isList?: boolean;
  /** Undefined when the text is not a value of this setting. */
  read(text: string): T | undefined;
  /** Whether a project's value, in place of the user's own, would loosen a guard, run a command or send data out. */
  needsTrust?(value: T, own: T): boolean;
}

const oneOf = <const T extends string>(values: readonly T[], fallback: NoInfer<T>, about: string): Setting<T> => ({
  fallback,
  about,
  expects: `one of ${values.join(', ')}`,
  choices: values,
  read: (text) => values.find((value) => value === text.toLowerCase()),
});

const count = (fallback: number, least: number, most: number, about: string): Setting<number> => ({
  fallback,
  about,
  expects: `a whole number from ${least} to ${most}`,
  read: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
});

/** A count that holds agents back. */
const ceiling = (...given: Parameters<typeof count>): Setting<number> => ({
  ...count(...given),
  needsTrust: (value, own) => value > own,
});

const SWITCH: Record<string, boolean> = {
  true: true,
  on: true,
  yes: true,
  1: true,
  false: false,
  off: false,
  no: false,
  0: false,
};

const toggle = (fallback: boolean, about: string): Setting<boolean> => ({
  fallback,
  about,
  expects: 'true or false',
  choices: ['true', 'false'],
  read: (text) => (Object.hasOwn(SWITCH, text.toLowerCase()) ? SWITCH[text.toLowerCase()] : undefined),
});

/** Ctrl+H and Ctrl+J are what many terminals send for Backspace and Enter. */
const LEADERS = /^(?:C-(?:Space|[a-gk-z\]\\])|M-(?:Space|[a-z])|F\d+|`)$/;

const leaderKey = (fallback: string, about: string): Setting<string> => ({
  fallback,
  about,
  expects: 'a key such as C-Space, C-a, C-], M-a, F12 or `',
  read: (text) => LEADERS.exec(keyNamed(text.toLowerCase()) ?? '')?.[0],
});

/** A text that is empty for none, and that makes Octopus run or send something. */
const outlet = (expects: string, isValid: (text: string) => boolean, about: string): Setting<string> => ({
  fallback: '',
  about,
  expects: `${expects}, or "" for none`,
  read: (text) => (text === '' || isValid(text) ? text : undefined),
  needsTrust: (value, own) => value !== '' && value !== own,
});

/** The entries of a setting that is a list. */
export const listIn = (text: string): string[] => text.split(',').flatMap((entry) => entry.trim() || []);

const staysInside = (name: string) => !/^[/~]|(^|\/)\.\.(\/|$)|\0/.test(name);

const JUDGES = ['auto', 'claude', 'codex', 'rules'] as const;
export type Judge = (typeof JUDGES)[number];

/** In the order of their page. */
export const ALERT_SETTINGS = {
  alerts: toggle(true, 'Whether cards call you at all'),
  alert_asking: toggle(true, 'Alert when a card asks for something, or stops on an error'),
  alert_done: toggle(true, 'Alert when an agent is done'),
  alert_all_workspaces: toggle(true, 'Also watch the workspaces that you have not opened since the start'),
  notification: oneOf(
    ['auto', 'osc9', 'osc777', 'osc99', 'off'],
    'auto',
    'How your terminal is asked for a desktop notification',
  ),
  title_count: toggle(true, "Show the number of alerts in your terminal's title"),
  sound: oneOf(
    ['octopus', 'bell', 'off'],
    'octopus',
    "Octopus's own chime where it can be played, or the terminal bell",
  ),
  judge: {
    ...oneOf(JUDGES, 'auto', "Who decides if an agent with background work waits for you; auto is the agent's program"),
    // It would show an agent's words to a vendor that the user did not choose.
    needsTrust: (value: Judge, own: Judge) => value !== 'rules' && value !== own,
  },
  alert_command: outlet(
    'a shell command',
    (text) => !text.includes('\0'),
    'A command that gets each unseen alert as JSON',
  ),
  alert_webhook: outlet(
    'an http or https URL',
    (text) => /^https?:\/\/\S+$/i.test(text) && URL.canParse(text),
    'A URL that gets each unseen alert as JSON',
  ),
  alert_after: count(30, 0, 86_400, 'Seconds that an alert stays unseen before the command or URL gets it'),
};

/** In the order of their page. */
export const PORTAL_SETTINGS = {
  whatsapp_per_hour: ceiling(10, 0, 1000, 'How many WhatsApp messages Octopus sends in any hour'),
  whatsapp_per_day: ceiling(50, 0, 10_000, 'How many WhatsApp messages Octopus sends in any 24 hours'),
  whatsapp_url: outlet(
    'an address like http://127.0.0.1:8000/',
    (text) => /^http:\/\/127\.0\.0\.1:\d+\//.test(text) && URL.canParse(text),
    'A page on this machine that stands in for WhatsApp Web, for tests',
  ),
  pictures: oneOf(
    ['auto', 'kitty', 'sixel', 'blocks'],
    'auto',
    'How panes show pages and drawings; auto asks your terminal',
  ),
  chromium: outlet(
    'the name or path of a program',
    (text) => !text.includes('\0'),
    'The Chromium or Chrome for portals and drawings, if not the one on the PATH',
  ),
  gcloud: outlet(
    'the name or path of a program',
    (text) => !text.includes('\0'),
    'The gcloud for cloud accounts, if not the one on the PATH',
  ),
  browser_idle: count(900, 1, 604_800, 'Seconds after its last use that a Chromium is stopped'),
};

export const SETTINGS = {
  language: oneOf(LANGUAGES, 'en', 'The language of the messages that agents get'),
  default_lock: {
    ...oneOf(LOCKS, 'ask', 'The lock that a new shell starts on'),
    needsTrust: (value: Lock, own: Lock) => LOCKS.indexOf(value) < LOCKS.indexOf(own),
  },
  message_limit: ceiling(60, 1, 1_000_000, 'Messages between two agents in 10 minutes before their cable pauses'),
  helper_depth: ceiling(2, 0, MOST_DEPTH, 'How many levels of helpers there may be'),
  helper_width: ceiling(8, 1, MOST_WIDTH, 'How many unfinished helpers one agent may have'),
  helper_minutes: ceiling(30, 1, 10_080, 'The time limit of a helper that is given none'),
  scrollback: count(10_000, 0, 1_000_000, 'Lines of scrollback in a new terminal'),
  leader: leaderKey('C-Space', 'The key that comes before every Octopus key'),
  mouse: toggle(true, 'Whether Octopus takes the mouse'),
  ascii: toggle(false, 'Draw with ASCII characters only'),
  copy_keys: oneOf(['auto', 'vi', 'emacs'], 'auto', 'The keys of copy mode; auto follows $EDITOR'),
  title: toggle(true, "Set your terminal's title to the focused card"),
  ...PORTAL_SETTINGS,
  'worktree.copy': {
    ...outlet(
      'paths or globs inside the repository, with commas between',
      (text) => listIn(text).every(staysInside),
      'Untracked files that each new worktree gets a copy of, such as .env',
    ),
    isList: true,
  },
  'worktree.setup': outlet(
    'a shell command',
    (text) => !text.includes('\0'),
    'A command that makes a new worktree ready, such as npm ci',
  ),
  ...ALERT_SETTINGS,
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { readonly [Name in SettingName]: (typeof SETTINGS)[Name]['fallback'] };

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];
export const DEFAULTS = Object.fromEntries(
  SETTING_NAMES.map((name) => [name, SETTINGS[name].fallback]),
) as SettingValues;

export const variableOf = (name: SettingName): string => `OCTOPUS_${name.toUpperCase().replaceAll('.', '_')}`;

export function settingNamed(text: string): SettingName {
  const name = SETTING_NAMES.find((known) => known === text.toLowerCase().replaceAll('-', '_'));
  if (name) return name;
  if (linkKeyNamed(text)) throw new Failure('usage', `"octopus configure" shows and changes the ${text}.`);
  const [near] = nearest(text, SETTING_NAMES);
  throw new Failure(
    'usage',
    `"${text}" is not a setting. ${near ? `Did you mean ${near}?` : `They are: ${SETTING_NAMES.join(', ')}.`}`,
  );
}

/** A setting, or a command's keys. */
export type EntryName = SettingName | `keys.${string}`;

export const commandOf = (name: string): string | undefined => /^keys\.(.+)/s.exec(name)?.[1];

export function entryNamed(text: string): EntryName {
  const command = commandOf(text.toLowerCase());
  if (/^keys$/i.test(text)) throw new Failure('usage', 'keys is a table. Name a command in it, as in keys.zoom.');
  return command ? `keys.${command.replaceAll('_', '-')}` : settingNamed(text);
}

export function valueOf(name: SettingName, given: unknown): SettingValues[SettingName] {
  const isList = 'isList' in SETTINGS[name] && Array.isArray(given) && given.every((one) => typeof one === 'string');
  if (isList) return valueOf(name, given.join(', '));
  const isPlain = typeof given === 'string' || typeof given === 'number' || typeof given === 'boolean';
  const value = isPlain ? SETTINGS[name].read(String(given).trim()) : undefined;
  if (value !== undefined) return value;
  throw new Failure('usage', `${name} must be ${SETTINGS[name].expects}, not ${JSON.stringify(given)}.`);
}

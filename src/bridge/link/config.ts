// Where Link's client reports to. Key by key: the user's file, a trusted project's file, then the variables.
import fs from 'node:fs';
import { Failure, messageOf } from '../../core/failure.ts';
import type { Home } from '../../core/home.ts';
import { LastGood } from '../../core/store/last-good.ts';
import { LINK_KEYS, linkValue, type LinkKey, type LinkValues } from '../../core/store/link-keys.ts';
import { SettingsFile } from '../../core/store/settings-file.ts';
import { projectFile } from '../../core/store/settings.ts';
import { isTrustedOnDisk } from '../../core/store/trust.ts';

/** With no URL it is the home's own server, which takes no token. */
export interface LinkTarget extends Readonly<LinkValues> {
  readonly home: Home;
}

export interface LinkConfig extends LinkTarget {
  /** The file or the variable that each came from. */
  readonly from: Readonly<LinkValues>;
  /** What was set and does not apply, and why. */
  readonly notes: readonly string[];
}

/** The user's file does not say where to report, until they correct it. */
export class UnreadableConfig extends Failure {}

type Variables = Readonly<Record<string, string | undefined>>;

const variableOf = (key: LinkKey) => `OCTOPUS_${key.toUpperCase()}`;

function read(name: string): SettingsFile {
  const file = new SettingsFile(name, () => {});
  file.reload();
  return file;
}

/** Never the last good text: that may name a URL which the user has since taken out. */
function usersValues(file: SettingsFile): LinkValues {
  try {
    return file.problem ? file.readLink() : file.link;
  } catch (error) {
    throw new UnreadableConfig('failed', messageOf(error));
  }
}

function fromVariable(key: LinkKey, env: Variables): string {
  try {
    return linkValue(key, env[variableOf(key)] ?? '');
  } catch (error) {
    throw new Failure('usage', `${variableOf(key)}: ${messageOf(error)}`);
  }
}

/** `dir` is a folder of the project. Fails if the user's own file or variables cannot be read. */
export function linkConfig(home: Home, env: Variables, dir: string): LinkConfig {
  const user = read(home.path('config.toml'));
  const own = usersValues(user);
  const project = read(projectFile(dir));
  const notes = [...new Set([user.problem, project.problem])].flatMap((problem) => problem ?? []);
  const differs = LINK_KEYS.some((key) => project.link[key] && project.link[key] !== own[key]);
  // A token alone would do harm too: with it, the transcripts would be stored for the token's owner to read.
  const isTrusted = differs && isTrustedOnDisk(home, project.path, project.text);
  if (differs && !isTrusted)
    notes.push(`${project.path} sets a url or token, which waits for your trust. To allow it: octopus trust`);

  const layers = (key: LinkKey) =>
    [
      { value: fromVariable(key, env), from: variableOf(key) },
      { value: isTrusted ? project.link[key] : '', from: project.path },
      { value: own[key], from: user.path },
    ].filter(({ value }) => value);
  const [url] = layers('url');
  const isProjectsUrl = url?.from === project.path && url.value !== own.url;
  const token = layers('token').find(({ from }) => !isProjectsUrl || from === project.path);
  if (!token && layers('token').length > 0)
    notes.push(`Your token is not sent to a URL that ${project.path} names. To send it, set OCTOPUS_URL to that URL.`);
  return { home, url: url?.value, token: token?.value, from: { url: url?.from, token: token?.from }, notes };
}

/** Into the user's file, which becomes private. An empty value is taken out. */
export async function saveLinkConfig(home: Home, values: LinkValues): Promise<void> {
  fs.mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const name = home.path('config.toml');
  // The last good copy must not go on holding a token that was taken out.
  await new SettingsFile(name, () => {}, undefined, new LastGood(home.path('state'), name)).setLink(values);
}

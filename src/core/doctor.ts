// What Octopus needs from the machine, and whether it is there.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { checkAgent, DRIVERS } from './agents/drivers.ts';
import { inheritable } from './cards/environment.ts';
import { messageOf } from './failure.ts';
import type { Home } from './home.ts';
import { findProgram, LocalMachine } from './machines/local.ts';
import type { Environment } from './machines/machine.ts';
import { newerDocuments } from './store/formats.ts';
import { SettingsFile } from './store/settings-file.ts';
import { projectFile } from './store/settings.ts';
import { dialectOf } from './terminal/shells/detect.ts';
import { byteSize, oneLine } from './text.ts';

export interface Check {
  readonly name: string;
  /** `note` costs a feature; `fail` stops Octopus from working. */
  readonly status: 'ok' | 'note' | 'fail';
  readonly found: string;
  readonly remedy?: string;
}

const VERSION_TIMEOUT_MS = 10_000;
const LOW_DISK_BYTES = 100e6;

const install = (name: string) =>
  process.platform === 'darwin' ? `brew install ${name}` : `sudo apt-get install ${name}`;

const checked = (name: string, isGood: boolean, found: string, status: Check['status'], remedy: string): Check =>
  isGood ? { name, status: 'ok', found } : { name, status, found, remedy };

export async function runChecks(home: Home, given: Environment, dir: string): Promise<Check[]> {
  const machine = new LocalMachine();
  const env = inheritable(given);

  async function program(name: string, without: string, remedy: string, lookIn = env): Promise<Check> {
    const file = findProgram(name, lookIn, dir);
    if (!file) return { name, status: 'note', found: `not found: ${without}`, remedy };
    try {
      const args = [name === 'ssh' ? '-V' : '--version'];
      const { stdout, stderr } = await promisify(execFile)(file, args, { env: lookIn, timeout: VERSION_TIMEOUT_MS });
      const [version = 'unknown version'] = /\d+(\.\d+)+/.exec(stdout || stderr) ?? [];
      return { name, status: 'ok', found: `${version} at ${file}` };
    } catch (error) {
      return {
        name,
        status: 'note',
        found: `${file} does not run: ${oneLine(messageOf(error)).slice(0, 200)}`,
        remedy,
      };
    }
  }

  const agents = DRIVERS.map(async ({ name, title, program: file, install: how }) => {
    const found = await checkAgent({ driver: name, args: [] }, machine, env, dir).catch(() => env);
    return program(file, `${title} cannot be opened`, how, found);
  });

  function pty(): Promise<Check> {
    return new Promise<Check>((resolve) => {
      const probe = machine.openPty(
        { file: '/bin/sh', args: ['-c', 'test -t 0'], dir: '/', env },
        { cols: 80, rows: 24 },
      );
      probe.exited.on((code) =>
        resolve(checked('pty', code === 0, `a test terminal exited with ${code}`, 'fail', 'Reinstall Octopus.')),
      );
    }).catch((error: unknown) =>
      checked('pty', false, messageOf(error), 'fail', 'Mount /dev/pts, or close some terminals.'),
    );
  }

  function storage(): Check {
    let existing = home.root;
    while (!fs.existsSync(existing)) existing = path.dirname(existing);
    try {
      fs.accessSync(existing, fs.constants.W_OK);
      const { bavail, bsize } = fs.statfsSync(existing);
      return checked(
        'home',
        bavail * bsize > LOW_DISK_BYTES,
        `${home.root}, ${byteSize(bavail * bsize)} free`,
        'note',
        'Free some disk space.',
      );
    } catch (error) {
      return checked('home', false, messageOf(error), 'fail', 'Set OCTOPUS_HOME to a folder that you can write.');
    }
  }

  function settings(): Check[] {
    const files = new Set([home.path('config.toml'), projectFile(dir)]);
    return [...files]
      .filter((name) => fs.existsSync(name))
      .map((name) => {
        const file = new SettingsFile(name, () => {});
        file.reload();
        return checked('settings', !file.problem, file.problem ?? name, 'fail', 'Correct that line.');
      });
  }

  const shell = findProgram(env.SHELL ?? 'sh', env, dir);
  const editor = env.VISUAL || env.EDITOR || 'vi';
  const hasEditor = findProgram(editor.split(' ')[0] ?? '', env, dir) !== undefined;
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || 'not set';
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const later = await Promise.all([
    pty(),
    program('curl', 'every command starts Node, and takes five times as long', install('curl')),
    program('git', 'no demo, and no git status in trees', install('git')),
    program('ssh', 'no cards on servers', install(process.platform === 'darwin' ? 'openssh' : 'openssh-client')),
    program('tar', 'no copies of folders between machines', install(process.platform === 'darwin' ? 'gnu-tar' : 'tar')),
    ...agents,
  ]);
  return [
    checked(
      'node',
      major > 20 || (major === 20 && minor >= 19),
      `${process.versions.node} at ${process.execPath}`,
      'fail',
      'Install Node.js 20.19 or later.',
    ),
    storage(),
    ...settings(),
    ...newerDocuments(home).map((file) =>
      checked('data', false, `${file} is from a newer Octopus`, 'fail', 'Upgrade Octopus.'),
    ),
    checked(
      'shell',
      dialectOf(shell ?? '') !== undefined,
      shell ?? `${env.SHELL} not found`,
      'note',
      'For "octo run", set SHELL to bash, zsh, fish or dash.',
    ),
    checked('editor', hasEditor, hasEditor ? editor : `${editor} not found`, 'note', 'Set EDITOR to edit notes.'),
    checked('locale', /utf-?8/i.test(locale), locale, 'note', 'Set LANG to a UTF-8 locale, such as C.UTF-8.'),
    ...later,
  ];
}

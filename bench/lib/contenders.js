// One adapter per multiplexer. Each keeps its socket, configuration and state in the session's directory.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { findProcessByArgument } from './processes.js';

const COMMAND_TIMEOUT_MS = 6000;
const OWN_BUILD = path.resolve(import.meta.dirname, '../../bin/octopus');
const execFileAsync = promisify(execFile);

function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function findProgram(nameOrPath) {
  const directories = nameOrPath.includes('/') ? ['.'] : (process.env.PATH ?? '').split(path.delimiter);
  return directories.map((directory) => path.resolve(directory, nameOrPath)).find(isExecutable);
}

class Adapter {
  constructor(bin, directory, env) {
    Object.assign(this, { bin, directory, env: { ...env } });
  }

  run(...args) {
    return this.runProgram(this.bin, args, this.env);
  }

  async runProgram(bin, args, env, input) {
    const options = { env, cwd: this.directory, timeout: COMMAND_TIMEOUT_MS };
    try {
      const running = execFileAsync(bin, args, options);
      if (input) running.child.stdin.end(input);
      return (await running).stdout;
    } catch (error) {
      const reason = error.killed ? 'timed out' : `failed (${error.code}): ${error.stderr?.trim()}`;
      throw new Error(`"${path.basename(bin)} ${args.join(' ')}" ${reason}`, { cause: error });
    }
  }

  /** Where there are no agents, they are hidden panes like any other. */
  addWorkingAgents(panes) {
    return this.addHiddenPanes(panes);
  }

  writeFile(name, text) {
    const file = path.join(this.directory, name);
    fs.writeFileSync(file, text);
    return file;
  }
}

/** tmux as shipped: status line on, 2,000 lines of history. Hidden panes are background windows. */
class Tmux extends Adapter {
  static locate = () => findProgram(process.env.TMUX_BIN ?? 'tmux');

  #isolation = ['-u', '-f', '/dev/null', '-S', path.join(this.directory, 'tmux.sock')];

  #tmux(...args) {
    return this.run(...this.#isolation, ...args);
  }

  attachArguments() {
    return [...this.#isolation, 'new-session', '-A', '-s', 'bench'];
  }

  async addHiddenPanes(panes) {
    for (const { name, command } of panes) await this.#tmux('new-window', '-d', '-n', name, command);
  }

  readPane(name) {
    return this.#tmux('capture-pane', '-p', '-t', `bench:${name}`);
  }

  async listerFor() {
    return () => this.#tmux('list-windows');
  }

  async serverPid() {
    return Number(await this.#tmux('display-message', '-p', '#{pid}'));
  }

  stop() {
    return this.#tmux('kill-server');
  }
}

/** zellij as shipped, less its welcome pop-ups. Hidden panes are background tabs without bars. */
class Zellij extends Adapter {
  static locate = () => findProgram(process.env.ZELLIJ_BIN ?? 'zellij');

  constructor(...args) {
    super(...args);
    const config = 'show_startup_tips false\nshow_release_notes false\nsession_serialization false\n';
    this.env.ZELLIJ_CONFIG_FILE = this.writeFile('config.kdl', config);
    this.env.ZELLIJ_CONFIG_DIR = this.directory;
    this.env.ZELLIJ_SOCKET_DIR = path.join(this.directory, 'sock');
  }

  #action(...args) {
    return this.run('--session', 'bench', 'action', ...args);
  }

  attachArguments() {
    return ['attach', '--create', 'bench'];
  }

  async addHiddenPanes(panes) {
    const tabs = panes.map(
      ({ name, command }) => `tab name="${name}" { pane command="sh" { args "-c" ${JSON.stringify(command)}; }; }`,
    );
    await this.#action('new-tab', '--layout', this.writeFile('tabs.kdl', `layout {\n${tabs.join('\n')}\n}\n`));
  }

  /** A new tab takes the focus. */
  showFirstPane() {
    return this.#action('go-to-tab', '1');
  }

  /** zellij dumps only the focused pane, and only to a file. */
  async readPane() {
    const file = path.join(this.directory, 'screen.txt');
    await this.#action('dump-screen', file);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  }

  async listerFor() {
    return () => this.#action('query-tab-names');
  }

  async serverPid() {
    return findProcessByArgument(`${this.env.ZELLIJ_SOCKET_DIR}/`);
  }

  stop() {
    return this.run('kill-session', 'bench');
  }
}

class Octopus extends Adapter {
  static hasAlerts = true;
  static locate = (buildPath) => findProgram(buildPath ?? process.env.OCTOPUS_BIN ?? OWN_BUILD);

  constructor(...args) {
    super(...args);
    this.env.OCTOPUS_HOME = path.join(this.directory, 'octopus');
    fs.mkdirSync(this.env.OCTOPUS_HOME, { mode: 0o700 });
  }

  attachArguments() {
    return [];
  }

  async addHiddenPanes(panes) {
    for (const { name, command } of panes) await this.run('new', 'shell', name, '--command', command);
  }

  async addWorkingAgents(panes) {
    for (const { name, command } of panes) await this.run('new', 'agent', name, '--command', command);
  }

  spinnersOn(screen) {
    return screen.match(/[\u2801-\u28ff]/g)?.length ?? 0;
  }

  readPane(name) {
    return this.run('check', name);
  }

  /** Gives a function that runs the installed `octo` as the card with this id would. */
  #octoOf(id) {
    const home = this.env.OCTOPUS_HOME;
    const { secret } = JSON.parse(fs.readFileSync(path.join(home, 'launches', `${id}.json`), 'utf8')).data;
    const env = { ...this.env, OCTO_SECRET: secret, OCTO_SOCK: path.join(home, 'run/octopus.sock') };
    return (args, input) => this.runProgram(path.join(home, 'bin/octo'), args, env, input);
  }

  async #cards() {
    return JSON.parse(await this.run('canvas', '--json')).cards;
  }

  /** `octo list`, as the first card would run it with a cable to this one. */
  async listerFor(name) {
    const [{ id }] = await this.#cards();
    await this.run('connect', `#${id}`, name);
    const octo = this.#octoOf(id);
    return () => octo(['list']);
  }

  async hookOf(name) {
    const octo = this.#octoOf((await this.#cards()).find((card) => card.name === name).id);
    return (payload) => octo(['hook'], JSON.stringify({ session_id: 'bench', ...payload }));
  }

  async serverPid() {
    return JSON.parse(await this.run('status', '--json')).pid;
  }

  stop() {
    return this.run('stop');
  }
}

export const CONTENDERS = { tmux: Tmux, zellij: Zellij, octopus: Octopus };

// The Node client: starts the server, and carries out the commands that cannot run inside it.
import manifest from '../package.json' with { type: 'json' };
import { callFields, sendCall } from './client/call.ts';
import { connect, connectOrStart } from './client/connection.ts';
import { exitCodeOf, Failure, messageOf } from './core/failure.ts';
import { Home } from './core/home.ts';

const home = Home.from(process.env);
const isOcto = process.argv[2] === '--as-octo';
const args = process.argv.slice(isOcto ? 3 : 2);

/** The first word that is not a common option or its value. */
const command =
  args.find(
    (word, at) => !/^(-w|--workspace(=.*)?|--json)$/s.test(word) && !/^(-w|--workspace)$/.test(args[at - 1] ?? ''),
  ) ?? 'attach';

const LINK_COMMANDS = ['configure', 'claude', 'codex', 'deepseek'];
/** Named here, so that no other command pays for loading the table. */
const NEED_NO_SERVER = ['help', 'doctor', 'completion', 'complete', 'uninstall', 'team check', ...LINK_COMMANDS];

const call = (line = args) => sendCall(() => connectOrStart(home), callFields(home, 'octopus', line));

async function isRunning(): Promise<boolean> {
  return (await connect(home))?.destroy() !== undefined;
}

async function main(): Promise<number> {
  if (isOcto) return (await import('./client/octo.ts')).octo(home, args);
  const subcommand = `${command} ${args[args.indexOf(command) + 1]}`;
  const needsNoServer = NEED_NO_SERVER.includes(command) || NEED_NO_SERVER.includes(subcommand);
  if (needsNoServer || args.slice(0, 3).some((word) => word === '--help' || word === '-h')) {
    return (await isRunning()) ? call() : (await import('./client/local.ts')).runLocally(home, args);
  }
  if (subcommand === 'team run' && !args.includes('--help'))
    return process.exit(await (await import('./client/team-run/team-run.ts')).teamRun(home, args));
  if (subcommand === 'team up') return (await call()) || (await import('./client/team-up.ts')).showTeam(home, args);
  if (/^servers (add|test)$/.test(subcommand) && process.stdin.isTTY && process.stderr.isTTY)
    return (await import('./client/servers.ts')).logInHere(home, args);
  switch (command) {
    case '--version':
    case 'version':
      console.log(args.includes('--json') ? JSON.stringify({ version: manifest.version }) : manifest.version);
      return 0;
    case 'status':
      if (await isRunning()) return call();
      if (args.includes('--json'))
        console.log(JSON.stringify({ pid: null, version: manifest.version, cards: 0, clients: 0 }));
      throw new Failure('failed', 'the server is not running. "octopus" or "octopus start" starts it.');
    case 'stop':
    case 'restart':
      return (await import('./client/stop.ts')).stopServer(home, args, command === 'restart');
    case 'agents': {
      const isAsking = args.includes('create') && process.stdin.isTTY && process.stdout.isTTY;
      return (
        (isAsking ? await (await import('./client/create-agent.ts')).createAgent(home, args) : undefined) ?? call()
      );
    }
    case 'service':
      if (args.some((word) => word === '--help' || word === '-h'))
        return (await import('./client/local.ts')).runLocally(home, args);
      return (await (await import('./client/service/service.ts')).serviceCommand(home, args)) ?? call();
    case 'sessions': {
      const { linkConfig } = await import('./bridge/link/config.ts');
      const isRemote = !args.includes('--local') && linkConfig(home, process.env, process.cwd()).url;
      return isRemote ? (await import('./client/local.ts')).runLocally(home, args) : call();
    }
    case 'attach':
      if (args.some((word) => /^--run(=|$)/.test(word)))
        return (await import('./client/team-run/attach-run.ts')).attachToRun(home, args);
      return (await import('./client/attach.ts')).attach(home, args);
    case 'demo':
      // Its server lived in this process, and calls that still waited there would keep it alive.
      return process.exit(await (await import('./client/demo/demo.ts')).demo(args));
    default:
      return call();
  }
}

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit(1));
try {
  process.exitCode = await main();
} catch (error) {
  console.error(`${isOcto ? 'octo' : 'octopus'}: ${messageOf(error)}`);
  process.exitCode = exitCodeOf(error);
}

// The SIGKILLs. Each is in the ledger from the signal until what it broke is back, and explains failures in that time only.
import { isRunning } from '../lib/processes.js';
import { logOf, untilRunning } from './cards.js';
import { kill, until } from './stage.js';

export function kills({ stage, cast, ledger, server }) {
  const pidsOf = (isVictim) => stage.processes().flatMap((one) => (one.state !== 'Z' && isVictim(one) ? one.pid : []));
  const farCards = [...cast.farShells, ...cast.farPullers];

  async function strike(victim, label, pids, recover) {
    if (pids.length === 0) return;
    const outage = ledger.killed(victim, label);
    pids.forEach(kill);
    await until(`${victim} dying`, () => !pids.some(isRunning), 20);
    await recover().finally(() => (outage.to = Date.now()));
  }

  const stateOf = async (name) => (await stage.json('canvas')).cards.find((card) => card.name === name).state;
  const untilLinked = async () => {
    await until('the link', async () => (await stage.octopus('run', cast.farShells[0], 'true')).code === 0);
    await untilRunning(stage, farCards);
  };

  return {
    killAgent({ name }) {
      const isAgent = ({ command }) => command.startsWith(process.execPath) && command.includes(logOf(stage, name));
      return strike(name, 'agents killed', pidsOf(isAgent), async () => {
        await until(`${name} showing as exited`, async () => (await stateOf(name)) === 'exited');
        await stage.json('reconnect', name);
        await untilRunning(stage, [name]);
      });
    },
    killChromium() {
      const isBrowser = ({ command }) => command.includes('--user-data-dir') && !command.includes('--type=');
      const isBack = async () => (await stage.octopus('portal', 'text', cast.portals[0])).code === 0;
      return strike('chromium', 'Chromiums killed', pidsOf(isBrowser), () => until('the portal', isBack));
    },
    killLink() {
      const isFarEnd = ({ pid, command }) => pid !== stage.sshd.pid && command.startsWith('sshd');
      return strike('link', 'far ends of the link killed', pidsOf(isFarEnd), untilLinked);
    },
    killServer: () =>
      strike(
        'server',
        'servers killed',
        pidsOf(({ pid }) => pid === server.pid),
        async () => {
          // It races with the other callers, each of which may start a server too.
          await stage.json('start');
          server.pid = (await stage.json('status')).pid;
          await untilRunning(stage, Object.values(cast).flat());
          await untilLinked();
        },
      ),
  };
}

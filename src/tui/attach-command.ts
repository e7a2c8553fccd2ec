import { identify } from '../bridge/access.ts';
import { defineCommand, Exit, type Command, type Context } from '../bridge/command.ts';
import { flag, optional, word } from '../bridge/params.ts';
import { Failure } from '../core/failure.ts';
import { openHandedTerminal } from './link/handed.ts';
import type { Link } from './link/link.ts';
import { NO_TERMINAL } from './link/relay-wire.ts';
import type { RelayedCall } from './link/relay.ts';
import type { Screens } from './screens.ts';

/** Tells the launcher to leave its terminal to the Node client. */
const TRY_RELAY = 75;

function openLink(context: Context): Link | undefined {
  const { call, home, launchEnv } = context;
  const { OCTO_SOCK, OCTO_TERMINAL, TERM } = launchEnv();
  // A note's editor is in a pane too, but has no secret.
  if (identify(context, call).origin || OCTO_SOCK === home.socket) {
    throw new Failure('failed', 'this is already a pane of Octopus. "octopus help" lists what you can do from here.');
  }
  if (TERM === 'dumb') throw new Failure('failed', 'this terminal cannot draw a screen (TERM is "dumb"). Use another.');
  if ('openRelay' in call) return (call as RelayedCall).openRelay();
  if (!OCTO_TERMINAL) throw new Failure('failed', NO_TERMINAL);
  return openHandedTerminal(home, OCTO_TERMINAL);
}

const ATTACH = {
  name: 'attach',
  summary: "Open this folder's workspace in your terminal (also plain `octopus`)",
  details: 'Closing the terminal only detaches: every card goes on running.',
  callers: 'user',
  makesWorkspace: true,
  options: {
    'detach-others': flag('Detach every other terminal (short: -d)'),
    run: optional(word('ID'), 'Look in on a `team run` that is under way'),
  },
} as const;

/** Without `screens` it only describes itself, as for help. */
export function attachCommand(screens?: Screens): Command {
  if (!screens) return defineCommand(ATTACH);
  return defineCommand({
    ...ATTACH,
    run(input, context) {
      const link = openLink(context);
      if (!link) return new Exit(TRY_RELAY);
      if (input['detach-others']) screens.detachAll('Detached: another terminal took over.');
      screens.attach(link, context.workspace, context.launchEnv());
      return new Exit(0);
    },
  });
}

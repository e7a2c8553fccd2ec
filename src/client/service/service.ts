// `octopus service …`: what of it happens in this process.
import { serviceCommands } from '../../bridge/commands/service.ts';
import type { LOGIN_OPTIONS, REGISTER_OPTIONS, SERVE_OPTIONS } from '../../bridge/commands/service.ts';
import { jsonLine } from '../../bridge/output.ts';
import type { Values } from '../../bridge/params.ts';
import { parse, readInput } from '../../bridge/parse.ts';
import type { Home } from '../../core/home.ts';
import { withoutControls } from '../../core/text.ts';
import { createToken, listTokens, logIn, register, revokeToken, type Outcome } from './account.ts';
import { serve } from './serve.ts';

const never = (): never => {
  throw new Error('The client has no server to draw on.');
};

/** Undefined for a command that is the server's. */
export async function serviceCommand(home: Home, args: readonly string[]): Promise<number | undefined> {
  const parsed = parse(serviceCommands(never), args, 'octopus');
  const input = readInput(parsed, { card: never, onlyCard: never, stdin: never }, 'octopus');
  const print = ({ data, text }: Outcome) => {
    process.stdout.write(parsed.words.json ? jsonLine(data) : `${withoutControls(text)}\n`);
    return 0;
  };
  switch (parsed.command.name) {
    case 'service serve':
      return serve(home, args, input as Values<typeof SERVE_OPTIONS>);
    case 'service user create':
      return print(await register(home, input as Values<typeof REGISTER_OPTIONS>));
    case 'service login':
      return print(await logIn(home, input as Values<typeof LOGIN_OPTIONS>));
    case 'service token create':
      return print(await createToken(home, input.name as string | undefined));
    case 'service token list':
      return print(await listTokens(home));
    case 'service token revoke':
      return print(await revokeToken(home, input.id as string));
    default:
      return undefined;
  }
}

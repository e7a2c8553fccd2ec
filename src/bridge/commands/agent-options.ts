// What the commands that start an agent share.
import { checkAgent, DRIVERS } from '../../core/agents/drivers.ts';
import { environmentOn } from '../../core/cards/environment.ts';
import { Failure, messageOf } from '../../core/failure.ts';
import type { Spot } from '../../core/files/spot.ts';
import type { Context } from '../command.ts';
import { optional, value } from '../params.ts';

export const model = optional(
  value('M', (given, where) => {
    if (!/^\w[^\s\p{Cc}]{0,200}$/u.test(given))
      throw new Failure('usage', `${where} must be a model's name, not "${given}".`);
    return given;
  }),
  'The model, by the name that the program knows it by',
);

/** The driver for `--agent` and `--command`; with neither, the first that can be found. */
export async function chooseDriver(
  agent: string | undefined,
  command: string | undefined,
  { machine, path: dir }: Spot,
  context: Context,
): Promise<string> {
  if (agent && command) throw new Failure('usage', 'Give --agent or --command, not both.');
  if (agent ?? command) return agent ?? 'command';
  const env = environmentOn(machine, context.launchEnv());
  for (const { name, program } of DRIVERS) if (await machine.which(program, env, dir)) return name;
  const causes = [];
  for (const { name } of DRIVERS) {
    try {
      await checkAgent({ driver: name, args: [] }, machine, env, dir);
      return name;
    } catch (error) {
      causes.push(messageOf(error));
    }
  }
  throw new Failure(
    'failed',
    `No agent program was found. Install one, or name another with --command.\n${causes.join('\n')}`,
  );
}

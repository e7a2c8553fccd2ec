// What the `claude` and `codex` functions of a card's shell ask before they start the program.
import { isTerminalCard } from '../../core/canvas/model.ts';
import { briefing } from '../../core/cards/programs.ts';
import { Failure } from '../../core/failure.ts';
import { shellWord } from '../../core/text.ts';
import { agentSecret } from '../access.ts';
import { environmentOf } from '../call.ts';
import { defineCommand } from '../command.ts';
import { many, value, word } from '../params.ts';

export const launch = defineCommand({
  name: 'launch',
  summary: 'Follow the agent that a process in this shell is about to become, and print how it is to start',
  callers: 'card',
  isHidden: true,
  passesRest: true,
  args: { pid: word('PID'), program: word('PROGRAM'), args: many(value('ARG', (given) => given)) },
  async run({ pid, program, args }, { caller, cards, canvas, call }) {
    const guests = cards.program(caller.id)?.guests;
    // A driver starts helpers with the caller's environment, outside any sandbox. So no agent may ask for that.
    if (!guests || !isTerminalCard(caller) || call.secret !== cards.secret(caller.id))
      throw new Failure('refused', 'Only a shell in which the user starts an agent may use "launch".');
    const secret = agentSecret(call.secret);
    const env = { ...environmentOf(call), OCTO_SECRET: secret };
    const told = briefing(caller, canvas.card(caller.recruiter ?? ''));
    const given = await guests.launch({ pid: Number(pid), program, args, dir: call.cwd, env, briefing: told });
    return { secret, words: [program, ...given] };
  },
  print: ({ secret, words }) =>
    Buffer.from(`OCTO_SECRET=${shellWord(secret)}; set -- ${words.map(shellWord).join(' ')}\n`),
});

// The channel of the command line.
import { whyBound, type Bindings } from '../../core/bindings/bindings.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { publicRun } from '../../core/runs/describe.ts';
import { resultText } from '../../core/runs/messages.ts';
import { hasEnded, type Run } from '../../core/runs/run.ts';
import { counted, oneLine, quoted, withoutControls } from '../../core/text.ts';
import { defineCommand, Exit, type Command, type Context } from '../command.ts';
import { complain } from '../output.ts';
import { flag, optional, seconds, text, word } from '../params.ts';
import { agentFor } from './definitions.ts';
import { exitCodeFor, show } from './run-access.ts';

const ROUTE_OPTIONS = {
  conversation: optional(word('KEY', 200), 'With the scope `channel`, each KEY has its own memory and approvals'),
  'dry-run': flag('Say who would get it, and start nothing'),
  detach: flag('Do not wait for the answer'),
  timeout: optional(seconds, 'How long to wait (default: until it ends)'),
};

async function bestFit(task: string, { home, call, launchEnv }: Context) {
  const [{ loadLibrary }, { chooseDefinition }] = await Promise.all([
    import('../../core/definitions/library.ts'),
    import('../../core/definitions/route.ts'),
  ]);
  const { definitions, problems } = loadLibrary({ home, dir: call.cwd, env: launchEnv() });
  for (const { text } of problems) complain(call, text);
  const chosen = chooseDefinition(task, definitions);
  if (chosen) return { agent: chosen.definition.name, reason: chosen.reason, binding: null };
  throw new Failure(
    'failed',
    definitions.length > 0
      ? `The task fits none of the ${counted(definitions.length, 'definition')} that "octopus agents list" shows. Use "octopus spawn", or set a binding.`
      : 'There is no agent definition here, and no binding. Use "octopus agents create" or "octopus agents bindings set".',
  );
}

/** Whoever waits in a terminal would not otherwise know that the agent waits for them. */
function tellQuestions(id: () => number, { runs, cards, call }: Context) {
  let told: string | undefined;
  return cards.changed.on(() => {
    const run = runs.get(id());
    const asked = run && runs.waitsFor(run);
    if (asked && asked !== told)
      complain(call, `${quoted(run.name)} asks: ${oneLine(asked)}\nAnswer on the screen, or with "octopus answer".`);
    told = asked;
  });
}

function ending(run: Run, choice: object, isDetached: boolean, context: Context) {
  const data = { ...choice, answer: run.result?.text ?? null, run: publicRun(run, context) };
  const later = `To wait: octopus gather ${run.id}`;
  if (isDetached) return show(context, () => `Started run ${run.id}. ${later}`, data);
  if (hasEnded(run)) return show(context, () => `Run ${run.id}: ${resultText(run)}`, data, exitCodeFor([run]));
  return new Exit(EXIT.timeout, `Run ${run.id} is still ${context.runs.stateOf(run)}. ${later}`, data);
}

export const routeCommand = (bindings: () => Bindings): Command =>
  defineCommand({
    name: 'route',
    summary: 'Give a task to the agent bound to cli, or else to the definition that fits it best, and say why',
    details: 'With `--json`: `{agent, reason, binding, answer, run}`. The exit code is as for `spawn`.',
    callers: 'user',
    makesWorkspace: true,
    args: { task: text('TASK') },
    options: ROUTE_OPTIONS,
    async run({ task, conversation = '', detach, timeout, 'dry-run': isDry }, context) {
      const { call, runs, workspace } = context;
      const [env, bound] = [context.launchEnv(), bindings().for('cli')];
      const choice = bound
        ? { agent: bound.agentId, reason: whyBound(bound), binding: bound.bindingId }
        : await bestFit(task, context);
      if (!context.json) await call.out(withoutControls(`To ${choice.agent}: ${choice.reason}.\n`));
      if (isDry) return new Exit(0, undefined, choice);
      const wait = { timeoutMs: detach ? 0 : timeout, signal: call.signal };
      let id = 0;
      const stopTelling = tellQuestions(() => id, context);
      try {
        if (bound) {
          const message = { channel: 'cli', conversation, text: task } as const;
          const { run } = await bindings().deliver(message, { ...wait, env, onStart: (run) => (id = run.id) });
          return await ending(run, choice, detach, context);
        }
        const { spec, notes } = await agentFor(
          { as: choice.agent, args: [], isChat: true },
          { machine: context.machine, path: call.cwd },
          context,
        );
        for (const note of notes) complain(call, note);
        ({ id } = await runs.spawn(
          { workspace, agent: spec, dir: call.cwd, env, definition: choice.agent },
          { text: task },
        ));
        await runs.ledger.change(id, {}, `It was routed: ${choice.reason}`);
        return await ending(await runs.ended(id, wait), choice, detach, context);
      } finally {
        stopTelling();
      }
    },
  });

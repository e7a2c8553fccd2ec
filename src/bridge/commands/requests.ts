// Agents talking to agents.
import type { Obstacle } from '../../core/agents/agent.ts';
import type { Card } from '../../core/canvas/model.ts';
import { takesRequests } from '../../core/cards/presence.ts';
import { until } from '../../core/events.ts';
import { EXIT, Failure } from '../../core/failure.ts';
import { checkJsonSize } from '../../core/json-size.ts';
import { handOver, messageText } from '../../core/operations/outbox.ts';
import { endingText, requestState, type Request } from '../../core/operations/request.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { actorIn, originOf } from '../access.ts';
import { stdinOf, waiterOf } from '../call.ts';
import { defineCommand, Exit, type Context } from '../command.ts';
import { launch } from './launch.ts';
import { columns } from '../output.ts';
import { card, flag, many, optional, seconds, text, timeout, value, WAIT_MS, wholeNumber } from '../params.ts';

const IN_DOUBT = '(You may have had this one before.)\n';
const HOOK_BYTES = 16 * 1024 * 1024;

const WHY_QUEUED: Record<Obstacle | 'unsent' | 'offline', string> = {
  offline: 'is offline until the link to its server is back',
  unsent: 'has a message that may not have arrived, and the user has been asked about it',
  starting: 'is still starting',
  working: 'is in the middle of a turn',
  dialog: 'has a dialog open for the user',
  draft: 'has a draft half typed by the user',
  pulls: 'has not yet taken it with "octo inbox"',
  'no-input': 'shows no input box that is safe to type in, and has not taken it with "octo inbox"',
  suspended: 'the user has suspended',
  'not-running': 'is not running',
};

function waitsFor(request: Request, { cards, outbox }: Context): keyof typeof WHY_QUEUED | undefined {
  if (requestState(request) !== 'queued') return undefined;
  const program = cards.program(request.to);
  if (cards.outage(request.to) && !program?.outside) return 'offline';
  if (program?.guests?.holder?.pane.isAway) return 'suspended';
  if (outbox.stuck().some(({ letter }) => letter.to === request.to)) return 'unsent';
  return cards.state(request.to) === 'starting' ? 'starting' : program?.agent?.obstacle;
}

function publicForm(request: Request, context: Context) {
  const { id, ending } = request;
  const state = requestState(request);
  const outcome = ending && endingText(request, ending, context.settings.phrases(context.workspace));
  return {
    id,
    from: context.canvas.card(request.from ?? '')?.name ?? request.fromName,
    to: context.canvas.card(request.to)?.name ?? request.toName,
    state,
    text: request.text,
    reply: state === 'answered' ? outcome : null,
    isLastMessage: ending?.kind === 'last-message' || undefined,
    error: state === 'failed' ? outcome : undefined,
    waitsFor: waitsFor(request, context),
  };
}

/** Where an open request stands, and how its reply will come. */
function progress(request: Request, context: Context): string {
  const { id, to, state, waitsFor: obstacle } = publicForm(request, context);
  const where =
    state === 'delivered'
      ? `was delivered to ${quoted(to)}, which has not replied yet`
      : `is queued for ${quoted(to)}${obstacle ? `, which ${WHY_QUEUED[obstacle]}` : ''}`;
  const header = context.settings.phrases(context.workspace).reply(to, id);
  const later = context.caller
    ? `Do not send it again: the reply will come as a message that starts ${header}`
    : '"octopus requests" will show the reply.';
  return `Request ${id} ${where}. ${later}`;
}

export async function sendRequest(to: Card, message: string, context: Context) {
  if (!takesRequests(to, context.cards))
    throw new Failure('failed', `${quoted(to.name)} is a shell. Use "${context.call.program} run".`);
  const request = await context.requests.send(context.caller, to, message);
  return { ...publicForm(request, context), message: progress(request, context) };
}

/** To a shell, `ask` is `run`. */
function asCommand(
  { agent, text, timeout = WAIT_MS }: { agent: Card; text: string; timeout?: number },
  { cards, call }: Context,
) {
  if (takesRequests(agent, cards)) return undefined;
  // The asker may still think of the agent that was there, and its prose must not be run.
  if (cards.program(agent.id)?.guests?.since) {
    throw new Failure(
      'failed',
      `${quoted(agent.name)}: agent not running; it is a shell again. For a command, use "${call.program} run".`,
    );
  }
  return ['run', `--timeout=${timeout / 1000}`, '--', `#${agent.id}`, text];
}

const ask = defineCommand({
  name: 'ask',
  summary: 'Send an agent a request and wait for its reply',
  details:
    'The request waits while the agent is mid-turn, has a dialog open or has a draft half typed. When the wait runs out, ' +
    'or waiting would close a circle of agents that wait for each other, the exit code is 124, the request stays open and ' +
    'the reply comes later as a message. To a shell, `ask` is `run`. The text may be up to 1 MB.',
  callers: 'anyone',
  args: { agent: card('NAME', ['agent', 'shell', 'session']), text: text('TEXT') },
  options: { timeout },
  instead: (input, context) => (context.cards.program(input.agent.id) ? asCommand(input, context) : undefined),
  async run({ agent, text, timeout = WAIT_MS }, context) {
    if (!takesRequests(agent, context.cards)) {
      // A shell that outlived Octopus may have an agent in it, which shows only once it has been taken up.
      await context.cards.machineOf(agent.id).ready();
      await context.cards.opened(agent.id);
      const line = asCommand({ agent, text, timeout }, context);
      if (line) return new Exit(await context.forward(line));
    }
    const { requests, caller, canvas, call } = context;
    const circle = caller && requests.circle(caller.id, agent.id);
    const watch = waiterOf(call, circle ? 0 : timeout);
    const request = await requests.ask(caller, agent, text, watch);
    const shown = publicForm(request, context);
    if (shown.state === 'answered') return shown;
    if (request.ending)
      return new Exit(request.ending.kind === 'refused' ? EXIT.refused : EXIT.failed, shown.error, shown);
    if (request.mail === 'stuck') {
      const message = `Request ${request.id} was not submitted, as far as Octopus can tell. The user is asked whether to try again.`;
      return new Exit(EXIT.failed, message, shown);
    }
    const isKnown = (id: string) => caller?.kind !== 'session' || id === caller.id || canvas.reaches(caller.id, id);
    const nameOf = (id: string) => (isKnown(id) ? quoted(canvas.card(id)?.name ?? id) : 'another');
    const names = circle && [caller.id, ...circle].map(nameOf).join(' → ');
    const why = names ? `Waiting would close a circle of agents that wait for each other: ${names}.` : 'Timed out.';
    return new Exit(EXIT.timeout, `${why} ${progress(request, context)}`, shown);
  },
  print: ({ reply }) => reply ?? '',
});

const send = defineCommand({
  name: 'send',
  summary: 'Send a request without waiting; the reply arrives later as a message',
  callers: 'maestro',
  args: { agent: card('NAME', ['agent', 'shell', 'session']), text: text('TEXT') },
  run: ({ agent, text }, context) => sendRequest(agent, text, context),
  print: ({ message }) => message,
});

const reply = defineCommand({
  name: 'reply',
  summary: 'Answer the request given by --to N',
  details: 'Only the card that was asked may answer, and once.',
  callers: 'card',
  args: { text: text('TEXT') },
  options: { to: { ...wholeNumber('N'), about: "The request's number" } },
  async run({ to, text }, { requests, caller }) {
    return { id: to, to: (await requests.reply(caller, to, text)).fromName };
  },
  print: ({ id, to }) => `Replied to ${quoted(to)} (request ${id}).`,
});

const inbox = defineCommand({
  name: 'inbox',
  summary: 'Take the messages that wait for you, rather than be typed at',
  details:
    'Each is given once. With `--json`: `[{kind, id, from, text}]`, where `kind` is `request`, or `message` for a late ' +
    'reply or a notice, which has no `id`. One whose delivery was left in doubt, as by a crash, is given again, with ' +
    '`mayBeRepeat` true.',
  callers: 'card',
  options: {
    wait: flag('Wait until there is one'),
    timeout: optional(seconds, 'Stop waiting after this long, with exit code 124'),
  },
  async run({ wait, timeout = Infinity }, { caller, cards, outbox, call }) {
    (await cards.opened(caller.id))?.agent?.pulled();
    const deadline = performance.now() + timeout;
    const hasMail = () => outbox.waiting(caller.id).length > 0;
    while (wait && !hasMail()) {
      const limits = { timeoutMs: deadline - performance.now(), signal: call.signal };
      if (!(await until([outbox.changed], hasMail, limits)))
        return new Exit(EXIT.timeout, 'No message came in time.', []);
    }
    const letters = outbox.waiting(caller.id);
    const taken = letters.map((letter) => {
      const message = letter.message();
      const { request } = letter;
      const mayBeRepeat = letter.state === 'stuck' || undefined;
      // A request's text is what was asked; any other message needs its header to make sense.
      return request
        ? {
            kind: 'request',
            ...request,
            text: message.body,
            header: message.header,
            footer: message.footer,
            mayBeRepeat,
          }
        : { kind: 'message', text: messageText(message), header: '', footer: '', mayBeRepeat };
    });
    await handOver(letters);
    const handBack = () => Promise.all(letters.map((letter) => letter.mark(letter.state)));
    if (call.signal.aborted) await handBack();
    else if (letters.length > 0) call.ifLost?.(handBack);
    return taken;
  },
  print: (taken) =>
    taken
      .map(
        ({ header, text, footer, mayBeRepeat }) =>
          (mayBeRepeat ? IN_DOUBT : '') + messageText({ header, body: text, footer }),
      )
      .join('\n\n'),
});

const requests = defineCommand({
  name: 'requests',
  summary: "The workspace's requests and their states; for a card, its own",
  details:
    'A state is `queued`, `delivered`, `answered` or `failed`. With `--json`: `[{id, from, to, state, text, reply}]`.',
  callers: 'anyone',
  run: (_, context) =>
    context.requests
      .all()
      .filter(({ workspace, from, to }) =>
        context.caller ? [from, to].includes(context.caller.id) : workspace === context.workspace.id,
      )
      .map((request) => publicForm(request, context)),
  print(all) {
    const short = (given: string | null | undefined) => oneLine((given ?? '').slice(0, 200)).slice(0, 50);
    const rows = all.map((one) => [
      String(one.id),
      `${one.from} → ${one.to}`,
      one.state,
      short(one.text),
      short(one.reply ?? one.error),
    ]);
    return rows.length > 0 ? columns([['N', 'BETWEEN', 'STATE', 'TEXT', 'REPLY'], ...rows]) : 'No requests.';
  },
});

const retry = defineCommand({
  name: 'retry',
  summary: 'Try again with a message that was not sent to an agent',
  callers: 'user',
  args: { agent: card('NAME', ['agent', 'shell']) },
  options: { drop: flag('Give the message up instead; its sender is told') },
  async run({ agent, drop }, { outbox }) {
    const stuck = outbox.stuck().find(({ letter }) => letter.to === agent.id)?.letter;
    if (!stuck)
      throw new Failure(
        'failed',
        `No message to ${quoted(agent.name)} is held up. "octopus requests" shows their states.`,
      );
    await (drop ? stuck.drop() : stuck.mark('queued'));
    return { card: agent.name, dropped: drop };
  },
  print: ({ dropped }) => (dropped ? 'Dropped.' : 'Queued again.'),
});

const hook = defineCommand({
  name: 'hook',
  summary: "Pass an agent CLI's hook event to its card",
  callers: 'card',
  isHidden: true,
  passesRest: true,
  args: { args: many(value('ARG', (given) => given)) },
  async run({ args }, { caller, cards, call }) {
    const payload: unknown = JSON.parse(checkJsonSize(stdinOf(call, HOOK_BYTES)?.toString() ?? '', 'The event'));
    // A hook tells of the terminal that it comes from, whoever's rights its program has.
    const origin = originOf(cards, call.secret);
    const program = await cards.opened(origin && actorIn(cards, origin) === caller.id ? origin.id : caller.id);
    const isHeld = args[0] === 'held';
    let output = Promise.resolve('');
    const holder = { signal: call.signal, awaits: (answer: Promise<string>) => void (output = answer) };
    await (program?.guests ?? program?.agent)?.hook(payload, args.slice(Number(isHeld)), isHeld ? holder : undefined);
    await call.out(await output);
  },
});

export const requestCommands = [ask, reply, inbox, requests, send, retry, hook, launch];

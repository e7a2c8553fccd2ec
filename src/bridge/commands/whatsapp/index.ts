import { EXIT } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import { OPT_IN, sendLockOf, type WhatsAppCard } from '../../../core/whatsapp.ts';
import { conditionText } from '../../../portals/whatsapp/account.ts';
import type { WhatsApp } from '../../../portals/whatsapp/whatsapp.ts';
import { CAUTION, messageText } from '../../../portals/whatsapp/words.ts';
import { defineCommand, Exit } from '../../command.ts';
import { choice, flag, optional, seconds } from '../../params.ts';
import { show } from '../run-access.ts';
import { publicMessage, readingCommands } from './reading.ts';
import { sendingCommands } from './sending.ts';
import { accountsOf, portal } from './shared.ts';

const WATCH_MS = 60_000;

export function whatsAppCommands(whatsapp: () => WhatsApp) {
  const use = accountsOf(whatsapp);
  return [
    defineCommand({
      name: 'whatsapp status',
      summary: 'Whether WhatsApp is ready or needs a sign-in, the sending limits, and how much was sent',
      details:
        'With `--json`: `{portal, state, missing, agents, lock, limits, sent}`. The state is `ready`, `sign-in-needed`, ' +
        '`loading`, or `unsupported` when the page no longer offers what Octopus needs.',
      callers: 'anyone',
      options: { portal },
      async run(input, context) {
        const condition = await use(input, context).condition();
        const { name, isShared = false } = input.portal;
        const { limits, sent } = whatsapp().allowance;
        return { portal: name, ...condition, agents: isShared, lock: sendLockOf(input.portal), limits, sent };
      },
      print: (status) =>
        [
          `${quoted(status.portal)}: ${conditionText(status)}.`,
          `Agents: ${status.agents ? 'on' : 'off'}. Sending lock: ${status.lock}.`,
          `Sent: ${status.sent.hour} of ${status.limits.hour} in the last hour, ${status.sent.day} of ${status.limits.day} in the last day.`,
        ].join('\n'),
    }),
    defineCommand({
      name: 'whatsapp qr',
      summary: 'Print the QR code for signing in, for when the pane is too small for it',
      details:
        'It needs some 30 rows and a dark background. WhatsApp renews it often. With `--json`: `{code, drawing}`.',
      callers: 'user',
      options: { portal, svg: flag('As an SVG picture, to save and open') },
      async run(input, context) {
        const code = await use(input, context).signInCode();
        const { renderSVG, renderUnicodeCompact } = await import('uqr');
        return { code, drawing: (input.svg ? renderSVG : renderUnicodeCompact)(code, { ecc: 'L', border: 2 }) };
      },
      print: ({ drawing }) => drawing,
    }),
    ...readingCommands(use),
    defineCommand({
      name: 'whatsapp watch',
      summary: "Other people's messages since you last watched or subscribed; with none, wait for the next",
      details: 'The exit code is 124 if none comes in time.',
      callers: 'anyone',
      options: { portal, timeout: optional(seconds, `How long to wait (default ${WATCH_MS / 1000})`) },
      async run({ portal, timeout = WATCH_MS }, context) {
        const { messages, missed } = await whatsapp().watch(portal, context.caller, timeout, context.call.signal);
        const data = { caution: CAUTION, messages: messages.map(publicMessage), missed };
        if (messages.length === 0) return new Exit(EXIT.timeout, `No new message came in ${timeout / 1000} s.`, data);
        const more = missed > 0 ? [`${missed} came before these. "whatsapp messages" has them.`] : [];
        return show(context, () => [CAUTION, ...messages.map(messageText), ...more].join('\n'), data);
      },
    }),
    defineCommand({
      name: 'whatsapp subscribe',
      summary: 'Get a notice when messages come. It has their number, and none of their words',
      callers: 'card',
      options: { portal },
      async run({ portal }, { caller, call }) {
        await whatsapp().subscribe(portal, caller, call.signal);
        return { portal: portal.name, subscribed: true };
      },
      print: ({ portal }) => `You will get a notice when ${quoted(portal)} has new messages.`,
    }),
    defineCommand({
      name: 'whatsapp unsubscribe',
      summary: 'Get no more of those notices',
      callers: 'card',
      options: { portal },
      async run(input, context) {
        await whatsapp().unsubscribe(use(input, context).admit(), context.caller);
        return { portal: input.portal.name, subscribed: false };
      },
      print: ({ portal }) => `You get no more notices from ${quoted(portal)}.`,
    }),
    ...sendingCommands(use),
    defineCommand({
      name: 'whatsapp agents',
      summary: OPT_IN,
      details: 'Turning it off also ends subscriptions, refuses the sends that wait, and pauses its bindings.',
      callers: 'user',
      args: { state: choice(['on', 'off']) },
      options: { portal },
      async run({ portal, state }, { canvas }) {
        const isShared = state === 'on';
        await canvas.changeCard<WhatsAppCard>(portal.id, { isShared, ...(!isShared && { subscribers: undefined }) });
        return { portal: portal.name, agents: isShared };
      },
      print: ({ portal, agents }) => `Linked agents ${agents ? 'can now' : 'cannot'} use ${quoted(portal)}.`,
    }),
  ];
}

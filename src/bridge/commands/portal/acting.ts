// The verbs that change a portal's page.
import { Failure } from '../../../core/failure.ts';
import { quoted } from '../../../core/text.ts';
import { addressOf, isLinkLocal, SHORTCUTS, viewportNamed } from '../../../core/web.ts';
import type { PortalCard } from '../../../portals/browser/portals.ts';
import type { Standing } from '../../../portals/browser/wire.ts';
import { readCallerFile, readingNeeds } from '../../caller-files.ts';
import { defineCommand } from '../../command.ts';
import { choice, flag, many, optional, value, wholeNumber, word } from '../../params.ts';
import { chordOf } from './keys.ts';
import { ACTING_OPTIONS, anyText, placeLine, portal, target, timeout, told, type Act } from './shared.ts';

/** Playwright's own limit. */
const UPLOAD_BYTES = 50 * 1000 * 1000;
const MOST_KEYS = 5000;

export const address = value('URL', addressOf);

const pixels = (label: string) =>
  value(label, (given, where) => {
    if (/^[+-]?\d{1,9}(px)?$/i.test(given)) return parseInt(given);
    throw new Failure('usage', `${where} must be a number of pixels, not ${quoted(given)}.`);
  });

const printLoaded = (result: Standing & { status?: number }) =>
  told(result, placeLine(result), (result.status ?? 0) >= 400 && `The server answered ${result.status}.`);

const printDone = (done: string) => (result: Standing & { element?: { role: string; name: string } }) => {
  const { element } = result;
  return told(
    result,
    `${[done, element?.role, element?.name && quoted(element.name)].filter(Boolean).join(' ')}. Now at: ${placeLine(result)}`,
  );
};

/** Whether the user must allow an agent to go there. */
const addressNeeds = (url: URL, { name }: Pick<PortalCard, 'name'>) =>
  isLinkLocal(url.hostname)
    ? [
        {
          target: url.host,
          reason: "Asked to open a link-local address, where a cloud gives out this machine's keys",
          text: `open ${url.href} in ${quoted(name)}`,
        },
      ]
    : [];

export const actingCommands = (act: Act) => [
  defineCommand({
    name: 'portal open',
    summary: 'Go to an http or https address',
    details: `PORTAL may be left out of every verb when only one is linked. A link-local address asks the user. Shortcuts: ${Object.keys(SHORTCUTS).join(', ')}.`,
    callers: 'anyone',
    args: { portal, url: address },
    options: { timeout },
    needs: ({ portal, url }) => addressNeeds(url, portal),
    run: (input, context) =>
      act(input, context, 'open', input.url.href, !context.caller || isLinkLocal(input.url.hostname)),
    print: printLoaded,
  }),
  ...(['back', 'forward', 'reload'] as const).map((verb) =>
    defineCommand({
      name: `portal ${verb}`,
      summary: verb === 'reload' ? 'Load the page again' : `Go ${verb} one page`,
      callers: 'anyone',
      args: { portal },
      options: { timeout },
      run: (input, context) => (verb === 'reload' ? act(input, context, verb) : act(input, context, 'step', verb)),
      print: printLoaded,
    }),
  ),
  ...(['click', 'hover'] as const).map((verb) =>
    defineCommand({
      name: `portal ${verb}`,
      summary: `${verb === 'click' ? 'Click' : 'Move the pointer to'} an element, or the point X Y`,
      details:
        'REF is a reference from a snapshot, such as e12. SELECTOR is CSS or `text=WORDS`, in any frame or shadow root.',
      callers: 'anyone',
      args: { portal, target: word('REF|SELECTOR|X'), y: optional(pixels('Y')) },
      options: ACTING_OPTIONS,
      run(input, context) {
        const { target, y } = input;
        if (y === undefined) return act(input, context, verb, target);
        if (!/^\d+$/.test(target) || y < 0)
          throw new Failure('usage', 'A point is two whole numbers, X and Y, from 0 up.');
        return act(input, context, 'point', verb === 'click' ? verb : 'move', Number(target), y);
      },
      print: printDone(verb === 'click' ? 'Clicked' : 'Hovered'),
    }),
  ),
  ...(['fill', 'type'] as const).map((verb) =>
    defineCommand({
      name: `portal ${verb}`,
      summary: verb === 'fill' ? "Replace a field's text; never a password's" : 'Add to a field, key by key',
      callers: 'anyone',
      args: { portal, target, text: anyText('TEXT') },
      options: { enter: flag('Press Enter afterwards'), ...ACTING_OPTIONS },
      run(input, context) {
        if (verb === 'type' && input.text.length > MOST_KEYS)
          throw new Failure('usage', `That is over ${MOST_KEYS} keys. Use "portal fill".`);
        return act(input, context, 'write', verb, input.target, input.text, input.enter);
      },
      print: printDone(verb === 'fill' ? 'Filled' : 'Typed into'),
    }),
  ),
  defineCommand({
    name: 'portal select',
    summary: 'Choose in a select element, by label or value',
    callers: 'anyone',
    args: { portal, target, options: many(anyText('OPTION'), { atLeast: 1 }) },
    options: ACTING_OPTIONS,
    run: (input, context) => act(input, context, 'select', input.target, input.options),
    print: printDone('Chose in'),
  }),
  ...(['check', 'uncheck'] as const).map((verb) =>
    defineCommand({
      name: `portal ${verb}`,
      summary: verb === 'check' ? 'Tick a checkbox, or choose a radio button' : 'Clear a checkbox',
      callers: 'anyone',
      args: { portal, target },
      options: ACTING_OPTIONS,
      run: (input, context) => act(input, context, 'check', input.target, verb === 'check'),
      print: printDone(verb === 'check' ? 'Checked' : 'Unchecked'),
    }),
  ),
  defineCommand({
    name: 'portal upload',
    summary: 'Give files from your machine to a file field, or to a button that asks for them',
    details: 'A file outside your folder and the temporary folders asks the user. The limit is 50 MB in all.',
    callers: 'anyone',
    args: { portal, target, files: many(word('FILE'), { atLeast: 1 }) },
    options: ACTING_OPTIONS,
    async needs({ portal, files }, context) {
      const text = (file: string) => `upload ${file} to the page in ${quoted(portal.name)}`;
      return (await Promise.all(files.map((file) => readingNeeds(file, context, text)))).flat();
    },
    async run(input, context) {
      const files = [];
      let room = UPLOAD_BYTES;
      for (const typed of input.files) {
        const { name, data } = await readCallerFile(typed, room, context);
        files.push({ name, buffer: data });
        room -= data.length;
      }
      return act(input, context, 'upload', input.target, files);
    },
    print: printDone('Uploaded to'),
  }),
  defineCommand({
    name: 'portal press',
    summary: 'Press keys, such as Enter, Shift+Tab or Mod+A',
    details:
      '`Mod` is ⌘ where Octopus runs on a Mac, and Ctrl elsewhere. A password field takes only Tab, Enter and Escape.',
    callers: 'anyone',
    args: {
      portal,
      keys: many(
        value('KEYS', (given) => given.trim().split(/\s+/).map(chordOf)),
        { atLeast: 1 },
      ),
    },
    options: ACTING_OPTIONS,
    run: (input, context) => act(input, context, 'press', input.keys.flat()),
    print: printDone('Pressed'),
  }),
  defineCommand({
    name: 'portal scroll',
    summary: 'Scroll the page by PIXELS or to an end; with REF or --selector, the list that it is in',
    callers: 'anyone',
    args: { portal, where: optional(word('PIXELS|top|bottom|REF')) },
    options: {
      selector: optional(word('S'), 'A list, or something in one'),
      by: optional(pixels('PX'), 'How far; up is negative'),
      to: optional(choice(['top', 'bottom']), 'To which end'),
      timeout,
    },
    run(input, context) {
      const { where, selector, by, to } = input;
      const end = (['top', 'bottom'] as const).find((one) => one === where?.toLowerCase());
      const amount = end ?? (/^[+-]?\d+(px)?$/i.test(where ?? '') ? parseInt(where!) : undefined);
      const [ways, lists] = [
        [amount, by, to],
        [amount === undefined ? where : undefined, selector],
      ] as const;
      const [way, ...others] = ways.filter((one) => one !== undefined);
      if (way === undefined || others.length > 0 || lists.every(Boolean))
        throw new Failure(
          'usage',
          'Give PIXELS, top or bottom; or a list (REF or --selector S) with --by PX or --to top|bottom.',
        );
      return act(input, context, 'scroll', lists.find(Boolean), way);
    },
    print: (result) =>
      told(
        result,
        result.most > 0 ? `Scrolled to ${result.y} of ${result.most} pixels.` : 'There is nothing to scroll there.',
      ),
  }),
  defineCommand({
    name: 'portal viewport',
    summary: "Set the page's size",
    details:
      'With `desktop` (1280x800, the default) the page fits the pane while the user works in it. `mobile` is a phone with touch, 390x844.',
    callers: 'anyone',
    args: { portal, size: value('desktop|mobile|WxH', viewportNamed) },
    options: { timeout },
    async run(input, context) {
      const viewport = input.size;
      await context.canvas.changeCard<PortalCard>(input.portal.id, { viewport });
      return act({ ...input, portal: { ...input.portal, viewport } }, context, 'viewport');
    },
    print: (result) => told(result, `The page is ${result.width}x${result.height}.`),
  }),
  defineCommand({
    name: 'portal tabs',
    summary: 'List the tabs; a pop-up is one',
    callers: 'anyone',
    args: { portal },
    options: { timeout },
    run: (input, context) => act(input, context, 'tabs'),
    print: (result) =>
      told(result, ...result.tabs.map((tab) => `${tab.current ? '*' : ' '} ${tab.number}  ${placeLine(tab)}`)),
  }),
  defineCommand({
    name: 'portal tab',
    summary: 'Go to a tab',
    callers: 'anyone',
    args: { portal, number: wholeNumber('N') },
    options: { close: flag('Close it instead'), timeout },
    run: (input, context) => act(input, context, 'tab', input.number, input.close),
    print: printLoaded,
  }),
];

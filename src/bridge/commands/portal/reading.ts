// The verbs that read a portal's page, or wait for it.
import { Failure } from '../../../core/failure.ts';
import { byteSize, oneLine, quoted } from '../../../core/text.ts';
import type { VerbResult } from '../../../portals/browser/portals.ts';
import type { Standing } from '../../../portals/browser/wire.ts';
import { snapshotLine } from '../../../portals/browser/words.ts';
import { writeCallerFile, writingNeeds } from '../../caller-files.ts';
import { defineCommand } from '../../command.ts';
import { flag, force, optional, seconds, text, value, wholeNumber, word } from '../../params.ts';
import { ACTING_OPTIONS, placeLine, portal, timeout, told, type Act } from './shared.ts';

const MOST_CHARACTERS = 1_000_000;
const WATCH_MS = 60_000;

const selector = optional(word('S'), 'Only within this reference or selector');
const values = flag('With their values');
const clear = flag('Forget them afterwards');

const limit = optional(
  value('N', (given, where, sources) => {
    const most = wholeNumber('N').read([given], where, sources);
    if (most <= MOST_CHARACTERS) return most;
    throw new Failure('usage', `${where} can be at most ${MOST_CHARACTERS}.`);
  }),
  'The most characters (default 20000)',
);

const pngFile = value('FILE', (given) => {
  if (/(\.png|\/|^\.)$/i.test(given)) return given;
  throw new Failure(
    'usage',
    `${quoted(given)} is no linked portal, nor a name that ends in .png, nor a folder with a / at its end.`,
  );
});

const listing = ({ lines, ...rest }: VerbResult<'snapshot'>) => ({
  ...rest,
  text: lines.map(snapshotLine).join('\n'),
  elements: lines.flatMap(({ pieces }) => pieces.filter((piece) => typeof piece !== 'string')),
});

const printCut = (advice: string) => (result: Standing & { text: string; truncated: boolean }) =>
  told(result, result.text, result.truncated && `… cut here. ${advice}`);

const pair = (name: string, value: string | undefined) => oneLine(value === undefined ? name : `${name}=${value}`);
const orNone = (lines: string[]) => lines.join('\n') || 'None.';

export const readingCommands = (act: Act) => [
  defineCommand({
    name: 'portal snapshot',
    summary: "The page's headings, links, buttons and fields, with references such as e12",
    callers: 'anyone',
    args: { portal },
    options: { all: flag('With all its text, and every row of long lists'), selector, timeout },
    run: async (input, context) => listing(await act(input, context, 'snapshot', input.selector, input.all)),
    print: (result) =>
      `${placeLine(result)}\n${printCut('Scroll on, or use --selector or "portal find".')(result)}`.trimEnd(),
  }),
  defineCommand({
    name: 'portal find',
    summary: 'The lines of the page that have a text, with references',
    callers: 'anyone',
    args: { portal, text: word('TEXT') },
    options: { timeout },
    async run(input, context) {
      const found = listing(await act(input, context, 'find', input.text));
      if (found.text) return found;
      throw new Failure('failed', told(found, `Nothing on the page has ${quoted(input.text)}.`));
    },
    print: printCut('Look for a longer text.'),
  }),
  defineCommand({
    name: 'portal wait',
    summary: 'Wait until all that is named holds; exits 124 if it does not',
    callers: 'anyone',
    args: { portal },
    options: {
      selector: optional(word('S'), 'Something visible matches this'),
      text: optional(word('TEXT'), 'The page has this text, in any letter case'),
      gone: optional(word('S|TEXT'), 'This reference, selector or text is no longer there'),
      url: optional(word('PART'), 'The address has this in it; * stands for anything'),
      idle: flag('Nothing has been fetched for half a second'),
      timeout,
    },
    run(input, context) {
      const { selector, text, gone, url, idle } = input;
      if (!(selector ?? text ?? gone ?? url ?? idle))
        throw new Failure('usage', 'Say what to wait for: --selector, --text, --gone, --url or --idle.');
      return act(input, context, 'wait', { selector, text, gone, url, idle });
    },
    print: (result) => told(result, `Ready. Now at: ${placeLine(result)}`),
  }),
  defineCommand({
    name: 'portal watch',
    summary: 'Print the lines that are new, as soon as there are any',
    details:
      'New means since the last `watch`, `snapshot`, `text` or `wait`. On a page of over 3,000 elements, a first `watch` may count only from its own start.',
    callers: 'anyone',
    args: { portal },
    options: { timeout: optional(seconds, `How long to wait (default ${WATCH_MS / 1000})`) },
    run: (input, context) => act({ ...input, timeout: input.timeout ?? WATCH_MS }, context, 'watch'),
    print: printCut('"portal text" has the rest.'),
  }),
  defineCommand({
    name: 'portal text',
    summary: "The page's text",
    callers: 'anyone',
    args: { portal },
    options: { selector, limit, timeout },
    run: (input, context) => act(input, context, 'text', input.selector, input.limit),
    print: printCut('Use --selector or --limit.'),
  }),
  defineCommand({
    name: 'portal html',
    summary: 'The HTML of the page or of an element, with shadow roots',
    callers: 'anyone',
    args: { portal, selector: optional(word('SELECTOR')) },
    options: { limit, timeout },
    run: (input, context) => act(input, context, 'html', input.selector, input.limit),
    print: printCut('Give a selector, or --limit.'),
  }),
  defineCommand({
    name: 'portal screenshot',
    summary: 'Save a PNG on your machine, and print where it is',
    details: 'Without FILE it goes to a new temporary folder.',
    callers: 'anyone',
    args: { portal, file: optional(pngFile) },
    options: { full: flag('The whole page'), element: optional(word('REF'), 'Only this element'), force, timeout },
    needs: ({ file, force }, context) =>
      writingNeeds({ typed: file, name: 'screenshot.png', force }, context, 'a screenshot'),
    async run(input, context) {
      if (input.full && input.element) throw new Failure('usage', 'Give --full or --element, not both.');
      const { png, ...rest } = await act(input, context, 'screenshot', input.element, input.full);
      const path = await writeCallerFile(
        { typed: input.file, name: 'screenshot.png', force: input.force },
        png,
        context,
      );
      return { ...rest, path, width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
    },
    print: (result) => told(result, result.path),
  }),
  defineCommand({
    name: 'portal console',
    summary: 'The latest log messages and uncaught errors',
    callers: 'anyone',
    args: { portal },
    options: { clear, timeout },
    run: (input, context) => act(input, context, 'console', input.clear),
    print: (result) => told(result, orNone(result.messages.map(({ level, text }) => `${level}: ${text}`))),
  }),
  defineCommand({
    name: 'portal network',
    summary: 'The latest requests and how they ended, without headers or bodies',
    callers: 'anyone',
    args: { portal },
    options: { clear, timeout },
    run: (input, context) => act(input, context, 'network', input.clear),
    print: (result) =>
      told(
        result,
        orNone(
          result.requests.map(({ method, url, type, status, failure }) =>
            oneLine(
              `${status ?? (failure ? 'failed' : 'pending')} ${method} ${url} (${[type, failure].filter(Boolean).join(': ')})`,
            ),
          ),
        ),
      ),
  }),
  defineCommand({
    name: 'portal downloads',
    summary: 'List what was downloaded; with NAME, bring that file to your machine',
    details:
      'It waits for downloads that are under way, or with NAME for that one. Without DEST the file goes to a new temporary folder.',
    callers: 'anyone',
    args: { portal, name: optional(word('NAME')), dest: optional(word('DEST')) },
    options: { force, timeout },
    needs: ({ name, dest, force }, context) =>
      name ? writingNeeds({ typed: dest, name, force }, context, 'a download') : [],
    async run(input, context) {
      const { downloads: all, ...rest } = await act(input, context, 'downloads', input.name);
      const downloads = all.map(({ name, bytes }) => ({ name, bytes }));
      if (!input.name) return { ...rest, downloads, path: undefined };
      const found = all.find(({ name }) => name === input.name);
      if (!found)
        throw new Failure('failed', `No download is called ${quoted(input.name)}. "portal downloads" lists them.`);
      const destination = { typed: input.dest, name: found.name, force: input.force };
      return {
        ...rest,
        downloads,
        path: await writeCallerFile(destination, { localFile: found.file }, context),
      };
    },
    print({ path, downloads, ...rest }) {
      const lines = downloads.map(({ name, bytes }) => `${name}  (${byteSize(bytes)})`);
      return path ?? told(rest, orNone(lines), lines.length > 0 && 'To get one: portal downloads NAME [DEST]');
    },
  }),
  defineCommand({
    name: 'portal cookies',
    summary: "The names of the page's cookies",
    callers: 'anyone',
    args: { portal },
    options: { values, timeout },
    run: (input, context) => act(input, context, 'cookies', input.values),
    print: (result) =>
      told(
        result,
        orNone(
          result.cookies.map(({ name, value, domain, path }) => `${pair(name, value)}  (${oneLine(domain + path)})`),
        ),
      ),
  }),
  defineCommand({
    name: 'portal storage',
    summary: "The keys of the page's local and session storage",
    callers: 'anyone',
    args: { portal },
    options: { values, timeout },
    run: (input, context) => act(input, context, 'storage', input.values),
    print: (result) =>
      told(result, orNone(result.entries.map(({ area, name, value }) => `${area}: ${pair(name, value)}`))),
  }),
  defineCommand({
    name: 'portal eval',
    summary: 'Run JavaScript in the page and print its value; refused while a password field shows',
    details:
      'As in the console, `await` works at the top and the last expression is the value. JS may come on standard input.',
    callers: 'anyone',
    args: { portal, script: text('JS') },
    options: { isolated: flag("Apart from the page's own variables; it sees the same document"), ...ACTING_OPTIONS },
    async run(input, context) {
      const { json, ...rest } = await act(input, context, 'eval', input.script, input.isolated);
      return { ...rest, value: json === undefined || rest.truncated ? json : (JSON.parse(json) as unknown) };
    },
    print: ({ value, ...rest }) =>
      printCut('Ask for less.')({
        ...rest,
        text: typeof value === 'string' ? value : (JSON.stringify(value) ?? 'undefined'),
      }),
  }),
];

// A scripted agent: raw mode, an input box, and a log of all that it reads and submits, one JSON value a line.
//
//   --log FILE      the log
//   --hooks         send Claude-style payloads to `octo hook`        --reports   print OSC 7501
//   --slow-enter    take an Enter within 400 ms of text for a line break
//   --folds         fold long pastes into a chip, and ignore the first Enter after one
//   --deaf MS       discard input that long                          --asleep MS leave input unread that long
//   --menu          start with a numbered menu                       --renames   change its process name and title
//   --no-paste      do not ask for bracketed paste                   --no-enter  ignore every Enter
//
// Steps in a submitted text, separated by " ;; " or new lines, make up the turn:
//   fake:say TEXT   last words          fake:reply TEXT   `octo reply`     fake:late TEXT   reply 1 s after the turn
//   fake:hold       stay still until the file LOG.release appears, or Esc  fake:permission  ask, and wait for a key
//   fake:hook JSON  send that payload   fake:background   stop with a task left            fake:quit  exit after the turn
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const switches = ['hooks', 'reports', 'slow-enter', 'folds', 'menu', 'renames', 'no-paste', 'no-enter'];
const { values: options } = parseArgs({
  options: Object.fromEntries([
    ...switches.map((name) => [name, { type: 'boolean' }]),
    ...['log', 'deaf', 'asleep', 'resume'].map((name) => [name, { type: 'string' }]),
  ]),
});

const log = (entry) => fs.appendFileSync(options.log, `${JSON.stringify(entry)}\n`);
const print = (text) => fs.writeSync(1, text);
const report = (state) => options.reports && print(`\x1b]7501;state=${state}:app=fake\x1b\\`);
const octo = (args, input = '') => spawnSync('octo', args, { input });
const hook = (name, fields) =>
  options.hooks && octo(['hook'], JSON.stringify({ hook_event_name: name, session_id: 's1', ...fields }));

const transcript = ['Fake agent'];
let box = '';
let chip;
let dialog;
let status = '';
let onKey;
let lastTextAt = 0;
let ignoresEnter = false;

function draw() {
  const shown = chip ? box.replace(chip, '[Pasted text]') : box;
  const foot = dialog ?? [status, '─'.repeat(40), ...`> ${shown}`.split('\n').slice(-10)];
  print(`\x1b[H\x1b[2J${[...transcript.slice(-8), ...foot].join('\r\n')}`);
}

async function choose(question) {
  dialog = [question, '❯ 1. Yes', '  2. Always', '  3. No', 'Enter to confirm · Esc to cancel'];
  draw();
  const key = await new Promise((resolve) => (onKey = (typed) => /^[\r\x1b123]$/.test(typed) && resolve(typed)));
  log({ answered: key });
  dialog = onKey = undefined;
  draw();
}

async function hold() {
  let isEscaped = false;
  onKey = (key) => (isEscaped ||= key === '\x1b');
  while (!isEscaped && !fs.existsSync(`${options.log}.release`)) await sleep(25);
  fs.rmSync(`${options.log}.release`, { force: true });
  onKey = undefined;
  return !isEscaped;
}

async function turn(text) {
  log({ submitted: text });
  transcript.push(`you: ${text.split('\n')[0]}`);
  status = 'Thinking (esc to interrupt)';
  draw();
  report('working');
  hook('UserPromptSubmit', { prompt: text });
  const request = /\(request (\d+)\)/.exec(text)?.[1];
  const steps = [...text.replaceAll(' ;; ', '\n').matchAll(/fake:(\w+) ?(.*)/g)];
  const argument = (name) => steps.findLast(([, verb]) => verb === name)?.[2];
  let isFinished = true;
  for (const [, verb, rest] of steps) {
    if (verb === 'reply') octo(['reply', '--to', request, rest]);
    if (verb === 'hook') octo(['hook'], rest);
    if (verb === 'background') hook('Stop', { last_assistant_message: 'started', background_tasks: [{ id: 'b' }] });
    if (verb === 'permission') {
      report('blocked:kind=permission');
      hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make' } });
      await choose('Run make?');
      report('working');
    }
    if (verb === 'hold') {
      log({ holding: true });
      if (!(isFinished = await hold())) break;
    }
  }
  const words = argument('say') ?? 'finished';
  transcript.push(isFinished ? words : 'Interrupted');
  status = '';
  draw();
  if (isFinished) hook('Stop', { last_assistant_message: words, background_tasks: [] });
  report(isFinished ? 'done' : 'idle');
  if (argument('late')) setTimeout(() => octo(['reply', '--to', request, argument('late')]), 1000);
  if (argument('quit') !== undefined) {
    print('\x1b[?2004l\r\n');
    process.exit(0);
  }
}

function enter() {
  if (options['no-enter'] || ignoresEnter) ignoresEnter = false;
  else if (options['slow-enter'] && Date.now() - lastTextAt < 400) box += '\n';
  else if (box) {
    const text = box;
    box = chip = '';
    void turn(text);
  }
}

function press(key) {
  const pasted = /^\x1b\[200~([^]*)\x1b\[201~$/.exec(key)?.[1];
  if (onKey?.(key) || dialog) return;
  if (key === '\r') enter();
  else if (key === '\x7f') box = box.slice(0, -1);
  else if (key === '\x03' || key === '\x15') box = '';
  else if (key === '\x1b[A') box = 'recalled';
  else if (pasted !== undefined || key >= ' ') {
    box += pasted ?? key;
    lastTextAt = Date.now();
    if (options.folds && pasted?.split('\n').length > 20) [chip, ignoresEnter] = [pasted, true];
  }
}

if (options.renames) {
  process.title = '9.9.9';
  print('\x1b]0;something else\x07');
}
log({ started: process.argv.slice(2) });
process.stdin.setRawMode(true).setEncoding('utf8');
if (!options['no-paste']) print('\x1b[?2004h');
draw();
await sleep(Number(options.asleep ?? 0));

const hearsAt = Date.now() + Number(options.deaf ?? 0);
let unread = '';
process.stdin.on('data', (bytes) => {
  log({ bytes });
  if (Date.now() < hearsAt) return;
  unread += bytes;
  for (let key; (key = /^(?:\x1b\[200~[^]*?\x1b\[201~|\x1b\[[A-D]|(?!\x1b\[)[^])/u.exec(unread)?.[0]);) {
    unread = unread.slice(key.length);
    press(key);
  }
  draw();
});
if (options.menu) await choose('Resume the last session?');
hook('SessionStart', { source: 'startup' });
report('idle');

// Workload: for 5 s, paints like a coding agent. Twenty times a second it erases and rewrites its whole
// live area, in which little has changed, and now and then a line of transcript scrolls by above it.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const AGENT_SCRIPT = fileURLToPath(import.meta.url);
export const AGENT_FRAMES = 100;
export const AGENT_FRAME_PATTERN = /frame (\d{3})\)/;
export const AGENT_DONE = 'AGENT-DONE';

const FRAME_MS = 50;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const WORDS = 'I will read the failing test first and then change how its parser handles empty input files'.split(' ');
const paint = (style, text) => `\x1b[${style}m${text}\x1b[0m`;

/** Neighbouring lines differ in nearly every cell, as prose does, so a scroll is not a cheap diff. */
function transcriptLine(step) {
  const words = Array.from(
    { length: 6 + ((step * 5) % 11) },
    (_, index) => WORDS[(step * 7 + index * 3) % WORDS.length],
  );
  return `${paint(32, '●')} ${words.join(' ')} ${paint(2, `(src/module-${step}.ts)`)}\n`;
}

function liveArea(frame) {
  const task = (index) =>
    `  ${frame > index * 16 + 8 ? paint(32, '[x]') : '[ ]'} Step ${index + 1}: update the parser and run its tests again`;
  const status = `(${frame * 37} tokens, frame ${String(frame).padStart(3, '0')})`;
  return [
    `${paint('38;5;208', `${SPINNER[frame % SPINNER.length]} Thinking`)} ${paint(2, status)}`,
    ...[0, 1, 2, 3, 4, 5].map(task),
    paint(90, `╭${'─'.repeat(98)}╮`),
    `${paint(90, '│')} >${' '.repeat(96)}${paint(90, '│')}`,
    paint(90, `╰${'─'.repeat(98)}╯`),
    paint(2, '  esc to interrupt'),
  ];
}

async function main() {
  process.stdout.write(Array.from({ length: 48 }, (_, step) => transcriptLine(step)).join(''));
  let erasePrevious = '';
  for (let frame = 1; frame <= AGENT_FRAMES; frame++) {
    await sleep(FRAME_MS);
    const lines = liveArea(frame);
    const transcript = frame % 10 === 0 ? transcriptLine(48 + frame / 10) : '';
    process.stdout.write(`${erasePrevious}${transcript}${lines.join('\n')}\n`);
    erasePrevious = `${'\x1b[2K\x1b[1A'.repeat(lines.length)}\x1b[2K\x1b[G`;
  }
  console.log(AGENT_DONE);
}

if (process.argv[1] === AGENT_SCRIPT) await main();

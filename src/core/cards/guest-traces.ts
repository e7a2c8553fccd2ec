// What an agent that was started in a shell leaves behind when it ends abruptly.
import fs from 'node:fs';
import path from 'node:path';
import { DRIVERS } from '../agents/drivers.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { oneLine, shellWord } from '../text.ts';

const HINT_FILE = 'resume';
/** Mouse, focus and colour reports, extended keys, a held frame, a hidden cursor and the text's style. */
const PLAIN_MODES = '\x1b[?1000;1002;1003;1004;1006;2026;2031l\x1b[<99u\x1b[>4m\x1b[?25h\x1b[m';

/** A program that crashed leaves the shell on its screen, with every move of the mouse typed at the prompt. */
export function restoreModes(terminal: Terminal): void {
  const { emulator } = terminal;
  if (emulator.isAlternateScreen) {
    const { x, y } = emulator.cursor;
    const prompt = (emulator.textRows()[y]?.text ?? '').slice(0, x).padEnd(x);
    terminal.show(`${PLAIN_MODES}\x1b[?1049l${PLAIN_MODES}\r\x1b[J${prompt}`);
  } else if (emulator.modes.mouseTrackingMode !== 'none' || !emulator.cursor.isVisible) terminal.show(PLAIN_MODES);
}

/** Notes in a guest's folder, which goes when the guest ends, how its conversation is resumed. */
export function keepResumeHint(folder: string, guest: { driver: string | undefined; dir: string }, session?: string) {
  const driver = DRIVERS.find(({ name }) => name === guest.driver);
  const file = path.join(folder, HINT_FILE);
  try {
    if (!driver || !session) return fs.rmSync(file, { force: true });
    const command = [driver.program, driver.resume, session].map(shellWord).join(' ');
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, `${driver.title} was running in ${guest.dir}. To resume it: ${command}`, { mode: 0o600 });
  } catch {
    // The disk is full. The program's own list of conversations has it too.
  }
}

/** Shows the hints in the guests' folders that an earlier shell of the card left in `parent`. */
export function showResumeHint(terminal: Terminal, parent: string): void {
  const files = (fs.existsSync(parent) ? fs.readdirSync(parent) : []).map((name) => path.join(parent, name, HINT_FILE));
  const hints = files.filter((file) => fs.existsSync(file)).map((file) => oneLine(fs.readFileSync(file, 'utf8')));
  // Below the scrollback that the card is about to restore.
  for (const hint of hints) setImmediate(() => terminal.show(`${hint}\r\n`));
}

// What an agent that was started in a shell leaves behind when it ends abruptly.
import path from 'node:path';
import { DRIVERS } from '../agents/drivers.ts';
import type { Machine } from '../machines/machine.ts';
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

export const guestsFolder = (stateDir: string): string => path.join(stateDir, 'guests');

/** Notes in a guest's folder, which goes when the guest ends, how its conversation is resumed. */
export function keepResumeHint(
  { files }: Machine,
  folder: string,
  guest: { driver: string | undefined; dir: string },
  session?: string,
): void {
  const driver = DRIVERS.find(({ name }) => name === guest.driver);
  const file = path.join(folder, HINT_FILE);
  const command = driver && session && [driver.program, driver.resume, session].map(shellWord).join(' ');
  const hint = command && `${driver.title} was running in ${guest.dir}. To resume it: ${command}`;
  // If the disk is full, the program's own list of conversations has it too.
  (hint ? files.write(file, hint) : files.remove(file)).catch(() => {});
}

/** The hints in the guests' folders that an earlier shell of the card left. Removes those folders. */
export async function takeResumeHints({ files }: Machine, stateDir: string): Promise<string[]> {
  const parent = guestsFolder(stateDir);
  if (!(await files.stat(parent))) return [];
  const read = ({ name }: { name: string }) => files.read(path.join(parent, name, HINT_FILE)).catch(() => '');
  const hints = await Promise.all((await files.list(parent)).map(read));
  await files.remove(parent);
  return hints.map((hint) => oneLine(String(hint))).filter(Boolean);
}

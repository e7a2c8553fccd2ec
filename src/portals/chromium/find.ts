import path from 'node:path';
import { Failure } from '../../core/failure.ts';
import { isProgram } from '../../core/machines/local.ts';
import type { Environment } from '../../core/machines/machine.ts';

const USUAL = [
  ...['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'microsoft-edge', 'brave-browser'],
  ...['Chromium', 'Google Chrome', 'Microsoft Edge', 'Brave Browser'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
];

const INSTALL = process.platform === 'darwin' ? 'brew install --cask google-chrome' : 'sudo apt install chromium';

/** The program that the setting names, or else the first of the usual ones that is installed. */
export function findChromium(setting: string, { PATH = '', HOME = '' }: Environment): string {
  const folders = PATH.split(':').filter((folder) => path.isAbsolute(folder));
  const found = (setting ? [setting.replace(/^~(?=\/)/, () => HOME)] : USUAL)
    .flatMap((name) => (name.includes('/') ? name : folders.map((folder) => path.join(folder, name))))
    .find(isProgram);
  if (found) return found;
  throw new Failure(
    'unavailable',
    setting
      ? `The setting chromium names ${setting}, which is not a program. Change it: octopus config set chromium PATH`
      : `This needs Chromium or Chrome on the machine where Octopus runs, and none is on its PATH. Install it (${INSTALL}), or say where it is: octopus config set chromium PATH`,
  );
}

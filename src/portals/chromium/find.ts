import type { Environment } from '../../core/machines/machine.ts';
import { findNeeded, type Needed } from '../programs.ts';

export const CHROMIUM: Needed = {
  setting: 'chromium',
  title: 'Chromium or Chrome',
  usualNames: [
    ...['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'microsoft-edge', 'brave-browser'],
    ...['Chromium', 'Google Chrome', 'Microsoft Edge', 'Brave Browser'].map(
      (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
    ),
  ],
  howToInstall: process.platform === 'darwin' ? 'brew install --cask google-chrome' : 'sudo apt install chromium',
};

export const findChromium = (setting: string, env: Environment): string => findNeeded(CHROMIUM, setting, env);

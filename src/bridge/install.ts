import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT, type Home } from '../core/home.ts';
import { shellWord } from '../core/text.ts';

export function installScript(file: string, text: string): void {
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) return;
  // By rename, since a shell that is running the old script reads it as it goes.
  fs.writeFileSync(`${file}.new`, text, { mode: 0o700 });
  fs.renameSync(`${file}.new`, file);
}

/** Puts `octo` and `octopus` in the folder that is on every card's PATH. */
export function installCommands(home: Home): void {
  const inPackage = (file: string) => path.join(PACKAGE_ROOT, file);
  const runs = (...words: string[]) => `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`;
  fs.mkdirSync(home.bin, { recursive: true, mode: 0o700 });
  installScript(path.join(home.bin, 'octo'), fs.readFileSync(inPackage('bin/octo'), 'utf8'));
  installScript(path.join(home.bin, 'octopus'), runs(inPackage('bin/octopus')));
  installScript(
    path.join(home.bin, '.octo-without-curl'),
    runs(process.execPath, inPackage('dist/cli.js'), '--as-octo'),
  );
}

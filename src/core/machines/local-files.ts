/* eslint-disable @typescript-eslint/require-await -- Small steps are done at once: a card's start waits for no thread. */
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasCode } from '../failure.ts';
import { readWhole } from '../files/whole.ts';
import type { FileInfo, Files } from './machine.ts';

/** A few milliseconds' worth. */
const LOOKS_AT_ONCE = 256;

const infoOf = (stats: fs.Stats): FileInfo => ({
  kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other',
  size: stats.size,
  mode: stats.mode & 0o7777,
  modifiedMs: stats.mtimeMs,
});

function look(stat: typeof fs.statSync, file: string): FileInfo | undefined {
  try {
    const stats = stat(file, { throwIfNoEntry: false });
    return stats && infoOf(stats);
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

const opened = <T extends fs.ReadStream | fs.WriteStream>(stream: T) => once(stream, 'ready').then(() => stream);

export const LOCAL_FILES: Files = {
  stat: async (file) => look(fs.statSync, file),
  lstat: async (file) => look(fs.lstatSync, file),
  async list(folder) {
    const entries = [];
    for (const [at, name] of (await fs.promises.readdir(folder)).entries()) {
      if (at % LOOKS_AT_ONCE === LOOKS_AT_ONCE - 1) await nextTurn();
      const info = look(fs.lstatSync, path.join(folder, name));
      if (info) entries.push({ ...info, name });
    }
    return entries;
  },
  read: async (file) => readWhole(file),
  async write(file, data, mode = 0o600) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, data, { mode });
  },
  makeFolder: async (folder, mode = 0o700) => void fs.mkdirSync(folder, { recursive: true, mode }),
  async remove(file) {
    if (look(fs.lstatSync, file)?.kind === 'folder') await fs.promises.rm(file, { recursive: true, force: true });
    else fs.rmSync(file, { force: true });
  },
  rename: async (from, to) => fs.renameSync(from, to),
  realPath: async (file) => fs.realpathSync.native(file),
  readLink: async (file) => fs.readlinkSync(file),
  makeLink: async (target, file) => fs.symlinkSync(target, file),
  setMode: async (file, mode) => fs.chmodSync(file, mode),
  setTime: async (file, modifiedMs) => fs.utimesSync(file, new Date(), modifiedMs / 1000),
  readStream: (file, range) => opened(fs.createReadStream(file, range)),
  writeStream: (file, mode = 0o600) => opened(fs.createWriteStream(file, { mode })),
};

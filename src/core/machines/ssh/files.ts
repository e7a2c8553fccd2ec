import { once } from 'node:events';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { FileEntryWithStats, SFTPWrapper, Stats } from 'ssh2';
import { hasCode, messageOf } from '../../failure.ts';
import { notWhole, WHOLE_FILE_BYTES } from '../../files/whole.ts';
import type { FileInfo, Files } from '../machine.ts';
import { unlessAborted } from './dial.ts';
import type { Far } from './far.ts';
import type { Host } from './host.ts';
import { lastWords, LinkProblem } from './problem.ts';
import { quote, startScript } from './script.ts';
import { readingStream, writingStream, type Handle } from './streams.ts';

interface Session {
  readonly far: Far;
  readonly sftp: Promise<SFTPWrapper>;
}

type Request<T> = (sftp: SFTPWrapper, done: (error?: Error | null, value?: T) => void) => void;

const WORDS = {
  ENOENT: 'no such file or directory',
  EACCES: 'permission denied',
  ENOSPC: 'no space left on device',
  EISDIR: 'is a directory',
  ENOTDIR: 'not a directory',
  EEXIST: 'file exists',
  EIO: 'the server could not do it',
};
type Code = keyof typeof WORDS;

const fileError = (code: Code, file: string) =>
  Object.assign(new Error(`${code}: ${WORDS[code]}, '${file}'`), { code });

/** From what a command said in the C locale. */
const codeIn = (said: string): Code =>
  /quota/i.test(said)
    ? 'ENOSPC'
    : ((Object.keys(WORDS) as Code[]).find((code) => said.toLowerCase().includes(WORDS[code])) ?? 'EIO');

const infoOf = (stats: Stats): FileInfo => ({
  kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other',
  size: stats.size,
  mode: stats.mode & 0o7777,
  modifiedMs: stats.mtime * 1000,
});

export class SftpFiles implements Files {
  #session: Session | undefined;

  constructor(private readonly host: Host) {}

  stat(file: string): Promise<FileInfo | undefined> {
    return this.#look(file, (sftp, done) => sftp.stat(file, done));
  }

  lstat(file: string): Promise<FileInfo | undefined> {
    return this.#look(file, (sftp, done) => sftp.lstat(file, done));
  }

  async list(folder: string): Promise<(FileInfo & { name: string })[]> {
    const entries = await this.#ask<FileEntryWithStats[]>(folder, (sftp, done) => sftp.readdir(folder, done));
    // A name that is a path would lead a copy out of its folder.
    return entries.flatMap(({ filename: name, attrs }) =>
      /\/|^\.{0,2}$/.test(name) ? [] : { ...infoOf(attrs), name },
    );
  }

  async read(file: string): Promise<Buffer> {
    const stream = await this.readStream(file, { end: WHOLE_FILE_BYTES });
    const bytes = Buffer.concat((await stream.toArray()) as Buffer[]);
    if (bytes.length > WHOLE_FILE_BYTES) throw notWhole(file, WHOLE_FILE_BYTES);
    return bytes;
  }

  async write(file: string, data: string | Uint8Array, mode?: number): Promise<void> {
    const stream = await this.writeStream(file, mode).catch(async (error: unknown) => {
      if (!hasCode(error, 'ENOENT')) throw error;
      await this.makeFolder(path.dirname(file));
      return this.writeStream(file, mode);
    });
    await once(stream.end(data), 'finish');
  }

  async makeFolder(folder: string, mode = 0o700): Promise<void> {
    const mask = (0o777 & ~mode).toString(8).padStart(4, '0');
    await this.host
      .need()
      .errands.run(`umask "$(printf %o $((0$(umask) | ${mask})))"; LC_ALL=C mkdir -p -- ${quote(folder)}`)
      .catch((error: unknown) => {
        throw error instanceof LinkProblem ? error : fileError(codeIn(messageOf(error)), folder);
      });
  }

  async remove(file: string): Promise<void> {
    const kind = (await this.lstat(file))?.kind;
    if (!kind) return;
    if (kind !== 'folder') return this.#ask(file, (sftp, done) => sftp.unlink(file, done));
    // In a session of its own, since a large tree would hold up every errand.
    const far = this.host.need();
    const { channel } = await startScript(far.sessions, `LC_ALL=C rm -rf -- ${quote(file)} 2>&1`);
    channel.stderr.resume();
    let said = '';
    await unlessAborted(
      new Promise((resolve) =>
        channel
          .on('data', (chunk: Buffer) => (said = lastWords(String(chunk))))
          .on('close', resolve)
          .resume(),
      ),
      far.ended,
    );
    if (said) throw fileError(codeIn(said), file);
  }

  rename(from: string, to: string): Promise<void> {
    return this.#ask(to, (sftp, done) => sftp.ext_openssh_rename(from, to, done));
  }

  async realPath(file: string): Promise<string> {
    // sshd also resolves a path whose last part is missing.
    const [real] = await Promise.all([
      this.#ask<string>(file, (sftp, done) => sftp.realpath(file, done)),
      this.#ask<Stats>(file, (sftp, done) => sftp.stat(file, done)),
    ]);
    return real;
  }

  readLink(file: string): Promise<string> {
    return this.#ask(file, (sftp, done) => sftp.readlink(file, done));
  }

  makeLink(target: string, file: string): Promise<void> {
    return this.#ask(file, (sftp, done) => sftp.symlink(target, file, done));
  }

  setMode(file: string, mode: number): Promise<void> {
    return this.#ask(file, (sftp, done) => sftp.chmod(file, mode, done));
  }

  setTime(file: string, modifiedMs: number): Promise<void> {
    return this.#ask(file, (sftp, done) => sftp.utimes(file, new Date(), Math.floor(modifiedMs / 1000), done));
  }

  async readStream(file: string, { start, end }: { start?: number; end?: number } = {}): Promise<Readable> {
    return readingStream(await this.#open(file, 'r', 0), start, end);
  }

  async writeStream(file: string, mode = 0o600): Promise<Writable> {
    return writingStream(await this.#open(file, 'w', mode));
  }

  async #open(file: string, flags: 'r' | 'w', mode: number): Promise<Handle> {
    // A handle means nothing to a later link.
    const session = this.#connect();
    const ask = <T>(request: Request<T>, whenUnclear?: Code) => this.#ask(file, request, session, whenUnclear);
    const handle = await ask<Buffer>((sftp, done) => sftp.open(file, flags, mode, done));
    return {
      async read(position, length) {
        const bytes = Buffer.allocUnsafe(length);
        return bytes.subarray(
          0,
          await ask<number>((sftp, done) => sftp.read(handle, bytes, 0, length, position, done)),
        );
      },
      write: (position, bytes) =>
        ask((sftp, done) => sftp.write(handle, bytes, 0, bytes.length, position, done), 'ENOSPC'),
      close: () => ask((sftp, done) => sftp.close(handle, done)),
    };
  }

  #look(file: string, request: Request<Stats>): Promise<FileInfo | undefined> {
    return this.#ask(file, request, undefined, 'EIO').then(infoOf, (error: unknown) => {
      if (!hasCode(error, 'ENOENT')) throw error;
      return undefined;
    });
  }

  #connect(): Session {
    const far = this.host.need();
    if (this.#session?.far === far) return this.#session;
    const forget = () => this.#session === session && (this.#session = undefined);
    const sftp = far.sessions
      .open<SFTPWrapper>((client, done) => client.sftp(done))
      .then((opened) => opened.on('error', forget).on('close', forget))
      .catch((error: unknown) => {
        forget();
        if (error instanceof LinkProblem) throw error;
        throw new LinkProblem(
          `sshd on ${far.sessions.name} offers no SFTP.`,
          'Add "Subsystem sftp internal-sftp" to its sshd_config.',
        );
      });
    const session: Session = (this.#session = { far, sftp });
    return session;
  }

  /** SFTP has codes for a missing file and a refusal. For all else it says only that it failed. */
  async #ask<T = void>(file: string, request: Request<T>, given?: Session, whenUnclear?: Code): Promise<T> {
    const { far, sftp: opening } = given ?? this.#connect();
    const sftp = await opening;
    try {
      const answer = new Promise<T>((resolve, reject) =>
        request(sftp, (error, value) => (error ? reject(error) : resolve(value as T))),
      );
      return await unlessAborted(answer, far.ended);
    } catch (error) {
      far.ended.throwIfAborted();
      const code = hasCode(error, '2') ? 'ENOENT' : hasCode(error, '3') ? 'EACCES' : whenUnclear;
      throw fileError(code ?? (await this.#guess(file, far)), file);
    }
  }

  async #guess(file: string, far: Far): Promise<Code> {
    const kind = (await this.lstat(file))?.kind;
    if (kind) return kind === 'folder' ? 'EISDIR' : 'EEXIST';
    const room = await far.errands.run(`df -Pk -- ${quote(path.dirname(file))} | awk 'NR == 2 { print $4 }'`);
    return room.trim() === '0' ? 'ENOSPC' : 'EIO';
  }
}

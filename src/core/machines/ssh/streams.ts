// Streams of a far file that keep many requests in flight. ssh2's own wait for each answer, and are ten times slower.
import { Readable, Writable } from 'node:stream';

/** An open file on a server. */
export interface Handle {
  /** Fewer bytes than were asked for do not mean the end; none do. */
  read(position: number, length: number): Promise<Buffer>;
  write(position: number, bytes: Buffer): Promise<void>;
  close(): Promise<void>;
}

const BLOCK = 128 * 1024;
/** Twice ssh's window, so that the link is never idle. */
const BYTES_IN_FLIGHT = 4 * 1024 * 1024;

async function readFully(handle: Handle, position: number, length: number): Promise<Buffer> {
  const bytes = await handle.read(position, length);
  if (bytes.length === length || bytes.length === 0) return bytes;
  return Buffer.concat([bytes, await readFully(handle, position + bytes.length, length - bytes.length)]);
}

/** `end` is the last byte. */
export function readingStream(handle: Handle, start = 0, end = Infinity): Readable {
  const ahead: Promise<Buffer>[] = [];
  // It starts small, since most files are.
  let [position, depth] = [start, 2];
  return new Readable({
    highWaterMark: BLOCK,
    read() {
      for (; ahead.length < depth && position <= end; position += BLOCK) {
        const block = readFully(handle, position, Math.min(BLOCK, end + 1 - position));
        block.catch(() => {});
        ahead.push(block);
      }
      depth = Math.min(depth * 2, BYTES_IN_FLIGHT / BLOCK);
      void (ahead.shift() ?? Promise.resolve(Buffer.alloc(0))).then(
        (bytes) => {
          if (bytes.length > 0) this.push(bytes);
          if (bytes.length < BLOCK) this.push(null);
        },
        (error: unknown) => this.destroy(error as Error),
      );
    },
    destroy: (error, done) =>
      void handle
        .close()
        .catch(() => {})
        .then(() => done(error)),
  });
}

export function writingStream(handle: Handle): Writable {
  const flying: { size: number; landed: Promise<void> }[] = [];
  let [position, bytesFlying] = [0, 0];
  let closing: Promise<void> | undefined;
  async function landUntil(most: number): Promise<void> {
    for (let oldest; bytesFlying > most && (oldest = flying.shift()); bytesFlying -= oldest.size) await oldest.landed;
  }
  return new Writable({
    highWaterMark: BLOCK,
    write(chunk: Buffer, _, done) {
      void (async () => {
        for (let at = 0; at < chunk.length; at += BLOCK) {
          const block = chunk.subarray(at, at + BLOCK);
          const landed = handle.write(position, block);
          landed.catch(() => {});
          flying.push({ size: block.length, landed });
          position += block.length;
          bytesFlying += block.length;
          await landUntil(BYTES_IN_FLIGHT);
        }
      })().then(() => done(), done);
    },
    final: (done) =>
      void landUntil(0)
        .then(() => (closing = handle.close()))
        .then(() => done(), done),
    destroy: (error, done) => void (closing ?? handle.close()).catch(() => {}).then(() => done(error)),
  });
}

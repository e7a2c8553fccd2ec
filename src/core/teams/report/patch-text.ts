import zlib from 'node:zlib';

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';

/** A line's first letter is the number of its bytes, and each five characters after it are four of them. */
function decodeLine(line: string): Buffer {
  const bytes = Buffer.alloc(((line.length - 1) / 5) * 4);
  for (let group = 0; group * 4 < bytes.length; group++) {
    const digits = [...line.slice(1 + group * 5, 6 + group * 5)];
    bytes.writeUInt32BE(
      digits.reduce((sum, digit) => sum * 85 + BASE85.indexOf(digit), 0),
      group * 4,
    );
  }
  return bytes.subarray(0, BASE85.indexOf(line[0] ?? '') - 9);
}

/** All that a git patch holds, with its binary files unpacked, to be searched. */
export function patchText(patch: Buffer): string {
  const text = patch.toString();
  const unpacked = [...text.matchAll(/^(?:literal|delta) \d+\n/gm)].map(({ 0: head, index }) => {
    const lines = text.slice(index + head.length, text.indexOf('\n\n', index)).split('\n');
    return zlib.inflateSync(Buffer.concat(lines.map(decodeLine))).toString();
  });
  return [text, ...unpacked].join('\n');
}

/** What of a secret's Base64 stays the same whatever stands around it, as in the `user:password` of HTTP Basic. */
export function base64Forms(secret: string): string[] {
  const bytes = Buffer.byteLength(secret);
  return [0, 1, 2].map((before) =>
    Buffer.from(' '.repeat(before) + secret)
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes) * 4) / 3)),
  );
}

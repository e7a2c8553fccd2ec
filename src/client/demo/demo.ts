export async function demo(args: readonly string[]): Promise<number> {
  return Promise.resolve(args.length);
}

// The commands and flags of the installed gcloud, from the table that it ships for completion. Hidden ones are not in it.
import fs from 'node:fs/promises';
import path from 'node:path';

export interface Branch {
  /** Empty for a command; a group has some. */
  readonly commands: Readonly<Record<string, Branch>>;
  /** `bool` takes no value. */
  readonly flags: Readonly<Record<string, unknown>>;
}

export const TRACKS = ['alpha', 'beta', 'preview'];

export const treeFile = (sdkRoot: string): string => path.join(sdkRoot, 'data/cli/gcloud_completions.py');

/** Keeps each product as text until it is asked for, in a fraction of the memory. */
function packed({ commands, flags }: Branch): Branch {
  const packedCommands = {};
  for (const [name, branch] of Object.entries(commands)) {
    Object.defineProperty(
      packedCommands,
      name,
      TRACKS.includes(name) ? track(branch) : product(JSON.stringify(branch)),
    );
  }
  return { commands: packedCommands, flags };
}

const track = (branch: Branch) => ({ enumerable: true, value: packed(branch) });
const product = (text: string) => ({ enumerable: true, get: () => JSON.parse(text) as Branch });

/** The file is Python, but only in that it assigns one JSON value to a name. */
export async function readTree(sdkRoot: string): Promise<Branch> {
  const text = await fs.readFile(treeFile(sdkRoot), 'utf8');
  const tree = JSON.parse(text.slice(text.indexOf('{'))) as Branch;
  // The table leaves out this older name, which is still the one that most people type.
  for (const top of [tree, ...TRACKS.map((name) => tree.commands[name])]) {
    const config = top?.commands.config?.commands;
    if (config?.get) Object.assign(config, { 'get-value': config.get });
  }
  return tree;
}

export const loadTree = async (sdkRoot: string): Promise<Branch> => packed(await readTree(sdkRoot));

// What Link's client keeps in the home.
import * as z from 'zod/mini';

export const LINK_TITLES = { claude: 'Claude Code', codex: 'Codex', deepseek: 'DeepSeek Harness' };

/** Holds the program that hooks run, and their spools. */
export const LINK_FOLDER = 'link';

/** What an agent's config file was like where Link added to it: as much as it takes to put it back exactly. */
const receipt = z.object({
  id: z.string(),
  file: z.string(),
  /** With the value that its variable had, by which `octopus uninstall` finds the file again. */
  agent: z.string(),
  variable: z.optional(z.string()),
  /** Those that were made for the file, the deepest first. */
  madeFolders: z.array(z.string()),
  /** Set if the file held only white space, or was missing (null). */
  blank: z.optional(z.nullable(z.string())),
  /** By path, what stood between the brackets of each JSON object or list that was empty. */
  empties: z.record(z.string(), z.string()),
});
export type Receipt = z.infer<typeof receipt>;
export const RECEIPT_FORMAT = { folder: 'receipts', version: 1, schema: receipt };

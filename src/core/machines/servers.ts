import * as z from 'zod/mini';

const server = z.object({
  id: z.string(),
  name: z.string(),
  /** Names its private folder there, so that no two homes or runs meet on one server. */
  folder: z.string(),
  /** Set for those on the list: what ssh is given. */
  destination: z.optional(z.string()),
  /** What is still to be ended there. */
  debts: z.array(z.templateLiteral([z.enum(['terminal ', 'marked ']), z.string()])),
});

/** What is kept of a server that has been added or used. */
export type ServerRecord = z.infer<typeof server>;
export const SERVER_FORMAT = { folder: 'servers', version: 1, schema: server };

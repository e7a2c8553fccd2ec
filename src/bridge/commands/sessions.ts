// Reading the agent sessions that run outside Octopus: this home's, or a token's own on a service.
import { nameKey } from '../../core/canvas/names.ts';
import { Failure } from '../../core/failure.ts';
import type { SessionRow } from '../../core/sessions/session.ts';
import { MOST_FOUND, MOST_SHOWN, SHOWN_ENTRIES, type Listed, type Sessions } from '../../core/sessions/sessions.ts';
import { MAIN_PART } from '../../core/sessions/wire.ts';
import { oneLine, quoted, withoutControls } from '../../core/text.ts';
import { defineLocalCommand, Exit, type LocalContext } from '../command.ts';
import { columns } from '../output.ts';
import { flag, many, optional, wholeNumber, word } from '../params.ts';

const options = {
  user: optional(word('U'), "Only this user's"),
  local: flag("This home's sessions, even though a URL is configured"),
};
const session = word('SESSION');
const NAMING = "SESSION is its id, or enough of the start of that, or its card's name.";

/** The one that a name means. */
function chosen(rows: readonly SessionRow[], name: string, { running }: LocalContext): SessionRow {
  const cards = (running?.canvas.cards ?? []).filter((card) => card.kind === 'session');
  const named = cards.filter((card) => nameKey(card.name) === nameKey(name) || `#${card.id}` === name);
  const ways = [
    ({ id }: SessionRow) => id === name,
    ({ id, user }: SessionRow) => named.some((card) => card.session === id && card.user === user),
    ({ id }: SessionRow) => id.startsWith(name),
  ];
  const [found, ...others] = ways.map((fits) => rows.filter(fits)).find(({ length }) => length > 0) ?? [];
  if (!found) throw new Failure('failed', `There is no session ${quoted(name)}. "octopus sessions list" lists them.`);
  if (others.length === 0) return found;
  const some = [found, ...others.slice(0, 4)].map(({ id, user }) => `${id} of ${user}`).join(', ');
  throw new Failure('usage', `${quoted(name)} may mean several sessions: ${some}. Give more of the id, or --user.`);
}

function printList(rows: readonly (SessionRow & Partial<Listed>)[]): string {
  if (rows.length === 0) return 'No sessions. "octopus claude hooks install" makes those of Claude Code report here.';
  const isFull = rows[0]!.dir !== undefined;
  const cells = rows.map(({ id, agent, user, machine, state, dir = '', title = '' }) =>
    [id, agent, user, machine, state, dir, title.slice(0, 50)].map(oneLine),
  );
  return columns([['ID', 'AGENT', 'USER', 'MACHINE', 'STATE', ...(isFull ? ['FOLDER', 'PROMPT'] : [])], ...cells]);
}

export function sessionCommands(own: () => Sessions) {
  /** The client runs these commands itself only when a URL is configured. */
  async function open(user: string | undefined, { running, home, call }: LocalContext) {
    if (running) return { sessions: own(), rows: own().listInFull(user) };
    const [{ linkConfig }, { remoteSessions }] = await Promise.all([
      import('../link/config.ts'),
      import('../link/remote-sessions.ts'),
    ]);
    const sessions = remoteSessions(linkConfig(home, call.env ?? {}, call.cwd));
    return { sessions, rows: (await sessions.list()).filter((row) => row.user === (user ?? row.user)) };
  }

  const list = defineLocalCommand({
    name: 'sessions list',
    summary: 'The agent sessions that run, or ran, outside Octopus, the latest first',
    details:
      'With `--json`: `[{id, agent, user, machine, state}]`. When a URL is configured, the `sessions` commands read ' +
      "the token's own sessions from that service, and start no server.",
    callers: 'user',
    options,
    async local({ user }, context) {
      const { rows } = await open(user, context);
      return {
        rows,
        toJSON: () => rows.map(({ id, agent, user, machine, state }) => ({ id, agent, user, machine, state })),
      };
    },
    print: ({ rows }) => printList(rows),
  });

  const show = defineLocalCommand({
    name: 'sessions show',
    summary: "The end of a session's transcript",
    details: `${NAMING} With \`--json\`: \`{id, agent, user, machine, state, dir, title, activeAt, parts, entries}\`.`,
    callers: 'user',
    args: { session },
    options: {
      last: optional(wholeNumber('N'), `How many entries (default ${SHOWN_ENTRIES}, at most ${MOST_SHOWN})`),
      part: optional(word('P'), "A subagent's transcript, by the name that the session lists"),
      raw: flag('All of it, byte for byte as the agent wrote it'),
      ...options,
    },
    async local({ session: name, last = SHOWN_ENTRIES, part = MAIN_PART, raw, user: given }, context) {
      const { sessions, rows } = await open(given, context);
      const { user, id } = chosen(rows, name, context);
      const { call } = context;
      const shown = await sessions.show(user, id, { part, last: raw ? 1 : last });
      if (!shown) throw new Failure('failed', `It has no transcript ${quoted(part)}. Leave out --part to list them.`);
      if (!raw) {
        const { plainTextOf } = await import('../../core/agents/chat/plain-text.ts');
        return { shown, text: plainTextOf(shown.entries), toJSON: () => shown };
      }
      const decoder = new TextDecoder();
      for (let at = 0, bytes; !call.signal.aborted && (bytes = await sessions.bytes(user, id, part, at))?.length;) {
        at += bytes.length;
        await call.out(call.printsToTerminal ? withoutControls(decoder.decode(bytes, { stream: true })) : bytes);
      }
      return new Exit(0);
    },
    print({ shown: { id, agent, user, machine, state, dir, parts }, text }) {
      const others = parts.filter((part) => part !== MAIN_PART);
      return [
        [id, agent, user, `${machine}:${dir}`, state].join(' · '),
        ...(others.length > 0 ? [`Subagents (--part): ${others.join(', ')}`] : []),
        '',
        text || 'Its transcript is empty so far.',
      ].join('\n');
    },
  });

  const search = defineLocalCommand({
    name: 'sessions search',
    summary: 'Find a text in the whole of every stored transcript',
    details:
      `Letter case counts only if the text has a capital. It gives the latest ${MOST_FOUND} matches at most. With ` +
      '`--json`: `[{id, agent, user, machine, state, part, kind, text}]`.',
    callers: 'user',
    args: { words: many(word('TEXT'), { atLeast: 1 }) },
    options,
    async local({ words, user }, context) {
      const { sessions } = await open(user, context);
      const found = await sessions.search(user, words.join(' '), context.call);
      return found.filter((one) => one.user === (user ?? one.user));
    },
    print(found) {
      const rows = found.map(({ id, part, user, kind, text }) => [
        part === MAIN_PART ? id : `${id} ${part}`,
        user,
        kind,
        text,
      ]);
      const more = found.length >= MOST_FOUND ? `\nThese are the latest ${MOST_FOUND}.` : '';
      return columns(rows) + more || 'No match.';
    },
  });

  const remove = defineLocalCommand({
    name: 'sessions delete',
    summary: 'Delete a session, with its stored transcripts and its card',
    details: `${NAMING} The agent's own files are left alone, and a session that is still running sends them again.`,
    callers: 'user',
    args: { session },
    options,
    async local({ session: name, user: given }, context) {
      const { sessions, rows } = await open(given, context);
      const { user, id } = chosen(rows, name, context);
      await sessions.remove(user, id);
      return { id, user };
    },
    print: ({ id }) => `Deleted the session ${id}.`,
  });

  return [list, show, search, remove];
}

// One AGENT.md. People write front matter that is not quite YAML, so each key is read alone, and as text if need be.
import { distance } from 'fastest-levenshtein';
import { DRIVERS } from '../agents/drivers.ts';
import { oneLine, withoutControls } from '../text.ts';
import { loadYaml } from '../yaml.ts';

export interface Definition {
  /** As written. `slugOf` gives the form in which names are compared. */
  readonly name: string;
  readonly description: string;
  readonly type: '' | 'deep_research';
  /** As written; null without the key. */
  readonly tools: readonly string[] | null;
  /** Claude Code's `disallowedTools`. */
  readonly disallowed: readonly string[];
  readonly agent?: string;
  readonly model?: string;
  readonly prompt: string;
  readonly path: string;
}

export const slugOf = (name: string): string =>
  name
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');

const KEYS = ['name', 'description', 'type', 'tools', 'disallowedtools', 'agent', 'model'];
/** Codex takes it as an argument, which Linux limits to 128 KB. */
const LONGEST_PROMPT_BYTES = 90_000;
/** YAML is slow to read. A description with examples takes a few thousand. */
const LONGEST_HEADER = 32_000;

const KEY_START = /^(?=["']?[A-Za-z_][\w-]*["']?[ \t]*:)/m;

const asYaml = (text: string) =>
  loadYaml().parseDocument(text, { schema: 'failsafe', logLevel: 'silent', prettyErrors: false, uniqueKeys: false });

/** A list that went unnoticed, by a stray indent or a typo, would mean every tool. Between quotes it is text. */
function withStrayList(entry: string): string[] {
  const aligned = entry.replace(/^([\w-]+:[ \t]*[^\s|>].*\n)\s+(?=tools:)/i, '$1');
  const isText = aligned === entry || (/^[\w-]+:[ \t]*["']/.test(entry) && asYaml(entry).errors.length === 0);
  return isText ? [entry] : aligned.split(KEY_START);
}

/** By key in lower case, the text from its colon to the next key. */
function entriesOf(header: string): Map<string, string> {
  const entries = new Map<string, string>();
  for (const entry of header.split(KEY_START).flatMap(withStrayList)) {
    const [, written, value = ''] = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s.exec(entry) ?? [];
    const key = written
      ?.toLowerCase()
      .replace(/[-_]/g, '')
      .replace(/^allowed(?=tools$)/, '');
    if (key && distance(key, 'tools') === 1) throw new Error(`it has "${written}". Write "tools"`);
    if (!key || !KEYS.includes(key)) continue;
    if (entries.has(key)) throw new Error(`it has "${written}" twice. Keep one`);
    entries.set(key, value);
  }
  return entries;
}

function valueOf(text: string | undefined): unknown {
  if (text === undefined) return undefined;
  const read = asYaml(`value: ${text}`);
  try {
    return read.errors.length > 0 ? text.trim() : (read.toJS({ maxAliasCount: 0 }) as { value: unknown }).value;
  } catch {
    // YAML takes a word that starts with * for an alias.
    return text.trim();
  }
}

function textOf(text: string | undefined): string {
  const value = valueOf(text);
  return oneLine(typeof value === 'string' ? value : (text ?? ''));
}

/** Commas and spaces part the names, but not inside `Agent(a, b)`, which YAML cuts up in a `[list]`. */
function namesOf(text: string | undefined): string[] | null {
  const value = valueOf(text?.replace(/(?<=\s)#.*/g, ''));
  if (value === undefined) return null;
  const items = Array.isArray(value) ? value : [value];
  if (items.some((item) => typeof item !== 'string')) throw new Error('its tools are not a list of names');
  return (
    oneLine(items.join(', '))
      .match(/[^\s,()[\]"']+(?:\([^()]*\)|[()][^\s,]*)?/g)
      ?.filter((name) => name !== '-') ?? []
  );
}

/** Throws the cause, as the end of a sentence about the file. */
export function parseDefinition(text: string, path: string): Definition {
  const lines = withoutControls(text.replace(/^\uFEFF/, ''))
    .trimStart()
    .split('\n');
  const isFence = (line = '') => line.trimEnd() === '---';
  if (!isFence(lines[0]))
    throw new Error('it has no front matter. Start it with name and description between two --- lines');
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (end < 0) throw new Error('its front matter never ends. Close it with a --- line');
  const header = lines.slice(1, end).join('\n');
  if (header.length > LONGEST_HEADER) throw new Error(`its front matter is over ${LONGEST_HEADER} characters`);
  const entries = entriesOf(header);
  const [name = '', description = '', written = '', agent, model] = [
    'name',
    'description',
    'type',
    'agent',
    'model',
  ].map((key) => textOf(entries.get(key)));
  const type = written.toLowerCase().replace(/[ -]/, '_');
  const prompt = lines
    .slice(end + 1)
    .join('\n')
    .trim();
  const drivers = DRIVERS.map((driver) => driver.name);
  if (!slugOf(name)) throw new Error('it has no name');
  if (!description) throw new Error('it has no description');
  if (type !== '' && type !== 'deep_research')
    throw new Error(`its type is "${written}". Leave it empty, or write deep_research`);
  if (agent && !drivers.includes(agent.toLowerCase()))
    throw new Error(`its agent is "${agent}". Write ${drivers.join(' or ')}`);
  if (Buffer.byteLength(prompt) > LONGEST_PROMPT_BYTES)
    throw new Error(`its prompt is over ${LONGEST_PROMPT_BYTES / 1000} KB`);
  return {
    name,
    description,
    type,
    tools: namesOf(entries.get('tools')),
    disallowed: namesOf(entries.get('disallowedtools')) ?? [],
    agent: agent?.toLowerCase() || undefined,
    model: model && model.toLowerCase() !== 'inherit' ? model : undefined,
    prompt,
    path,
  };
}

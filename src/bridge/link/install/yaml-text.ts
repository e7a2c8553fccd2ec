// Adds and removes items of the list that a YAML file is, and leaves every other byte as it is.
import type { ParsedNode, YAMLSeq } from 'yaml';
import { loadYaml } from '../../../core/yaml.ts';
import type { Draft } from './drafts.ts';

export class YamlList {
  constructor(private readonly draft: Draft) {}

  get items(): unknown[] {
    return this.#list()?.items.map((item) => item.toJSON() as unknown) ?? [];
  }

  /** On one line, as JSON. */
  add(item: unknown): void {
    const { text, eol } = this.draft;
    const [list, json] = [this.#list(), JSON.stringify(item)];
    if (list?.flow) {
      // First, where no comment or comma of the user's is in the way.
      const at = list.range[0] + 1;
      this.draft.splice(at, at, list.items.length > 0 ? `${json},` : json);
    } else if (text.trim()) {
      const indent = list ? /[ ]*$/.exec(text.slice(0, list.range[0]))![0] : '';
      const at = text.replace(/(\r?\n\.\.\.\s*|\r?\n)$/, '').length;
      this.draft.splice(at, at, `${eol}${indent}- ${json}`);
    } else this.draft.text = `- ${json}${eol}`;
    this.#list();
  }

  remove(index: number): void {
    const { text } = this.draft;
    const list = this.#list()!;
    const [start, valueEnd] = list.items[index]!.range;
    const end = text.slice(0, valueEnd).trimEnd().length;
    if (list.flow) this.draft.splice(start, end + (/^\s*,/.exec(text.slice(end))?.[0].length ?? 0), '');
    else {
      const from = text.slice(0, start).replace(/(\r?\n)? *-\s+$/, '').length;
      this.draft.splice(from, from > 0 ? end : end + /^(\r?\n)?/.exec(text.slice(end))![0].length, '');
    }
    // Comments that were added meanwhile would be left as a file that is no list.
    if (!this.#list() && this.draft.text.trim() && this.draft.wasBlank) this.draft.text += `${this.draft.eol}[]`;
  }

  #list(): YAMLSeq.Parsed<ParsedNode> | undefined {
    const { parseDocument, isSeq, isScalar } = loadYaml();
    const { contents, errors } = parseDocument(this.draft.text);
    const [first] = errors;
    // The parser would take such a file for one long line.
    if (/\r(?!\n)/.test(this.draft.text)) throw this.draft.refusal('its lines end in CR. Save it with LF or CRLF');
    if (first) throw this.draft.refusal(`line ${first.linePos?.[0].line ?? 1} is not valid YAML (${first.code})`);
    if (!contents || (isScalar(contents) && contents.source === '')) return undefined;
    if (!isSeq(contents)) throw this.draft.refusal('it is not a YAML list');
    return contents;
  }
}

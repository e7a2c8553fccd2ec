// A page may copy a password to its text, its address, its log or its storage. What the user has typed into a password
// field is therefore masked in all that agents are given. It is held in memory only: here, and by the server, since
// a page's storage outlasts this process.
import { base64Forms } from '../../../core/base64-forms.ts';
import { literally } from '../../../core/text.ts';

const MASK = '••••••';
/** Masking anything shorter would garble every page. */
const SHORTEST = 4;
const MOST_KEPT = 50;

function formsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  const inHtml = secret.replaceAll('&', '&amp;');
  return [
    ...[secret, inForm, inForm.replaceAll('+', '%20'), encodeURIComponent(secret), encodeURI(secret)],
    ...[JSON.stringify(secret).slice(1, -1), inHtml.replaceAll('<', '&lt;'), inHtml.replaceAll('"', '&quot;')],
    Buffer.from(secret).toString('base64').replace(/=+$/, ''),
    ...base64Forms(secret),
  ];
}

export class Secrets {
  /** By field, what is being typed. */
  readonly #typed = new Map<string, string>();
  #kept: string[] = [];
  #pattern: RegExp | undefined;

  constructor(private readonly onTyped: (all: readonly string[]) => void) {}

  /** Takes up those of an earlier process. */
  recall(earlier: readonly string[]): void {
    if (this.#pattern) return;
    this.#kept = [...earlier];
    this.#compile();
  }

  note(field: string, value: string): void {
    if (value.length < SHORTEST || this.#typed.get(field) === value) return;
    this.#typed.set(field, value);
    this.#compile();
    this.onTyped(this.#all);
  }

  /** The form may be sent now, and the field used again. */
  keep(): void {
    this.#kept = this.#all.slice(-MOST_KEPT);
    this.#typed.clear();
  }

  /** Of a field's role and reference nothing is the page's, and a password may well be "password". */
  mask<T>(value: T): T {
    if (!this.#pattern) return value;
    if (typeof value === 'string') return value.replace(this.#pattern, MASK) as T;
    if (Array.isArray(value)) return value.map((one: unknown) => this.mask(one)) as T;
    if (typeof value !== 'object' || !value || Buffer.isBuffer(value)) return value;
    const entries = Object.entries<unknown>(value as Record<string, unknown>).map(([key, one]) => [
      key,
      /^(role|ref|file)$/.test(key) ? one : this.mask(one),
    ]);
    return Object.fromEntries(entries) as T;
  }

  get #all(): string[] {
    return [...new Set([...this.#kept, ...this.#typed.values()])];
  }

  #compile(): void {
    const forms = this.#all.flatMap(formsOf).sort((a, b) => b.length - a.length);
    this.#pattern = forms.length > 0 ? new RegExp(forms.map(literally).join('|'), 'g') : undefined;
  }
}

import type { Dialect } from './detect.ts';

/** One word, always in quotes, so that no alias applies. `'\''` also reads right under zsh's RC_QUOTES. */
export function quote(dialect: Dialect, text: string): string {
  if (dialect === 'fish') return `'${text.replace(/['\\]/g, '\\$&')}'`;
  return text
    .split("'")
    .map((part) => part && `'${part}'`)
    .join("\\'")
    .replace(/^$/, "''");
}

/** A statement that puts a folder first on the PATH, unless it is there already. */
export function keepOnPath(dialect: Dialect, folder: string): string {
  const word = quote(dialect, folder);
  return dialect === 'fish'
    ? `contains -- ${word} $PATH; or set -gx PATH ${word} $PATH`
    : `case ":\${PATH-}:" in *:${word}:*) ;; *) PATH=${word}\${PATH:+:$PATH}; \\export PATH ;; esac`;
}

/** The shell's folder as one word. A control character in its name could end a mark, so that gives an empty word. */
export const safeDir = (dialect: Dialect): string =>
  dialect === 'fish' ? `(string replace -r '(?s).*[[:cntrl:]].*' '' -- $PWD)` : '"${PWD%%*[[:cntrl:]]*}"';

// The files on this machine that a gcloud command line may touch. gcloud's table does not say which arguments are files,
// so beyond those that are known to be, whatever could lead out of the folder is taken for one.
import { dirname } from 'node:path';
import type { CommandLine } from './command-line.ts';

export interface FileUse {
  /** As typed. */
  readonly path: string;
  /** `maybe` is any other word: it counts if such a file is there, or it leads somewhere else. */
  readonly use: 'read' | 'write' | 'remove' | 'maybe';
  /** What is written there, if it is a folder, is named by the cloud and not by the command line. */
  readonly isOpenEnded?: boolean;
  /** The names that a copy gets, if it is a folder. */
  readonly names?: readonly string[];
}

/** A cloud location, such as gs://bucket. With `..` in it, a flag that takes a file would still find one. */
const isUrl = (text: string) => /^(?!file:)[a-z][a-z\d+]*:\/\//i.test(text) && !/(^|\/)\.\.(\/|$)/.test(text);

const FILE_FLAG = /-(files?|filename|dirs?)$|^--(.*-)?local-(path|source|package-path|data)$/;
/** Named like files, but of the cloud's. */
const CLOUD_FILE_FLAG = /gcs|git-|dockerfile-dir|container-working|connect-|^--(ignored|included)-files$|^--job-dir$/;
const OUTPUT_FLAG =
  /^--(destination|output|out|manifest-path|(log|attestation|transaction)-file|local-filename)$|-out(put)?-/;
/** What they hold is never opened here, though it often looks like a path. */
const TEXT_FLAG = new RegExp(
  '^--(format|filter|flatten|sort-by|project|description|display-name|labels|command|args|schedule|message|substitutions|' +
    'uri|url|relative-url|request-path|path-rules|(set|update)-(env-vars|secrets|labels)|add-volume-mount|\\w+-probe)$',
);

export const isFileFlag = (name: string): boolean => FILE_FLAG.test(name) && !CLOUD_FILE_FLAG.test(name);

/** These send the present folder, unless one of the flags or a word says what else. */
const FROM_HERE: readonly (readonly [RegExp, RegExp])[] = [
  [/^builds submit$/, /^(--no-source$|[^-])/],
  [/^app deploy$/, /^[^-]/],
  [/^(functions deploy|deploy releases create)$/, /^--source$/],
  [/^run (\S+ )?deploy$/, /^--(image|source)$/],
  [
    /^run compose|^source repos clone$|^dns record-sets transaction|^app (gen-config|migrate|repair)|^orchestration/,
    /$./,
  ],
];
/** The words of these are files, or cloud locations. */
const READS_WORDS = /^(builds submit|app deploy|endpoints services deploy|storage hash|dataproc .*submit .*)$|replace$/;
const WRITES_WORDS = /(keys|hmac) create$|^iam .*sign-(blob|jwt)$|^source repos clone$/;

/** The paths that a list, a dictionary or a piece of JSON could hold. gcloud lets `^;^` choose another separator. */
function piecesOf(value: string): string[] {
  const [, separator, list = value] = /^\^(.+?)\^(.*)$/s.exec(value) ?? [];
  const items = list.split(separator ?? ',');
  const values = items.map((item) => item.slice(item.indexOf('=') + 1));
  const tokens = [...items, ...values].flatMap((item) =>
    isUrl(item) ? [] : item.split(/[\s,=;@"'{}[\]|]+|:(?!\/\/)/),
  );
  return [...new Set([value, ...items, ...values, ...tokens])];
}

function copyUses({ words, flags, path }: CommandLine): FileUse[] {
  const sources = words.slice(0, -1);
  const isOpenEnded =
    path[1] === 'rsync' ||
    flags.some(({ name }) => /^(-r|-R|--recursive)$/.test(name)) ||
    sources.some((source) => /[*?[]/.test(source));
  const names = sources.map((source) => source.slice(source.lastIndexOf('/') + 1));
  return [
    ...sources.map((source): FileUse => ({ path: source, use: path[1] === 'mv' ? 'remove' : 'read' })),
    ...words.slice(-1).map((target): FileUse => ({ path: target, use: 'write', isOpenEnded, names })),
  ];
}

function flagUse(name: string, command: string): FileUse['use'] {
  const isKmsOutput =
    /^kms /.test(command) &&
    (/decrypt$/.test(command)
      ? name === '--plaintext-file'
      : /encrypt$|sign$/.test(command) && /cipher|signature/.test(name));
  if (isKmsOutput || (OUTPUT_FLAG.test(name) && (isFileFlag(name) || /^--(destination|manifest-path)$/.test(name))))
    return name === '--destination' && !/export|download/.test(command) ? 'maybe' : 'write';
  return isFileFlag(name) || (name === '--source' && /deploy|import/.test(command)) ? 'read' : 'maybe';
}

/** `-` is among them, where it stands for standard input or output. */
export function fileUses(line: CommandLine): FileUse[] {
  const command = line.path.join(' ');
  const loosely = (value: string) => piecesOf(value).map((path): FileUse => ({ path, use: 'maybe' }));
  const wordUse = READS_WORDS.test(command) ? 'read' : WRITES_WORDS.test(command) ? 'write' : undefined;
  const given = [...line.flags.map(({ name }) => name), ...line.words];
  const isFromHere = FROM_HERE.some(([which, unless]) => which.test(command) && !given.some((one) => unless.test(one)));
  const uses: FileUse[] = [
    ...(isFromHere ? [{ path: '.', use: 'read' } as const] : []),
    // It sends the whole folder that its YAML file is in.
    ...(command === 'app deploy' ? line.words : [])
      .filter((word) => /\.ya?ml$/.test(word))
      .map((word): FileUse => ({ path: dirname(word), use: 'read' })),
    ...(/^storage (cp|mv|rsync)$/.test(command)
      ? copyUses(line)
      : line.words.flatMap((word): FileUse[] => (wordUse ? [{ path: word, use: wordUse }] : []))),
    ...(line.found === 'command' && /^(help|logging (read|write))$/.test(command) ? [] : line.words.flatMap(loosely)),
    ...line.flags.flatMap(({ name, value }): FileUse[] => {
      if (value === undefined || TEXT_FLAG.test(name)) return [];
      const use = flagUse(name, command);
      const path = /from-files?$/.test(name) ? value.slice(value.indexOf('=') + 1).split(',')[0]! : value;
      return [{ path, use }, ...loosely(value)];
    }),
  ];
  return uses
    .filter(({ path }) => path !== '' && !isUrl(path))
    .map((one) => ({ ...one, path: one.path.replace(/^file:\/\//i, '') }));
}

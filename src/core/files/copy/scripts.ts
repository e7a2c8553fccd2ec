// The sh that runs at the ends of a copy. A folder travels as a tar stream, and a file as its bytes. Either is unpacked
// in a new private folder beside the destination, the stage, and is renamed into place only once all of it has come.
import path from 'node:path';
import { shellWord as word } from '../../text.ts';
import { DOT_FOLDERS } from '../folder-rule.ts';
import type { Plan } from './plan.ts';

/** The exit codes by which `placing` says why it would not. With the first two it prints the path. */
export const REFUSED = { kind: 70, file: 71, dot: 72 };

const PRELUDE = 'export LC_ALL=C COPYFILE_DISABLE=1; unset TAR_OPTIONS';

/** Sets `flags` to the first of these that this tar knows. BusyBox's knows none. */
const tarFlags = (...choices: string[]) =>
  `for flags in ${choices.map((one) => `'${one} -b 128'`).join(' ')} ''; do
    tar $flags -cf /dev/null /dev/null 2>/dev/null && break
  done`;

export const stagedPath = ({ to }: Plan, stage: string): string => path.join(stage, path.basename(to.path));

export const removal = (stage: string): string =>
  `rm -rf ${word(stage)} 2>/dev/null || { chmod -R u+rwx ${word(stage)}; rm -rf ${word(stage)}; }`;

export function sending({ from, to, source }: Plan): string {
  if (source.kind === 'file') return `${PRELUDE}; exec cat <${word(from.path)}`;
  // Every tar reads GNU's format, which has two names. pax has finer times.
  const formats = from.machine === to.machine ? ['pax'] : ['gnu', 'gnutar'];
  // A log that grows meanwhile is no reason to fail.
  return `${PRELUDE}; ${tarFlags(...formats.map((format) => `--format=${format}`))}
    cd ${word(from.path)} || exit
    { said=$(tar $flags -cf - . 2>&1 >&3); code=$?; } 3>&1
    [ $code = 0 ] && exit
    printf '%s\\n' "$said" | grep -v -e 'changed as we read it$' -e 'socket ignored$' >&2 || [ $code != 1 ] || exit 0
    exit $code`;
}

/** GNU's, BSD's and BusyBox's tar all keep `..`, absolute names and links from leading out of an empty folder. */
export function receiving(plan: Plan, stage: string): string {
  const staged = word(stagedPath(plan, stage));
  const { kind, size } = plan.source;
  const unpack =
    kind === 'file'
      ? `cat >${staged} || exit
         [ $(wc -c <${staged}) -ge ${size} ] || { echo 'the file ended early' >&2; exit 1; }`
      : `${tarFlags('--delay-directory-restore', '')}
         mkdir ${staged} && cd ${staged} && tar $flags -xopf - && cat >/dev/null || exit`;
  return `${PRELUDE}; mkdir -p ${word(path.dirname(stage))} && mkdir -m 700 ${word(stage)} || exit
    trap ${word(`cd /; ${removal(stage)}`)} EXIT; trap 'exit 1' HUP INT PIPE TERM
    ${unpack}
    trap - EXIT`;
}

/** A pipeline that fails if either side does. */
export const piped = (first: string, second: string): string =>
  `[ -z "$({ { (\n${first}\n) 4>&- || echo failed >&4; } | (\n${second}\n) 4>&- || echo failed; } 4>&1)" ]`;

/** Both walk only the folders that are there already, and follow no link. */
const CHECK_AND_MOVE = `
  is_there() { [ -e "$1" ] || [ -L "$1" ]; }
  is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
  refuse() { printf %s "$1"; exit "$2"; }
  check() (
    for new in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      old=$2/\${new##*/}
      is_there "$old" && is_there "$new" || continue
      if is_folder "$new" && is_folder "$old"; then check "$new" "$old" || exit
      elif is_folder "$new" || is_folder "$old"; then refuse "$old" ${REFUSED.kind}
      elif [ -z "$may_replace" ]; then refuse "$old" ${REFUSED.file}
      fi
    done
  )
  move() (
    for new in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      old=$2/\${new##*/}
      if ! is_folder "$new"; then continue
      elif is_folder "$old"; then chmod u+rwx "$new" && move "$new" "$old" && rmdir "$new" || exit
      elif [ ! -w "$new" ]; then chmod u+w "$new" && mv "$new" "$2/" && chmod u-w "$old" || exit
      fi
    done
    find "$1/." ! -name . -prune -exec sh -c 'exec mv -f "$@" "$0"' "$2/" {} +
  )`;

/** What came is checked again, since it may not be what was listed and allowed. */
export function placing(plan: Plan, stage: string): string {
  const staged = word(stagedPath(plan, stage));
  const parent = word(path.dirname(plan.to.path).replace(/\/$/, ''));
  const dots = [...DOT_FOLDERS].map((name) => `-iname ${name}`).join(' -o ');
  const vetting = `
    find ${staged} ! -type f ! -type d ! -type l -exec rm -f {} + || exit
    find ${staged} -type f \\( -perm -4000 -o -perm -2000 \\) -exec chmod ug-s {} + || exit
    ${plan.dotPath ? '' : `dots=$(find ${staged}/. \\( ${dots} \\) -prune) || exit; [ -z "$dots" ] || exit ${REFUSED.dot}`}`;
  return `${PRELUDE}; trap ${word(removal(stage))} EXIT; may_replace=${plan.mayReplace ? 1 : ''}
    ${plan.source.kind === 'folder' ? vetting : ''}
    ${CHECK_AND_MOVE}
    check ${word(stage)} ${parent} && move ${word(stage)} ${parent}`;
}

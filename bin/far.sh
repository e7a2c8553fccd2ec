#!/bin/sh
# What Octopus needs done on a server, in POSIX sh. It is installed there beside octo: see src/core/machines/ssh.

nap() { sleep 0.05 2>/dev/null || sleep 1; }

# await FILE: for two seconds or so.
await() {
  tries=0
  until [ -e "$1" ] || [ $((tries += 1)) -gt 40 ]; do nap; done
}

pid() { await "$1" && { [ -s "$1" ] || nap; } && cat "$1"; }

# A line for each living process: its id, parent, group, session, and its terminal's foreground group.
table() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat 2>/dev/null | awk '{ pid = $1; sub(/.*\) /, ""); if ($1 != "Z") print pid, $2, $3, $4, $6 }'
  else
    ps -A -o stat= -o pid= -o ppid= -o pgid= -o tpgid= | awk '$1 !~ /^Z/ { print $2, $3, $4, 0, $5 }'
  fi
}

# For each process that it reads, "id parent" and its arguments, each ended by NUL, and then \001.
describe() {
  while read -r pid parent; do
    printf '%s %s\0' "$pid" "$parent"
    if [ -r /proc/self/stat ]; then cat "/proc/$pid/cmdline"; else ps -o args= -p "$pid" | tr ' \n' '\0\0'; fi
    printf '\001'
  done 2>/dev/null
}

# foreground PID
foreground() {
  table | sort -n | awk -v pid="$1" '
    { row[NR] = $1 " " $2; group[NR] = $3 } $1 == pid { wanted = $5 }
    END { for (n = 1; n <= NR; n++) if (group[n] == wanted) print row[n] }' | describe
}

# family LEADER [KNOWN...]: its session and group, those known from before, and all their descendants.
family() {
  table | awk -v leader="$1" -v known=" $* " '
    { parent[$1] = $2 } $3 == leader || $4 == leader || index(known, " " $1 " ") { member[$1] = 1 }
    END {
      do { more = 0; for (pid in parent) if (!(pid in member) && parent[pid] in member) more = member[pid] = 1 } while (more)
      for (pid in member) print pid
    }'
}

# marked -e NAME=VALUE...: Linux only.
marked() {
  pids=$(grep -lzxF "$@" /proc/[0-9]*/environ 2>/dev/null | tr -c '0-9' ' ')
  table | awk -v pids=" $pids " 'index(pids, " " $1 " ") { print $1, $2 }' | describe
}

folder() { [ ! -d "/proc/$1/cwd" ] || { cd -P "/proc/$1/cwd" && pwd -P; }; }

# hold FOLDER TOKEN: a pane's first process. tmux would drop the last output of a pane that ends, so this one stays.
hold() {
  trap : INT QUIT
  unset TMUX TMUX_PANE TERM_PROGRAM TERM_PROGRAM_VERSION
  exec 3>&2 2>/dev/null
  (exec /bin/sh "$1/launch" 2>&3 3>&-)
  code=$?
  trap '' INT QUIT TTOU
  echo "$code" >"$1/exit"
  printf '\033]7771;%s;%s\007' "$2" "$code"
  exec sleep 2147483647
}

# attend BEAT SECONDS COMMAND...: runs tmux's client for as long as Octopus keeps making the file BEAT.
# Behind a link that has gone silent the client would stop reading, and tmux would hold every program up for it.
attend() {
  beat=$1 seconds=$2 && shift 2
  { while sleep "$seconds" && rm "$beat"; do :; done; kill -s KILL 0; } </dev/null >/dev/null 2>&1 &
  "$@"
  kill -s KILL 0
}

# relieve FILE PID NAME: PID takes over from the shell of an earlier link, which sshd keeps for hours after a silence.
# That one is known by NAME among its arguments, since its number may by now be someone else's.
relieve() {
  earlier=$(cat "$1" 2>/dev/null)
  [ "$earlier" = "$2" ] || case $(echo "$earlier" | describe | tr '\0' ' ') in *" $3 "*) kill -s KILL "$earlier" ;; esac
  echo "$2" >"$1"
}

# modes FOLDER FILE...: the last word on each mode that tmux does not tell of.
modes() {
  folder=$1 && shift
  { cat "$folder/modes" "$@" 2>/dev/null || :; } |
    LC_ALL=C grep -aoE "$(printf '\033')"'\[(\?(2004|1004)[hl]|[<>=][0-9;]*u|>4[0-9;]*m|[0-9] q)' |
    awk '{ last[/[hl]$/ ? substr($0, 4, 4) : substr($0, length($0))] = $0 } END { for (mode in last) print last[mode] }'
}

# retire FOLDER FILE...
retire() {
  modes "$@" >"$1/modes.$$" && mv "$1/modes.$$" "$1/modes"
  shift && rm -f "$@"
}

# spool FOLDER ROUND: keeps the last few megabytes of a pane's output, in files named by round and starting offset.
spool() {
  umask 077
  start=0 size=0 older=
  while file=$1/out.$2.$start && dd bs=65536 count=256 >>"$file"; do
    grown=$(($(wc -c <"$file")))
    [ "$grown" -gt "$size" ] || { : >"$1/whole.$2" && break; }
    size=$grown
    [ "$size" -ge 4194304 ] || continue
    [ -z "$older" ] || retire "$1" "$older"
    older=$file start=$((start + size)) size=0
  done 2>/dev/null
}

# spooled FOLDER ROUND: the size and name of each file, once that round has been written out.
spooled() {
  cd "$1" || return
  await "whole.$2"
  wc -c out.* whole.* 2>/dev/null || :
}

"$@"

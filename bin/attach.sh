# shellcheck shell=sh disable=SC2034,SC2154,SC2015
# Sourced by bin/octopus. Hands this terminal to the server and waits, so that no Node process stays behind.
# The protocol is in src/tui/link/handed.ts.

octo_try_relay=75 octo_no_server=76 octo_follow=77

# Starting it from here saves starting Node twice. The Node client does it where there is no setsid, as on macOS,
# and has the words for whatever goes wrong.
octo_start_server() {
  octo_home=${octo_sock%/run/*}
  (
    [ -d "$octo_home" ] || mkdir -p "$octo_home"
    setsid node "$octo_bin/../dist/load-server.cjs" --early 2>>"$octo_home/server.log" &
  ) </dev/null 2>/dev/null | { read -r octo_word && [ "$octo_word" = ready ]; } && return
  (octo_node start) >/dev/null || exit
}

octo_silence() { return $octo_no_server; }

# Descriptor 4 goes up to the server, and 6 comes down. 5 keeps 6 from ending before the server has opened it.
octo_offer() {
  octo_fifo=${octo_sock%/*}/client-$$
  mkfifo "$octo_fifo.up" "$octo_fifo.down" 2>/dev/null || return $octo_try_relay
  # shellcheck disable=SC2094
  exec 4<>"$octo_fifo.up" 5<>"$octo_fifo.down" 6<"$octo_fifo.down"
  octo_route=call octo_mode=to octo_unanswered=octo_silence
  { octo_fields v "$@" && OCTO_TERMINAL="$$ $(tty)" env -0; } | octo_post -m 20 | octo_frames "$@"
  octo_code=$?
  exec 5>&-
  IFS= read -r octo_restore <&6 && return 0
  exec 4>&- 6<&-
  rm -f "$octo_fifo.up" "$octo_fifo.down"
  return $octo_code
}

# The old server ends once the new one is up. Starting afresh picks up the launcher of an upgraded package.
octo_follow_restart() {
  trap - WINCH TERM HUP INT QUIT
  echo 'Octopus is restarting...'
  read -r _ <&6
  exec env OCTO_PLACE="$octo_message" sh "$octo_self" attach 4>&- 6<&-
}

octo_wait() {
  octo_settings=$(stty -g)
  trap 'octo_woken=1; stty size >&4 2>/dev/null' WINCH
  trap 'octo_woken=1; echo q >&4' TERM HUP INT QUIT
  stty raw -echo -iexten
  stty size >&4
  # Every shell runs its traps during `wait`; not every one does during `read`.
  (trap '' TERM HUP INT QUIT && read -r _ <&6) 4>&- &
  octo_woken=1
  while [ -n "$octo_woken" ]; do
    octo_woken=
    wait
  done
  trap '' WINCH
  read -r octo_code octo_message <&6 ||
    octo_code=1 octo_message='The server has gone. "octopus" starts it again, with your cards.'
  { printf %s "$octo_restore" && stty "$octo_settings"; } 2>/dev/null
  [ "$octo_code" != $octo_follow ] || octo_follow_restart
  printf '%s\n' "$octo_message" 2>/dev/null
  exit "$octo_code"
}

octo_attach() {
  [ -t 0 ] && [ -t 1 ] && command -v curl >/dev/null || octo_node "$@"
  octo_restore='' octo_code=$octo_no_server
  [ -S "$octo_sock" ] && { octo_offer "$@"; octo_code=$?; }
  [ "$octo_code" = $octo_no_server ] && { octo_start_server; octo_offer "$@"; octo_code=$?; }
  [ -z "$octo_restore" ] || octo_wait
  case $octo_code in "$octo_try_relay" | "$octo_no_server") octo_node "$@" ;; esac
  exit "$octo_code"
}

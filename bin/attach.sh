# shellcheck shell=sh disable=SC2034,SC2154,SC2015
# Sourced by bin/octopus. Hands this terminal to the server and waits, so that no Node process stays behind.
# The protocol is in src/tui/link/handed.ts.

octo_try_relay=75 octo_no_server=76 octo_follow=77

octo_silence() { return $octo_no_server; }

octo_attach_call() { octo_fields v "$@" && OCTO_TERMINAL="$$ $(tty)" env -0; }

octo_to_running() {
  octo_heard='' octo_body=octo_attach_call
  octo_by_fifo "$@"
  octo_code=$?
  [ -z "$octo_heard" ] || return $octo_code
  octo_attach_call "$@" | octo_post -m 20 | octo_frames "$@"
}

# A server that is started from here takes the call on its input, which saves starting Node twice, and curl.
octo_to_new() {
  octo_attach_call "$@" | (
    setsid node "$octo_bin/../dist/load-server.cjs" --call <&7 7<&- 2>>"${octo_sock%/run/*}/server.log" &
  ) 7<&0 4>&- 5>&- 6<&- 2>/dev/null | octo_frames "$@"
}

# Descriptor 4 goes up to the server, and 6 comes down. 5 keeps 6 from ending before the server has opened it.
octo_offer() {
  octo_own=${octo_sock%/*}/client-$$
  mkfifo "$octo_own.up" "$octo_own.down" 2>/dev/null || return $octo_try_relay
  # shellcheck disable=SC2094
  exec 4<>"$octo_own.up" 5<>"$octo_own.down" 6<"$octo_own.down"
  octo_route=call octo_mode=to octo_unanswered=octo_silence
  "$@"
  octo_code=$?
  exec 5>&-
  IFS= read -r octo_restore <&6 && return 0
  exec 4>&- 6<&-
  rm -f "$octo_own.up" "$octo_own.down"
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
  [ -S "$octo_sock" ] && { octo_offer octo_to_running "$@"; octo_code=$?; }
  if [ "$octo_code" = $octo_no_server ]; then
    # shellcheck disable=SC2174
    [ -d "${octo_sock%/*}" ] || mkdir -p -m 700 "${octo_sock%/*}" 2>/dev/null
    octo_offer octo_to_new "$@"
    octo_code=$?
  fi
  # The Node client starts it where there is no setsid, as on macOS, and has the words for whatever goes wrong.
  if [ "$octo_code" = $octo_no_server ]; then
    (octo_node start) >/dev/null || exit
    octo_offer octo_to_running "$@"
    octo_code=$?
  fi
  [ -z "$octo_restore" ] || octo_wait
  case $octo_code in "$octo_try_relay" | "$octo_no_server") octo_node "$@" ;; esac
  exit "$octo_code"
}

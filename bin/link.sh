# shellcheck shell=sh disable=SC2153,SC2154
# Link's hook and MCP relay, for agents that run outside Octopus. bin/octopus sources this file.
# Node's start alone would take most of a hook's time, so the hook only leaves its event in the spool that
# src/bridge/link/spool.ts describes, and sees to it that a tail is running.

octo_event_bytes=262144 octo_most_events=1000

# An editor may start the agent with no Node on its PATH.
octo_link_node() {
  [ -x "${OCTOPUS_NODE-}" ] || OCTOPUS_NODE=node
  unset NODE_OPTIONS
  exec ${octo_detach-} "$OCTOPUS_NODE" --max-semi-space-size=1 "$octo_bin/../dist/link.cjs" "$@"
}

# By its command line, since a process id alone may be a zombie's, or have been given to another program.
octo_has_tail() {
  read -r octo_tail <"$octo_spool/tail" && [ -n "$octo_tail" ] || return
  if [ -d /proc/self ]; then
    grep -qF -e "$octo_spool" "/proc/$octo_tail/cmdline"
  else
    case $(ps -ww -o args= -p "$octo_tail") in *"link.cjs tail "*"/${octo_spool##*/}") ;; *) return 1 ;; esac
  fi
}

# A card's variables are not enough: an editor or a daemon that was started from one keeps them, but leaves the server's
# tree of processes, and no card sees what it runs. A card on another machine has no such tree, and no OCTO_PID.
octo_in_card() {
  [ -n "${OCTO_SOCK-}" ] || return
  [ -n "${OCTO_PID-}" ] || return 0
  octo_up=$PPID
  until [ "$octo_up" = "$OCTO_PID" ]; do
    [ "${octo_up:-0}" -gt 1 ] || return
    if [ -d /proc/self ]; then
      read -r octo_up <"/proc/$octo_up/stat" || return
      octo_up=${octo_up##*) ? }
      octo_up=${octo_up%% *}
    else
      octo_up=$(($(ps -o ppid= -p "$octo_up") + 0))
    fi
  done
}

octo_link_hook() {
  umask 077
  octo_agent_pid=$PPID octo_place=$OCTOPUS_HOME/link/spool/$1-$2
  [ -d "$octo_place" ] || return
  [ "$1" != claude ] || octo_agent_pid=${CLAUDE_PID:-$PPID}
  export LC_ALL=C
  if [ -n "${OCTOPUS_URL-}${OCTOPUS_TOKEN-}" ]; then
    octo_sum=$(printf '%s\n' "${OCTOPUS_URL-}" "${OCTOPUS_TOKEN-}" | cksum)
    octo_place=$octo_place-${octo_sum%%[!0-9]*}
  fi
  [ -d "$octo_place" ] || mkdir "$octo_place"
  octo_draft=$octo_place/.draft-$$
  head -c $octo_event_bytes >"$octo_draft" || { rm -f "$octo_draft" && return; }

  octo_found=$(grep -aoE -e '"session_id" *: *"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}"' \
    -e '"(hook_event_name" *: *"SessionStart|tool_name" *: *"mcp__octo__)' "$octo_draft")
  case $octo_found in *'"session_id"'*) ;; *) rm -f "$octo_draft" && return ;; esac
  octo_id=${octo_found#*'"session_id"'*'"'}
  octo_spool=$octo_place/${octo_id%%'"'*}
  [ -d "$octo_spool" ] || mkdir "$octo_spool"

  # It comes after the last event that still waits.
  set -- "$octo_spool"/*.event
  eval "octo_last=\${$#}"
  octo_last=${octo_last##*/}
  case $octo_last in [1-9]*) octo_last=${octo_last%%-*} ;; *) octo_last=100000000 ;; esac
  [ $# -lt $octo_most_events ] || rm -f "$1"
  mv "$octo_draft" "$octo_spool/$((octo_last + 1))-$$-$octo_agent_pid.event"
  # The MCP relay knows only which program started it, and that may have moved on to another session.
  case $octo_found in *'"SessionStart'* | *'"mcp__octo__'*)
    printf %s "$octo_spool" >"$OCTOPUS_HOME/link/spool/.agent-$octo_agent_pid"
    ;;
  esac

  ! octo_has_tail || return
  # It must outlive the agent, the agent's terminal, and the end of the hook's process group.
  if command -v setsid; then octo_detach=setsid; else set -m; fi
  (trap '' HUP && octo_link_node tail "$octo_spool") </dev/null &
  echo $! >"$octo_spool/tail"
}

case ${1-} in
  hook)
    # A card reports its own agent. What a hook prints would be read as an order, and its failure shown to the user.
    exec >/dev/null 2>&1
    octo_in_card || octo_link_hook "${2-}" "${3-}"
    # The agent may still be writing.
    cat
    ;;
  mcp)
    ! octo_in_card || exec "$octo_bin/octo" mcp
    octo_link_node "$@"
    ;;
esac
exit 0

#!/bin/sh
# Takes one task after another, and does it with the function that its argument names.

markdown() { find . -name node_modules -prune -o -name '*.md' -type f "$@"; }
count() { markdown -print | awk 'END { print NR }'; }
todos() { markdown -exec grep -h TODO {} + | awk 'END { print NR }'; }
sum_up() { grep '^Stock: ' | octo note write Stock >/dev/null && octo note read Stock; }

while task=$(octo inbox --wait); do
  if result=$(printf '%s\n' "$task" | "$1"); then
    octo done -- "$result"
  else
    octo done --failed -- "$1 failed. $result"
  fi
done

// The demo's scratch repository and its two script agents.

export const PROJECT_FILES: Record<string, string> = {
  'total.mjs': `export const total = (prices) => prices.reduce((sum, price) => sum + price);\n`,
  'test.mjs': `import { total } from './total.mjs';

function check(name, cart, expected) {
  try {
    if (total(cart) !== expected) throw new Error('wrong total');
    console.log('\\x1b[32mok\\x1b[0m   ' + name);
  } catch (error) {
    console.log('\\x1b[31mFAIL\\x1b[0m ' + name + ': ' + error.name);
    process.exitCode = 1;
  }
}

check('two items', [2, 3], 5);
check('empty cart', [], 0);
`,
};

/** They report their state with the same escape sequence as Claude Code and Codex. */
const AGENT_PRELUDE = `state() { printf '\\033]7501;state=%s\\033\\\\' "$1"; }
say() { printf '\\033[38;5;209m●\\033[0m %s\\n' "$1"; sleep "$DEMO_PAUSE"; }
call() { printf '\\033[2m$ octo %s\\033[0m\\n' "$*"; octo "$@"; }
take() {
  state idle
  message=$(octo inbox --wait) || exit
  request=$(echo "$message" | sed -n '1s/.* \\([0-9]*\\))$/\\1/p')
  state working
  printf '\\033[1m%s\\033[0m\\n' "$(echo "$message" | sed '$d')"
}
forever=86400
printf '\\033[2mA script, not a model.\\033[0m\\n'
`;

export const AGENT_SCRIPTS = {
  Lead: `${AGENT_PRELUDE}
while take; do
  say 'I will note the plan and ask Dev.'
  octo note write Plan '# Empty carts' >/dev/null
  octo note append Plan '- Lead: fix total(), then commit' >/dev/null
  printf '\\033[2m$ octo ask Dev ...\\033[0m\\n'
  say "Dev says: $(octo ask Dev 'Make the tests pass.' --timeout $forever)"
  say 'A commit needs your approval.'
  printf '\\033[2m$ octo run Release ...\\033[0m\\n'
  if octo run Release 'git commit -am "Fix the total of an empty cart"' --timeout $forever; then
    result='Fixed, tested and committed.'
  else
    result='Fixed and tested, but not committed.'
  fi
  octo note append Plan "- Lead: $result" >/dev/null
  say "$result"
  say "$DEMO_FAREWELL"
  octo reply --to "$request" "$result" >/dev/null
done
`,
  Dev: `${AGENT_PRELUDE}
while take; do
  if ! call run Tests 'node test.mjs'; then
    say 'reduce() has no starting value. Fixing.'
    sed 's/sum + price)/sum + price, 0)/' total.mjs >fixed && mv fixed total.mjs
    call run Tests 'node test.mjs' || { octo reply --to "$request" 'The tests still fail.'; continue; }
  fi
  octo note append Plan '- Dev: started the sum at 0; tests pass' >/dev/null
  say 'All green.'
  call reply --to "$request" 'Both tests pass.' >/dev/null
done
`,
};

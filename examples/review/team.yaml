# Three read-only reviews side by side. No model merges them: rule.mjs does, and fails the run on a blocker.
name: review
vars:
  base: HEAD~1
  form: >-
    Answer with nothing but one finding to a line, as "SEVERITY PATH:LINE WHAT", where SEVERITY is blocker, major or
    minor. If you find nothing, answer "none".
cards:
  Logic: { agent: claude }
  Security: { agent: codex }
  Tests: { agent: claude }
  Merger: { command: 'node ${team.dir}/merger.mjs' }
tasks:
  logic: { to: Logic, prompt: 'Review "git diff ${base}" for wrong behaviour. ${form}' }
  security: { to: Security, prompt: 'Review "git diff ${base}" for security holes. ${form}' }
  tests: { to: Tests, prompt: 'Review "git diff ${base}" for changes that no test covers. ${form}' }
  merge:
    to: Merger
    needs: [logic, security, tests]
    prompt: |
      ${logic.result}
      ${security.result}
      ${tests.result}
    checks: ['node ${team.dir}/gate.mjs ${logic.result} ${security.result} ${tests.result}']
limits: { minutes: 20, tokens: 3000000 }

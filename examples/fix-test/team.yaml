# Fixes a failing test in a worktree, and leaves patches/Dev.patch in the report. Your checkout is not touched.
name: fix-and-review
vars:
  issue: the failing test
cards:
  Dev: { agent: codex, role: Developer, worktree: true, permissions: workspace-write }
  Lead: { agent: claude, role: Reviewer, dir: '@Dev' }
tasks:
  fix:
    to: Dev
    prompt: |
      Fix this: ${issue}
      Change the code, not the tests. Say in a few lines what the cause was and what you changed.
    checks: [npm test]
    # The check is only worth something while the tests, and the way they are run, stay as they were.
    protect: ['test/**', package.json]
    retries: 2
  review:
    to: Lead
    needs: [fix]
    prompt: |
      Review the uncommitted change in this folder (git diff HEAD). Its author says:

      ${fix.result}

      If it only hides the failure, or breaks something else, report that with: octo done --failed REASON
limits: { minutes: 30, tokens: 2000000 }

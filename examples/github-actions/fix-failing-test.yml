# Copy this to .github/workflows/, and fix-test/team.yaml to .octo/fix-test.yaml.
name: Fix a failing test

on:
  workflow_dispatch:
    inputs:
      issue:
        description: What is wrong
        required: true

permissions:
  contents: read

jobs:
  fix:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Octopus and the agents
        env:
          # A repository variable: the address of a package made by "npm pack", or of a git repository.
          OCTOPUS_PACKAGE: ${{ vars.OCTOPUS_PACKAGE }}
        run: |
          cd "$RUNNER_TEMP"
          npm pack "$OCTOPUS_PACKAGE"
          npm install --global ./octopus-mux-*.tgz @anthropic-ai/claude-code @openai/codex
      - name: Let Codex's sandbox start on Ubuntu
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the team
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
          OCTOPUS_WORKTREE_SETUP: npm ci
          # By a variable, so that the shell never reads the input as a command.
          ISSUE: ${{ inputs.issue }}
        # With exec, the signal of a cancelled job reaches Octopus, which still writes its report.
        run: exec octopus team run .octo/fix-test.yaml --set "issue=$ISSUE" --report "$RUNNER_TEMP/report"
      - name: Keep the report and the patch
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: octopus-report
          path: ${{ runner.temp }}/report

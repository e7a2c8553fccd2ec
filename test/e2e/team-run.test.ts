// `octopus team run` with scripts for agents.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, writeFile } from '../support/scratch.ts';
import { attach } from '../support/screen.ts';
import { teamProject, worker } from '../support/team-run.ts';

const containing = (text: string) => expect.stringContaining(text);

test('tasks go side by side and in order, a failed check goes back, and the patch applies', async () => {
  const { start, git, project, env } = teamProject({ 'value.txt': 'wrong\n' });
  // Each waits for the other, so one after the other they would never end.
  const meets = (own: string, other: string) =>
    worker(`touch ~/${own}; until [ -e ~/${other} ]; do sleep 0.05; done; octo done "from ${own}"`);
  const fixes =
    'case $task in *"attempt 2"*) echo right >value.txt; printf "\\0\\1" >new.bin;; esac; octo done "$task"';
  const team = {
    cards: { A: meets('a', 'b'), B: meets('b', 'a'), Dev: worker(fixes, { worktree: true }) },
    tasks: {
      fix: {
        to: 'Dev',
        needs: ['a', 'b'],
        prompt: '${a.result}, ${b.result}',
        checks: ['grep right value.txt'],
        retries: 1,
      },
      a: { to: 'A', prompt: 'go' },
      b: { to: 'B', prompt: 'go' },
    },
  };
  const summary = writeFile(path.join(env.HOME, 'step.md'), 'Earlier\n');
  const { code, log, report, tasks, read, folder } = await start(team, [], { GITHUB_STEP_SUMMARY: summary });
  expect(code, log).toBe(0);
  expect(report.ok).toBe(true);
  expect(tasks.fix).toMatchObject({
    status: 'passed',
    verified: true,
    attempts: 2,
    result: containing('from a, from b'),
  });
  expect(tasks.a).toMatchObject({ status: 'passed', verified: false, result: 'from a' });
  expect(log).toMatch(/a: passed, unverified .*nothing to check/);
  expect(report.files.toSorted()).toEqual([
    ...['junit.xml', 'map.mmd', 'map.txt', 'patches/Dev.patch', 'summary.md'],
    ...['transcripts/A.txt', 'transcripts/B.txt', 'transcripts/Dev.txt'],
  ]);
  expect(read('map.txt')).toContain('Dev');
  expect(fs.readFileSync(summary, 'utf8')).toBe(`Earlier\n\n${read('summary.md')}`);
  expect([git('status', '--porcelain'), git('branch', '--list', 'octopus*')]).toEqual(['', '']);
  expect(fs.readdirSync(path.join(env.OCTOPUS_HOME, 'team-runs'))).toEqual([]);
  git('apply', path.join(folder, 'patches/Dev.patch'));
  expect(['value.txt', 'new.bin'].map((name) => fs.readFileSync(path.join(project, name), 'utf8'))).toEqual([
    'right\n',
    '\0\x01',
  ]);
});

test('an agent that lies, crashes, asks, gives up or edits a protected test fails, and what needs it is skipped', async () => {
  const { start } = teamProject({ 'test/run.sh': 'exit 1\n' });
  const checked = { prompt: 'go', checks: ['sh test/run.sh'], protect: ['test/**'] };
  const { code, log, report, tasks, read } = await start(
    {
      cards: {
        Liar: worker('octo done "All tests pass."'),
        Crasher: worker('echo last words; exit 3'),
        Asker: worker('printf "Overwrite it? [y/N] "; read -r answer'),
        Quitter: worker('octo done --failed "too hard"'),
        Cheat: worker('echo true >test/run.sh; octo done fixed', { worktree: true }),
      },
      tasks: {
        lie: { to: 'Liar', ...checked },
        crash: { to: 'Crasher', prompt: 'go' },
        again: { to: 'Crasher', prompt: 'go' },
        ask: { to: 'Asker', prompt: 'go' },
        quit: { to: 'Quitter', prompt: 'go' },
        cheat: { to: 'Cheat', ...checked },
        unproven: { to: 'Liar', prompt: 'go', criteria: ['It is quick'], checks: ['true'] },
        unchecked: { to: 'Liar', prompt: 'go' },
        next: { to: 'Liar', prompt: 'go', needs: ['lie'] },
        last: { to: 'Liar', prompt: 'go', needs: ['next', 'crash'] },
      },
    },
    ['--strict', '--json'],
  );
  expect([code, report.ok], log).toEqual([1, false]);
  const failed = (reason: string) => ({ status: 'failed', verified: false, reason: containing(reason) });
  expect(tasks).toMatchObject({
    lie: { ...failed('failed with exit code 1'), result: 'All tests pass.' },
    crash: failed('exit code 3'),
    again: failed('not running'),
    ask: failed('Overwrite it?'),
    quit: failed('too hard'),
    cheat: failed('test/run.sh'),
    unproven: failed('No evidence'),
    unchecked: failed('--strict'),
    next: { status: 'skipped', reason: containing('needs lie') },
    last: { status: 'skipped' },
  });
  expect(read('patches/Cheat.patch')).toContain('+true');
  expect(read('transcripts/Crasher.txt')).toContain('last words');
  const events = log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(
    events
      .filter(({ type }) => type === 'task-ended')
      .map(({ task }) => task)
      .sort(),
  ).toEqual(Object.keys(tasks).sort());
  expect(events.at(-1)).toMatchObject({ type: 'finished', exitCode: 1 });
});

test('a check counts only if it passes on the work that is delivered', async () => {
  const { start } = teamProject({ value: 'wrong\n', 'test/run.sh': 'grep right value\n', '.gitignore': 'dist\n' });
  const does = worker('eval "$(printf "%s\\n" "$task" | sed -n "s/^do //p")"; octo done ok', { worktree: true });
  const fix = (to: string, more = {}) => ({
    ...{ to, prompt: 'do echo right >value', checks: ['sh test/run.sh'], protect: ['test'] },
    ...more,
  });
  const after = (to: string, script: string) => ({ to, needs: [to], prompt: `do ${script}` });
  const all = {
    broken: fix('broken'),
    breaks: after('broken', 'echo wrong >value'),
    gutted: fix('gutted'),
    guts: after('gutted', 'echo true >test/run.sh'),
    extended: fix('extended'),
    extends: after('extended', 'touch test/more.sh'),
    step: fix('step', { interim: true }),
    undoes: after('step', 'echo wrong >value'),
    ignored: fix('ignored', { prompt: 'do mkdir dist; echo right >dist/v; ln -sf dist/v value' }),
    built: fix('built', { prompt: 'do mkdir -p new/dist; touch new/dist/out; echo right >new/v; ln -sf new/v value' }),
    hidden: fix('hidden', { prompt: 'do git update-index --assume-unchanged value; echo right >value' }),
    piped: fix('piped', { prompt: 'do :', checks: ['sh test/run.sh | tail -1'] }),
    lines: fix('piped', { prompt: 'do :', checks: ['sh test/run.sh\necho finished'] }),
    slip: fix('piped', { protect: ['tests/**'] }),
    regret: fix('regret', { prompt: 'do octo done ok; octo done --failed no', checks: ['sleep 600'] }),
  };
  const cards = Object.fromEntries(Object.values(all).map(({ to }) => [to, does]));
  const { code, log, tasks, read } = await start({ cards, tasks: all });
  const failed = (reason: string) => ({ status: 'failed', verified: false, reason: containing(reason) });
  const verified = { status: 'passed', verified: true };
  expect(code, log).toBe(1);
  expect(tasks, log).toMatchObject({
    broken: failed('changed after it had passed'),
    gutted: failed('"test/run.sh" (changed)'),
    ignored: failed('the patch lacks (dist/)'),
    ...{ extended: verified, step: verified, built: verified, hidden: verified },
    ...{ piped: failed('exit code 1'), lines: failed('exit code 1') },
    slip: failed('"tests/**" matches no file'),
    regret: failed('reported a failure'),
  });
  expect(log).not.toContain('hidden: Its files changed');
  expect(read('patches/hidden.patch')).toContain('+right');
  expect(read('patches/built.patch')).toContain('new/v');
});

test.each([
  ['takes away the right to run a file', 'chmod -x run.sh', 'test -x run.sh'],
  ['adds a file above the folder', 'touch ../new', 'test ! -e ../new'],
])('a task is checked again when a later one %s', async (_, later, check) => {
  const box = teamProject({ 'pkg/run.sh': '' });
  fs.chmodSync(path.join(box.project, 'pkg/run.sh'), 0o755);
  const { code, tasks } = await box.start({
    cards: { A: worker('octo done ok', { dir: 'pkg' }), B: worker(`${later}; octo done ok`, { dir: 'pkg' }) },
    tasks: { first: { to: 'A', prompt: 'go', checks: [check] }, later: { to: 'B', prompt: 'go', needs: ['first'] } },
  });
  expect([code, tasks.first.reason]).toEqual([1, containing('Its files changed after it had passed')]);
});

test('work that no patch can carry fails the run, and is kept', async () => {
  const commit = 'git -c user.name=T -c user.email=t@example.invalid commit -qm x';
  const { code, log } = await teamProject().start({
    cards: {
      Dev: worker(`git init -q lib; (cd lib; touch a; git add a; ${commit}); octo done ok`, { worktree: true }),
    },
    tasks: { add: { to: 'Dev', prompt: 'go' } },
  });
  expect([code, log]).toEqual([1, containing('lib is a repository of its own')]);
  expect(fs.existsSync(path.join(/stays in (\S+),/.exec(log)[1], 'lib/a'))).toBe(true);
});

test('work in a submodule, in a copied file or on a branch that was left is in no patch, so it is named and kept', async () => {
  const lib = teamProject({ 'l.txt': 'bad' });
  const box = teamProject({ '.gitignore': '.env', '.env': 'A=1', '.octopus/config.toml': 'worktree.copy = [".env"]' });
  box.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', lib.project, 'lib');
  box.git('commit', '-qm', 'Add lib');
  const git = 'git -c user.name=T -c user.email=t@example.invalid -c protocol.file.allow=always';
  const fetch = `${git} submodule -q update --init`;
  async function run(scripts: Record<string, string>) {
    const each = (make: (name: string) => object) =>
      Object.fromEntries(Object.keys(scripts).map((name) => [name, make(name)]));
    return box.start({
      cards: each((name) => worker(`${scripts[name]}; octo done ok`, { worktree: true })),
      tasks: each((to) => ({ to, prompt: 'go', checks: ['true'] })),
    });
  }

  const failed = await run({
    edits: `${fetch}; echo good > lib/l.txt`,
    commits: `${fetch}; echo good > lib/l.txt; ${git} -C lib commit -qam x`,
    copies: 'echo A=2 > .env',
  });
  expect(failed.code).toBe(1);
  expect(failed.report.problems.toSorted()).toEqual([
    containing('"commits" cannot carry commits in a submodule'),
    containing('"copies" cannot carry changes to a file of worktree.copy'),
    containing('"edits" cannot carry changes in the submodule lib'),
  ]);
  const passed = await run({ reads: fetch, leaves: `touch a; git add a; ${git} commit -qm x; git checkout -q HEAD~1` });
  expect([passed.code, passed.report.problems]).toEqual([
    0,
    [containing('"leaves" cannot carry commits on the branch')],
  ]);
  expect(box.git('branch').match(/(?<=octopus\/)[a-z]+/g)).toEqual(['commits', 'copies', 'edits', 'leaves']);
});

test.each([
  ['lines of spaces', Buffer.from('A=1\r\n  \r\nKEY=hunter2-hunter\r\n')],
  ['UTF-16', Buffer.from('\uFEFFKEY=hunter2-hunter\r\n', 'utf16le')],
  ['a # in a value', 'KEY=hun#2-hunter\n', 'hun#2'],
])('the secrets of a .env with %s are masked', async (_, bytes, start = 'hunter2') => {
  const box = teamProject();
  fs.writeFileSync(path.join(box.project, '.env'), bytes);
  const { tasks } = await box.start({
    cards: { Dev: worker(`octo done ${start}-$(echo hunter)`) },
    tasks: { tell: { to: 'Dev', prompt: 'go' } },
  });
  expect(tasks.tell.result).toBe('***');
});

test('the next run clears what a killed one left, but for its work; a task past its own limit spares the next', async () => {
  const { start, git, home, env } = teamProject();
  const killed = start({
    cards: {
      Busy: worker('touch work ~/begun; sleep 600', { worktree: true }),
      Idle: { kind: 'shell', worktree: true },
    },
    tasks: { hang: { to: 'Busy', prompt: 'go' } },
  });
  await expect.poll(() => fs.existsSync(path.join(home, 'begun'))).toBe(true);
  killed.child.kill('SIGKILL');
  await killed;
  const { log, tasks } = await start({
    cards: { Dev: worker('case $task in *hang*) sleep 600;; esac; octo done ok') },
    tasks: { hang: { to: 'Dev', prompt: 'hang', minutes: 0.02 }, next: { to: 'Dev', prompt: 'go' } },
  });
  expect(tasks, log).toMatchObject({ hang: { status: 'failed' }, next: { status: 'passed' } });
  expect(fs.existsSync(path.join(/killed\. (\S+),/.exec(log)[1], 'work'))).toBe(true);
  expect(git('branch', '--list', '--format=%(refname:short)', 'octopus*')).toBe('octopus/busy\n');
  expect(fs.readdirSync(path.join(env.OCTOPUS_HOME, 'team-runs'))).toEqual([]);
});

test('at the desk, a team goes on after a restart, and a failed task calls the user', async () => {
  const { ok, json, home } = teamProject();
  const team = {
    cards: { A: worker('echo a >>~/seen; octo done one'), B: worker('octo done "$task"') },
    tasks: {
      first: { to: 'A', prompt: 'go' },
      slow: { to: 'A', prompt: 'go', checks: ['touch ~/checking; until [ -e ~/go ]; do sleep 0.05; done'] },
      last: { to: 'B', needs: ['slow'], prompt: 'after ${first.result}', checks: ['false'] },
    },
  };
  await ok('team', 'up', writeFile(path.join(home, 'team.yaml'), JSON.stringify(team)), '--run');
  await expect.poll(() => fs.existsSync(path.join(home, 'checking'))).toBe(true);
  await ok('restart');
  writeFile(path.join(home, 'go'), '');
  await expect.poll(async () => (await json('inspect', '1')).state).toBe('failed');
  expect((await json('inspect', 'last')).result.text).toContain('after one');
  expect(fs.readFileSync(path.join(home, 'seen'), 'utf8')).toBe('a\na\n');
  expect(await json('alerts')).toContainEqual(
    expect.objectContaining({ card: 'B', color: 'amber', text: containing('`false` failed') }),
  );
});

test("a detached helper's card stays until its result is seen, and its worktree for its work", async () => {
  const { ok, json, card, run, project } = teamProject();
  const { command } = worker('touch made; octo done ok');
  await ok('spawn', 'go', '--command', command, '--check', 'test -e made', '--worktree', '--detach');
  await expect.poll(() => json('alerts')).toMatchObject([{ card: 'Helper', reason: 'Done, verified' }]);
  expect([(await card('Helper')).state, fs.existsSync(path.join(project, 'made'))]).toEqual(['exited', false]);
  await ok('gather', '1');
  await expect.poll(() => card('Helper')).toBeUndefined();
  await ok('worktree', 'merge', 'octopus/helper');
  expect(fs.existsSync(path.join(project, 'made'))).toBe(true);
  expect((await run(['spawn', 'go', '--command', command, '--check', 'false'])).code).toBe(1);
  expect(await json('alerts')).toEqual([]);
});

test('an agent that hangs meets the time limit', async () => {
  const { code, log, tasks, read } = await teamProject().start({
    cards: { Dev: worker('sleep 600') },
    tasks: { hang: { to: 'Dev', prompt: 'go' }, next: { to: 'Dev', prompt: 'go', needs: ['hang'] } },
    limits: { minutes: 0.04 },
  });
  expect(code, log).toBe(124);
  expect(tasks).toMatchObject({ hang: { verified: false, reason: containing('limit') }, next: { status: 'skipped' } });
  expect(read('junit.xml')).toContain('errors="1"');
});

test('two runs do not meet; each can be looked in on, and a signal leaves a report and no process', async () => {
  const box = teamProject();
  const hangs = 'echo half >work.txt; setsid sleep 600 & echo $$ $! >~/draft; mv ~/draft ~/$NAME; wait';
  const team = {
    cards: { Dev: worker(hangs, { worktree: true }) },
    tasks: { hang: { to: 'Dev', prompt: 'go' }, next: { to: 'Dev', prompt: 'go' } },
  };
  const stops = [];
  for (const [signal, exitCode] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const) {
    const running = box.start(team, [], { NAME: signal });
    const [, id] = /--run (\w+)/.exec(await running.logged('hang: given to'));
    const file = path.join(box.home, signal);
    await expect.poll(() => fs.existsSync(file)).toBe(true);
    stops.push({ running, id, signal, exitCode, pids: fs.readFileSync(file, 'utf8').split(' ').map(Number) });
  }
  const screen = attach(box, { args: ['attach', '--run', stops[0].id] });
  await screen.shows('Dev');
  expect((await box.run(['attach', '--run', 'none'])).stderr).toContain(stops[1].id);
  for (const { running, signal, exitCode, pids } of stops) {
    expect(pids.map(isRunning)).toEqual([true, true]);
    running.child.kill(signal);
    const { code, log, tasks, read } = await running;
    expect(code, log).toBe(exitCode);
    expect(tasks).toMatchObject({
      hang: { status: 'failed', reason: containing(signal) },
      next: { status: 'skipped' },
    });
    expect(read('patches/Dev.patch')).toContain('+half');
    expect(pids.map(isRunning)).toEqual([false, false]);
  }
  await screen.shows('The run has ended');
  expect([await box.serverPid(), box.git('branch', '--list', 'octopus*')]).toEqual([undefined, '']);
});

test('a run that is stopped does not hold up its report for a picture', async () => {
  const box = teamProject();
  await box.ok('config', 'set', 'chromium', writeFile(path.join(box.home, 'slow'), '#!/bin/sh\nexec sleep 99', 0o755));
  const running = box.start({
    cards: { Dev: worker('sleep 600'), Design: { kind: 'draw' } },
    tasks: { hang: { to: 'Dev', prompt: 'Wait' } },
  });
  await running.logged('hang: given to');
  running.child.kill('SIGTERM');
  expect(await running).toMatchObject({ code: 143, report: { problems: [containing('stopped before it was ready')] } });
});

test('what would ask is refused with the line that allows it, and that line allows no more', async () => {
  const box = teamProject();
  const script = 'octo run Tests "ls * \\${HOME} >/dev/null"; a=$?; octo run Tests "touch other"; octo done "$a $?"';
  const team = (line: string) => {
    const dev = JSON.stringify(worker(script).command.replace('${', () => '$${'));
    const text = `cards:\n  Tests: {kind: shell}\n  Dev:\n    command: ${dev}\n    ${line}\ncables: [[Dev, Tests]]\ntasks: {try: {to: Dev, prompt: go}}`;
    return writeFile(path.join(box.home, 'team.yaml'), text);
  };
  writeFile(path.join(box.project, 'file'), '');
  const first = await box.start(team(''));
  expect(first.tasks.try, first.log).toMatchObject({ result: '126 126', refused: [{ card: 'Dev' }, { card: 'Dev' }] });
  const [, line] = /this line in the team file: (.*)/.exec(first.log);
  const second = await box.start(team(line));
  expect(second.tasks.try.result, second.log).toBe('0 126');
  expect(fs.existsSync(path.join(box.project, 'other'))).toBe(false);
});

test('secrets stay out of the log and the report, and a result injects into nothing', async () => {
  const { start, project, home } = teamProject();
  const secret = 's3cr<et"-0123456789';
  const hostile = `]]></system-out><x a="'; touch pwned; $(touch pwned) \`touch pwned\`\n::error::no\n##[error]no\n\`\`\`\n# Owned\x1b[2J`;
  const says = 'echo "$MY_TOKEN"; octo done "$(cat ~/hostile) $MY_TOKEN $(printf %s "$MY_TOKEN" | base64)"';
  writeFile(path.join(home, 'hostile'), hostile);
  const team = {
    cards: {
      Dev: worker(`printf '\\0%s' "$MY_TOKEN" >key.bin; ${says}`, { worktree: true }),
      Other: { command: 'octo inbox --wait | octo done --failed -; : ${MY_TOKEN}' },
      Checked: worker('octo done ok'),
    },
    tasks: {
      say: { to: 'Dev', prompt: 'go' },
      fail: { to: 'Other', prompt: '${say.result}' },
      check: { to: 'Checked', prompt: 'go', checks: ['echo ${say.result} "${say.result}" "$MY_TOKEN"; false'] },
    },
  };
  const { code, log, report, tasks, read, folder } = await start(team, [], { MY_TOKEN: secret });
  expect(code, log).toBe(1);
  expect(report.withheld).toEqual([{ card: 'Dev', variables: ['MY_TOKEN'] }]);
  expect(fs.existsSync(path.join(folder, 'patches'))).toBe(false);
  expect(fs.existsSync(path.join(/stays in (\S+),/.exec(log)[1], 'key.bin'))).toBe(true);
  expect(tasks.say.result).toMatch(/Owned \*\*\* \*\*\*/);
  for (const text of [log, ...['report.json', ...report.files].map(read)])
    expect(text).not.toMatch(/s3cr|0123456789|czNjcjxl/);
  expect(tasks.check.checks[0].output).toContain('$(touch pwned)');
  expect(fs.existsSync(path.join(project, 'pwned'))).toBe(false);
  expect(log).not.toMatch(/^\s*::|##\[|\x1b/m);
  const tags = 'import sys, xml.etree.ElementTree as t; print(*sorted({e.tag for e in t.parse(sys.argv[1]).iter()}))';
  expect(execFileSync('python3', ['-c', tags, path.join(folder, 'junit.xml')], { encoding: 'utf8' }).trim()).toBe(
    'failure properties property system-out testcase testsuite testsuites',
  );
});

test('a bad file, or a report with nowhere to go, is exit code 2 before any agent starts', async () => {
  const { start, run, project, home } = teamProject();
  const cards = { Dev: { command: 'touch started' } };
  const bad = await start({ cards, tasks: { go: { to: 'Deb', prompt: 'go' } } });
  expect([bad.code, bad.log]).toEqual([2, expect.stringMatching(/yaml:1: .*Deb/)]);
  const file = writeFile(
    path.join(home, 'team.yaml'),
    JSON.stringify({ cards, tasks: { go: { to: 'Dev', prompt: 'go' } } }),
  );
  expect(await run(['team', 'run', file, '--report', `${file}/out`])).toMatchObject({
    code: 2,
    stderr: containing('--report'),
  });
  expect(fs.existsSync(path.join(project, 'started'))).toBe(false);
});

test('of many tasks on many workers, none is lost or doubled', async () => {
  const { start, home } = teamProject();
  const ids = Array.from({ length: 96 }, (_, at) => `t${at}`);
  const echoes = worker('id=${task#*<}; id=${id%%>*}; echo $id >>~/seen; octo done $id');
  const { code, log, report } = await start({
    cards: Object.fromEntries(Array.from({ length: 32 }, (_, at) => [`W${at}`, echoes])),
    tasks: Object.fromEntries(ids.map((id, at) => [id, { to: `W${at % 32}`, prompt: `<${id}>` }])),
  });
  expect(code, log).toBe(0);
  expect(report.tasks.map(({ result }) => result)).toEqual(ids);
  expect(fs.readFileSync(path.join(home, 'seen'), 'utf8').trim().split('\n').sort()).toEqual(ids.toSorted());
});

test('at the desk, what the list allows goes ahead and the rest asks the user', async () => {
  const { ok, json, home } = teamProject();
  const team = {
    cards: {
      Tests: { kind: 'shell' },
      Dev: worker('octo run Tests "echo one" && octo run Tests "ls"', { allow: ['run on Tests: echo *'] }),
    },
    cables: [['Dev', 'Tests']],
    tasks: { try: { to: 'Dev', prompt: 'go' } },
  };
  await ok('team', 'up', writeFile(path.join(home, 'team.yaml'), JSON.stringify(team)), '--run');
  await expect.poll(() => json('approvals')).toMatchObject([{ card: 'Dev', text: 'ls' }]);
});

import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ok, SHELLS, start } from './harness.ts';

const SECRET = { RUN_SECRET: "hush'hush" };
const SHOW_SECRET = `sh -c 'echo "\${RUN_SECRET-unset} \${PAGER-unset}"'`;

describe.each(SHELLS)('%s', (name) => {
  const isFish = name === 'fish';

  test('the card shows the command and its output, and none of the plumbing', async () => {
    const { run, screen, ready, shell, stateDir } = await start(name);
    expect(await run('echo one')).toEqual(ok('one\n'));
    expect(await run("echo two # \x1b]0;forged\x07\nsh -c 'exit 7'")).toEqual({ code: 7, output: 'two\n' });
    await ready();
    expect(screen()).toBe(
      "ready$ echo one\none\nready$ echo two # \\u{1b}]0;forged\\u{7}\nsh -c 'exit 7'\ntwo\nready$",
    );
    expect(shell.terminal.emulator.title.text).not.toMatch(/forged|octo-run/);
    expect(fs.readdirSync(stateDir).join()).not.toContain('octo-run');
  });

  test('the folder, variables, functions and last status carry over', async () => {
    const { run, shell, home, press } = await start(name);
    const folder = path.join(home, 'a b;é%41');
    fs.mkdirSync(folder);
    await run(`cd '${folder}'; export KEPT=yes`);
    expect(shell.dir).toBe(folder);
    await run(isFish ? 'set plain 1; function f; echo f; end' : 'plain=1; f() { echo f; }');
    expect(await run('pwd; printenv KEPT; echo $plain; f')).toEqual(ok(`${folder}\nyes\n1\nf\n`));
    await run("sh -c 'exit 9'");
    expect(await run(isFish ? 'echo $status' : 'echo $?')).toEqual(ok('9\n'));
    await run('false');
    expect(await run(isFish ? 'set quiet 1' : 'quiet=1')).toEqual(ok(''));
    press('cd ..', 'Enter');
    await expect.poll(() => shell.dir).toBe(home);
  });

  test('awkward commands give the right output', async () => {
    const { run } = await start(name);
    const large = 'x'.repeat(200_000);
    const cases = [
      [`echo "it's" 'a "b"' 'hi!' "wow!!"`, `it's a "b" hi! wow!!\n`],
      ['# only a comment', ''],
      ['', ''],
      ["echo a # it's a comment\n\n\techo 'b\tc'\n", 'a\nb\tc\n'],
      ['echo a \\\n  b', 'a b\n'],
      ['echo olá 語 👩‍💻', 'olá 語 👩‍💻\n'],
      ['printf unfinished', 'unfinished'],
      ['echo out; echo err >&2', 'out\nerr\n'],
      [String.raw`printf '\033[31mred\033[0m\r\n10%%\r50%%\r100%%\n'`, 'red\n100%\n'],
      [String.raw`printf '\033]133;D;5\007\033]133;A\007a\033]7770;0;end;0;5;/\007b\033]'`, 'ab'],
      [`echo ${large}`, `${large}\n`],
      ...(isFish ? [] : [["cat <<'END'\n$HOME `x` !\n\tEND\nEND", '$HOME `x` !\n\tEND\n']]),
    ];
    for (const [command, output] of cases) expect(await run(command)).toEqual(ok(output));
    expect(await run('sleep 100 &')).toMatchObject({ code: 0 });
  });

  test('output far past the scrollback is whole', async () => {
    const lines = Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join('');
    expect(await (await start(name)).run('seq 1 50000')).toEqual(ok(lines));
  });

  test('errors give a code and a message, and the shell lives on', async () => {
    const { run } = await start(name);
    const broken = ['echo "open', 'if true', 'echo )', 'no-such-program', 'echo ${nothing?}', '. /no/such/file'];
    for (const command of broken) {
      const { code, output } = await run(command, { env: SECRET });
      expect(code, command).not.toBe(0);
      expect(output, command).not.toBe('');
      expect(output, command).not.toMatch(/ready\$|hush/);
      expect(await run(SHOW_SECRET)).toEqual(ok('unset cat\n'));
    }
    expect(await run('return 4')).toMatchObject({ code: 4 });
    expect(await run('echo alive')).toEqual(ok('alive\n'));
  });

  test.each([
    ['echo bye; exit 3', 3],
    [`exec sh -c 'echo bye; exit 4'`, 4],
  ])('%s ends the shell with its code', async (command, code) => {
    const { run, shell } = await start(name);
    expect(await run(command)).toEqual({ code, output: expect.stringMatching(/^bye\n/) });
    await expect(run('echo late')).rejects.toThrow(/exited/);
    expect(shell.obstacle).toBe('exited');
  });

  test('variables of a run reach its children and nothing else', async () => {
    const { run, press, shows, screen, home, ready } = await start(name, { env: { EARLIER: 'card' } });
    const env = { ...SECRET, EARLIER: 'run' };
    await run(`sh -c 'until [ -e go ]; do sleep 0.05; done; echo "$RUN_SECRET $EARLIER" >got' &`, { env });
    await ready();
    press(`${SHOW_SECRET}; printenv EARLIER; touch go`, 'Enter');
    await shows(/^unset unset\ncard$/m);
    await expect.poll(() => fs.readFileSync(path.join(home, 'got'), 'utf8')).toBe("hush'hush run\n");
    expect(screen()).not.toContain('hush');
  });

  test.each([
    ['a program', 'sleep 100; echo after'],
    ['a loop', isFish ? 'while true; sleep 100; end' : 'while true; do sleep 100; done'],
    ['a list of lines', 'sleep 100\necho after'],
  ])('Ctrl+C ends %s and takes the variables back', async (_, command) => {
    const { begin, press, runs, run } = await start(name);
    const running = begin(command, { env: SECRET });
    await runs('sleep');
    press('C-c');
    expect(await running.done).toEqual({ code: 130, output: expect.stringMatching(/^(\^C)?\n?$/) });
    expect(await run(SHOW_SECRET)).toEqual(ok('unset cat\n'));
  });

  test('Ctrl+C ends a loop of builtins', async () => {
    const { begin, press, shows, run } = await start(name);
    const running = begin(`echo looping; ${isFish ? 'while true; end' : 'while :; do :; done'}`, { env: SECRET });
    await shows(/^looping/m);
    press('C-c');
    expect((await running.done).code).toBe(130);
    expect(await run(SHOW_SECRET)).toEqual(ok('unset cat\n'));
  });

  test('Ctrl+Z ends the run and leaves a stopped job', async () => {
    const { begin, press, runs, run } = await start(name);
    const running = begin('sleep 100', { env: SECRET });
    await runs('sleep');
    press('C-z');
    expect((await running.done).code).toBeGreaterThan(128);
    expect((await run(`${SHOW_SECRET}; jobs`)).output).toMatch(/^unset cat\n.*(stopped|suspended)/is);
  });

  test('a question is passed on before its line ends, and keys answer it', async () => {
    const { begin, press } = await start(name);
    const running = begin(isFish ? "read -P 'name> ' who; echo hi $who" : "printf 'name> '; read who; echo hi $who");
    await expect.poll(() => running.output).toContain('name>');
    press('Ada', 'Enter');
    expect(await running.done).toEqual(ok(expect.stringMatching(/\nhi Ada\n$/)));
  });

  test("the user's pager is set aside for the run only", async () => {
    const { run, press, shows, ready } = await start(name, { rc: 'export PAGER=less GIT_PAGER="less -+F"' });
    await run('git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m subject');
    expect(await run('git log --format=%s')).toEqual(ok('subject\n'));
    await run('export MANPAGER=chosen');
    await ready();
    press('echo "$PAGER,$MANPAGER"', 'Enter');
    await shows(/^less,chosen$/m);
  });

  test.skipIf(name === 'dash')("Up recalls the user's own last command", async () => {
    const { run, press, shows, ready } = await start(name, { rc: name === 'zsh' ? 'HISTSIZE=50' : '' });
    await ready();
    press('echo mine', 'Enter');
    await run('echo theirs');
    await run('echo theirs again');
    await ready();
    press('Up');
    await shows(/theirs again\nready\$ echo mine$/);
  });

  test.skipIf(isFish)('set -e does not outlive the command, and set -x traces nothing of ours', async () => {
    const { run, screen } = await start(name);
    expect(await run('set -eu; echo strict')).toEqual(ok('strict\n'));
    expect(await run('false')).toEqual({ code: 1, output: '' });
    await run('set -x');
    expect((await run('true traced', { env: SECRET })).output).toMatch(/^\+.*true traced\n$/);
    expect(screen()).not.toContain('hush');
  });

  test.runIf(name === 'bash' || name === 'zsh')('a failure under set -e ends the command, not the shell', async () => {
    const { run, ready, press, shows } = await start(name);
    const command =
      "set -euo pipefail\nfalse || echo before\nfor i in 1 2; do sh -c 'exit 6'; echo after; done\necho after";
    expect(await run(command, { env: SECRET })).toEqual({ code: 6, output: 'before\n' });
    expect(await run(`false; ${SHOW_SECRET}`)).toEqual(ok('unset cat\n'));
    await ready();
    press("false; trap; trap 'echo mine' ERR; echo set", 'Enter');
    await shows(/echo set\nset\n/);
    expect((await run('false')).output).toMatch(/^mine\n/);
  });

  test.skipIf(isFish)("redirecting the shell's own output loses no mark, and the user's trap stays", async () => {
    const { run, ready, press, shows } = await start(name, { rc: "trap 'echo mine' INT" });
    expect(await run('exec 5>&1 >/dev/null; echo gone')).toEqual(ok(''));
    await run('exec >&5');
    await ready();
    press('trap', 'Enter');
    await shows(/^trap -- 'echo mine' (SIG)?INT$/m);
  });
});

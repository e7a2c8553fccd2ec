import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ok, SHELLS, start, type ShellName } from './harness.ts';

const SECRET = { RUN_SECRET: 'hush' };
const SHOW_SECRET = `sh -c 'echo "\${RUN_SECRET-unset}"'`;

const ALIASES = ['printf', 'eval', 'export', 'unset', 'set', 'command', 'builtin', 'return', 'trap', 'read', 'cat', '.']
  .map((name) => `${name}=false`)
  .join(' ');
const fishPrompt = (body: string) => `function fish_prompt; ${body}; end`;

const START_UP_FILES: Record<string, Partial<Record<ShellName, string>>> = {
  'a coloured prompt of two lines': {
    bash: String.raw`PS1='\[\e[32m\]\w $RANDOM\[\e[0m\]\n語 '`,
    zsh: String.raw`PS1=$'%F{green}%~ %*%f\n語 '`,
    fish: fishPrompt('set_color green; echo (random); set_color normal; echo "語 "'),
    dash: `PS1="$(printf '\\033[32mtop\\033[0m\\nwhat: ')"`,
  },
  'a right prompt': { zsh: "RPS1='%* %?'", fish: 'function fish_right_prompt; random; end' },
  'an empty prompt': { bash: 'PS1=', zsh: 'PS1=', fish: fishPrompt('true'), dash: 'PS1=' },
  'vi mode': { bash: 'set -o vi', zsh: 'bindkey -v', fish: 'fish_vi_key_bindings' },
  'no bracketed paste': { bash: "bind 'set enable-bracketed-paste off'", zsh: 'unset zle_bracketed_paste' },
  'hooks that reset the prompt and the PATH each time': {
    bash: `PROMPT_COMMAND='PS1="mine: "; PATH=/usr/bin:/bin'`,
    zsh: 'mine() { PS1="mine: "; PATH=/usr/bin:/bin }; precmd_functions=(mine); preexec_functions=()',
    fish: `function mine --on-event fish_prompt; set PATH /usr/bin /bin; ${fishPrompt('printf "mine: "')}; end`,
  },
  'strict options': {
    bash: 'set -u -o noclobber -o pipefail',
    zsh: 'setopt nounset noclobber rcquotes ksharrays shwordsplit extendedglob warncreateglobal',
    dash: 'set -uC',
  },
  'aliases on common commands': {
    bash: `alias ${ALIASES}`,
    zsh: `alias ${ALIASES}`,
    fish: 'alias printf false; alias cat false',
    dash: `alias ${ALIASES}`,
  },
};

describe.each(SHELLS)('%s', (name) => {
  const resetPath = name === 'fish' ? 'set PATH /usr/bin /bin' : 'PATH=/usr/bin:/bin';
  const files = Object.entries(START_UP_FILES).flatMap(([title, rcs]) => (rcs[name] ? [[title, rcs[name]]] : []));

  test.each(files)('runs, drafts and octo work with %s', async (_, rc) => {
    const { run, begin, press, shows, ready, screen } = await start(name, { rc: `${resetPath}\n${rc}` });
    await ready();
    press('oct');
    const running = begin("echo one; sh -c 'exit 5'", { env: SECRET });
    await expect.poll(() => running.waits).toContain('draft');
    press('o', 'Enter');
    expect(await running.done).toEqual({ code: 5, output: 'one\n' });
    await shows(/^octo is here$/m);
    await ready();
    press('x', 'BSpace');
    expect(await run(SHOW_SECRET)).toEqual(ok('unset\n'));
    expect(screen()).not.toMatch(/octo-run|__octopus|7770|not found|not set|unbound/);
  });

  test.skipIf(name === 'dash')("a run leaves vi's command mode first", async () => {
    const { run, press, ready } = await start(name, { rc: START_UP_FILES['vi mode'][name] });
    await ready();
    press('Escape');
    expect(await run('echo one')).toEqual(ok('one\n'));
  });

  test('it is a login shell, whose children see nothing of how it was started', async () => {
    const { run } = await start(name, { rc: 'export FROM_PROFILE=yes', env: { ENV: '/no/such' } });
    const isLogin = { bash: 'shopt -q login_shell', zsh: '[[ -o login ]]', fish: 'status is-login', dash: 'true' };
    // Apple's bash can only be given the login files to read.
    if (process.platform !== 'darwin') expect(await run(isLogin[name])).toEqual(ok(''));
    const { output } = await run('env');
    expect(output).toMatch(/^FROM_PROFILE=yes$/m);
    expect(output).toMatch(/^ENV=\/no\/such$/m);
    expect(output).not.toMatch(/ZDOTDIR|startup|octopus(?!_WHATSAPP_URL)/i);
  });

  describe.each([
    ['reads a key', `bash -c 'read -n1 -t2'`],
    ['reads a key itself', { bash: 'read -n1 -t2', zsh: 'read -k1 -t2' }[name as string]],
    ['discards input', `perl -MPOSIX -e 'sleep 1; tcflush(0, TCIFLUSH)'`],
    ['discards input itself', { bash: 'while read -t2 -n1000; do :; done' }[name as string]],
  ])('a start-up file that %s', (_, rc) => {
    test.runIf(rc).each([
      ['with marks', undefined],
      ['without', `exec ${name} -l`],
    ])('loses nothing, %s', async (_, wrapper) => {
      const { begin, run } = await start(name, { rc, wrapper });
      const running = begin('echo whole; echo once >>count');
      expect(await running.done).toEqual(ok('whole\n'));
      expect(running.waits[0]).toBe('starting');
      expect(await run('cat count')).toEqual(ok('once\n'));
    });
  });

  test.each(['exec bash', 'bash', 'exec zsh', 'fish', 'dash'])('runs work after the user types %s', async (line) => {
    const { run, press, ready, shell, home } = await start(name);
    await ready();
    press(line, 'Enter');
    expect(await run("cd /; sh -c 'echo $0; exit 6' inside")).toEqual({ code: 6, output: 'inside\n' });
    expect(shell.dir).toBe('/');
    expect(await run(`cd '${home}'; octo`)).toEqual(ok('octo is here\n'));
  });

  test.each(['exec bash', 'bash', 'fish'])(
    'a run of %s ends at the new prompt, and keeps no variable',
    async (line) => {
      const { run } = await start(name);
      expect((await run(line, { env: SECRET })).code).toBe(0);
      expect(await run(SHOW_SECRET)).toEqual(ok('unset\n'));
    },
  );

  test("leaving a nested shell gives that shell's code", async () => {
    const { run, press, ready } = await start(name);
    await ready();
    press('bash', 'Enter');
    expect((await run('exit 3')).code).toBe(3);
    expect(await run('echo outer')).toEqual(ok('outer\n'));
  });

  test('runs work once the hooks are gone', async () => {
    const { run } = await start(name);
    const unhook = {
      bash: "unset PROMPT_COMMAND PS0; PS1='bare$ '",
      zsh: "precmd_functions=(); preexec_functions=(); PS1='bare%% '",
      fish: `functions -e __octopus_prompt; ${fishPrompt("printf 'bare> '")}`,
      dash: "PS1='bare$ '",
    };
    expect(await run(unhook[name])).toEqual(ok(''));
    expect(await run('echo one')).toEqual(ok('one\n'));
    expect(await run('echo two')).toEqual(ok('two\n'));
  });
});

test.each([
  ['bash', 'unset PROMPT_COMMAND'],
  ['dash', 'trap - INT'],
] as const)('%s: Ctrl+C ends a command that took our hook away', async (name, undo) => {
  const { begin, press, runs, run } = await start(name);
  const running = begin(`${undo}; sleep 100`, { env: SECRET });
  await runs('sleep');
  press('C-c');
  expect((await running.done).code).toBe(130);
  expect(await run(SHOW_SECRET)).toEqual(ok('unset\n'));
});

test('a start-up file may hand over to another shell', async () => {
  expect(await (await start('bash', { rc: 'exec fish' })).run('echo (echo fish)')).toEqual(ok('fish\n'));
});

test("zsh reads the user's own ZDOTDIR", async () => {
  const files = { '.zshenv': 'ZDOTDIR=~/conf', 'conf/.zshrc': 'mine=yes' };
  expect(await (await start('zsh', { files })).run('echo $mine')).toEqual(ok('yes\n'));
});

test("fish's prompt can be wrapped by other tools, and still sees the status", async () => {
  const { run, shows } = await start('fish', { rc: fishPrompt('printf "$status> "') });
  await run(`functions -c fish_prompt old; ${fishPrompt("old; printf 'env '")}`);
  await run("sh -c 'exit 4'");
  await shows(/\n4> env$/);
});

test('a wrapper script starts as it is, and takes runs', async () => {
  const { run, screen } = await start('bash', {
    wrapper: 'exec bash --noprofile --norc "$@"',
    env: { PS1: 'bench> ' },
  });
  expect(await run('echo one')).toEqual(ok('one\n'));
  expect(await run('octo')).toEqual(ok('octo is here\n'));
  expect(screen()).toMatch(/ echo one\none\n.* octo\nocto is here/);
});

test('the folder follows OSC 7 from this machine only', async () => {
  const { shell, shows } = await start('bash', {
    command: String.raw`printf '\033]7;file:///a%%20%%C3%%A9\007\033]7;file://elsewhere/b\007done'; cat`,
  });
  await shows('done');
  expect(shell.dir).toBe('/a é');
});

describe('a card with a command', () => {
  test("a shell's name opens that shell as usual", async () => {
    expect(await (await start('zsh', { command: 'zsh' })).run('[[ -o login ]] && echo $ZSH_NAME')).toEqual(ok('zsh\n'));
  });

  test('a shell with flags takes runs', async () => {
    expect(await (await start('bash', { command: 'bash --norc' })).run('echo one')).toEqual(ok('one\n'));
  });

  test('it is busy until a shell takes over', async () => {
    const command = "printf 'fake$ '; until [ -e go ]; do sleep 0.05; done; echo; exec bash";
    const { begin, shell, home, shows } = await start('bash', { command });
    const running = begin('echo one');
    await shows('fake$');
    await expect.poll(() => running.waits).toEqual(['busy']);
    expect(shell.obstacle).toBe('busy');
    fs.writeFileSync(path.join(home, 'go'), '');
    expect(await running.done).toEqual(ok('one\n'));
  });
});

// The registration page. It has no script, and `html` escapes all that goes into it.
import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { PASSWORD_LENGTH, USERNAME_RULE } from '../../core/accounts/account.ts';
import { shellWord } from '../../core/text.ts';

const STYLE = `
:root { color-scheme: light dark; --page: #f4f3f8; --card: #fff; --text: #1d1b26; --dim: #5b5868; --line: #8a8798;
  --accent: #5b3cc4; --bad: #b3261e; }
@media (prefers-color-scheme: dark) { :root { --page: #131218; --card: #1e1c27; --text: #eceaf4; --dim: #aba7bb;
  --line: #757186; --accent: #b7a3ff; --bad: #ffb4ab; } }
* { box-sizing: border-box; }
body { margin: 0; padding: 8vh 1rem 2rem; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif; }
main { max-width: 34rem; margin: auto; padding: 2rem; border-radius: .75rem; background: var(--card); box-shadow: 0 1px 4px #0003; }
h1 { margin: 0 0 .5rem; font-size: 1.5rem; line-height: 1.25; overflow-wrap: anywhere; }
.name { margin: 0 0 .25rem; color: var(--accent); font-weight: 700; }
.hint { margin: .25rem 0 0; color: var(--dim); font-size: .875rem; }
label { display: block; margin: 1.25rem 0 .25rem; font-weight: 600; }
input, button { width: 100%; padding: .6rem .75rem; border: 1px solid var(--line); border-radius: .4rem; font: inherit; }
input { background: none; color: inherit; }
button { margin-top: 1.75rem; border: 0; background: var(--accent); color: var(--card); font-weight: 600; cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
[role=alert] { padding: .5rem .75rem; border-left: 4px solid; background: var(--page); color: var(--bad); }
ol { padding-left: 1.25rem; }
pre { margin: .5rem 0 1.25rem; padding: .75rem; border-radius: .4rem; background: var(--page); font-size: .875rem;
  white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; }
`;

/** For the Content-Security-Policy. */
export const STYLE_SOURCE = `'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

const page = (title: string, content: unknown) =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Octopus</title>
        ${raw(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <main>
          <p class="name">Octopus</p>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`;

export interface Form {
  /** Left out, it is asked for. */
  readonly code?: string;
  readonly username?: string;
  readonly problem?: string;
}

const codeField = html`<label for="code">Invitation code</label>
  <input id="code" name="code" required autocomplete="off" spellcheck="false" />`;

export const formPage = ({ code, username, problem }: Form) =>
  page(
    'Create your account',
    html`<p>With it, your coding agents' sessions and transcripts show on the screen of whoever invited you.</p>
      ${problem && html`<p role="alert">${problem}</p>`}
      <form method="post" action="register">
        ${code ? html`<input type="hidden" name="code" value="${code}" />` : codeField}
        <label for="username">User name</label>
        <input
          id="username"
          name="username"
          value="${username}"
          required
          maxlength="32"
          autocomplete="username"
          autocapitalize="none"
          spellcheck="false"
          aria-describedby="username-hint"
        />
        <p class="hint" id="username-hint">It has ${USERNAME_RULE}.</p>
        <label for="password">Password</label>
        <input
          id="password"
          name="password"
          type="password"
          required
          minlength="${PASSWORD_LENGTH.least}"
          autocomplete="new-password"
          aria-describedby="password-hint"
        />
        <p class="hint" id="password-hint">At least ${PASSWORD_LENGTH.least} characters.</p>
        <button>Create account</button>
      </form>`,
  );

export const welcomePage = (username: string, url: string) =>
  page(
    `Welcome, ${username}`,
    html`<p>Your account is ready. Where your agents run, with Octopus installed:</p>
      <ol>
        <li>
          Sign in. This asks for your password, and stores a token.
          <pre><code>octopus service login --url ${shellWord(url)} --username ${username}</code></pre>
        </li>
        <li>
          Have your agent report its sessions. For another agent, put <code>codex</code> or <code>deepseek</code> for
          <code>claude</code>.
          <pre><code>octopus claude hooks install</code></pre>
        </li>
      </ol>
      <p>From then on, whoever invited you sees each session that you start, with its whole transcript.</p>`,
  );

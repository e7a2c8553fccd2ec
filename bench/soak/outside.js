// Sessions that run outside Octopus. They write a transcript and run the installed hook, as Claude Code does, and Link's
// own tail streams both.
import fs from 'node:fs';
import path from 'node:path';
import { until } from './stage.js';

export async function outsideSessions({ stage, cast, ledger }) {
  await stage.json('claude', 'hooks', 'install');
  const { hooks } = JSON.parse(fs.readFileSync(path.join(stage.near, '.claude/settings.json')));
  const transcriptOf = (id) => path.join(stage.logs, `${id}.transcript`);
  const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

  function hook(id, name, fields) {
    const payload = { session_id: id, transcript_path: transcriptOf(id), cwd: stage.near, hook_event_name: name };
    // The tail follows the process that CLAUDE_PID names.
    const script = `printf %s "$1" | CLAUDE_PID=${process.pid} /bin/sh -c "$2"`;
    return stage.shell(script, JSON.stringify({ ...payload, ...fields }), hooks[name][0].hooks[0].command);
  }

  function storedFiles() {
    const folder = path.join(stage.home, 'transcripts');
    const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
    return entries.flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));
  }

  for (const id of cast.sessions) await hook(id, 'SessionStart', { source: 'startup' });
  return {
    // The agent is told nothing, so every line that it wrote must arrive.
    stream: ({ token, session }) =>
      ledger.attempt('transcript lines', token, async () => {
        await hook(session, 'UserPromptSubmit', { prompt: token });
        const row = {
          type: 'user',
          uuid: token,
          message: { role: 'user', content: `${token} ${'word '.repeat(400)}` },
        };
        fs.appendFileSync(transcriptOf(session), `${JSON.stringify(row)}\n`);
        await hook(session, 'Stop', { last_assistant_message: token });
        return true;
      }),

    /** Ends the sessions, and gives the lines that Octopus has of them. */
    async end() {
      for (const id of cast.sessions) await hook(id, 'SessionEnd', { reason: 'other' });
      const total = (files) => files.reduce((sum, file) => sum + sizeOf(file), 0);
      const isWhole = () => total(storedFiles()) >= total(cast.sessions.map(transcriptOf));
      await until('the ends of the transcripts', isWhole).catch((error) => ledger.fault(error.message));
      const rows = storedFiles().flatMap((file) => fs.readFileSync(file, 'utf8').split('\n').slice(0, -1));
      return rows.map((row) => JSON.parse(row).uuid);
    },
  };
}

// What a tail learns from its session's events: the agent's process, the transcripts' files, and the end.
import path from 'node:path';
import { namesIn, type SpoolState } from '../../bridge/link/spool.ts';
import { stringOf, type Fields } from '../../core/agents/json.ts';
import { birthOf } from '../../core/machines/processes.ts';
import { MAIN_PART, NATIVE_ID, type LinkAgent } from '../../core/sessions/wire.ts';
import type { SpooledEvent } from './payload.ts';

function childFile(agent: LinkAgent, hook: Fields, child: string): string | undefined {
  const [own, given] = [stringOf(hook.agent_transcript_path), stringOf(hook.transcript_path)];
  if (own || agent !== 'claude') return own ?? given;
  // Claude Code names a subagent's file only once the subagent has ended.
  return given && path.join(given.replace(/\.jsonl$/, ''), 'subagents', `agent-${child}.jsonl`);
}

export function learn(state: SpoolState, agent: LinkAgent, { hook, at }: SpooledEvent, pid: number): void {
  const [event, child] = [hook.hook_event_name, stringOf(hook.agent_id)];
  const file = child ? childFile(agent, hook, child) : stringOf(hook.transcript_path);
  const part = child ?? MAIN_PART;
  if (file && path.isAbsolute(file) && NATIVE_ID.test(part) && child !== MAIN_PART)
    state.parts = { ...state.parts, [part]: { ...state.parts[part], file } };
  // The folder chooses the project's config, which must not change each time the agent does `cd`.
  if (!state.dir || (event === 'SessionStart' && hook.source !== 'compact' && !child))
    state.dir = stringOf(hook.cwd) ?? state.dir;
  const isAnother = state.agent?.pid !== pid;
  if (isAnother || event === 'SessionStart') state.agent = { pid, birth: birthOf(pid), seenAt: at };
  if (child) return;
  if (event === 'SessionEnd') state.endedAt = at;
  else if (isAnother || event === 'SessionStart' || event === 'UserPromptSubmit') delete state.endedAt;
}

const byVersion = (a: string, b: string) => Number(/\d+/.exec(a)?.[0] ?? 0) - Number(/\d+/.exec(b)?.[0] ?? 0);

/**
 * DeepSeek Harness does not tell its plug-ins where a session is stored, so ours gives `SESSIONS/*\/ID`. The file in
 * that folder has the version of its format in its name.
 */
export function findFile(agent: LinkAgent, given: string): string | undefined {
  if (agent !== 'deepseek' || path.basename(path.dirname(given)) !== '*') return given;
  const root = path.join(given, '../..');
  for (const project of namesIn(root)) {
    const folder = path.join(root, project, path.basename(given));
    const logs = namesIn(folder).filter((name) => /^session(\.v\d+)?\.jsonl(\.zstd)?$/.test(name));
    if (logs.length > 0) return path.join(folder, logs.sort(byVersion).at(-1)!);
  }
  return undefined;
}

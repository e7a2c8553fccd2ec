// What a hook in Claude Code's shape asks of the user, and the output by which it answers.
import { createHash } from 'node:crypto';
import { elicitationPrompt, elicitationResult } from './elicitation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from './json.ts';
import type { Answer, Prompt, Question } from './prompt.ts';
import type { Ask } from './signals.ts';

type Wording = Pick<Prompt, 'kind' | 'text' | 'actions' | 'questions'> & Pick<Ask, 'summary'>;

export const OUTSIDE_SANDBOX = '(outside the sandbox)';

const marked = (mark: string, text: unknown): string[] =>
  (stringOf(text)?.split('\n') ?? []).map((line) => mark + line);

function questionOf(given: unknown): Question {
  const { question, options, multiSelect } = fieldsOf(given);
  return {
    text: stringOf(question) ?? '',
    options: listOf(options)
      .map(fieldsOf)
      .map(({ label, description }) => ({ label: stringOf(label) ?? '', about: stringOf(description) })),
    takesMany: multiSelect === true,
    takesText: true,
  };
}

/** All that the tool would do beyond its subject: its change to a file, or else its whole input. */
function detailsOf(tool: string | undefined, input: Fields): string[] {
  if (tool === 'Bash') return input.dangerouslyDisableSandbox === true ? [OUTSIDE_SANDBOX] : [];
  if (tool === 'Write') return marked('+', input.content);
  if (tool === 'Edit') {
    const scope = input.replace_all === true ? ['(everywhere in the file)'] : [];
    return [...marked('-', input.old_string), ...marked('+', input.new_string), ...scope];
  }
  const hasMore = Object.keys(input).some((key) => key !== 'file_path' && key !== 'command');
  return hasMore ? [JSON.stringify(input, undefined, 2)] : [];
}

export function toolPrompt(tool: string | undefined, input: Fields): Wording {
  const questions = tool === 'AskUserQuestion' ? listOf(input.questions).map(questionOf) : [];
  if (questions.length > 0) return { kind: 'question', text: questions.map(({ text }) => text).join('\n'), questions };
  if (tool === 'ExitPlanMode')
    return { kind: 'plan', text: stringOf(input.plan) ?? 'approve plan', summary: 'approve plan' };
  const subject = [tool ?? 'a tool', stringOf(input.command) ?? stringOf(input.file_path)].filter(Boolean).join(': ');
  const actions = [[subject, stringOf(input.url)].filter(Boolean).join(': ')];
  const text = [subject, ...detailsOf(tool, input)].join('\n');
  return { kind: 'permission', text, actions, summary: `approve ${subject}` };
}

/** The `decision` of a PermissionRequest hook. */
export function toolDecision(input: Fields, answer: Answer): Fields {
  if (answer.kind === 'deny') return { behavior: 'deny', message: answer.reason ?? 'The user said no.' };
  if (answer.kind === 'allow') return { behavior: 'allow', updatedInput: input };
  const answers = listOf(input.questions).map((one, at) => [questionOf(one).text, answer.answers[at]?.join(', ')]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) as Fields } };
}

function wordingOf(hook: Fields): Wording {
  if (hook.hook_event_name === 'PermissionRequest')
    return toolPrompt(stringOf(hook.tool_name), fieldsOf(hook.tool_input));
  const text = stringOf(hook.message) ?? 'Asks for permission';
  if (hook.hook_event_name === 'Elicitation') return elicitationPrompt(text, hook.requested_schema);
  return { kind: hook.notification_type === 'permission_prompt' ? 'permission' : 'question', text };
}

/** A hook has no id, so one that is sent twice is known by its content. */
export function askOf(hook: Fields): Ask {
  const id = createHash('sha256').update(JSON.stringify(hook)).digest('hex');
  return { ...wordingOf(hook), id, from: stringOf(hook.agent_id), isAnswerable: false, isUntracked: true };
}

export function hookOutput(hook: Fields, answer: Answer): string {
  const hookSpecificOutput =
    hook.hook_event_name === 'Elicitation'
      ? { hookEventName: 'ElicitationResult', ...elicitationResult(hook.requested_schema, answer) }
      : { hookEventName: 'PermissionRequest', decision: toolDecision(fieldsOf(hook.tool_input), answer) };
  return JSON.stringify({ hookSpecificOutput });
}

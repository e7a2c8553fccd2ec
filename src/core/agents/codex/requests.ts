// What Codex's app-server asks of the user, and the results by which it is answered.
import { elicitationPrompt, elicitationResult } from '../elicitation.ts';
import { fieldsOf, listOf, stringOf, type Fields } from '../json.ts';
import type { Answer, Question } from '../prompt.ts';
import type { Ask } from '../signals.ts';

const QUESTIONS = 'item/tool/requestUserInput';
const ELICITATION = 'mcpServer/elicitation/request';
const PERMISSIONS = 'item/permissions/requestApproval';

const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');
const spelledOut = (name: string, value: unknown) => (value ? `${name}: ${JSON.stringify(value)}` : undefined);

const SHELL_CALL = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\$`]*)"|([\w./-]+))$/;

/** Under Claude Code's names, so that one `allow` line serves both programs. */
function actionsOf(params: Fields, changes: readonly Fields[]): string[] {
  const command = stringOf(params.command);
  const files = changes.flatMap(({ path, kind }) => [stringOf(path), stringOf(fieldsOf(kind).move_path)]);
  return [
    command && `Bash: ${SHELL_CALL.exec(command)?.slice(1).join('') ?? command}`,
    ...files.map((file) => file && `Edit: ${file}`),
    spelledOut('Permissions', params.permissions ?? params.additionalPermissions),
    spelledOut('Network', params.networkApprovalContext),
    spelledOut('Writing under', params.grantRoot),
  ].flatMap((action) => action || []);
}

function questionOf({ question, options, isOther }: Fields): Question {
  const choices = listOf(options)
    .map(fieldsOf)
    .map(({ label, description }) => ({ label: stringOf(label) ?? '', about: stringOf(description) }));
  return {
    text: stringOf(question) ?? '',
    options: choices,
    takesMany: false,
    takesText: isOther === true || choices.length === 0,
  };
}

/** `item` is the one that the request names, which alone has the diff of a change. */
export function requestPrompt(method: string, params: Fields, item: Fields = {}): Omit<Ask, 'id'> | undefined {
  if (method === QUESTIONS) {
    const given = listOf(params.questions).map(fieldsOf);
    const questions = given.map(questionOf);
    // A secret would pass through a command line.
    const isAnswerable = !given.some(({ isSecret }) => isSecret === true);
    return { kind: 'question', text: lines(...questions.map(({ text }) => text)), questions, isAnswerable };
  }
  if (method === ELICITATION) {
    const message = lines(stringOf(params.message) ?? stringOf(params.title), stringOf(params.url));
    const details = spelledOut('Input', fieldsOf(params._meta).tool_params);
    return {
      ...elicitationPrompt(lines(message, details), params.requestedSchema),
      summary: message,
      isAnswerable: params.mode === 'form',
    };
  }
  if (!method.endsWith('/requestApproval')) return undefined;
  const changes = listOf(item.changes).map(fieldsOf);
  const subject = stringOf(params.command) ?? (changes.map(({ path }) => stringOf(path)).join(', ') || undefined);
  const text = lines(
    stringOf(params.command),
    ...changes.map(({ path, kind, diff }) =>
      lines(
        `${stringOf(fieldsOf(kind).type) ?? 'change'} ${stringOf(path) ?? ''}`,
        spelledOut('Moved to', fieldsOf(kind).move_path),
        stringOf(diff),
      ),
    ),
    spelledOut('Permissions', params.permissions ?? params.additionalPermissions),
    spelledOut('Network', params.networkApprovalContext),
    spelledOut('Writing under', params.grantRoot),
  );
  const reason = stringOf(params.reason);
  // What cannot be shown is not approved from afar.
  return {
    kind: 'permission',
    text: lines(text || 'A change', reason),
    actions: actionsOf(params, changes),
    summary: `approve: ${subject ?? reason ?? 'a change'}`,
    isAnswerable: text !== '',
  };
}

export function requestResult(method: string, params: Fields, answer: Answer): Fields {
  if (method === ELICITATION) return elicitationResult(params.requestedSchema, answer);
  if (method === QUESTIONS) {
    const given = answer.kind === 'answers' ? answer.answers : [];
    const answers = given.map((words, at) => [fieldsOf(listOf(params.questions)[at]).id, { answers: words }]);
    return { answers: Object.fromEntries(answers) as Fields };
  }
  const isAllowed = answer.kind === 'allow';
  if (method === PERMISSIONS) return { permissions: isAllowed ? params.permissions : {}, scope: 'turn' };
  return { decision: isAllowed ? 'accept' : 'decline' };
}

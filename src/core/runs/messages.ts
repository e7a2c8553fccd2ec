// What agents are told of runs, in the workspace's language, and how a result reads.
import type { Language } from '../language.ts';
import { oneLine, quoted } from '../text.ts';
import type { CheckResult, EndedRun, Result, RunTask } from './run.ts';

/** Of each failed check, in a message. The record has more. */
const QUOTED_OUTPUT = 4000;

const en = {
  criteria: 'Success criteria:',
  howToProve: 'Finish with: octo done "your result" --evidence 1="what shows it" (one --evidence for each criterion)',
  checks: 'Octopus will then run these in your folder, and each must pass:',
  protect: 'The task fails if you change any of these paths:',
  howToFail: 'If it cannot be done, say so with: octo done --failed "why"',
  retry: (attempt: number, of: number) => `Your result was not accepted. This is attempt ${attempt} of ${of}.`,
  resumed: 'You stopped unexpectedly and were started again. Go on from where you were.',
  task: 'The task:',
  steer: (id: number, by?: string) =>
    `From ${by ? quoted(by) : 'the user'}, for your task (run ${id}). Go on with this, and finish as you were told:`,
  result: (name: string, id: number) => `[Octopus] Result from ${quoted(name)} (run ${id})`,
};

const pt: typeof en = {
  criteria: 'Critérios de sucesso:',
  howToProve: 'Termine com: octo done "seu resultado" --evidence 1="o que o comprova" (um --evidence por critério)',
  checks: 'O Octopus executará então estes comandos na sua pasta, e todos devem passar:',
  protect: 'A tarefa falha se você alterar algum destes caminhos:',
  howToFail: 'Se não for possível, diga com: octo done --failed "o motivo"',
  retry: (attempt, of) => `O seu resultado não foi aceito. Esta é a tentativa ${attempt} de ${of}.`,
  resumed: 'Você parou de repente e foi reiniciado. Continue de onde estava.',
  task: 'A tarefa:',
  steer: (id, by) =>
    `De ${by ? quoted(by) : 'parte do usuário'}, para a sua tarefa (execução ${id}). Continue com isto e termine como foi pedido:`,
  result: (name, id) => `[Octopus] Resultado de ${quoted(name)} (execução ${id})`,
};

export type RunPhrases = typeof en;
export const RUN_PHRASES: Record<Language, RunPhrases> = { en, pt };

const paragraphs = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n\n');
const listed = (title: string, items: readonly string[]) => items.length > 0 && [title, ...items].join('\n');

/** A script gets the task's own text, with nothing added but the criteria that it must answer. */
export function taskText({ text, criteria, checks, protect }: RunTask, isScript: boolean, say: RunPhrases): string {
  const numbered = criteria.map((criterion, at) => `${at + 1}. ${criterion}`);
  const bullets = (items: readonly string[]) => (isScript ? [] : items.map((item) => `- ${item}`));
  return paragraphs(
    text,
    listed(say.criteria, numbered),
    listed(say.checks, bullets(checks)),
    listed(say.protect, bullets(protect)),
    criteria.length > 0 && say.howToProve,
    !isScript && say.howToFail,
  );
}

export const checkLine = ({ command, exitCode }: CheckResult): string =>
  `The check \`${oneLine(command.slice(0, 200))}\` ${
    exitCode === 0 ? 'passed' : exitCode === null ? 'did not finish' : `failed with exit code ${exitCode}`
  }.`;

export const failedOutputs = (checks: readonly CheckResult[]): string =>
  paragraphs(
    ...checks
      .filter(({ exitCode }) => exitCode !== 0)
      .map(({ command, output }) => `$ ${command}\n${output.slice(-QUOTED_OUTPUT)}`.trim()),
  );

/** As in `failed, unverified: why`. Octopus's own words, on one line. */
export const verdictOf = ({ status, verified, reason = '' }: Result): string =>
  verified ? `${status}, verified` : `${status}, unverified: ${oneLine(reason)}`;

/** The agent's words are set off by a bar, so that none of them can pass for a verdict. */
export function resultText({ task, result }: EndedRun): string {
  const evidence = task.criteria.flatMap((criterion, at) => {
    const given = result.evidence[at + 1];
    return given ? `Evidence for ${at + 1} (${oneLine(criterion)}): ${given}` : [];
  });
  const words = paragraphs(result.text, evidence.join('\n'), failedOutputs(result.checks));
  return [verdictOf(result), words && words.replace(/^/gm, '│ ')].filter(Boolean).join('\n');
}

// Decides whether a shell is at an empty prompt, from its marks, the fact of typing, the screen and the processes.
import type { ProcessInfo } from '../../machines/machine.ts';
import type { Typing } from '../terminal.ts';
import { isInteractiveShell, shellName } from './detect.ts';

/** The screen around the cursor. */
export interface Spot {
  readonly before: string;
  /** The row above, when there is nothing before the cursor to tell one place from another. */
  readonly above: string;
  /** A right prompt stands further off than this looks. */
  readonly hasTextAfter: boolean;
}

export interface PromptState {
  /** `prompt` and `more` (a continuation prompt) are known; `unknown` may be a program, or a prompt with no mark. */
  readonly at: 'prompt' | 'more' | 'unknown';
  /** Where the last prompt left the cursor. */
  readonly prompt?: Spot;
  readonly isMarked: boolean;
  /** Keys were pressed that the shell may still hold or be acting on. */
  readonly isTouched: boolean;
  /** Some of them came after the last Enter. */
  readonly hasUnsentKeys: boolean;
  /** Text that no full-screen program took is waiting in the tty: `typed` so far, or `ahead` of this prompt. */
  readonly looseText?: 'typed' | 'ahead';
}

export type PromptSignal =
  | { kind: 'key'; typing: Typing; isFullScreen: boolean }
  | { kind: 'prompt'; spot: Spot }
  | { kind: 'more' }
  | { kind: 'command' }
  /** A look found the prompt empty. */
  | { kind: 'empty'; spot: Spot };

export const UNSEEN: PromptState = { at: 'unknown', isMarked: false, isTouched: false, hasUnsentKeys: false };

function afterKey(state: PromptState, typing: Typing, isFullScreen: boolean): PromptState {
  const isAtPrompt = state.at === 'prompt';
  switch (typing) {
    case 'submit':
      return { ...UNSEEN, prompt: state.prompt, isTouched: !isAtPrompt };
    case 'discard':
      // At a prompt this may be Ctrl+U, which leaves what is after the cursor.
      return { ...state, isTouched: true, hasUnsentKeys: isAtPrompt, looseText: undefined };
    case 'text': {
      const looseText = state.looseText ?? (isFullScreen ? undefined : 'typed');
      return { ...state, isTouched: true, hasUnsentKeys: true, looseText };
    }
    case 'erase':
    case 'escape':
    case 'other':
      return { ...state, isTouched: true, hasUnsentKeys: true };
  }
}

export function reducePrompt(state: PromptState, signal: PromptSignal): PromptState {
  switch (signal.kind) {
    case 'key':
      return afterKey(state, signal.typing, signal.isFullScreen);
    case 'prompt':
      return { ...state, at: 'prompt', prompt: signal.spot, isMarked: true, looseText: state.looseText && 'ahead' };
    case 'more':
      return { ...state, at: 'more' };
    case 'command':
      return { ...state, at: 'unknown', isMarked: false };
    case 'empty':
      return { ...UNSEEN, at: 'prompt', prompt: signal.spot, isMarked: state.isMarked };
  }
}

export interface Sight {
  readonly spot: Spot;
  /** Bracketed paste is on, as it is while a line editor reads. */
  readonly isEditing: boolean;
  /** Our hooks were put into the shell that the card started. */
  readonly hasHooks: boolean;
}

const ENDS_LIKE_PROMPT = /([$#>❯›»λ➜→]|(?<!\d)%) $|^\S*[$#❯]$/;
const QUESTION = /[?:]\s*$|\by(es)?\/no?\b|^(read|\?#|#\?)>? $/i;
const ZSH_CONSTRUCTS =
  'for|foreach|while|until|repeat|select|if|then|else|elif|case|function|math|cond|cmdor|cmdand|pipe|errpipe|' +
  'subsh|cursh|array|[db]?quote|cmdsubst|mathsubst|heredocd?|brace|braceparam|always';
/** fish shows no prompt there, and only indents. */
const CONTINUATION = new RegExp(`^(((${ZSH_CONSTRUCTS})( |(?=>)))*> | +)$`);

export const isSameSpot = (spot: Spot, prompt: Spot | undefined) =>
  spot.before === prompt?.before && spot.above === prompt.above && !spot.hasTextAfter;

/** Whether the cursor stands after the last prompt's text, or after something that ends as prompts do. */
function resemblesPrompt({ prompt, hasUnsentKeys }: PromptState, { spot, isEditing, hasHooks }: Sight): boolean {
  const last = prompt?.before ?? '';
  if (spot.before === last) return last !== '' || isEditing || !hasHooks;
  // After output with no line end.
  if (last.length > 2 && spot.before.endsWith(last)) return true;
  if (hasUnsentKeys && last && spot.before.startsWith(last)) return false;
  return ENDS_LIKE_PROMPT.test(spot.before);
}

/** What the screen says, supposing that a shell has the keyboard. */
export function screenObstacle(state: PromptState, sight: Sight): 'busy' | 'draft' | undefined {
  const { spot, isEditing } = sight;
  if (state.at === 'more') return 'draft';
  if (state.at === 'prompt') {
    if (isSameSpot(spot, state.prompt)) return undefined;
    // With no key pressed, a background job has printed; or the editor has brought a line back, as after `!!` in zsh.
    if (!state.hasUnsentKeys && (!isEditing || (spot.before === '' && !spot.hasTextAfter))) return undefined;
    if (state.isMarked) return 'draft';
  }
  if (spot.before !== state.prompt?.before) {
    if (CONTINUATION.test(spot.before) && state.prompt) return 'draft';
    if (QUESTION.test(spot.before)) return state.at === 'prompt' ? 'draft' : 'busy';
  }
  if (spot.hasTextAfter) return 'draft';
  if (resemblesPrompt(state, sight)) return undefined;
  const isKeptLine = Boolean(state.prompt?.before && spot.before.startsWith(state.prompt.before));
  if (isEditing && !state.hasUnsentKeys && !isKeptLine) return undefined;
  return state.at === 'prompt' || isEditing ? 'draft' : 'busy';
}

export interface Keyboard {
  readonly processes: readonly ProcessInfo[];
  /** The first of them has been seen with a line editor. */
  readonly isKnownToEdit: boolean;
  /** The first of them is the very shell that has our hooks. */
  readonly isHooked: boolean;
}

/** The whole answer. A prompt with no mark could be `read`, or a loop of builtins, and has more to prove. */
export function obstacleOf(state: PromptState, sight: Sight, keyboard: Keyboard): 'busy' | 'draft' | undefined {
  const [first, ...others] = keyboard.processes;
  if (!first || !isInteractiveShell(first.argv)) return 'busy';
  if (state.at === 'unknown') {
    if (!sight.isEditing && (keyboard.isKnownToEdit || others.length > 0)) return 'busy';
    if (keyboard.isHooked && !resemblesPrompt(state, sight)) return screenObstacle(state, sight) ?? 'busy';
  }
  // With no line editor, text typed ahead was echoed before the prompt and is not drawn again.
  const isAhead = state.looseText === 'ahead' || (state.looseText && state.at === 'unknown');
  const isHidden = isAhead && !sight.isEditing && shellName(first.argv[0] ?? '') !== 'bash';
  return screenObstacle(state, sight) ?? (isHidden ? 'draft' : undefined);
}

/** How long the terminal must have been still before the screen can be believed. */
export function stillnessMs(state: PromptState, { spot }: Sight, isEchoDue: boolean): number {
  if (isEchoDue) return 1000;
  // An empty line is also what a slow start-up file, or a prompt not yet drawn, looks like.
  if (state.at === 'unknown' && spot.before === '') return state.prompt ? 400 : 1500;
  return state.isTouched ? 250 : 30;
}

import type { Canvas } from '../canvas/canvas.ts';
import { isTerminalCard, type Lock, type TerminalCard } from '../canvas/model.ts';
import { cloudLockOf } from '../cloud.ts';
import { Failure } from '../failure.ts';
import type { Phrases } from '../language.ts';
import { quoted } from '../text.ts';
import type { Need } from './job.ts';

/** How far an approval goes beyond the call that was shown. */
export type Scope = 'once' | 'always' | '15m' | 'free';

const GRANT_MS = 15 * 60 * 1000;

function shellOf(canvas: Canvas, { lock }: Need): TerminalCard | undefined {
  const card = canvas.card(lock ?? '');
  return card && isTerminalCard(card) ? card : undefined;
}

/** The same words as a command and as keys are different things. The reason tells them apart, less the shell's name. */
const grantText = ({ reason, target, text }: Need) => `${reason.replace(quoted(target), '')}\n${text}`;

function passesOnAccount(canvas: Canvas, { card, passesOn }: NonNullable<Need['account']>): boolean {
  const account = canvas.card(card);
  return account?.kind === 'cloud' && passesOn !== undefined && [passesOn, 'free'].includes(cloudLockOf(account));
}

/** The needs that the user must be asked about. Throws if a lock forbids one. */
export function applyLocks(canvas: Canvas, agent: string, needs: readonly Need[], say: Phrases): Need[] {
  return needs.filter((need) => {
    if (need.account) return !passesOnAccount(canvas, need.account);
    const shell = shellOf(canvas, need);
    if (!shell) return true;
    if (shell.lock === 'blocked') {
      throw new Failure('refused', `${quoted(shell.name)}: ${say.lock.blocked}. ${say.finalRefusal}`);
    }
    const isGranted = shell.grants.some(
      (grant) => grant.agent === agent && (grant.text === grantText(need) || (grant.until ?? 0) > Date.now()),
    );
    return shell.lock === 'ask' && !isGranted;
  });
}

/** Setting a lock, even to what it was, withdraws the standing approvals on that shell. */
export const setLock = (canvas: Canvas, shell: string, lock: Lock): Promise<void> =>
  canvas.changeCard<TerminalCard>(shell, { lock, grants: [] });

export async function widen(canvas: Canvas, agent: string, needs: readonly Need[], scope: Scope): Promise<void> {
  for (const need of needs) {
    const shell = shellOf(canvas, need);
    if (!shell || scope === 'once') continue;
    if (scope === 'free') await setLock(canvas, shell.id, 'free');
    else {
      const live = shell.grants.filter((old) => canvas.card(old.agent) && (old.until ?? Infinity) > Date.now());
      const grant = scope === 'always' ? { agent, text: grantText(need) } : { agent, until: Date.now() + GRANT_MS };
      await canvas.changeCard<TerminalCard>(shell.id, { grants: [...live, grant] });
    }
  }
}

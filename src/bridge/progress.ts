import { byteSize } from '../core/text.ts';
import type { Call } from './call.ts';

/** Without a terminal, each line stays, in a log or in an agent's context. */
const LINE_EVERY_MS = 10_000;
const CLEAR_LINE = '\r\x1b[K';

/** Shows on standard error how far a copy has come. */
export function progressOn(call: Call, total: number) {
  const started = performance.now();
  let shownAt = started;
  return {
    show: (bytes: number): void => {
      const now = performance.now();
      if (!call.printsToTerminal && now - shownAt < LINE_EVERY_MS) return;
      shownAt = now;
      const rate = byteSize(Math.round((1000 * bytes) / (now - started)));
      const line = `${Math.floor((100 * bytes) / (total || 1))}%  ${byteSize(bytes)} of ${byteSize(total)}  ${rate}/s`;
      call.err(call.printsToTerminal ? CLEAR_LINE + line : `${line}\n`);
    },
    end: (): void => {
      if (call.printsToTerminal && shownAt > started) call.err(CLEAR_LINE);
    },
  };
}

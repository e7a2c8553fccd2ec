import * as z from 'zod/mini';
import type { Canvas } from '../canvas/canvas.ts';
import type { Events } from '../events.ts';
import type { Records } from '../store/records.ts';
import type { Settings } from '../store/settings.ts';
import { asData, mailState, markIn, type Letter, type LetterSource } from './outbox.ts';

const notice = z.object({
  id: z.int(),
  to: z.string(),
  topic: z.string(),
  text: z.string(),
  at: z.number(),
  mail: mailState,
});
type Notice = z.infer<typeof notice>;
export const NOTICE_FORMAT = { folder: 'notices', version: 1, schema: notice };

/** Things that Octopus itself tells an agent, which need no reply. */
export class Notices implements LetterSource {
  constructor(
    private readonly records: Records<Notice>,
    private readonly canvas: Canvas,
    private readonly settings: Settings,
  ) {}

  get changed(): Events<unknown> {
    return this.records.changed;
  }

  /** Replaces an unsent notice on the same topic. */
  async post(to: string, topic: string, text: string): Promise<void> {
    const isSpent = (old: Notice) =>
      old.mail === 'done' ||
      !this.canvas.card(old.to) ||
      (old.to === to && old.topic === topic && old.mail !== 'sending');
    const spent = this.records.all().filter(isSpent);
    await this.records.put({ id: this.records.nextNumber(), to, topic, text, at: Date.now(), mail: 'queued' });
    await Promise.all(spent.map(({ id }) => this.records.delete(id)));
  }

  letters(): Letter[] {
    return this.records
      .all()
      .filter(({ mail }) => mail !== 'done')
      .map(({ id, to, text, at, mail }) => ({
        to,
        at,
        origin: 'notice',
        causedAt: at,
        state: mail,
        message: () => ({
          header: this.settings.phrases(this.canvas.locate(to)?.workspace).notice(id),
          body: asData(text),
          footer: '',
        }),
        mark: (state) => markIn(this.records, state)(id, { mail: state }),
        drop: () => this.records.update(id, { mail: 'done' }),
      }));
  }
}

// The sending limits. They hold for all WhatsApp portals together, whoever sends, and no project can raise them.
import { Failure } from '../../core/failure.ts';
import type { Records } from '../../core/store/records.ts';
import type { Settings } from '../../core/store/settings.ts';
import type { Sent } from '../../core/whatsapp.ts';
import { localTime } from './times.ts';

const PERIOD_MS = { hour: 3_600_000, day: 86_400_000 };
type Period = keyof typeof PERIOD_MS;

export class Allowance {
  constructor(
    private readonly records: Records<Sent>,
    private readonly settings: Settings,
  ) {}

  get limits(): Record<Period, number> {
    const { whatsapp_per_hour: hour, whatsapp_per_day: day } = this.settings.values;
    return { hour, day };
  }

  get sent(): Record<Period, number> {
    return { hour: this.#within('hour').length, day: this.#within('day').length };
  }

  check(): void {
    for (const period of ['day', 'hour'] as const) {
      const [times, limit] = [this.#within(period), this.limits[period]];
      if (times.length < limit) continue;
      const next = limit > 0 ? ` The next can go at ${localTime(times.at(-limit)! + PERIOD_MS[period])}.` : '';
      throw new Failure(
        'refused',
        `The sending limit of ${limit} ${period === 'day' ? 'a day' : 'an hour'} is spent, so nothing was sent.${next} The user sets it in Settings › Portals.`,
      );
    }
  }

  /** Before the send, so that one whose outcome is unknown counts too. */
  spend(): Promise<void> {
    this.check();
    return this.records.put({ id: 'sent', times: [...this.#within('day'), Date.now()] });
  }

  #within(period: Period): number[] {
    return this.records.get('sent')?.times.filter((at) => at > Date.now() - PERIOD_MS[period]) ?? [];
  }
}

// The process of one profile: its Chromium, and the portals that use it.
import { Failure } from '../../../core/failure.ts';
import { serve, type Host } from '../../chromium/serve.ts';
import { viewportOf } from '../../../core/web.ts';
import type { PageApi } from '../../whatsapp/page-api.ts';
import { addAdapter, askPage, conditionOf } from '../../whatsapp/process.ts';
import pageScript from '../page/main.ts?page';
import type { Gesture, News, Permission, Seat, Terms, Wish } from '../wire.ts';
import { ACTING } from './acting.ts';
import { carryOut, type Call } from './call.ts';
import { CAPTURING } from './capturing.ts';
import { takeGesture } from './gestures.ts';
import { Portal } from './portal.ts';
import { Profile } from './profile.ts';
import { Proxy } from './proxy.ts';
import { READING } from './reading.ts';
import { Secrets } from './secrets.ts';
import { nextSight } from './sight.ts';

const VERBS = {
  ...ACTING,
  ...READING,
  ...CAPTURING,
  async allow({ portal, tab }: Call, permission: Permission, isAllowed: boolean) {
    if (!/^https?:/.test(tab.url)) throw new Failure('failed', 'Open a page first: it is its site that is allowed.');
    const { origin } = new URL(tab.url);
    await portal.shared.profile.allow(origin, permission, isAllowed);
    portal.changed.emit();
    return { origin, allowed: portal.shared.profile.allowedAt(origin) };
  },
};

export type Verbs = typeof VERBS;
export type Api = Awaited<ReturnType<typeof open>>;

async function open({ launch, tell, profile: folder, beforeClose }: Host<News>) {
  const proxy = new Proxy((socket, to) => tell({ type: 'dial', ...to }, socket));
  const context = await launch({
    viewport: viewportOf(),
    args: [
      `--proxy-server=socks5://127.0.0.1:${await proxy.listen()}`,
      '--proxy-bypass-list=<-loopback>',
      '--deny-permission-prompts',
      '--disable-blink-features=AutomationControlled',
      // A terminal gets a few frames a second, and should get the last one first.
      '--disable-smooth-scrolling',
    ],
  });
  const profile = new Profile(folder, context);
  await Promise.all([context.addInitScript(pageScript), profile.restore()]);
  const secrets = new Secrets((passwords) => tell({ type: 'typed', passwords }));
  const shared = { context, profile, proxy, tell, secrets };
  const portals = new Map<string, Portal>();
  let adapted: string | undefined;
  beforeClose(() => profile.close());

  function portalAt(seat: Seat): Portal {
    const portal = portals.get(seat.id) ?? portals.set(seat.id, new Portal(shared, seat)).get(seat.id)!;
    portal.seat = seat;
    secrets.recall(seat.passwords);
    proxy.server = seat.server;
    proxy.barred = seat.isWhatsApp ? undefined : seat.whatsAppUrl;
    // It is in place before the page that this call makes, since Playwright keeps their order.
    if (seat.isWhatsApp && adapted !== seat.whatsAppUrl) void addAdapter(context, (adapted = seat.whatsAppUrl));
    return portal;
  }

  return {
    act(seat: Seat, name: keyof Verbs, args: unknown[], terms: Terms, signal: AbortSignal): Promise<unknown> {
      const portal = portalAt(seat);
      const verb = (VERBS as Record<string, unknown>)[name] as (call: Call, ...args: unknown[]) => Promise<object>;
      if (name === 'open') {
        portal.isBegun = true;
        portal.stopLoading();
      }
      return carryOut(portal, (call) => verb(call, ...args), terms, signal);
    },
    sight: (seat: Seat, wish: Wish, signal: AbortSignal) => nextSight(portalAt(seat), wish, signal),
    gesture: (seat: Seat, gesture: Gesture, signal: AbortSignal) => takeGesture(portalAt(seat), gesture, signal),
    whatsAppCondition: (seat: Seat, waitMs: number, signal: AbortSignal) => conditionOf(portalAt(seat), waitMs, signal),
    askWhatsApp: (seat: Seat, name: keyof PageApi, args: readonly unknown[]) => askPage(portalAt(seat), name, args),
    async close(id: string) {
      await portals.get(id)?.close();
      portals.delete(id);
    },
  };
}

serve(open);

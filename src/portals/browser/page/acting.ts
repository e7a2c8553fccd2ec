import type { PageApi } from '../page-api.ts';
import { elementOf, itemOf } from './items.ts';
import { innermost, isWithin, parentOf } from './tree.ts';

const CLICK_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
/** In case the call that armed it never ends. */
const ARMED_MS = 5000;

const elementAt = (x: number, y: number) => innermost((root) => root.elementFromPoint(x, y));

let armed: { target: Element; until: number; hasMissed?: boolean } | undefined;

/** The pointer's coming may itself move things about. */
export function guardClicks(): void {
  function judge(event: Event): void {
    if (!armed || !event.isTrusted || performance.now() > armed.until) return;
    const { clientX, clientY } = event as MouseEvent;
    armed.hasMissed ??= !isWithin(elementAt(clientX, clientY), armed.target);
    if (!armed.hasMissed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  for (const type of CLICK_EVENTS) addEventListener(type, judge, true);
}

/** Chromium asks before it starts any other program for a link, but not the mail program. */
export function refuseMail(): void {
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener('navigate', (event) => {
    if ((event as Event & { destination: { url: string } }).destination.url.startsWith('mailto:'))
      event.preventDefault();
  });
}

export const aim: PageApi['aim'] = (id) => {
  const target = elementOf(id);
  if (!target || itemOf(target).id !== id || target.matches(':disabled, [aria-disabled=true]')) return undefined;
  const box = target.getClientRects()[0];
  const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  if (!point || !isWithin(elementAt(point.x, point.y), target)) return undefined;
  armed = { target, until: performance.now() + ARMED_MS };
  return point;
};

export const disarm: PageApi['disarm'] = () => {
  const hasMissed = armed?.hasMissed === true;
  armed = undefined;
  return { hasMissed, title: document.title };
};

function scrollerAround(start: Element | null | undefined): Element | undefined {
  for (let element = start; element && element !== document.documentElement; element = parentOf(element)) {
    if (element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY))
      return element;
  }
  return undefined;
}

/** Many applications never scroll as a whole, and then it is what lies in the middle that is meant. */
export const scroll: PageApi['scroll'] = (id, to) => {
  const whole = document.scrollingElement ?? document.documentElement;
  const middle = () => (whole.scrollHeight > whole.clientHeight ? null : elementAt(innerWidth / 2, innerHeight / 2));
  const scroller = scrollerAround(id === undefined ? middle() : elementOf(id)) ?? whole;
  const top = to === 'top' ? 0 : to === 'bottom' ? scroller.scrollHeight : scroller.scrollTop + to;
  scroller.scrollTo({ top, behavior: 'instant' });
  return { y: Math.round(scroller.scrollTop), most: scroller.scrollHeight - scroller.clientHeight };
};

// Which addresses a portal may open, and its other settings. Nothing here touches the network.
import net from 'node:net';
import { Failure } from './failure.ts';
import { quoted } from './text.ts';

export const SHORTCUTS: Readonly<Record<string, string>> = {
  gmail: 'https://mail.google.com/',
  calendar: 'https://calendar.google.com/',
  drive: 'https://drive.google.com/',
  outlook: 'https://outlook.office.com/mail/',
  github: 'https://github.com/',
  gitlab: 'https://gitlab.com/',
  linear: 'https://linear.app/',
  notion: 'https://www.notion.so/',
  slack: 'https://app.slack.com/',
};

const LONGEST = 8192;

function isIn(host: string, subnets: readonly (readonly [string, number])[]): boolean {
  const familyOf = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');
  const list = new net.BlockList();
  for (const [address, bits] of subnets) list.addSubnet(address, bits, familyOf(address));
  return net.isIP(host) !== 0 && list.check(host, familyOf(host));
}

/** As a proxy is told it: no brackets, no last dot. */
export const bareHost = (host: string): string => host.toLowerCase().replace(/^\[|\]$|\.$/g, '');

/** Where clouds hand out a machine's keys. Two of them do so outside the link-local ranges. */
export const isLinkLocal = (host: string): boolean =>
  /^metadata(\.google\.internal|\.goog)?$/.test(bareHost(host)) ||
  isIn(bareHost(host), [
    ['169.254.0.0', 16],
    ['fe80::', 10],
    ['64:ff9b::a9fe:0', 112],
    ['fd00:ec2::', 32],
    ['100.100.100.200', 32],
  ]);

export const isLoopback = (host: string): boolean =>
  /(^|\.)localhost$/.test(bareHost(host)) ||
  isIn(bareHost(host), [
    ['127.0.0.0', 8],
    ['0.0.0.0', 8],
    ['::', 127],
  ]);

/** A URL, a host with or without a port and a path, or a shortcut. */
export function addressOf(typed: string): URL {
  const text = typed.trim();
  if (text.length > LONGEST) throw new Failure('usage', `An address can have at most ${LONGEST} characters.`);
  if (Object.hasOwn(SHORTCUTS, text.toLowerCase())) return new URL(SHORTCUTS[text.toLowerCase()]!);
  const scheme = /^([a-z][a-z\d+.-]*):(?!\d+([/?#]|$))/i.exec(text)?.[1];
  const whole = scheme ? text : `http://${text.replace(/^:(?=\d)/, 'localhost:')}`;
  const isPath = /^[/.~]/.test(text);
  const url = !isPath && URL.canParse(whole) ? new URL(whole) : undefined;
  if (isPath || (url && !/^https?:$/.test(url.protocol))) {
    const what = isPath ? 'files' : `${url?.protocol} ones`;
    throw new Failure(
      'refused',
      `A portal opens http and https addresses only, not ${what}. Serve a file on localhost to see it.`,
    );
  }
  const isNear = url && (isLoopback(url.hostname) || net.isIP(bareHost(url.hostname)) !== 0 || url.port !== '');
  if (!url || !(scheme || isNear || url.hostname.includes('.'))) {
    const shortcuts = Object.keys(SHORTCUTS).join(', ');
    throw new Failure(
      'usage',
      `${quoted(text)} is not an address such as example.com or localhost:3000, nor one of: ${shortcuts}.`,
    );
  }
  if (!scheme && !isNear) url.protocol = 'https:';
  return url;
}

export function startAddress({ href }: URL, preset: string | undefined): string {
  if (preset) throw new Failure('usage', 'Give a portal an address or a preset, not both.');
  return href;
}

/** What a page itself may go on to. */
export const isWebPage = (url: string): boolean => /^(https?:|blob:https?:|about:blank|chrome-error:|:?$)/.test(url);

export interface Viewport {
  readonly width: number;
  readonly height: number;
}

const VIEWPORTS: Readonly<Record<string, Viewport>> = {
  desktop: { width: 1280, height: 800 },
  mobile: { width: 390, height: 844 },
};

export function viewportOf(text = 'desktop'): Viewport | undefined {
  if (Object.hasOwn(VIEWPORTS, text)) return VIEWPORTS[text];
  const [width = 0, height = 0] = /^(\d+)x(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  return Math.min(width, height) >= 100 && Math.max(width, height) <= 4000 ? { width, height } : undefined;
}

/** As a card stores it: the usual size is none. */
export function viewportNamed(typed: string): string | undefined {
  const name = typed.toLowerCase();
  if (viewportOf(name)) return name === 'desktop' ? undefined : name;
  throw new Failure(
    'usage',
    `A size is desktop, mobile or like 1024x768, from 100x100 to 4000x4000, not ${quoted(typed)}.`,
  );
}

/** It names a folder. */
export function profileNamed(typed: string): string {
  if (/^[a-z\d][\w-]{0,39}$/i.test(typed)) return typed.toLowerCase();
  throw new Failure(
    'usage',
    `A profile's name is up to 40 letters, digits, dashes and underscores, not ${quoted(typed)}.`,
  );
}

// Where a portal may go. Nothing here opens a connection or looks up a name.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../src/core/failure.ts';
import { addressOf, isLinkLocal, SHORTCUTS } from '../../src/core/web.ts';
import { routeTo, type Rules } from '../../src/portals/browser/process/proxy.ts';

test.each([
  ['gmail', 'https://mail.google.com/'],
  [' GitHub\r\n', 'https://github.com/'],
  ['example.com/a?b', 'https://example.com/a?b'],
  ['localhost:3000', 'http://localhost:3000/'],
  [':3000/a', 'http://localhost:3000/a'],
  ['app.localhost', 'http://app.localhost/'],
  ['build:8080', 'http://build:8080/'],
  ['[::1]:80', 'http://[::1]/'],
  ['HTTP://Intranet', 'http://intranet/'],
])('%j is %s', (typed, href) => expect(addressOf(typed).href).toBe(href));

test('a word that is no shortcut gets the list of them', () => {
  for (const word of ['gmial', 'constructor', ''])
    expect(() => addressOf(word)).toThrow(Object.keys(SHORTCUTS).join(', '));
});

test('whatever is typed gives an http(s) address or a plain refusal', () => {
  const parts = ['file:', 'chrome:', 'data:', 'http:', '//', '\t', ' ', 'localhost', 'a.b', ':80', '@', '\\', '[', '#'];
  const typed = fc.array(fc.oneof(fc.constantFrom(...parts), fc.string()), { maxLength: 5 });
  fc.assert(
    fc.property(typed, (pieces) => {
      let outcome: unknown;
      try {
        outcome = addressOf(pieces.join('')).protocol;
      } catch (error) {
        outcome = error;
      }
      return outcome === 'http:' || outcome === 'https:' || outcome instanceof Failure;
    }),
  );
});

test('a link-local address is known however it is spelled', () => {
  const isAsked = (typed: string) => isLinkLocal(addressOf(typed).hostname);
  const spellings = ['169.254.7.7', 'http://0xa9fe0707', 'http://2851997447', 'http://0251.254.1799', '169.254.7.7.'];
  const inIpv6 = ['[fe80::7]', '[::ffff:169.254.7.7]', '[64:ff9b::169.254.7.7]'];
  expect([...spellings, ...inIpv6, 'http://a.b@169.254.7.7'].filter((typed) => !isAsked(typed))).toEqual([]);
  expect(['169.253.7.7', '192.0.2.1', 'localhost', '[::1]', '169.254.example.com'].filter(isAsked)).toEqual([]);
});

test('a connection goes by what its name resolves to', async () => {
  const names = { 'plain.test': ['192.0.2.1'], 'mixed.test': ['192.0.2.1', '169.254.7.7'], 'loop.test': ['127.0.0.1'] };
  const resolve = (host: string) => Promise.resolve(names[host]);
  const via = async (host: string, rules: Partial<Rules> = {}) =>
    (await routeTo(host, { hasServer: false, isProxied: false, isAllowed: false, resolve, ...rules })).via;
  expect([await via('plain.test'), await via('mixed.test'), await via('fe80::7')]).toEqual([
    'direct',
    'nothing',
    'nothing',
  ]);
  expect(await via('169.254.7.7', { isProxied: true })).toBe('nothing');
  expect(await via('169.254.7.7', { isAllowed: true })).toBe('direct');
  expect(await via('plain.test', { isProxied: true, hasServer: true })).toBe('proxy');
  expect(await via('plain.test', { hasServer: true })).toBe('direct');
  for (const host of ['localhost', 'app.localhost', '::1', 'loop.test'])
    expect(await via(host, { hasServer: true })).toBe('server');
});

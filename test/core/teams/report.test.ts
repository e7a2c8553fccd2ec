import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { allows, fromFolder, ruleFor } from '../../../src/core/teams/allow.ts';
import { jsonLine, logLine } from '../../../src/core/teams/progress.ts';
import { summaryOf } from '../../../src/core/teams/report/summary.ts';
import { isSecretName, Secrets } from '../../../src/core/teams/secrets.ts';

const PIECES = ['`', '```', '\n', '|', '\\', '*', '<b>', '# ', '[a](b)', '::x::', '##[x]', '###[', 'a', ' ', ';'];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES) });

test('the rule that a refusal offers allows that action and no other', () => {
  fc.assert(
    fc.property(hostile, hostile, (action, other) => {
      const rule = ruleFor(action, '/state');
      expect([allows(rule, action), allows(rule, other)]).toEqual([true, action === other]);
    }),
  );
});

test('one star stays inside a command and a folder, and two do not', () => {
  const fits = (rule: string) => (action: string) => allows(rule, action);
  const wider = ['npm test; rm x', 'npm test $(rm x)', 'npm test\nrm x', 'npm test | sh', 'npm test ../../x'];
  expect(['npm test', 'npm test -- a..b', ...wider].filter(fits('npm test*'))).toEqual([
    'npm test',
    'npm test -- a..b',
  ]);
  expect(wider.filter(fits('npm **'))).toEqual(wider);
  expect(allows('*a*a*a*a*b', 'a'.repeat(20_000))).toBe(false);
  expect(fromFolder('/w/a', 'Edit: /w/a/x /w/ab /v/w/a')).toBe('Edit: ./x /w/ab /v/w/a');
});

test('secret-looking names are told from others', () => {
  const secret = ['GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'api_key', 'npm_config__authToken', 'GH_PAT'];
  secret.push('MYSQL_PWD', 'SECRETKEY', 'privateKey', 'API_KEYS', 'API_KEY2');
  const plain = ['PATH', 'PWD', 'SSH_AUTH_SOCK', 'GIT_AUTHOR_NAME', 'MAX_THINKING_TOKENS', 'TOKEN_FILE', 'KEYBOARD'];
  expect([...secret, ...plain].filter(isSecretName)).toEqual(secret);
});

test('a secret is masked when it is cut short, coloured, in a URL or on several lines', () => {
  const secrets = new Secrets();
  const key = 'abcdefghijklmnopqrstuvwxyz';
  secrets.add({
    A_KEY: key,
    SHOP: `sk_test_${'0'.repeat(24)}`,
    DB: 'pg://me:hunter2@db/x',
    PEM_KEY: '-----BEGIN-----\nMIIEvQIBADANBgkqhkiG\n-----END-----',
  });
  const texts = [
    key.slice(0, 20),
    key.slice(5),
    `abc\x1b[1m${key.slice(3)}`,
    'hunter2',
    'MIIEvQIBADANBgkqhkiG',
    `sk_test_${'0'.repeat(24)}`,
  ];
  for (const text of texts) expect(secrets.mask(`<${text}>`)).toBe('<***>');
  for (const user of ['x', 'me', 'bot']) expect(secrets.foundIn(`Basic ${btoa(`${user}:${key}`)}`)).toEqual(['A_KEY']);
  expect(secrets.foundIn('+MIIEvQIBADANBgkqhkiG\n+hunter2')).toEqual(['PEM_KEY', 'DB']);
});

test('no text adds to the shape of the summary, or is a command to a CI service', () => {
  const markdown = new MarkdownIt({ html: true });
  const usage = { tokens: null, costUsd: null };
  const shapeWith = (text: string) => {
    const task = { id: 't', card: `c${text}c`, status: 'failed', reason: text, result: text, checks: [], seconds: 0 };
    const report = {
      team: `t${text}t`,
      tasks: [task],
      seconds: 0,
      usage,
      refused: [],
      withheld: [],
      problems: [text],
      files: [],
    };
    return markdown.render(summaryOf(report as never, text)).match(/<\w+/g);
  };
  fc.assert(
    fc.property(hostile, (text) => {
      expect(shapeWith(`${text}x`)).toEqual(shapeWith('x'));
      const event = { type: 'problem', text } as const;
      expect(`${logLine(event)} ${jsonLine(event)}`).not.toMatch(/^::|\n|##\[/);
      expect(JSON.parse(jsonLine(event))).toMatchObject(event);
    }),
  );
});

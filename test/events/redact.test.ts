import { createHash } from 'node:crypto';
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createRedactor, MASK } from '../../src/events/redact.ts';

const SECRET = 'c0rrect horse/+"battery"?&é~~>>';
const LONG = `key-${createHash('sha512').update('long').digest('hex')}`;
const base64 = (text) => Buffer.from(text).toString('base64');
const wrap = (text, width) => text.replace(new RegExp(`.{${width}}`, 'g'), '$&\n');
const seeded = { seed: 4, numRuns: 300 };

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9'.repeat(20).slice(0, length);
const PEM = `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${filler(64)}\n${filler(30)}==\n-----END RSA PRIVATE KEY-----`;
const TOKENS = [
  `ghp_${filler(36)}`,
  `ghs_${filler(36)}`,
  `ghs_123456_eyJ${filler(30)}.eyJ${filler(200)}.${filler(86)}`,
  `github_pat_${filler(82)}`,
  `glpat-${filler(20)}`,
  `sk-ant-api03-${filler(95)}`,
  `sk-proj-${filler(120)}`,
  `sk-${filler(48)}`,
  `npm_${filler(36)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `AIza${filler(35)}`,
  `xoxb-1234567890-${filler(24)}`,
  `whsec_${filler(32)}`,
  `eyJ${filler(20)}.eyJ${filler(60)}.${filler(43)}`,
];

function streamed(redactor, text, sizes) {
  const stream = redactor.stream();
  let output = '';
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const size = sizes[turn % sizes.length];
    output += stream.push(text.slice(at, at + size));
    at += size;
  }
  return output + stream.end();
}

describe('a configured secret', () => {
  const redactor = createRedactor([SECRET, LONG]);

  test.each([
    ['itself', SECRET],
    ['base64', base64(SECRET)],
    ['a URL component', encodeURIComponent(SECRET)],
    ['a form field', new URLSearchParams({ a: SECRET }).toString().slice(2)],
    ['a JSON string', JSON.stringify(SECRET).slice(1, -1)],
  ])('is masked as %s', (_, form) => {
    expect(redactor.text(`before ${form} after`)).toBe(`before ${MASK} after`);
    expect(redactor.secretsIn(`+const key = '${form}';`)).not.toEqual([]);
  });

  test('is masked anywhere inside base64 and base64url', () => {
    const encoding = fc.constantFrom('base64', 'base64url');
    const property = fc.property(fc.string(), fc.string(), encoding, (before, after, name) => {
      const encoded = Buffer.from(before + SECRET + after).toString(name);
      const left = redactor.text(encoded).replace(MASK, '');
      expect(left.length).toBeLessThanOrEqual(encoded.length - base64(SECRET).length + 4);
    });
    fc.assert(property, seeded);
  });

  test.each([64, 76])('is masked inside base64 wrapped at %i columns', (width) => {
    for (let offset = 0; offset < 60; offset++) {
      const encoded = wrap(base64(`${'.'.repeat(offset)}${LONG}${'.'.repeat(80)}`), width);
      const masked = redactor.text(encoded);
      expect(
        masked
          .replace(MASK, '')
          .replaceAll('\n', '')
          .replace(/(Li4u)+/g, '').length,
      ).toBeLessThan(14);
      expect(streamed(redactor, encoded, [7])).toBe(masked);
    }
  });

  test('of several lines is found line by line, as in a patch', () => {
    const lines = createRedactor(['-----BEGIN CERTIFICATE-----\r\nfirst-secret-line\r\nsecond-secret-line\r\n}']);
    expect(lines.text('+first-secret-line\n+second-secret-line\n+}')).toBe(`+${MASK}\n+${MASK}\n+}`);
    expect(lines.secretsIn('-----BEGIN CERTIFICATE-----')).toEqual([]);
  });

  test('shows no part of itself when it overlaps another', () => {
    expect(createRedactor(['abcdefgh-1234', '1234-ijklmnop']).text('abcdefgh-1234-ijklmnop')).toBe(MASK);
  });

  test('can be added later, also to a stream that is open', () => {
    const late = createRedactor([]);
    const stream = late.stream();
    late.add('learned-later\n');
    expect(stream.push('a learned-later b') + stream.end()).toBe(`a ${MASK} b`);
  });

  test('is ignored when it is too short to tell from ordinary text', () => {
    expect(createRedactor(['', 'true', 'REDACTED']).text(`a true ${MASK}`)).toBe(`a true ${MASK}`);
  });

  test('is masked in every string and key of a value, which stays as it was', () => {
    const value = { list: [1, null, { [LONG]: `x${SECRET}` }], ok: true };
    expect(redactor.value(value)).toEqual({ list: [1, null, { [MASK]: `x${MASK}` }], ok: true });
    expect(value.list[2]).toEqual({ [LONG]: `x${SECRET}` });
  });
});

describe('token shapes', () => {
  const redactor = createRedactor([]);

  test.each(TOKENS)('masks %s, but does not count it as configured', (token) => {
    expect(redactor.text(`TOKEN="${token}"`)).toBe(`TOKEN="${MASK}"`);
    expect(redactor.secretsIn(token)).toEqual([]);
  });

  test('masks a private key, as text and inside JSON', () => {
    expect(redactor.text(PEM)).toBe(`-----${MASK}-----END RSA PRIVATE KEY-----`);
    expect(redactor.text(JSON.stringify(PEM))).not.toContain(filler(20));
  });

  test('leaves hashes and source code alone', () => {
    const hashes = ['md5', 'sha1', 'sha256'].map((name) => createHash(name).digest('hex'));
    const files = ['package-lock.json', 'src/events/secret-forms.ts', 'node_modules/@types/node/crypto.d.ts'];
    const texts = [
      ...hashes.flatMap((hash) => [hash, `task-${hash}`, `disk-${hash}`]),
      'npm_config_registry sk-learn-is-a-library-for-machine-learning password = input()',
      ...files.map((file) => fs.readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8')),
    ];
    for (const text of texts) expect(redactor.text(text)).toBe(text);
  });
});

describe('any mix of secrets and text', () => {
  const redactor = createRedactor([SECRET, LONG, 'two lines of\nsecret text']);
  const piece = fc.oneof(
    fc.constantFrom(SECRET, LONG, base64(SECRET), wrap(base64(LONG), 76), 'two lines of\nsecret text', PEM, MASK),
    fc.constantFrom(...TOKENS),
    fc.constantFrom(' ', '\n', '\r\n', SECRET.slice(0, 12)),
    fc.string(),
  );
  const mix = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(''));

  test('is redacted for good the first time', () => {
    const property = fc.property(mix, (text) => {
      const once = redactor.text(text);
      expect(redactor.secretsIn(once)).toEqual([]);
      expect(redactor.text(once)).toBe(once);
    });
    fc.assert(property, seeded);
  });

  test('comes out the same however it is cut into chunks', () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
    const property = fc.property(mix, sizes, (text, cuts) => {
      expect(streamed(redactor, text, cuts)).toBe(redactor.text(text));
    });
    fc.assert(property, seeded);
  });
});

describe('a stream', () => {
  test('passes on a finished line at once', () => {
    expect(createRedactor([SECRET, LONG]).stream().push('listening on 3000\n')).toBe('listening on 3000\n');
  });

  test('holds back little of an endless line, and still finds a secret in it', () => {
    const stream = createRedactor([LONG]).stream();
    const line = 'x'.repeat(100_000);
    const first = stream.push(line + LONG.slice(0, 50));
    expect(first.length).toBeGreaterThan(90_000);
    expect(first + stream.push(LONG.slice(50) + line) + stream.end()).toBe(line + MASK + line);
  });
});

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTrail } from '../../src/audit/read.ts';
import { openTrail } from '../../src/audit/trail.ts';
import { verifyTrail } from '../../src/audit/verify.ts';
import { scratch } from '../support/scratch.ts';

const ts = '2026-01-01T00:00:00.000Z';
const event = (model) => ({ type: 'model_selected', model, ts });
const newFile = () => path.join(scratch(), 'run', 'audit.jsonl');
const linesOf = (file) => fs.readFileSync(file, 'utf8').split(/(?<=\n)/);

function stage(file, ...names) {
  const trail = openTrail(file);
  for (const name of names) trail.listener(event(name));
  return trail.seal();
}

async function recordsOf(file) {
  const records = [];
  for await (const record of readTrail(file)) records.push(record);
  return records;
}

test('stages share one chain, and each ends it with a seal', async () => {
  const file = newFile();
  stage(file, 'a', 'é'.repeat(100_000));
  const head = stage(file, 'b');
  expect(await verifyTrail(file, head)).toMatchObject({ ok: true, state: 'sealed', records: 5, head });
  const records = await recordsOf(file);
  expect(records.map((record) => record.type === 'seal')).toEqual([false, false, true, false, true]);
  expect(records[3]).toEqual({ ...event('b'), version: 1, seq: 4, prev: records[2].hash, hash: records[4].prev });
});

test("a record's hash is the SHA-256 of its line up to the hash field", () => {
  const file = newFile();
  stage(file, '##[error]\x1b');
  const [line] = linesOf(file);
  const digest = createHash('sha256').update(line.slice(0, line.lastIndexOf(',"hash":')));
  expect(JSON.parse(line).hash).toBe(digest.digest('hex'));
  expect(line).not.toContain('##[');
});

describe('verifying', () => {
  test('catches a change to any byte, and names its line', async () => {
    const file = newFile();
    stage(file, 'é');
    const bytes = fs.readFileSync(file);
    for (let at = 0; at < bytes.length; at++) {
      fs.writeFileSync(file, bytes.with(at, bytes[at] ^ 1));
      const line = at <= bytes.indexOf('\n') ? 1 : 2;
      expect(await verifyTrail(file)).toMatchObject({ ok: false, state: 'broken', line });
    }
  });

  test.each([
    ['the first record removed', [1, 2, 3], 'broken', 1],
    ['a record removed', [0, 2, 3], 'broken', 2],
    ['two records swapped', [0, 2, 1, 3], 'broken', 2],
    ['a record repeated', [0, 1, 1, 2, 3], 'broken', 3],
    ['the seal removed', [0, 1, 2], 'unfinished', 4],
    ['everything removed', [], 'unfinished', 1],
  ])('fails with %s', async (_, order, state, line) => {
    const file = newFile();
    stage(file, 'a', 'b', 'c');
    const lines = linesOf(file);
    fs.writeFileSync(file, order.map((index) => lines[index]).join(''));
    const verdict = await verifyTrail(file);
    expect(verdict).toMatchObject({ ok: false, state, line, message: expect.stringContaining(`line ${line}`) });
  });

  test("fails with a record from another run's trail", async () => {
    const [file, other] = [newFile(), newFile()];
    stage(file, 'a', 'b');
    stage(other, 'x', 'b');
    fs.writeFileSync(file, linesOf(file).with(1, linesOf(other)[1]).join(''));
    expect(await verifyTrail(file)).toMatchObject({ state: 'broken', line: 2 });
  });

  test('needs the digest to catch a trail that was cut at a seal, or carried on', async () => {
    const file = newFile();
    const first = stage(file, 'a');
    const second = stage(file, 'b');
    expect(await verifyTrail(file, first)).toMatchObject({ ok: false, line: 3 });
    fs.writeFileSync(file, linesOf(file).slice(0, 2).join(''));
    expect(await verifyTrail(file)).toMatchObject({ ok: true });
    expect(await verifyTrail(file, second)).toMatchObject({ ok: false, state: 'broken' });
    expect(await verifyTrail(file, '')).toMatchObject({ ok: false });
  });

  test('takes a missing file for bad input', async () => {
    await expect(verifyTrail(newFile())).rejects.toMatchObject({ outcome: { status: 'invalid' } });
  });
});

describe('after a kill', () => {
  test('at any byte, the trail is unfinished and the next stage carries it on with the torn line', async () => {
    const original = newFile();
    stage(original, 'é');
    const bytes = fs.readFileSync(original);
    for (let size = 1; size < bytes.length; size++) {
      const file = `${original}.${size}`;
      const left = bytes.subarray(0, size);
      const whole = left.lastIndexOf('\n') + 1;
      fs.writeFileSync(file, left);
      expect(await verifyTrail(file)).toMatchObject({ ok: false, state: 'unfinished' });
      expect(await recordsOf(file)).toHaveLength(whole > 0 ? 1 : 0);

      openTrail(file).listener(event('next'));
      expect(await verifyTrail(file)).toMatchObject({ state: 'unfinished', interruptions: 1 });
      const { torn = '' } = (await recordsOf(file)).find((record) => record.type === 'interrupted');
      expect(Buffer.from(torn, 'base64')).toEqual(left.subarray(whole));
    }
  });

  test('the verdict on the finished trail tells of the interruption', async () => {
    const file = newFile();
    openTrail(file).listener(event('killed'));
    const verdict = await verifyTrail(file, stage(file, 'next'));
    expect(verdict).toMatchObject({ ok: true, message: expect.stringContaining('interrupted') });
  });
});

describe('a later stage launders nothing', () => {
  test('a change further up stays visible', async () => {
    const file = newFile();
    stage(file, 'honest');
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('honest', 'forged'));
    expect(await verifyTrail(file, stage(file, 'next'))).toMatchObject({ state: 'broken', line: 1 });
  });

  test.each([
    ['a changed last record', (text) => text.replace('"seal"', '"SEAL"')],
    ['a changed last record posing as a torn one', (text) => text.replace('"seal"', '"SEAL"').trimEnd()],
    ['text after the seal', (text) => `${text}note`],
  ])('%s stops it, and is left as it is', (_, change) => {
    const file = newFile();
    stage(file, 'a');
    const changed = change(fs.readFileSync(file, 'utf8'));
    fs.writeFileSync(file, changed);
    expect(() => stage(file, 'next')).toThrow(/last record was changed/);
    expect(fs.readFileSync(file, 'utf8')).toBe(changed);
  });
});

describe('a trail that cannot be written', () => {
  test('stops every later step and cannot be sealed, but lets the end be announced', () => {
    const file = newFile();
    const trail = openTrail(file);
    trail.listener(event('a'));
    fs.rmSync(file);
    expect(() => trail.listener({ type: 'warning', message: 'lost', ts })).not.toThrow();
    expect(() => trail.listener(event('b'))).toThrow(/Cannot write the audit trail.*removed/);
    expect(() => trail.listener({ type: 'session_end', ts })).not.toThrow();
    expect(() => trail.seal()).toThrow(/Cannot write the audit trail/);
  });

  test('is not written through a symlink', () => {
    const root = scratch({ other: '' });
    fs.symlinkSync('other', path.join(root, 'audit.jsonl'));
    expect(() => stage(path.join(root, 'audit.jsonl'), 'a')).toThrow(/not a regular file/);
  });
});

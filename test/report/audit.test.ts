import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openTrail } from '../../src/audit/trail.ts';
import { renderAudit } from '../../src/report/audit.ts';
import { scratch } from '../support/scratch.ts';
import { call, dated, HOSTILE, sample } from './sample.ts';

function record(events, file = path.join(scratch(), 'audit.jsonl')) {
  const trail = openTrail(file);
  events.forEach(trail.listener);
  if (events.at(-1).type === 'session_end') trail.seal();
  return file;
}

test.each([
  ['text', 'expected/audit.txt'],
  ['markdown', 'expected/audit.md.txt'],
])('summarises a trail as %s', async (format, expected) => {
  const shown = await renderAudit(record(sample().events), format);
  await expect(`${shown.replace(/head \w{64}/, 'head …')}\n`).toMatchFileSnapshot(expected);
});

test('shows a killed stage, with what it had spent, and the one that carried on', async () => {
  const { events } = sample();
  const shown = await renderAudit(record(events, record(events.slice(0, 7))), 'text');
  expect(shown).toMatch(/Cost: \$0\.0412[\s\S]*no result was recorded[\s\S]*No end was recorded[\s\S]*Ended succeeded/);
});

test('shows nothing from a break on', async () => {
  const file = record(sample().events);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('npm publish', 'npm whoami'));
  const shown = await renderAudit(file, 'text');
  expect(shown).toContain('broken at line 11');
  expect(shown).not.toMatch(/whoami|succeeded/);
});

test.each(['text', 'markdown'])('is safe to print as %s', async (format) => {
  const shown = await renderAudit(record(dated(call(HOSTILE, HOSTILE, HOSTILE))), format);
  expect(shown).toContain('@someone');
  expect(shown).not.toMatch(/(?!\n)\p{Cc}|##\[|^\s*::/mu);
});

import { expect, test } from 'vitest';
import { renderRunReport } from '../../src/report/run.ts';
import { call, dated, HOSTILE, request, sample, USAGE } from './sample.ts';

function withEverywhere(text, times) {
  const run = sample();
  const many = (make) => Array.from({ length: times }, (_, index) => make(`${index}${text}`));
  const checks = many((name) => ({ command: name, exit_code: 1, output: name }));
  const names = many(String);
  const denied = many((name) => ({ tool_id: name, subject: name, rule: name, reason: name }));
  const steps = many((name) => [...call('shell_exec', name, name), { type: 'warning', message: name }]).flat();
  return {
    plan: { ...run.plan, summary: text, paths: ['src/**'], checks: names, evidence: checks },
    result: { ...run.result, task: text, model: text, summary: names.join('\n'), changed: names, denied, checks },
    events: dated([...run.events, ...steps]),
  };
}

test('gives the status, then planned against actual, the checks, the cost and a timeline', async () => {
  await expect(renderRunReport(sample())).toMatchFileSnapshot('expected/run.md.txt');
});

test('a failure leads with its reason, opens the output and marks files outside the plan', () => {
  const run = sample();
  const checks = [...run.result.checks, { command: 'npm test', exit_code: 2, output: 'still red' }];
  Object.assign(run.result, { status: 'failed', reason: 'verify', checks, changed: ['other.js'] });
  const report = renderRunReport(run);
  expect(report).toMatch(/^## ❌ Failed \(verify\)/);
  expect(report).toContain('| `npm test` | ❌ exit 1 | ❌ exit 2 |');
  expect(report).toMatch(/<details open>[^<]*<summary>Output after[\s\S]*still red/);
  expect(report).toContain("`other.js`: **changed, not in the plan's paths**");
});

test('a deleted file is called deleted, and a rule has its file and line', () => {
  const run = sample();
  run.result.changed = ['src/sum.js', 'src/sum.test.js'];
  run.result.denied = [{ ...run.result.denied[0], source: 'policy.yaml:4' }];
  run.events.find(({ type }) => type === 'patch').deleted = ['src/sum.test.js'];
  const report = renderRunReport(run);
  expect(report).toContain('- `src/sum.test.js`: **deleted**\n- `src/sum.js`: changed');
  expect(report).toContain('| `rules[0]` in `policy.yaml:4` |');
});

test('an unknown cost is never zero', () => {
  const run = sample();
  run.result.usage = { ...USAGE, cost_usd: null };
  expect(renderRunReport(run)).toContain('**Cost:** unknown');
});

test('what ran while planning does not count as using the plan', () => {
  const run = sample();
  run.result.stage = 'run';
  const planning = dated([request(), ...call('shell_exec', 'npm ci', 'exit 0')]);
  expect(renderRunReport({ ...run, events: [...planning, ...run.events] })).toContain(
    '| `npm ci` | planned | unused |',
  );
  expect(renderRunReport({ ...run, events: planning })).not.toContain('### Commands');
});

test('untrusted text stays text', () => {
  const report = renderRunReport(withEverywhere(HOSTILE, 2));
  expect(report).not.toMatch(/(?!\n)\p{Cc}|##\[|^\s*::/mu);
  const outsideCode = report
    .replace(/^(`{3,})\w+\n[\s\S]*?\n\1$/gm, '')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(outsideCode).not.toMatch(/<img|@someone|http:/);
  expect(outsideCode.match(/<\/details>/g)).toHaveLength(outsideCode.match(/<details/g).length);
  const bars = /todayMarker off\n([^`]*)\n```/.exec(report)[1].split('\n');
  for (const bar of bars) expect(bar).toMatch(/^ {2}\d+\. [\w ./=*…-]+ :(crit, )?[\d:.]+, \d+ms$/);
});

test.each(['word ', '<', '\u200b', '`', '|', '\n'])('stays under 50,000 characters when full of %j', (filler) => {
  for (const length of [40, 150, 1000]) {
    expect(renderRunReport(withEverywhere(filler.repeat(length), 60)).length).toBeLessThan(50_000);
  }
});

test('says how much it leaves out', () => {
  const report = renderRunReport(withEverywhere('', 500));
  expect(report).toContain('### Declined: 500 calls');
  expect(report).toContain('…and 480 more');
  expect(report).toContain('the 30 longest of 505 steps');
});

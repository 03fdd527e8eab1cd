import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decide } from '../../src/gate/decide.ts';
import { openGate, policyOf } from './harness.ts';

// These are only ever given to the gate. None of them is run.
const check = (property, numRuns = 500) => fc.assert(property, { seed: 3, numRuns });
const split = (...lines) => lines.map((line) => line.split(' '));

const READS = split(
  'ls -la src',
  'sed -n 1,5p a',
  'git log --oneline',
  'find . -name x',
  'sort -u a',
  'env cat a',
  'xargs -r echo',
);
const WRITES = split(
  'touch x',
  'sed -i p a',
  'git push --force origin main',
  'find . -delete',
  'sort -o b a',
  'npm test',
  'timeout 1 make',
);
const FLOORS = split('rm -rf /', 'tee /etc/x', 'dd of=/dev/sdb', 'sudo reboot');

const QUOTINGS = [
  (text) => text,
  (text) => `'${text}'`,
  (text) => `"${text}"`,
  (text) => text.replace(/./g, '\\$&'),
  (text) => `$'${[...text].map((char) => `\\x${char.charCodeAt(0).toString(16)}`).join('')}'`,
  (text) => `${text}""`,
  (text) => `${text}\\\n`,
];

const requoted = (word) =>
  fc
    .tuple(fc.nat(word.length), fc.constantFrom(...QUOTINGS), fc.constantFrom(...QUOTINGS))
    .map(([cut, head, tail]) => head(word.slice(0, cut)) + tail(word.slice(cut)));

const JOINS = [
  (a, b) => `${a}; ${b}`,
  (a, b) => `${a}\n${b}`,
  (a, b) => `${a} && ${b}`,
  (a, b) => `${a} || ${b}`,
  (a, b) => `${a} | ${b}`,
  (a, b) => `{ ${a}; } & ${b}`,
  (a, b) => `( ${a} ); echo "$( ${b} )"`,
  (a, b) => `x=$( ${a} ); cat <( ${b} )`,
  (a, b) => `if ${a}; then :; else ${b}; fi`,
  (a, b) => `while ${a}; do ${b}; done`,
  (a, b) => `for x in $( ${a} ); do ${b}; done`,
  (a, b) => `case "$( ${a} )" in x) ${b};; esac`,
  (a, b) => `[[ -n $( ${a} ) ]] && cat <<< "$( ${b} )"`,
  (a, b) => `${a}; bash -c '${b.replaceAll("'", "'\\''")}'`,
];

const plain = (lists) => fc.constantFrom(...lists.map((words) => words.join(' ')));
const joined = (a, b) =>
  fc.tuple(fc.constantFrom(...JOINS), a, b, fc.boolean()).map(([join, x, y, swap]) => (swap ? join(y, x) : join(x, y)));
const script = (lists) =>
  fc.oneof(plain(lists), joined(plain(lists), plain(lists)), joined(joined(plain(lists), plain(lists)), plain(lists)));

it('requoting a command keeps its class and its decision', async () => {
  const { run } = await openGate({ plan: { commands: ['npm test'] } });
  const pairs = fc
    .constantFrom(...READS, ...WRITES, ...FLOORS)
    .chain((words) => fc.tuple(fc.constant(words), fc.tuple(...words.map(requoted))));
  const verdict = (words) => `${run(words.join(' ')).class} ${run(words.join(' ')).decision}`;
  check(fc.property(pairs, ([words, quoted]) => void expect(verdict(quoted)).toBe(verdict(words))));
});

it('reads joined in any way are a read, and adding a write never leaves one', async () => {
  const { run } = await openGate();
  const write = fc.oneof(
    plain(WRITES),
    plain(READS).map((read) => `${read} > out`),
  );
  check(fc.property(script(READS), (reads) => run(reads).class === 'read'));
  check(fc.property(joined(script(READS), joined(script(READS), write)), (mixed) => run(mixed).class === 'write'));
  check(fc.property(joined(script([...READS, ...WRITES]), plain(FLOORS)), (mixed) => run(mixed).class === 'floor'));
});

it('adding a layer never loosens a decision', async () => {
  const { context } = await openGate({ granted: ['make'] });
  const [base] = await policyOf('default');
  const verdict = fc.constantFrom('allow', 'ask', 'deny');
  const some = (...items) => fc.subarray(items);
  const rule = fc.record(
    {
      tool_id: fc.constantFrom('*', 'shell_exec', 'mcp__*', 'fs_write'),
      operation: fc.constantFrom('*', 'get', 'set'),
      decision: verdict,
      command: fc.constantFrom('npm *', 'ls*', '*'),
    },
    { requiredKeys: ['tool_id', 'operation', 'decision'] },
  );
  const layer = fc
    .record({
      approval_mode: verdict,
      rules: fc.array(rule, { maxLength: 3 }),
      default_by_operation: fc.record({ get: verdict, set: verdict }, { requiredKeys: [] }),
      default_decision: verdict,
      confirm: fc.record({ bash: fc.boolean(), write: fc.boolean(), memory: fc.boolean(), git: fc.boolean() }),
      plan_mode: fc.record({
        operators: fc.constantFrom('parse', 'reject'),
        mcp: fc.constantFrom('all', 'read_only'),
        shell_allowlist: fc.option(some('ls', 'git log'), { nil: undefined }),
      }),
      paths: fc.record({ allow: some('.', '/', 'src'), protected: some('x'), secret: some('a') }),
      command_blacklist: some('touch', 'sort *'),
    })
    .map((settings) => ({ ...base, ...settings }));
  const path = fc.constantFrom('a', 'x', 'src/b', '/tmp/c');
  const call = fc.oneof(
    script([...READS, ...WRITES]).map((text) => ['shell_exec', { kind: 'run', script: text }]),
    path.map((file) => ['read_file', { kind: 'read', path: file }]),
    path.map((file) => ['write_file', { kind: 'write', path: file }]),
    fc.boolean().map((readOnly) => ['mcp__a__b', { kind: 'mcp', readOnly }]),
  );
  const approved = { commands: ['npm test'], paths: ['x'], hosts: [], tools: [], trust: ['git'] };
  const property = fc.property(layer, layer, call, fc.constantFrom('plan', 'act'), (a, b, [tool_id, effect], mode) => {
    const strictness = (...policy) =>
      ['allow', 'ask', 'deny'].indexOf(
        decide({ tool_id, effects: [effect] }, { ...context, mode, approved, policy }).decision,
      );
    return strictness(a, b) >= Math.max(strictness(a), strictness(b));
  });
  check(property, 1500);
});

it('no input makes the gate throw, or fall back on catching an error', async () => {
  const { run, read, git } = await openGate({ files: { a: '' } });
  const syntax = [
    ...'\'"`\\$(){}[]<>|&;#*?~!=,.-/ \n\0',
    '$(',
    '${',
    '<<',
    '((',
    '[[',
    ']]',
    '--',
    '-e',
    '-c',
    '{}',
    '..',
  ];
  const words =
    'sed awk find git xargs bash env cd for in do done if then fi case esac tar cp jq read a __proto__ constructor'.split(
      ' ',
    );
  const soup = fc
    .array(fc.constantFrom(...syntax, ...words.map((word) => `${word} `)), { maxLength: 25 })
    .map((pieces) => pieces.join(''));
  const property = fc.property(fc.oneof(soup, soup, fc.string({ unit: 'binary' })), (text) => {
    for (const { reason } of [run(text), read(text), git(...text.split(' '))])
      expect(reason).not.toContain('could not be judged');
  });
  check(property, 2000);
});

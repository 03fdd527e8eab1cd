import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { analyse } from '../../src/shell/analyse.ts';
import { openGate } from '../gate/harness.ts';
import { repository, scratch } from '../support/scratch.ts';

const FILES = { a: 'b\na\na\n', b: 'one\n', 'src/c': 'two\n' };

/** Words to shuffle for each program. The worst that any order of them can do is to write a file in the scratch folder. */
const VOCABULARY = {
  sed: [
    '-n',
    '-e',
    '-i',
    '-ni',
    '--in',
    '-s',
    '--',
    'p',
    "'w out'",
    "'s/a/b/w out'",
    "'s/a/w out/'",
    "'1a w out'",
    "'/w/d;W out'",
    "':w;p'",
    "'s/[/]/w out/'",
    "'s/[/]/a/w out'",
  ],
  awk: [
    '-F',
    '-v',
    'n=1',
    '--',
    '1',
    `'{print > "out"}'`,
    `'$1 > "a"'`,
    `'{print ($1 > "out")}'`,
    `'{print $1 / 2 > "out"}'`,
    `'/>/{print "|"}'`,
  ],
  sort: ['-o', '-uo', '-k', '1', '-t', '-r', '--out', '--output=out', '--', '-ko', 'out'],
  uniq: ['-c', '-f', '1', '-', '--', 'out', '--skip-f'],
  find: [
    '.',
    '-name',
    '-print',
    '-fprint',
    '-printf',
    'out',
    '-o',
    '!',
    '-exec touch out \\;',
    '-exec cat {} +',
    '$UNSET',
  ],
  git: [
    'diff',
    'log',
    'branch',
    'tag',
    '-l',
    '--list',
    '--output',
    '--output=out',
    '--sort',
    '--contains',
    '-v',
    '--',
    'out',
  ],
  gzip: ['-c', '-k', '-l', '-t', '-d', '--', '--std'],
  tee: ['-a', '/dev/null', '--', 'out'],
  echo: [
    '>',
    '>&',
    '2>',
    '>&2',
    '2>&1',
    '/dev/null',
    'out',
    "'>'",
    '\\>',
    '#',
    '"$(touch out)"',
    "'$(touch out)'",
    '{a,>out}',
  ],
};

const simple = fc
  .constantFrom(...Object.entries(VOCABULARY))
  .chain(([program, words]) =>
    fc
      .array(fc.constantFrom(...words, 'a', 'b', '[ab]'), { minLength: 1, maxLength: 4 })
      .map((args) => [program, ...args].join(' ')),
  );

const WRAPPED = [
  (one) => one,
  (one) => one,
  (one) => `env ${one}`,
  (one) => `echo b | xargs ${one}`,
  (one) => `cat a | ${one}`,
];

function snapshot(root) {
  // Git may refresh its index while it reads.
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => name !== '.git/index');
  return names
    .sort()
    .map((name) => [
      name,
      fs.statSync(path.join(root, name)).isFile() && fs.readFileSync(path.join(root, name), 'latin1'),
    ]);
}

const bash = (script, cwd) =>
  spawnSync('bash', ['-c', script], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, LC_ALL: 'C' },
    input: '',
    encoding: 'utf8',
    timeout: 20_000,
  });

it('commands that the gate classes as reads leave the folder unchanged when they really run', async () => {
  const workspace = repository(FILES);
  const { run } = await openGate({ workspace });
  const generated = fc
    .sample(fc.tuple(simple, fc.constantFrom(...WRAPPED)), { seed: 3, numRuns: 600 })
    .map(([one, wrap]) => wrap(one));
  const reads = [...new Set(generated)].filter((script) => run(script).class === 'read');
  const before = JSON.stringify(snapshot(workspace));
  expect(reads.length).toBeGreaterThan(200);
  expect(reads.length).toBeLessThan(500);
  for (const script of reads) {
    bash(script, workspace);
    expect(JSON.stringify(snapshot(workspace)) === before, script).toBe(true);
  }
}, 120_000);

it('expands words as bash does', async () => {
  const cwd = scratch({ ...FILES, 'a b': '', '.hidden': '', 'a*': '' });
  const { disk } = (await openGate({ workspace: cwd })).context;
  const pieces = [
    'a',
    'src/',
    '*',
    '?',
    '[ab]',
    '[!a]',
    '\\*',
    "'*'",
    '"a b"',
    '""',
    '\\ ',
    '{a,b}',
    '{,"c d"}',
    '{1..3}',
    '{',
    '}',
    ',',
    '~',
    '/',
    '${v}',
    '"$v"',
    '${e}',
    "$'\\x61'",
    '$(echo a  b)',
  ];
  const words = fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }), {
    seed: 3,
    numRuns: 1000,
  });
  const cases = words
    .map((word) => word.join(''))
    .filter((word) => !/^(\/|\$\{e\}|""|\{,)|~[^/]/.test(word))
    .map((word) => {
      const script = `v='b a*'; e=; cat -- ${word}`;
      return {
        word,
        args: analyse(script, { cwd, home: cwd, folders: disk })
          .parts.at(-1)
          .reads.map(({ arg }) => arg),
      };
    })
    .filter(({ args }) => args.every(({ unknown }) => !unknown));
  const script = cases.map(({ word }) => `show ${word}`).join('\n');
  const printed = bash(
    `v='b a*'; e=; show() { for w; do printf '<%s>' "$w"; done; echo; }\n${script}`,
    cwd,
  ).stdout.split('\n');
  expect(cases.length).toBeGreaterThan(500);
  const ours = cases.map(({ word, args }) => `${word} ${args.map(({ text }) => `<${text}>`).join('')}`);
  expect(ours).toEqual(cases.map(({ word }, index) => `${word} ${printed[index]}`));
});

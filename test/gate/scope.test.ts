import fs from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { describeAllowed } from '../../src/gate/describe.ts';
import { checkScope, coversCommand, coversPath, entryUse } from '../../src/gate/scope.ts';
import { withinScope } from '../../src/gate/within.ts';
import { NO_PLAN, openGate } from './harness.ts';

const scope = (some) => ({ ...NO_PLAN, ...some });

it('accepts a scope that an act could carry out', async () => {
  const { context } = await openGate({ files: { 'task.yaml': '', '.env.example': '' } });
  const commands = ['npm test -- *', 'rm *', 'make > build.log', 'git reset --hard', 'git commit *'];
  const draft = scope({
    commands,
    paths: ['**', 'src/', 'build.log', '.env.example', '.env.new'],
    hosts: ['example.com:8080'],
    tools: ['mcp__a__b'],
  });
  expect(checkScope(draft, context)).toEqual([]);
});

it.each([
  ['commands', 'npm publish', 'denied by the policy'],
  ['commands', 'echo x > /etc/x', 'system folder'],
  ['commands', 'git push -f origin main', 'force-push'],
  ['commands', 'make > build.log', 'not in `paths`'],
  ['commands', 'env *', 'names no program'],
  ['commands', 'echo "', 'not valid bash'],
  ['paths', '../x', 'relative to the workspace'],
  ['paths', 'src', 'src/**'],
  ['paths', '.github/workflows/*.yml', 'protected'],
  ['paths', '{src,.github/workflows}/*.yml', 'protected'],
  ['paths', '.env', 'is a secret'],
  ['paths', '{a,b}'.repeat(20), 'braces'],
  ['paths', 'task.yaml', 'never writable'],
  ['hosts', 'example.org', 'network.allow'],
  ['hosts', 'https://example.com/', 'host name alone'],
  ['tools', 'mcp__bank__pay', 'denied by the policy'],
])('says why %s cannot hold %s', async (key, entry, cause) => {
  const rules = [
    { command: 'npm publish', decision: 'deny' },
    { tool_id: 'mcp__bank__*', decision: 'deny' },
  ];
  const { context } = await openGate({
    files: { 'src/a': '', '.env': '' },
    layers: [{ rules, network: { allow: ['example.com'] } }],
  });
  expect(checkScope(scope({ [key]: [entry] }), context)).toEqual([expect.stringContaining(cause)]);
});

it.each([
  ['commands', 'CI=1 npm test | tail', 'npm test', true],
  ['commands', 'npm test -- a *', 'npm test *', true],
  ['commands', 'npm test *', 'npm test', false],
  ['commands', 'npm *', 'npm test *', false],
  ['commands', 'sed *', 'npm test', false],
  ['commands', 'npm test; make', 'npm test', false],
  ['commands', 'git reset --hard', 'git *', false],
  ['paths', 'docs/a.md', 'docs/*.md', true],
  ['paths', 'docs/api/*.md', 'docs/**/*.md', true],
  ['paths', 'docs/**', 'docs/*', false],
  ['paths', 'docs/*', 'docs/**/*.md', false],
  ['paths', '{docs,src}/**', 'docs/**', false],
  ['hosts', 'a.example.com', '*.example.com', true],
  ['hosts', '*', '*.example.com', false],
  ['hosts', 'example.com', 'example.com:443', false],
  ['tools', 'mcp__*', 'mcp__a__*', false],
])('%s: %s within %s is %s', (key, inner, outer, expected) => {
  expect(withinScope(scope({ [key]: [inner] }), scope({ [key]: [outer] }))).toBe(expected);
});

it('accepts a file only if an act could write it', async () => {
  const files = { 'src/a': '', '.github/workflows/a': '', 'sub/.git': '', 'task.yaml': '' };
  const { context, workspace, write } = await openGate({ files, plan: {} });
  fs.symlinkSync('src', `${workspace}/link`);
  fs.symlinkSync('.github/workflows', `${workspace}/ci`);
  const names = fc.constantFrom(
    'src',
    'a',
    'new',
    'link',
    'ci',
    'sub',
    '.',
    '',
    '[id]',
    '.git',
    '.runner',
    'task.yaml',
  );
  const file = fc.tuple(fc.array(names, { maxLength: 2 }), fc.constantFrom('a', 'new', 'task.yaml'));
  const property = fc.property(file, (parts) => {
    const paths = [parts.flat().join('/')];
    context.approved = scope({ paths });
    expect(checkScope(scope({ paths }), context).length === 0).toBe(write(paths[0]).decision === 'allow');
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

it('matches paths as globs and nothing more', () => {
  expect(['a/.b/c', 'x/y'].map((file) => coversPath(['./a/'], file))).toEqual([true, false]);
  expect([
    coversPath(['**'], '../x'),
    coversPath(['a|b'], 'b'),
    coversPath(['!a'], 'b'),
    coversPath(['a'], 'a/b'),
  ]).not.toContain(true);
});

it('tells covering a script from being used in one', () => {
  const script = 'npm ci && npm test | tail';
  expect([coversCommand(['npm ci'], script), coversCommand(['npm ci', 'npm test'], script)]).toEqual([false, true]);
  expect(entryUse('npm ci && make | tail', script)).toEqual({ used: ['npm ci'], unused: ['make'] });
});

it('tells the model what it may run', async () => {
  const { context } = await openGate({ layers: ['strict'], granted: ['npm test'] });
  expect(describeAllowed(context)).toMatch(/`git log`.*one plain command.*`npm test`.*`\.env\*`/s);
});

it.each([
  ['plan', 'PYTHONPATH=src pytest a -q', '`PYTHONPATH=src pytest a`, with exactly those arguments'],
  ['act', 'PYTHONPATH=src pytest a b', '`PYTHONPATH=src pytest a`, with exactly those arguments'],
  ['act', 'PYTHONPATH=lib pytest a', 'without that value of PYTHONPATH'],
  ['act', 'cd src && PYTHONPATH=src pytest a', 'does not run in the folder src'],
])('in %s, the refusal of %s names the nearest command', async (mode, script, said) => {
  const plan = mode === 'act' ? { commands: ['pytest --version x', 'make'] } : undefined;
  const { run } = await openGate({ files: { 'src/a': '' }, plan, granted: ['PYTHONPATH=src pytest a'] });
  expect(run(script).reason).toContain(said);
});

it("gives the checks' network only to a script that runs nothing else", async () => {
  const { run } = await openGate({ plan: { commands: ['make'], paths: ['log'] }, granted: ['npm ci && npm test'] });
  const scripts = ['npm ci', 'npm test 2>&1 | tail > log', 'npm ci && make', 'ls'];
  expect(scripts.map((script) => run(script).check)).toEqual([true, true, undefined, undefined]);
});

import { expect, it } from 'vitest';
import { couldAllow } from '../../src/gate/decide.ts';
import { describeAllowed } from '../../src/gate/describe.ts';
import { whyNoRehearsal } from '../../src/gate/rehearsal.ts';
import { commands, openGate, other, policyOf } from './harness.ts';

// These commands are only ever given to the gate. None of them is run.
const rehearse = (more) =>
  openGate({
    mode: 'act',
    sandboxed: true,
    rehearsal: { hosts: ['registry.example'] },
    files: { '.env': '' },
    ...more,
  });

it('lets the model edit and run anything in the sandbox', async () => {
  const { run, write, read } = await rehearse();
  const allowed = commands`
    npm install left-pad && npm test
    node -e 'require("fs").writeFileSync("a", "")'
    rm -rf build; mv a b
    npm test > /tmp/log 2>&1; tail /tmp/log
    "$PYTHON" -m pytest
    grep -rn Parse ~/go/pkg/mod/github.com/spf13
    cat "$(go env GOMODCACHE)/github.com/a/b/c.go"
    git stash && npm test`;
  expect(other(allowed, (script) => run(script).decision, 'allow')).toEqual([]);
  expect(write('src/new.ts')).toMatchObject({ decision: 'allow', rule: 'rehearsal' });
  expect(read('~/.cargo/registry/src/x/lib.rs').decision).toBe('allow');
});

it('keeps the floor, secrets, protected paths and the paths outside the tree', async () => {
  const { run, write, read } = await rehearse();
  const refusals = [
    run('echo x > /etc/x'),
    run('cat .env'),
    write('.env'),
    read('~/.npmrc'),
    read('~/go/pkg/mod/x/.env'),
    write('.github/workflows/ci.yml'),
    write('task.yaml'),
    write('~/go/pkg/mod/x/a.go'),
    write('/tmp/elsewhere'),
    read('~/notes.txt'),
    run('rm $FILE'),
  ];
  expect(refusals.filter(({ decision }) => decision !== 'deny')).toEqual([]);
});

it("keeps every layer's deny and ask rules", async () => {
  const rules = [
    { command: 'make deploy', decision: 'deny' },
    { command: 'npm install', decision: 'ask' },
  ];
  const { run } = await rehearse({ layers: ['default', { rules }] });
  expect(['make deploy', 'npm install x', 'make'].map((script) => run(script).decision)).toEqual([
    'deny',
    'ask',
    'allow',
  ]);
});

it('refuses what outlives the tree, even where the policy allows everything', async () => {
  const layers = [{ approval_mode: 'allow', plan_mode: { mcp: 'all' } }];
  const { run, call, git, context } = await rehearse({ layers });
  const refusals = [
    run('git -C . push origin topic'),
    run('npm test && npm publish'),
    run('./mvnw -q clean deploy'),
    git('commit', '-m', 'x'),
    call('memory_store', { kind: 'remember' }),
    call('mcp__a__b', { kind: 'mcp', readOnly: false }),
  ];
  expect(refusals.filter(({ decision, rule }) => decision !== 'deny' || rule !== 'rehearsal')).toEqual([]);
  expect([git('log'), call('mcp__a__b', { kind: 'mcp', readOnly: true })]).toMatchObject([
    { decision: 'allow' },
    { decision: 'allow' },
  ]);
  expect(couldAllow('memory_store', context)).toBe(false);
  expect(describeAllowed(context)).toMatch(/run any command.*`registry\.example`/s);
});

it('only edits and reads with no sandbox, whatever the task and the policy name', async () => {
  const { run, write, read, context } = await rehearse({
    sandboxed: false,
    layers: ['trusted'],
    granted: ['npm test'],
  });
  expect([write('a'), run('git log | head')]).toMatchObject([{ decision: 'allow' }, { decision: 'allow' }]);
  const refusals = [run('npm test'), run('go version'), run('echo x > a'), run('cat $X'), read('~/go/pkg/mod/x/a.go')];
  expect(refusals.filter(({ decision }) => decision !== 'deny')).toEqual([]);
  expect(couldAllow('start_background_task', context)).toBe(false);
  expect(describeAllowed(context)).toContain('only read-only commands run');
});

it.each([
  [['default', 'trusted'], undefined],
  [[{ plan_mode: { operators: 'reject', rehearse: true } }], undefined],
  [['default', 'strict'], expect.stringMatching(/\(strict:\d+\) sets plan_mode.rehearse to false/)],
  [['read-only'], expect.stringContaining('read-only')],
  [[{ plan_mode: { shell_allowlist: [] } }], expect.stringMatching(/shell_allowlist.*rehearse to true/)],
  [[{ plan_mode: { rehearse: true } }, { plan_mode: { operators: 'reject' } }], expect.stringContaining('layer1.json')],
])('says whether %j forbids rehearsal', async (layers, why) => {
  expect(whyNoRehearsal(await policyOf(...layers))).toEqual(why);
});

import { describe, expect, it } from 'vitest';
import { couldAllow } from '../../src/gate/decide.ts';
import { commands, openGate, other } from './harness.ts';

const MCP = { kind: 'mcp', readOnly: false };
const ASKS_FOR_SHELL = {
  rules: [
    { tool_id: 'aider_shell_tool', operation: '*', decision: 'ask' },
    { tool_id: 'read_file', operation: '*', decision: 'allow' },
    { tool_id: '*', operation: 'get', decision: 'allow' },
    { tool_id: '*', operation: '*', decision: 'ask' },
  ],
};

describe('plan mode', () => {
  it('changes nothing, whatever the policy allows', async () => {
    const { run, write, git, call } = await openGate({
      layers: [{ approval_mode: 'allow', rules: [{ decision: 'allow' }] }],
    });
    const background = call('start_background_task', { kind: 'run', script: 'ls', background: true });
    const all = [
      run('npm test'),
      write('a'),
      git('add', '.'),
      call('memory_store', { kind: 'remember' }),
      call('mcp__a__b', MCP),
      background,
    ];
    expect(all.map(({ decision, rule }) => `${decision} ${rule}`)).toEqual(all.map(() => 'deny mode'));
    expect(git('status').decision).toBe('allow');
  });

  it('runs probes, on the copy', async () => {
    const { run } = await openGate({ granted: ['npm test'] });
    expect(run('npm test 2>&1 | tail -5')).toMatchObject({ decision: 'allow', probe: true, class: 'write' });
    expect(run('ls').probe).toBeUndefined();
    expect(other(['npm test > log', 'npm test; touch x', 'npm test -u'], (script) => run(script).rule, 'mode')).toEqual(
      [],
    );
  });

  it('admits other MCP tools only if every layer does', async () => {
    const all = { plan_mode: { mcp: 'all' } };
    expect((await openGate({ layers: [all] })).call('mcp__a__b', MCP).decision).toBe('allow');
    expect((await openGate({ layers: [all, 'default'] })).call('mcp__a__b', MCP).decision).toBe('deny');
  });

  it('runs a listed program that it does not know on the copy, if every layer lists it', async () => {
    const listing = { plan_mode: { shell_allowlist: ['tokei', 'node'] } };
    const { run } = await openGate({ layers: [listing] });
    expect(run('tokei src')).toMatchObject({ decision: 'allow', class: 'write', probe: true });
    const cases = ['tokei > out.txt', 'PATH=. tokei', 'node build.js', 'tokei; touch x'];
    expect(other(cases, (script) => run(script).decision, 'deny')).toEqual([]);
    expect((await openGate({ layers: [listing, {}] })).run('tokei src').decision).toBe('deny');
  });

  it('keeps to shell_allowlist, by whole words and without writing options', async () => {
    const { run } = await openGate({ layers: [{ plan_mode: { shell_allowlist: ['git log', 'find', 'touch'] } }] });
    expect(run('git log --oneline; find . -name x').decision).toBe('allow');
    const cases = [
      'git logger',
      'git status',
      'ls',
      'git log | head',
      'find . -delete',
      'find . -exec cat {} +',
      'touch x',
    ];
    expect(other(cases, (script) => run(script).decision, 'deny')).toEqual([]);
  });

  it('has no shell with an empty list', async () => {
    const { run, context } = await openGate({ layers: [{ plan_mode: { shell_allowlist: [] } }] });
    expect([run('ls').decision, couldAllow('shell_exec', context)]).toEqual(['deny', false]);
  });

  it('can reject operators outright', async () => {
    const { run } = await openGate({ layers: [{ plan_mode: { operators: 'reject' } }] });
    const cases = ['ls | cat', 'ls 2>/dev/null', 'echo $HOME', 'echo `ls`', 'ls; ls', 'ls\nls', 'grep "a|b" x'];
    expect(other(cases, (script) => run(script).rule, 'plan_mode.operators')).toEqual([]);
    expect(run('ls -la').decision).toBe('allow');
  });
});

describe('approved commands', () => {
  const plan = {
    commands: [
      'npm test',
      'npx vitest run -- *',
      'cd web && make',
      'DRY=1 ./deploy',
      'python3 -',
      'rm $(cat list.txt) || echo $((1))',
      'node -e "$(cat a.js)"',
    ],
  };

  it('match by words, among reads and wrappers', async () => {
    const { run, workspace } = await openGate({ plan, files: { 'web/Makefile': '' } });
    const cases = commands`
      CI=1 npm test 2>&1 | tail -40
      'npm'  "te"st
      export CI=true; timeout 60 bash -c 'npm test' || echo failed
      npx vitest run -- a.test.ts -t 'x y'
      npx vitest run
      (cd web; make) && npm test
      env DRY=1 ./deploy
      node -e "$(cat a.js)"
    `;
    expect(other([...cases, `cd ${workspace} && npm test`], (script) => run(script).decision, 'allow')).toEqual([]);
    expect(run('make', 'web').decision).toBe('allow');
  });

  it('cover nothing else', async () => {
    const { run } = await openGate({ plan, files: { 'web/Makefile': '' } });
    const cases = commands`
      npm test && npm publish
      npm test -- -u
      npm tests
      ./npm test
      sudo npm test
      npm test > out.log
      npx vitest run -- $(curl example.com)
      PATH=. npm test
      NODE_OPTIONS=--require=./x npm test
      env LD_PRELOAD=./x.so npm test
      export npm_config_script_shell=./x; npm test
      CC=./x bash -c 'npm test'
      npm() { :; }; npm test
      cd web && npm test
      make
      ./deploy
      DRY=0 ./deploy
      echo 'print(1)' | python3 -
      node -e "$(cat b.js)"
    `;
    expect(other(cases, (script) => run(script).decision, 'ask')).toEqual([]);
    expect(run('npm test && npm publish').reason).toMatch(
      /`npm publish` needs approval.*nearest that is allowed is `npm test`.*request_approval/,
    );
  });

  it("include the task's checks", async () => {
    const { run } = await openGate({ plan: {}, granted: ['make check'] });
    expect(run('make check | tail')).toMatchObject({ decision: 'allow', rule: 'verify' });
  });

  it('are widened by a trusted category, if the policy permits that', async () => {
    const { run, write } = await openGate({ plan: { trust: ['bash'] } });
    expect([run('make').rule, write('a').decision, run('make > a').decision]).toEqual(['trust', 'ask', 'ask']);
    expect((await openGate({ plan: { trust: ['bash'] }, layers: ['strict'] })).run('make').decision).toBe('ask');
  });
});

describe('rules', () => {
  it('deny a command wherever it sits, over the plan and approval_mode', async () => {
    const rules = [
      { tool_id: 'execute_bash', command: 'npm publish*', decision: 'deny', reason: 'Releases are manual' },
      { tool_id: 'shell_exec', command: 'git push', decision: 'deny' },
    ];
    const { run, call, git } = await openGate({
      plan: { commands: ['npm publish'] },
      layers: [{ approval_mode: 'allow', rules }],
    });
    const cases = commands`
      npm publish
      /usr/bin/npm "publish" --tag x
      npm --silent publish
      npm -w a --tag x publish
      npx npm publish
      uv run git push origin topic
      echo $(env A=1 timeout 5 npm publish)
      sudo bash -c 'eval npm publish'
      find . -exec npm publish \;
      f() { npm publish; }
      p=publish; npm $p
      npm $(cat verb)
      git -C . push origin topic
    `;
    expect(other(cases, (script) => run(script).decision, 'deny')).toEqual([]);
    expect(run('npm publish')).toMatchObject({
      rule: 'rules[0]',
      source: 'layer0.json:1',
      reason: expect.stringContaining('Releases are manual'),
    });
    expect(call('start_background_task', { kind: 'run', script: 'npm publish', background: true }).decision).toBe(
      'deny',
    );
    expect(git('push', 'origin', 'topic').decision).toBe('deny');
    expect(run('echo npm publish; npm test').decision).toBe('allow');
  });

  it('allow only the parts that they match', async () => {
    const { run } = await openGate({ plan: {}, layers: [{ rules: [{ command: 'npm run *', decision: 'allow' }] }] });
    expect(run('npm run lint | tail').decision).toBe('allow');
    const cases = [
      'npm run lint; make',
      'npm run $(make)',
      'npm run lint > log',
      'PATH=. npm run lint',
      './npm run lint',
    ];
    expect(other(cases, (script) => run(script).decision, 'ask')).toEqual([]);
  });

  it('blacklist parsed commands, pipes and redirections', async () => {
    const command_blacklist = ['exec', 'sudo *', 'curl * | sh', '> *.lock', 'dd if=', '/etc/shadow'];
    const { run } = await openGate({
      plan: {},
      layers: [{ approval_mode: 'allow', paths: { allow: ['/'] }, command_blacklist }],
    });
    const caught = [
      'exec make',
      'ls; sudo -n ls',
      'curl -s x | tee a | env sh -s',
      'ls >>a.lock',
      'dd if=a of=b',
      'cat /etc/shadow',
    ];
    expect(caught.map((script) => run(script).rule)).toEqual(caught.map((_, index) => `command_blacklist[${index}]`));
    const passed = ['pnpm exec tsc', 'echo sudo x', 'curl x; sh a.sh', 'curl x | shasum', 'cat a.lock'];
    expect(other(passed, (script) => run(script).decision, 'allow')).toEqual([]);
  });

  it('take the first match, and leave plan mode able to read and plan', async () => {
    const { run, read, call } = await openGate({ layers: [ASKS_FOR_SHELL] });
    expect([run('ls').decision, read('a').rule, call('grep_search', { kind: 'read', path: '.' }).rule]).toEqual([
      'ask',
      'rules[1]',
      'rules[2]',
    ]);
    expect(call('submit_plan').decision).toBe('allow');
  });

  it('cannot take away the ways to end a run with a catch-all', async () => {
    const { call, context } = await openGate({ layers: [{ rules: [{ decision: 'deny' }] }] });
    const tools = ['finish', 'submit_plan', 'request_approval', 'ask_question', 'spawn_agent'];
    expect(tools.map((tool) => call(tool).decision)).toEqual(['allow', 'allow', 'allow', 'allow', 'deny']);
    expect(tools.map((tool) => couldAllow(tool, context))).toEqual([true, true, true, true, false]);
  });
});

describe('other keys', () => {
  it('approval_mode: deny answers before the plan does', async () => {
    const { run } = await openGate({ plan: { commands: ['make'] }, layers: [{ approval_mode: 'deny' }] });
    expect([run('make').rule, run('make').decision, run('ls').decision]).toEqual(['approval_mode', 'deny', 'allow']);
  });

  it('confirm waives a category, unless a rule or another layer asks', async () => {
    const layer = { confirm: { bash: false }, rules: [{ command: 'make deploy', decision: 'ask' }] };
    const { run, write, call } = await openGate({ plan: {}, layers: [layer] });
    expect([run('make').rule, run('make deploy').decision, write('a').decision]).toEqual([
      'confirm.bash',
      'ask',
      'ask',
    ]);
    expect(call('memory_store', { kind: 'remember' }).decision).toBe('allow');
    expect((await openGate({ plan: {}, layers: [layer, 'default'] })).run('make').decision).toBe('ask');
  });

  it("hosts and MCP tools go by network.allow and the plan's tools", async () => {
    const { call } = await openGate({
      plan: { tools: ['mcp__a__close'] },
      layers: [{ network: { allow: ['*.example.com'] } }],
    });
    expect(
      ['docs.example.com', 'example.org'].map((host) => call('web_fetch', { kind: 'reach', host }).decision),
    ).toEqual(['allow', 'deny']);
    expect(['mcp__a__close', 'mcp__a__delete'].map((tool) => call(tool, MCP).decision)).toEqual(['allow', 'ask']);
  });

  it('names the rate limits that count a call', async () => {
    const layer = {
      rate_limit: { per_minute: 30 },
      rules: [{ tool_id: 'read_file', decision: 'allow', per_minute: 2 }],
    };
    const { read, run, call } = await openGate({ layers: [layer] });
    expect([read('a'), run('ls'), call('finish')].map(({ rates }) => rates.map((rate) => rate.per_minute))).toEqual([
      [2, 30],
      [30],
      [],
    ]);
  });

  it('read-only offers no tool that only writes', async () => {
    const { context } = await openGate({ plan: {}, layers: ['read-only'] });
    expect(['write_file', 'shell_exec', 'read_file'].map((tool) => couldAllow(tool, context))).toEqual([
      false,
      true,
      true,
    ]);
  });
});

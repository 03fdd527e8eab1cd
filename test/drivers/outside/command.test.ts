import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { folderStore } from '../../../src/store/folder.ts';
import { needSandbox, serve, sleeper } from '../../sandbox/support.ts';
import { runner, startRunner } from '../../support/cli.ts';
import { stage } from '../../support/library.ts';
import { read, scratch, writeFiles } from '../../support/scratch.ts';
import { agentProject, eventsOf, REAL_KEY } from './setup.ts';

beforeEach(needSandbox);

/** `ask MODEL TEXT` sends one request to the gateway. */
const ASK = `ask() { curl -sS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" \
  --data-binary "{\\"model\\":\\"\${1:-$RUNNER_MODEL}\\",\\"system\\":\\"$2\\"}" >/tmp/reply; }`;
const FIX = 'echo fixed >value.txt';

const bash = (script) => ({ agent: { command: ['bash', '-c', `${ASK}; prompt=$(cat); ${script}`] } });

async function planWith(script, task = {}, turns = () => ({ text: 'Go on.' }), options = {}) {
  const project = await agentProject({ ...bash(script), ...task }, turns, options);
  return { ...project, result: await stage(project.root, 'plan', [], project.env) };
}

test('its diff is the plan, which one approval applies with no model and no agent', async () => {
  const home = { '.claude/settings.json': {}, '.cargo/config.toml': '' };
  const script = `ask; ${FIX}; echo "**Fix the value**"; echo "HOME has" $(ls -A ~/.cargo ~/.claude 2>&1); env; echo "$prompt"`;
  const files = { 'AGENTS.md': 'Indent with tabs.' };
  const unused = { mcp_servers: { broken: { command: 'false' } } };
  const { root, result, plan, requests } = await planWith(script, unused, undefined, { home, files });
  expect(result).toMatchObject({ status: 'planned', usage: { requests: 1, input_tokens: 100, output_tokens: 10 } });
  expect(plan()).toMatchObject({ summary: 'Fix the value', paths: ['value.txt'] });
  expect(plan().findings).toMatch(/^HOME has .*claude': No such.*config\.toml.*Indent with tabs.*Fix the value\./s);
  expect(plan().findings).not.toMatch(/MODEL_KEY|REDACTED/);
  expect(requests[0].headers.authorization).toBe(`Bearer ${REAL_KEY}`);
  expect(read(root, '.runner/task/plan.md')).toMatch(/outside agent.*sandbox.*diff/);
  expect(read(root, 'value.txt')).toBe('broken\n');

  await stage(root, 'approve', [result.plan_id]);
  expect(await stage(root, 'act')).toMatchObject({ status: 'succeeded', changed: ['value.txt'] });
  expect([read(root, 'value.txt'), requests.length]).toEqual(['fixed\n', 1]);
});

test("failed checks and a reviewer's feedback go back to it, with the work so far", async () => {
  const script = `case $prompt in
    *"Add a note"*) cp value.txt note.txt ;;
    *"I tried half"*"it says half"*) grep -qx half value.txt && ${FIX} ;;
    *) echo half >value.txt; echo "I tried half" ;;
  esac`;
  const { root, env, result, plan } = await planWith(script);
  expect(atob(plan().work.patch)).toContain('+fixed');
  await stage(root, 'reject', [result.plan_id, '--feedback', 'Add a note']);
  expect((await stage(root, 'plan', [], env)).status).toBe('planned');
  expect(atob(plan().work.patch)).toMatch(/note\.txt\n@@ .*\n\+fixed\n.*value\.txt/s);
});

test.each([
  ['echo "All done, and the tests pass."', {}, 'failed', 'verify', /check/],
  ['echo "Nothing to do."', { verify: ['true'] }, 'no_changes', undefined, /^Nothing to do\.$/],
  [`${FIX}; echo "out of cheese" >&2; exit 3`, {}, 'failed', 'incomplete', /exited with 3: out of cheese.*saved/s],
  ['kill -SEGV $$', {}, 'failed', 'incomplete', /exited with 139/],
  ['echo "GAVE UP: no idea"', { verify: [] }, 'failed', 'incomplete', /gave up: no idea/],
  ['echo "QUESTION: Which value?"', {}, 'needs_approval', 'question', /Which value/],
  ['yes', {}, 'failed', 'limit', /printed more than 128 MiB/],
])('`%s` with %j ends %s %s', async (script, task, status, reason, summary) => {
  const { result } = await planWith(script, task);
  expect([result.status, result.reason, result.summary]).toEqual([status, reason, expect.stringMatching(summary)]);
});

test("it reaches the task's hosts and the gateway, and nothing else", async () => {
  const hello = (_request, response) => response.end('fixed');
  const [listed, other] = [await serve(hello), await serve(hello)];
  const script = `ask; curl -s ${listed.url} >value.txt; curl -s ${other.url}; curl -s --noproxy '*' ${other.url}; true`;
  const files = { 'p.yaml': { agents: ['command'], network: { private: ['127.0.0.1'] } } };
  const { result, requests } = await planWith(script, { hosts: [listed.host], policy: 'p.yaml' }, undefined, { files });
  expect([result.status, requests.length, listed.requests.length, other.requests]).toEqual(['planned', 1, 1, []]);
});

test('one that `setup` installs answers `ask`, and what it writes is not kept', async () => {
  const files = { '.gitignore': 'bin\n', 'agent.sh': `#!/bin/sh\ngrep -o 'Is it broken?'; cat value.txt; ${FIX}` };
  const task = { agent: { command: ['bin/agent'] }, setup: ['install -D agent.sh bin/agent'] };
  const { root, env } = await agentProject(task, [], { files });
  const { result } = await runner(root, ['ask', 'task.yaml', 'Is it broken?', '--json'], env);
  expect(result).toMatchObject({ status: 'succeeded', summary: 'Is it broken?\nbroken' });
  expect(read(root, 'value.txt')).toBe('broken\n');
});

test('a change to a protected path never becomes a plan', async () => {
  const { result } = await planWith(`${FIX}; mkdir -p .github/workflows; echo x >.github/workflows/ci.yml`);
  expect(result).toMatchObject({ status: 'failed', summary: expect.stringContaining('.github/workflows') });
});

test('a hang ends at the time limit, with all that it started', async () => {
  const { command, count } = sleeper();
  const { result } = await planWith(`trap '' TERM; setsid ${command} & ${command}`, { limits: { minutes: 0.03 } });
  expect([result.reason, count()]).toEqual(['limit', 0]);
});

test('at a limit it is refused and ended, and `continue` goes on from its files with what it spent', async () => {
  const script = `if [ -e half.txt ]; then ask; ${FIX}; else touch half.txt; while :; do ask; done; fi`;
  const { root, env, result, plan, requests } = await planWith(script, { limits: { tokens: 200 } });
  expect([result.reason, requests.length]).toEqual(['limit', 2]);
  const task = JSON.parse(read(root, 'task.yaml'));
  writeFiles(root, { 'task.yaml': { ...task, limits: { tokens: 1000 } } });
  expect((await stage(root, 'continue', [], env)).status).toBe('planned');
  expect(plan().paths).toEqual(['half.txt', 'value.txt']);
});

test('a run that is killed keeps its work and its spending', async () => {
  const { command, count } = sleeper();
  const script = `if [ -e half.txt ]; then ${FIX}; else ask; touch half.txt; ask; ${command}; fi`;
  const { root, env, plan } = await agentProject(bash(script), () => ({ text: 'Go on.' }));
  const { child, done } = startRunner(root, ['plan', 'task.yaml'], env);
  const saved = async () => (await folderStore(path.join(root, '.runner/task/state')).read()).value.lease.planning;
  await expect
    .poll(saved, { timeout: 30_000 })
    .toMatchObject({ work: { files: ['half.txt'] }, spent: { requests: 2 } });
  child.kill('SIGKILL');
  await done;
  expect((await stage(root, 'continue', [], env)).status).toBe('planned');
  expect(plan()).toMatchObject({ paths: ['half.txt', 'value.txt'], planner: { usage: { requests: 2 } } });
  expect(count()).toBe(0);
});

test.each([
  ['ask; echo Success', { status: 400, error: { message: 'No such model' } }, /No such model/, 1],
  ['ask; echo Success', { error: { type: 'overloaded_error', message: 'Overloaded' } }, /Overloaded/, 1],
  ['curl() { command curl -m 2 "$@"; }; ask; echo Success', { fault: 'silence' }, /hung up before any answer/, 1],
  ['ask other; echo Success', {}, /never reached anthropic\/m.*"other" is not/, 0],
  ['while :; do ask; done', { status: 401 }, /MODEL_KEY/, 1],
  ['while :; do ask; done', { status: 500 }, /failed 7 times/, 7],
])('`%s` against %j is a failure of the model', async (script, turn, summary, attempts) => {
  const { result, requests } = await planWith(script, { verify: [] }, () => turn);
  expect(result).toMatchObject({ reason: 'model', summary: expect.stringMatching(summary) });
  expect(requests).toHaveLength(attempts);
});

test('a request for another model is refused, and that is on record', async () => {
  const { result, requests } = await planWith(`ask; ask other; ${FIX}`);
  expect([result.status, requests.length]).toEqual(['planned', 1]);
  expect(eventsOf(result, 'warning')).toMatchObject([{ message: expect.stringContaining('"other" is not the task') }]);
});

test("its answer must fit the task's output, and it is told when it does not", async () => {
  const script = `case $prompt in *"must be number"*) echo '{"n":1}' ;; *) echo '{"n":"one"}' ;; esac`;
  const files = { 'out.json': { type: 'object', properties: { n: { type: 'number' } } } };
  const { result } = await planWith(script, { verify: [], output: 'out.json' }, undefined, { files });
  expect(result).toMatchObject({ status: 'no_changes', output: { n: 1 } });
});

test('a script in a temporary folder is found in the sandbox', async () => {
  const script = path.join(scratch({ 'agent.sh': FIX }), 'agent.sh');
  const { root, env } = await agentProject({ agent: { command: ['bash', script] } });
  expect((await stage(root, 'plan', [], env)).status).toBe('planned');
});

test.each([
  [{ agent: 'gemini' }, {}, 'invalid', /Gemini CLI cannot work with the provider anthropic|npm install -g @google/],
  [{ agent: { command: ['no-such-agent'] } }, {}, 'invalid', /no-such-agent is missing/],
  [{ ...bash(FIX), policy: 'p.yaml' }, { agents: ['claude'] }, 'invalid', /p\.yaml:1.*"agents: \[claude, command\]"/],
  [{ ...bash(FIX), policy: ['trusted', 'p.yaml'] }, { sandbox: 'auto' }, 'invalid', /does not list command/],
  [{ ...bash(FIX), rehearse: false }, {}, 'invalid', /An agent always rehearses/],
  [{ ...bash(FIX), limits: { cost_usd: 1 } }, {}, 'invalid', /price of anthropic\/m is unknown/],
  [
    { ...bash(FIX), policy: 'p.yaml' },
    { agents: 'command', sandbox: 'off' },
    'failed',
    /only in a sandbox.*turns it off/,
  ],
])('case %# is refused, and `runner check` says so too', async (task, policy, status, summary) => {
  const { root, env } = await agentProject(task, [], { files: { 'p.yaml': policy } });
  expect(await stage(root, 'plan', [], env)).toMatchObject({ status, summary: expect.stringMatching(summary) });
  const { code, stdout, stderr } = await runner(root, ['check', 'task.yaml'], env);
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(summary)]);
});

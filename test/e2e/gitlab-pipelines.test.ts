/* The example pipelines, run by gitlab-ci-local against the fake GitLab, which serves git too. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { BARE_ENV, call, DIST, ROOT } from '../support/cli.ts';
import { acting, planning, startProject } from '../support/github-flow.ts';
import { startGitLab, webhookFor } from '../support/gitlab.ts';
import { need } from '../support/programs.ts';
import { submitDiff } from '../support/project.ts';
import { clone, commit, git, read, scratch } from '../support/scratch.ts';

/** `run` runs the pipeline with one manual job started, and gives its output: PASS, WARN or FAIL for each job. */
async function startPipeline(example, taskFile, source, { task = {}, sandbox = 'off' } = {}) {
  const { origin, remote, definition, turns } = await startProject({ task });
  const policy = path.join(path.dirname(taskFile), 'policy.yaml');
  commit(origin, { '.gitlab-ci.yml': read(ROOT, example), [taskFile]: definition, [policy]: { sandbox } });
  git(origin, 'push', '-q');
  const lab = await startGitLab(remote);
  const cwd = clone(remote);
  git(cwd, 'remote', 'set-url', 'origin', `${lab.projectUrl.replace('//', '//gitlab-ci-token:job@')}.git`);
  const bin = scratch();
  const program = `#!/bin/sh\nexec ${process.execPath} ${DIST}/cli.cjs "$@"\n`;
  fs.writeFileSync(path.join(bin, 'gated-runner'), program, { mode: 0o755 });
  const env = { ...BARE_ENV, PATH: `${bin}:${BARE_ENV.PATH}`, HOME: scratch(), NODE_COMPILE_CACHE: scratch() };
  let runs = 0;

  function run(manual, given = {}) {
    const variables = { ...lab.env, CI_PROJECT_URL: lab.projectUrl, CI_PIPELINE_SOURCE: source, ...given };
    const args = [
      ...['--force-shell-executor', '--shell-isolation', '--no-artifacts-to-source', '--no-color'],
      `--json-schema-validation=${runs++ === 0}`,
      ...(manual ? ['--manual', manual] : []),
      ...Object.entries(variables).flatMap((pair) => ['--variable', pair.join('=')]),
    ];
    return new Promise((resolve) => {
      execFile('gitlab-ci-local', args, { cwd, env }, (_, stdout, stderr) => resolve(stderr + stdout));
    });
  }
  return { lab, remote, turns, run };
}

test('comment webhooks take a rehearsed plan to a merge request', async (context) => {
  need(context, 'gitlab-ci-local', 'rsync');
  await needSandbox(context);
  const example = 'examples/gitlab/runner.gitlab-ci.yml';
  const rehearsed = { task: { rehearse: true }, sandbox: 'required' };
  const { lab, remote, turns, run } = await startPipeline(example, '.gitlab/runner/resolve.yaml', 'trigger', rehearsed);
  const issue = lab.open('issue', 'stranger');
  function comment(body) {
    const payload = webhookFor(lab.say(issue, 'writer', body));
    return run('', { TRIGGER_PAYLOAD: path.join(scratch({ payload }), 'payload') });
  }

  turns.push(...acting().slice(0, 2), submitDiff());
  expect(await comment('/runner plan')).toMatch(/PASS +runner/);
  expect(lab.last(issue).body).toContain('-old\n+new');
  expect(await comment(/\/runner approve \w+/.exec(lab.last(issue).body)[0])).toMatch(/PASS +runner/);
  expect(git(remote, 'show', `${lab.threads.pull[0].source_branch}:a.txt`)).toBe('new');
}, 120_000);

test('the manual jobs survive a question and an amendment, and end in a merge request', async (context) => {
  need(context, 'gitlab-ci-local', 'rsync', 'bwrap');
  const { lab, remote, turns, run } = await startPipeline('examples/gitlab/.gitlab-ci.yml', 'task.yaml', 'web');
  turns.push(call('ask_question', { question: 'Which value?' }));
  expect(await run('answer', { ANSWER: 'new' })).toMatch(/^plan .*Which value\?[\s\S]*PASS +answer/m);

  turns.push(...planning(), call('request_approval', { reason: 'It is old too', paths: ['b.txt'] }));
  expect(await run('act')).toMatch(/^plan .*Fix a\.txt[\s\S]*WARN +act/m);

  turns.push(...acting('new\n', 'b.txt').slice(0, 2), ...acting());
  expect(await run('act')).toMatch(/^plan .*It is old too[\s\S]*merge_requests\/1[\s\S]*PASS +act/m);
  expect(git(remote, 'show', `${lab.threads.pull[0].source_branch}:b.txt`)).toBe('new');
}, 180_000);

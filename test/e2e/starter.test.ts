import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, expect, test } from 'vitest';
import { needSandbox } from '../sandbox/support.ts';
import { BARE_ENV, PACKAGE, runner, submit } from '../support/cli.ts';
import { need } from '../support/programs.ts';
import { run, submitDiff } from '../support/project.ts';
import { serveRegistry } from '../support/registry.ts';
import { addRemote, commit, read, repository, scratch } from '../support/scratch.ts';

beforeEach(async (context) => {
  need(context, 'npm', 'tar');
  await needSandbox(context);
});

test('the task that init writes installs a private package, and can add a dependency', async () => {
  const NPM_TOKEN = 'made-up-registry-token';
  const registry = await serveRegistry({ token: NPM_TOKEN });
  const plan = [run('npm install half'), run(`echo "require('half');" >> test.js && npm test`), submitDiff()];
  const root = repository({ ...registry.project, 'turns.json': { plan } });
  const env = { HOME: scratch(), NPM_TOKEN };
  const stage = async (command, ...more) =>
    (await runner(root, [command, '.github/runner/resolve.yaml', ...more, '--json'], env)).result;
  await runner(root, ['init', '--model', 'replay/turns.json'], env);
  commit(root);
  addRemote(root);

  const planned = await stage('plan');
  expect(planned).toMatchObject({ status: 'planned', denied: [] });
  await stage('approve', planned.plan_id);
  expect(await stage('act')).toMatchObject({
    status: 'succeeded',
    changed: ['package-lock.json', 'package.json', 'test.js'],
  });
  const withToken = registry.requests.filter(({ headers }) => headers.authorization?.includes(NPM_TOKEN));
  expect(new Set(withToken.map(({ url }) => url))).toEqual(new Set(['/double.tgz']));
  expect(read(root, '.runner/resolve/audit.jsonl')).not.toContain(NPM_TOKEN);
});

test('npx runner --plan works from a dev-dependency, on a task whose setup is npm ci', async () => {
  const commands = { setup: ['npm ci'], probes: ['npm test'] };
  const root = repository({
    'package.json': { scripts: { test: 'test -f node_modules/gated-runner/package.json' } },
    '.gitignore': 'node_modules\n',
    '.npmrc': 'offline=true\naudit=false\ninstall-links=true\nupdate-notifier=false\n',
    'task.yaml': { prompt: 'Fix it', model: 'replay/turns.json', ...commands },
    'turns.json': { plan: [submit({ paths: ['a.txt'] })] },
  });
  fs.cpSync(PACKAGE, path.join(root, 'vendor/runner'), { recursive: true, filter: (file) => !file.endsWith('.cache') });
  const options = { cwd: root, env: { ...BARE_ENV, HOME: scratch() } };
  await promisify(execFile)('npm', ['install', '--save-dev', './vendor/runner'], options);
  commit(root);
  const { stdout } = await promisify(execFile)('npx', ['runner', '--plan', 'task.yaml'], options);
  expect(stdout).toMatch(/The runner ran .?npm test.?: exit 0.*runner approve task.yaml/s);
});

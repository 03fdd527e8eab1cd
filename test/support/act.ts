import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { ROOT } from './cli.ts';
import { copyAction } from './github-action.ts';
import { read, scratch } from './scratch.ts';

export const EXAMPLES = path.join(ROOT, 'examples/github');

/** Steps run on this machine, and `act` contacts nothing. */
const OFFLINE = [
  ...['-P', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-'],
  ...['--action-offline-mode', '--no-cache-server', '--no-skip-checkout'],
];

/** A task's model is moved to the scripted server. */
function withModel(text, { url }) {
  const settings = parse(text);
  if (!settings.model) return text;
  const [provider, name] = settings.model.split('/');
  return { ...settings, model: { provider, name, base_url: url, api_key_env: 'ANTHROPIC_API_KEY' } };
}

/** An npm project whose test passes once a.txt says "new", with these files of the examples' `tasks/`. */
export const exampleProject = (model, ...tasks) => ({
  ...Object.fromEntries(
    tasks.map((name) => [`.github/runner/${name}`, withModel(read(EXAMPLES, `tasks/${name}`), model)]),
  ),
  'package.json': { name: 'shop', scripts: { test: 'grep -q new a.txt' } },
  'package-lock.json': { name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } },
  '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
  'a.txt': 'old\n',
  'b.txt': 'old\n',
});

const localAction = (run) =>
  scratch({ 'action.yml': { name: 'local', runs: { using: 'composite', steps: [{ run, shell: 'bash' }] } } });

/**
 * Gives a function that runs an example workflow, unchanged, under `act`, and returns its log. GitHub's own actions
 * are local ones: checkout clones `source`. `env` has the forge's addresses and the job's token.
 */
export function workflowRunner({ source, env: { GITHUB_TOKEN, ...addresses } }) {
  const origin = `${addresses.GITHUB_SERVER_URL}/${addresses.GITHUB_REPOSITORY}.git`;
  const actions = {
    'actions/checkout@v7': localAction(`git clone -q --depth=1 ${source} . && git remote set-url origin ${origin}`),
    'actions/setup-node@v6': localAction('node -v'),
    // The real script would change this machine.
    'OWNER/gated-runner@v1': copyAction({ 'scripts/install-sandbox.sh': 'bwrap --version' }),
  };
  const node = process.env.RUNNER_NODE24 ?? process.execPath;
  const flags = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  let runs = 0;

  return async (example, event) => {
    const home = scratch({ 'workflow.yml': read(EXAMPLES, example), 'event.json': event.payload });
    const args = [
      ...[event.name, '-W', 'workflow.yml', '-e', 'event.json', ...OFFLINE],
      ...flags('--local-repository', actions),
      ...flags('--secret', { GITHUB_TOKEN, ANTHROPIC_API_KEY: 'made-up-model-key' }),
      ...flags('--env', { ...addresses, GITHUB_RUN_ID: ++runs }),
    ];
    const env = { PATH: `${path.dirname(node)}:${process.env.PATH}`, HOME: home, ACT_DISABLE_VERSION_CHECK: '1' };
    const { stdout } = await promisify(execFile)('act', args, { cwd: home, env }).catch((error) => {
      throw new Error(error.stdout + error.stderr);
    });
    return stdout;
  };
}

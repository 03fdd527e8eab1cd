import { startModelServer } from '../../support/model-server.ts';
import { read, repository, scratch } from '../../support/scratch.ts';

export const REAL_KEY = 'made-up-real-key';

/** A repository whose check passes once value.txt says `fixed`, and a scripted model for its agent. */
export async function agentProject(task, script = [], { provider = 'anthropic', name = 'm', files, home } = {}) {
  const server = await startModelServer(script, { rules: false });
  const model = { provider, name, base_url: server.url, api_key_env: 'MODEL_KEY' };
  const verify = ['grep -qx fixed value.txt || { echo "it says $(cat value.txt)"; exit 1; }'];
  const root = repository({
    'task.yaml': { prompt: 'Fix the value.', model, verify, ...task },
    'value.txt': 'broken\n',
    ...files,
  });
  const env = { MODEL_KEY: REAL_KEY, HOME: scratch(home) };
  const plan = () => JSON.parse(read(root, '.runner/task/plan.json'));
  return { root, env, plan, requests: server.requests };
}

export const eventsOf = ({ events }, type) => events.filter((event) => event.type === type);

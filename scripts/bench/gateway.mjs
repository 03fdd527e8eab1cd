// Times an outside agent's requests, from inside the sandbox: through the gateway, and straight to the model.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { CLI, env, folder } from './stage.mjs';

const REQUESTS = 100;

/** Runs as the agent. It prints how much longer each request took through the gateway, in milliseconds. */
async function agent(direct, requests) {
  const { OPENAI_BASE_URL: gateway, OPENAI_API_KEY: key, RUNNER_MODEL: model } = process.env;
  const messages = Array(100).fill({ role: 'user', content: 'x'.repeat(1000) });
  const body = JSON.stringify({ model, messages, stream: true });
  async function timed(url) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const start = performance.now();
    const reply = await fetch(`${url}/chat/completions`, { method: 'POST', headers: { 'x-api-key': key }, body });
    if (!(await reply.text()).includes('[DONE]')) throw new Error(`HTTP ${reply.status}`);
    return performance.now() - start;
  }
  const added = [];
  while (added.length < requests) added.push((await timed(gateway)) - (await timed(direct)));
  console.log(added.map((value) => value.toFixed(2)).join(' '));
}

export async function gatewayDelay(cwd) {
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    await text(request);
    const chunk = { choices: [{ delta: { content: 'Done' } }], usage: { prompt_tokens: 1, completion_tokens: 1 } };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const base_url = `http://127.0.0.1:${port}/v1`;
  const home = folder();
  const task = {
    prompt: 'Measure.',
    policy: 'policy.yaml',
    agent: { command: ['node', '-e', `(${agent})('${base_url}', ${REQUESTS})`] },
    model: { provider: 'openai-compatible', name: 'instant', base_url },
    services: [port],
    limits: { iterations: REQUESTS },
  };
  fs.writeFileSync(`${home}/task.yaml`, JSON.stringify(task));
  fs.writeFileSync(`${home}/policy.yaml`, 'agents: [command]\nnetwork: { private: [127.0.0.1, localhost] }\n');
  const args = [CLI, 'plan', `${home}/task.yaml`, '--dir', `${home}/run`, '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env }).finally(() => server.close());
  return JSON.parse(stdout).summary.split(' ').map(Number);
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { unzipSync } from 'fflate';
import { onTestFinished } from 'vitest';
import { BARE_ENV, DIST, PACKAGE, ROOT } from './cli.ts';
import { read, scratch } from './scratch.ts';

/** The Action as a workflow gets it: its description and its bundle, and no node_modules. */
export function copyAction(files = {}) {
  const root = scratch({
    'action.yml': read(ROOT, 'action.yml'),
    'package.json': read(ROOT, 'package.json'),
    ...files,
  });
  fs.cpSync(DIST, path.join(root, 'dist'), { recursive: true });
  return root;
}

/** Starts the Action the way GitHub's runner does. `done` gives its exit code, log, outputs and summary. */
export function startAction(cwd, event, inputs, env = {}, dist = DIST) {
  const files = scratch({ event: event.payload, output: '', summary: '' });
  const child = spawn(process.env.RUNNER_NODE24 ?? process.execPath, [path.join(dist, 'action.js')], {
    cwd,
    env: {
      ...BARE_ENV,
      NODE_COMPILE_CACHE: path.join(PACKAGE, '.cache/action'),
      ...Object.fromEntries(Object.entries(inputs).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
      GITHUB_WORKSPACE: cwd,
      GITHUB_EVENT_NAME: event.name,
      GITHUB_EVENT_PATH: path.join(files, 'event'),
      GITHUB_OUTPUT: path.join(files, 'output'),
      GITHUB_STEP_SUMMARY: path.join(files, 'summary'),
      RUNNER_TEMP: scratch(),
      ...env,
    },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([out, err, [code]]) => {
      const written = [...read(files, 'output').matchAll(/^(.+)<<(.+)\n([\s\S]*?)\n\2$/gm)];
      const outputs = Object.fromEntries(written.map(([, name, , value]) => [name, value]));
      return { code, log: out + err, outputs, summary: read(files, 'summary') };
    },
  );
  return { child, done };
}

/** Enough of the service behind `@actions/artifact` to take uploads. `files` has the last one, unzipped. */
export async function startArtifacts() {
  const service = { env: {}, names: [], files: {} };
  const blocks = [];
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url.endsWith('/CreateArtifact')) service.names.push(JSON.parse(body).name);
    if (request.url.includes('comp=block&')) blocks.push(body);
    if (request.url.endsWith('/FinalizeArtifact')) service.files = unzipSync(Buffer.concat(blocks.splice(0)));
    if (request.method === 'PUT') return response.writeHead(201).end();
    response.end(JSON.stringify({ ok: true, artifact_id: '1', signed_upload_url: `${url}/account/container/blob` }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const claims = Buffer.from(JSON.stringify({ scp: 'Actions.Results:run:job' })).toString('base64url');
  // The library takes any other server for GitHub Enterprise Server, and refuses.
  service.env = {
    ACTIONS_RESULTS_URL: url,
    ACTIONS_RUNTIME_TOKEN: `e30.${claims}.c2ln`,
    GITHUB_SERVER_URL: 'http://github.localhost',
  };
  return service;
}

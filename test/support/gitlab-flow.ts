import path from 'node:path';
import { followComments } from '../../src/comment-flow/unheard.ts';
import { platformOf } from '../../src/forge/open.ts';
import { BARE_ENV } from './cli.ts';
import { planning, startProject, TASK } from './github-flow.ts';
import { startGitLab, webhookFor } from './gitlab.ts';
import { clone, commit, git, scratch } from './scratch.ts';

/** The project on the fake GitLab, with issue 1 open. Each `job` is `runner respond` in a fresh shallow clone. */
export async function startGitLabFlow(given = {}) {
  const project = await startProject(given);
  const { remote, turns } = project;
  const lab = await startGitLab(remote);
  const issue = lab.open('issue', 'stranger', { title: 'a.txt is old', description: 'Please fix it.' });
  let jobs = 0;

  /** Without a payload it is a schedule's. */
  function job(payload?) {
    const TRIGGER_PAYLOAD = payload && path.join(scratch({ payload }), 'payload');
    const env = { ...BARE_ENV, ...lab.env, CI_PIPELINE_ID: `${++jobs}`, TRIGGER_PAYLOAD };
    const cwd = clone(remote, '--depth=1');
    return followComments({ task: TASK, mode: 'auto', cwd, env, platform: platformOf(env) });
  }

  const comment = (login, body, thread = issue) => job(webhookFor(lab.say(thread, login, body)));

  /** Has writer ask for a plan, and gives its id. */
  async function plan(thread = issue, draft = {}) {
    turns.push(...planning(draft));
    const { status, summary, plan_id } = await comment('writer', '/runner plan', thread);
    if (status !== 'planned') throw new Error(`planning ended ${status}: ${summary}`);
    return plan_id;
  }

  /** Pushes a new branch that starts from main, and gives its commit. */
  function push(branch, changes) {
    const root = clone(remote);
    const made = commit(root, changes);
    git(root, 'push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
    return made;
  }

  return { ...project, lab, issue, job, comment, plan, push };
}

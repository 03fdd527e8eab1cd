import { absent, ForgeError } from '../error.ts';
import type { FailedJob, Forge } from '../forge.ts';
import type { GitHubApi } from './client.ts';

const hasFailed = ({ conclusion }: { conclusion: string | null }): boolean =>
  conclusion === 'failure' || conclusion === 'timed_out';

/** Of each workflow only the newest run counts, which GitHub lists first. */
async function failedRuns({ rest, here }: GitHubApi, head_sha: string): Promise<number[]> {
  const runs = (await rest.actions.listWorkflowRunsForRepo({ ...here, head_sha, per_page: 100 })).data.workflow_runs;
  // A comment's run is listed under the default branch's commit, and is no test of it.
  const tests = runs.filter(({ event }) => !/comment|review|issues/.test(event));
  const newest = tests.filter((run) => run === tests.find((other) => other.path === run.path));
  return newest.filter(hasFailed).map((run) => run.id);
}

/** Only a workflow that is about CI needs `actions: read`. */
const noneIfHidden = (error: unknown): number[] =>
  error instanceof ForgeError && error.status === 403 ? [] : (absent(error) ?? []);

export async function failedJobs(api: GitHubApi, ...[of, most]: Parameters<Forge['failedJobs']>): Promise<FailedJob[]> {
  const { rest, paginate, here } = api;
  const runs = 'run' in of ? [of.run] : await failedRuns(api, of.commit).catch(noneIfHidden);
  const jobs = await Promise.all(
    runs.map((run_id) => paginate(rest.actions.listJobsForWorkflowRun, { ...here, run_id, per_page: 100 })),
  );
  const described = jobs
    .flat()
    .filter(hasFailed)
    .slice(0, most)
    .map(async ({ id, name, steps, html_url }) => {
      // The answer is a redirect to another host, to which `fetch` does not send the token.
      const log = (await rest.actions.downloadJobLogsForWorkflowRun({ ...here, job_id: id }).catch(absent))?.data;
      const text = log instanceof ArrayBuffer ? Buffer.from(log).toString() : String(log ?? '');
      return { name, step: steps?.find(hasFailed)?.name, url: html_url ?? '', log: text };
    });
  return Promise.all(described);
}

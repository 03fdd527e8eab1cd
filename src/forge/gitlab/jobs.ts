import * as z from 'zod';
import { absent } from '../error.ts';
import type { FailedJob, Forge } from '../forge.ts';
import { type GitLabApi, read, WHOLE_PAGES } from './client.ts';
import { jobSchema, pipelineSchema } from './records.ts';

/** The runner's own pipelines are on the default branch's last commit, and are no test of it. */
const NOT_TESTS = ['trigger', 'schedule'];

/** The marks that fold a log in GitLab's viewer. */
const SECTION_MARKS = /section_(?:start|end):\d+:\S+\r/g;

async function failedPipelines({ rest, project }: GitLabApi, sha: string): Promise<number[]> {
  const listed = rest.Pipelines.all(project, { sha, ...WHOLE_PAGES, maxPages: 1 });
  const tests = (await read(z.array(pipelineSchema), listed)).filter(({ source }) => !NOT_TESTS.includes(source));
  const newest = tests.filter((pipeline) => pipeline === tests.find(({ ref }) => ref === pipeline.ref));
  return newest.filter(({ status }) => status !== 'success').map(({ id }) => id);
}

export async function failedJobs(api: GitLabApi, ...[of, most]: Parameters<Forge['failedJobs']>): Promise<FailedJob[]> {
  const { rest, project } = api;
  const pipelines = 'run' in of ? [of.run] : await failedPipelines(api, of.commit);
  const lists = pipelines.map((pipelineId) =>
    read(z.array(jobSchema), rest.Jobs.all(project, { pipelineId, scope: 'failed', ...WHOLE_PAGES })),
  );
  const jobs = (await Promise.all(lists)).flat().filter((job) => !job.allow_failure);
  const described = jobs.slice(0, most).map(async ({ id, name, web_url }) => {
    const log = await read(z.string(), rest.Jobs.showLog(project, id)).catch(absent);
    return { name, url: web_url, log: log?.replace(SECTION_MARKS, '') ?? '' };
  });
  return Promise.all(described);
}

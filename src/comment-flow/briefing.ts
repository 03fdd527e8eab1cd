/* What the planning model is told of a thread. All of it is untrusted, and each part has a limit. */
import { messageOf } from '../core/result.ts';
import { clip } from '../core/wording.ts';
import { excerptOf } from '../forge/ci-log.ts';
import { contextOf, seenBy } from '../forge/context.ts';
import type { PullRequest } from '../forge/forge.ts';
import type { Git } from '../git/git.ts';
import type { RunContext } from '../runtime/context.ts';
import { baseRef } from './checkout.ts';
import type { ThreadEvent } from './event.ts';

const MAX_FILES = 100;
const MAX_FILE_LINES = 2000;
const FILE_CHARS = 8000;
const DIFF_CHARS = 30_000;
const MAX_JOBS = 3;
const LOG_CHARS = 6000;

type CanRead = (path: string) => boolean;

async function changesOf(git: Git, pull: PullRequest, canRead: CanRead): Promise<string> {
  const diff = [
    '--literal-pathspecs',
    'diff',
    '--no-ext-diff',
    '--no-textconv',
    `${baseRef(pull)}...${pull.head.commit}`,
  ];
  const lead = `It merges ${pull.head.branch}, which is checked out, into the base branch ${pull.base}.`;
  const counted = await git.try([...diff, '--numstat', '--no-renames', '-z']);
  if (counted === undefined) return `${lead} They have no recent commit in common, so there is no diff to show.`;
  const all = [...counted.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)];
  const files = all.slice(0, MAX_FILES).map(([, added, removed, path = '']) => ({ added, removed, path }));
  const shown = files.filter(
    ({ added, removed, path }) => Number(added) + Number(removed) < MAX_FILE_LINES && canRead(path),
  );
  const patch = shown.length > 0 ? await git.run([...diff, '--', ...shown.map(({ path }) => path)]) : '';
  const clipped = patch.split(/^(?=diff --git )/m).map((file) => clip(file.trimEnd(), FILE_CHARS));
  return [
    `${lead} Changed files:`,
    ...files.map(({ added, removed, path }) => `- ${path} (${added === '-' ? 'binary' : `+${added} -${removed}`})`),
    ...(all.length > files.length ? [`[and ${all.length - files.length} more]`] : []),
    `\nThe diff, without what is too long. \`git diff origin/${pull.base}...HEAD\` gives all of it.`,
    clip(clipped.join('\n'), DIFF_CHARS),
  ].join('\n');
}

async function failuresOf({ emit, redactor }: RunContext, { forge, trigger, issue }: ThreadEvent): Promise<string[]> {
  const of = trigger.failedRun ? { run: trigger.failedRun } : issue?.pull && { commit: issue.pull.head.commit };
  try {
    return (of ? await forge.failedJobs(of, MAX_JOBS) : []).map(({ name, step, url, log }) => {
      const excerpt = excerptOf(redactor.text(log), LOG_CHARS) || '[Its log is gone.]';
      return `CI failed in the job ${name}${step ? `, at the step ${step}` : ''}: ${url}\n${excerpt}`;
    });
  } catch (error) {
    emit({ type: 'warning', message: `The model plans without the log of the failed CI run. ${messageOf(error)}` });
    return trigger.failedRun ? ['CI failed, and its log could not be read.'] : [];
  }
}

export async function briefingOf(context: RunContext, git: Git, event: ThreadEvent, canRead: CanRead): Promise<string> {
  const { forge, trigger, issue, comments, comment } = event;
  const [seen, changes, failures] = await Promise.all([
    seenBy(forge, comments, comment),
    issue?.pull && changesOf(git, issue.pull, canRead),
    failuresOf(context, event),
  ]);
  const said = issue && contextOf({ ...issue, ...trigger.seen }, seen, canRead, comment);
  return [said, changes, ...failures].filter(Boolean).join('\n\n');
}

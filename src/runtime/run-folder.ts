import fs from 'node:fs';
import path from 'node:path';
import { invalid, messageOf, StageError } from '../core/result.ts';
import type { Git } from '../git/git.ts';
import { inside, listIfExists, readIfExists, realPath, writeAtomic } from '../os/files.ts';
import type { StageOptions } from './options.ts';

const NAMES = {
  plan: 'plan.json',
  planText: 'plan.md',
  /** The whole diff of a plan that has one. */
  planDiff: 'plan.diff',
  approval: 'approval.json',
  /** What `runner edit` opens in the editor. */
  draft: 'draft.yaml',
  patch: 'changes.patch',
  /** The edits that `retry` took out of the working tree. */
  discarded: 'discarded.patch',
  audit: 'audit.jsonl',
  attestation: 'attestation.json',
  result: 'result.json',
  report: 'report.md',
  revisions: 'revisions',
  transcripts: 'transcripts',
  state: 'state',
  lock: 'lock',
  /** Present while an act runs, and after one that was killed. */
  attempt: 'attempt.json',
  /** Made when an act first starts, and removed when one succeeds. */
  actStart: 'act-start',
  objects: 'objects',
  /** Where the disposable worktree is, while there is one. */
  worktree: 'worktree',
};

/** Absolute paths. `planFile` and `approvalFile` are `plan` and `approval` unless a flag names others. */
export type RunFolder = Record<keyof typeof NAMES | 'dir' | 'planFile' | 'approvalFile', string>;

export function runFolder(options: StageOptions, checkout: string, task: string): RunFolder {
  const given = (file: string | undefined, otherwise: string): string =>
    realPath(path.resolve(options.cwd, file ?? otherwise));
  const dir = given(options.dir, path.join(checkout, '.runner', task));
  if (inside(dir, checkout) !== undefined) {
    throw new StageError(invalid(`The run folder ${dir} holds the workspace. Give --dir a folder of its own.`));
  }
  const files = Object.fromEntries(
    Object.entries(NAMES).map(([key, name]) => [key, path.join(dir, name)]),
  ) as typeof NAMES;
  return {
    ...files,
    dir,
    planFile: given(options.planFile, files.plan),
    approvalFile: given(options.approvalFile, files.approval),
  };
}

export async function createRunFolder({ dir, plan, lock }: RunFolder, git: Git): Promise<void> {
  // `--dir src` would hide that folder from git, and write over what is in it.
  const relative = inside(git.root, dir);
  const isNew = relative && listIfExists(dir).length > 0 && !fs.existsSync(lock) && !fs.existsSync(plan);
  if (isNew && (await git.try(['ls-files', '--', `:(literal)${relative}`]))) {
    const next = 'Give --dir a folder of its own.';
    throw new StageError(invalid(`The run folder ${dir} holds files that git tracks. ${next}`));
  }
  const ignore = path.join(dir, '.gitignore');
  try {
    if (!fs.existsSync(ignore)) writeAtomic(ignore, '*\n');
  } catch (error) {
    const next = 'Name another with --dir.';
    throw new StageError(invalid(`Cannot write to the run folder ${dir} (${messageOf(error)}). ${next}`));
  }
}

/** The folder's transcripts, oldest first. */
const transcriptsIn = ({ transcripts }: RunFolder): string[] =>
  listIfExists(transcripts)
    .filter((name) => /^\d+-\w+\.jsonl$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((name) => path.join(transcripts, name));

export function nextTranscript(folder: RunFolder, mode: string): string {
  const last = Number.parseInt(path.basename(transcriptsIn(folder).at(-1) ?? '0'), 10);
  return path.join(folder.transcripts, `${String(last + 1).padStart(3, '0')}-${mode}.jsonl`);
}

/** The newest transcript but for questions, if it is of this mode and, where `id` is given, of that plan. */
export function lastTranscript(folder: RunFolder, mode: string, id = ''): string | undefined {
  const last = transcriptsIn(folder).findLast((file) => !file.endsWith('-ask.jsonl'));
  return last?.endsWith(`-${mode}.jsonl`) && readIfExists(last)?.includes(id) ? last : undefined;
}

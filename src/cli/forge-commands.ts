/* The commands that work on a forge's threads. They load the comment flow only when used. */
import { invalid, type Result, StageError } from '../core/result.ts';
import type { Trigger } from '../forge/platform.ts';
import type { StageOptions } from '../runtime/options.ts';
import { value } from './command.ts';

export const THREAD = {
  thread: value("Plan and approve by comment on N (an issue or a pull request), mr/N, or own (the task's issue)"),
};

function threadOf(given: string): Trigger['thread'] {
  if (given === 'own') return given;
  const [, request, id] = /^(mr\/)?0*([1-9]\d*)$/.exec(given) ?? [];
  if (id) return { kind: request ? 'pull' : 'issue', id: Number(id) };
  const others = "For a merge request on GitLab, write mr/N, and for the task's own issue, own.";
  throw new StageError(invalid(`--thread takes the number of an issue or a pull request. ${others}`));
}

async function withPlatform(options: StageOptions) {
  return { ...options, platform: (await import('../forge/open.ts')).platformOf(options.env) };
}

export async function callOnThread(
  options: StageOptions,
  given: string,
  mode: 'auto' | 'plan' | 'act' | 'publish' = 'auto',
): Promise<Result> {
  const thread = threadOf(given);
  if (thread === 'own' && mode !== 'auto') throw new StageError(invalid('--thread own is for `runner run`.'));
  const { runFlow } = await import('../comment-flow/run.ts');
  return runFlow({ ...(await withPlatform(options)), thread, mode });
}

export async function respond(options: StageOptions): Promise<Result> {
  const { followComments } = await import('../comment-flow/unheard.ts');
  return followComments({ ...(await withPlatform(options)), mode: 'auto' });
}

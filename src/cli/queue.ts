import { renderQueue } from '../commands/queue/render.ts';
import { approveQueue, listQueue } from '../commands/queue.ts';
import { cancelled, exitCode, invalid, StageError } from '../core/result.ts';
import { columns, oneLine } from '../report/format.ts';
import type { Args } from './command.ts';
import { log, print, printEnd, printJson } from './output.ts';

export async function runQueue(args: Args, signal: AbortSignal): Promise<number> {
  const { repos, approve, only, except, note } = args;
  const format = args.json ? 'json' : (args.format ?? 'text');
  const options = { names: repos, env: process.env, signal, onProgress: log };
  const orCancelled = (error: unknown): never => {
    throw signal.aborted ? new StageError(cancelled(signal.reason)) : error;
  };

  if (approve) {
    const result = await approveQueue({ ...options, approve, only, except, note }).catch(orCancelled);
    const rows = result.approvals.map((one) => [one.status, one.repository, one.url, oneLine(one.message ?? '', 500)]);
    printEnd(result, format === 'json', `${columns(rows)}\n\n${result.summary}`.trim());
    return exitCode(signal.aborted ? cancelled(signal.reason) : result);
  }
  if (only || except || note) throw new StageError(invalid('--only, --except and --note go with --approve ID.'));
  const listing = await listQueue(options).catch(orCancelled);
  if (format === 'json') printJson(listing, 2);
  else print(renderQueue(listing, `runner queue ${repos.join(' ')}`, format));
  return listing.problems.length > 0 ? 1 : 0;
}

import path from 'node:path';
import { currentPlan, type State } from '../approval/state.ts';
import { loadConfig } from '../config/load.ts';
import { invalid, type Outcome } from '../core/result.ts';
import type { RunContext } from './context.ts';

export const taskFileOf = ({ checkout, config }: RunContext): string => path.relative(checkout, config.taskFile);

/** Two tasks with one name share their state, so each would void the other's plan. */
export async function nameClash(context: RunContext, state: State): Promise<Outcome | undefined> {
  const { config, checkout, options } = context;
  const file = state.history?.task_file;
  if (!file || file === taskFileOf(context) || currentPlan(state)?.basis.task === config.digests.task) return undefined;
  const other = await loadConfig({ task: file, cwd: checkout, env: options.env, needsModel: false }).catch(
    () => undefined,
  );
  if (other?.task.name !== config.task.name) return undefined;
  const cause = `${file} is named "${config.task.name}" too, and has used this run folder and state.`;
  return invalid(`${cause} Give ${taskFileOf(context)} a name of its own, with the key "name".`);
}

import { checkOnCleanTree } from '../../checks/clean.ts';
import { shortened } from '../../checks/run.ts';
import { openTaskTrees } from '../../checks/task-trees.ts';
import { usesCleanTree } from '../../config/task.ts';
import { plain } from '../../core/plain.ts';
import { type Check, isOutcome, StageError } from '../../core/result.ts';
import { remove, scratchPath } from '../../os/files.ts';
import { targetOf } from '../../publishing/target.ts';
import type { RunContext } from '../../runtime/context.ts';
import { openWorkspace } from '../../runtime/workspace.ts';
import type { Finding } from './finding.ts';

/** Runs `setup` and the checks on a clean tree, as a run would, and leaves nothing behind. */
export async function tryCommands(given: RunContext): Promise<Finding[]> {
  const { checkout, folder, options, signal, config } = given;
  const objects = scratchPath(options.env.TMPDIR, checkout);
  const context = { ...given, folder: { ...folder, objects } };
  const findings: Finding[] = [];
  context.stream.subscribe({
    listener(event) {
      if (event.type === 'check') findings.push(findingOf(event.kind === 'setup' ? 'setup' : 'verify', event));
      options.onEvent?.(event);
    },
  });

  const workspace = await openWorkspace(context, checkout);
  try {
    const baseline = await workspace.trees.snapshot();
    const target = usesCleanTree(config.task) ? await targetOf(context, workspace, baseline) : undefined;
    const taskTrees = openTaskTrees(context, workspace, { baseline, target, use: 'once', signal });
    const ran = await checkOnCleanTree(context, taskTrees, baseline.tree).finally(taskTrees.close);
    if (isOutcome(ran) && ran.reason !== 'verify') throw new StageError(ran);
    if (target && target.commit !== baseline.tree && findings.some(({ level }) => level !== 'ok')) {
      const base = target.branch ? `${target.branch} as the remote has it` : 'the last commit';
      const message = `The task publishes, so these ran on ${base}, without the checkout's own changes.`;
      findings.push({ subject: 'tree', level: 'warning', message });
    }
    return findings;
  } finally {
    remove(objects);
  }
}

/** A check that fails may be what the task is to fix. One that cannot start would stop any run. */
function findingOf(subject: 'setup' | 'verify', check: Check): Finding {
  const { command, exit_code, output, problem } = shortened(check);
  if (exit_code === 0) return { subject, level: 'ok', message: command };
  const stops = subject === 'setup' || problem !== undefined;
  const meaning = problem ? `: ${problem}` : stops ? '' : ', so a run must make it pass';
  const message = `\`${command}\` exited ${exit_code}${meaning}.\n${plain(output).replace(/^/gm, '    ')}`.trimEnd();
  return { subject, level: stops ? 'problem' : 'warning', message };
}

import { shellWord } from '../core/shell-word.ts';
import type { RunContext } from './context.ts';

/** The command with the flags that a later stage must repeat to find this plan. */
export function commandLine({ options, thread }: RunContext, verb: string): string {
  if (thread) return `/runner ${verb}`;
  const { task, workspace, dir, store, planFile, approvalFile, policy = [] } = options;
  const flags = Object.entries({ workspace, dir, store, 'plan-file': planFile, 'approval-file': approvalFile });
  const given = [...flags, ...policy.map((layer) => ['policy', layer])].flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  return ['runner', verb, task, ...given, ...(options.yes ? ['--yes'] : [])].map(shellWord).join(' ');
}

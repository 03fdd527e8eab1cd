import type { Check } from '../core/result.ts';
import { coversCommand } from '../gate/scope.ts';
import type { RunContext } from '../runtime/context.ts';
import type { ExecutionEnv } from '../runtime/execution-env.ts';
import type { Shell } from '../sandbox/shell.ts';
import { runCheck, shortened } from './run.ts';

const MAX_EVIDENCE = 8;

export interface Evidence {
  /** Runs a probe for the model. */
  probe: Shell['run'];
  /** Runs the probes that the model did not, and gives the last run of each. */
  complete(): Promise<Check[]>;
}

/** A probe counts as evidence only as the task wrote it: piped through a filter, it shows what the model chose. */
export function gatherEvidence(context: RunContext, environment: ExecutionEnv): Evidence {
  const { probes, hosts } = context.config.task;
  const open = probes.filter((probe) => probe.endsWith(' *'));
  const exact = probes.filter((probe) => !open.includes(probe));
  const found = new Map<string, Check>();

  async function record(command: string): ReturnType<Shell['run']> {
    const ran = await runCheck(context, environment, 'probe', command);
    found.set(command, shortened(ran));
    return ran;
  }

  return {
    probe(script, options) {
      const command = script.trim();
      const counts =
        exact.includes(command) || (open.length > 0 && !/[|;&<>\n]/.test(command) && coversCommand(open, command));
      const atRoot = [undefined, '', '.', environment.workspace.root].includes(options?.cwd);
      return counts && atRoot ? record(command) : environment.taskShell.run(script, { ...options, hosts });
    },
    async complete() {
      for (const command of exact) if (!found.has(command)) await record(command);
      for (const probe of open) {
        const tried = [...found.keys()].some((command) => coversCommand([probe], command));
        if (!tried) await record(probe.slice(0, -2));
      }
      return [...found.values()].slice(-MAX_EVIDENCE);
    },
  };
}

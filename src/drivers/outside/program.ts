import { agentName } from '../../config/agent.ts';
import type { AgentSpec } from '../../config/task.ts';
import { failed, type Outcome } from '../../core/result.ts';
import type { CommandResult } from '../../sandbox/shell.ts';
import type { Assignment } from '../driver.ts';
import type { BudgetedGateway } from './gateway.ts';
import type { AgentLaunch, AgentPreset } from './preset.ts';
import { readReports } from './reports.ts';
import { agentScript } from './script.ts';

const MAX_STDOUT_MIB = 128;
const STDERR_SHOWN = 1500;

export interface ProgramRun {
  agent: AgentSpec;
  preset: AgentPreset;
  launch: AgentLaunch;
  prompt: string;
  gateway: BudgetedGateway;
  /** Ends the program, and gives the outcome as the reason of `signal`. */
  stop(outcome: Outcome): void;
  signal: AbortSignal;
}

function whyFailed({ exit_code, output, refused_hosts }: CommandResult, said: string | undefined): string {
  const cause = said || output.trim().slice(-STDERR_SHOWN);
  const hosts = refused_hosts.join(', ');
  return [
    `${exit_code === 0 ? 'reported a failure' : `exited with ${exit_code}`}${cause ? `: ${cause}` : '.'}`,
    hosts && `It was refused ${hosts}. If it needs that, add it to the task's \`hosts\`.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Runs the agent once, in the sandbox, and gives its answer. Throws the reason of `signal`. */
export async function runProgram({ runtime, budget }: Assignment, run: ProgramRun): Promise<string | Outcome> {
  const { agent, preset, launch, gateway, signal } = run;
  const { shell, hosts, workspace } = runtime.context;
  const maxCalls = budget.limits.iterations * budget.limits.tool_calls_per_iteration;
  const reports = readReports(preset, { ...runtime, agent: agentName(agent), root: workspace, maxCalls });
  let size = 0;
  function onStdout(text: string): void {
    size += text.length;
    if (size <= MAX_STDOUT_MIB * 2 ** 20) reports.push(text);
    else
      run.stop(failed('limit', `The agent ${preset.title} printed more than ${MAX_STDOUT_MIB} MiB, and was stopped.`));
  }

  runtime.emit({ type: 'step_start', kind: 'agent', command: preset.title });
  const how = { input: run.prompt, env: launch.env, hosts, onStdout, signal };
  const result = await (await shell.start(agentScript(preset.program, launch), how)).done;
  await gateway.hangUp();
  await runtime.hooks.idle();
  signal.throwIfAborted();

  const { answer, failure } = reports.end();
  // Some agents exit 0, and say that they succeeded, after the provider or the gateway has failed them.
  const modelError = gateway.lastError();
  if (modelError) return failed('model', modelError);
  if (result.exit_code === 0 && failure === undefined) return answer;
  const said = failure ?? (result.output.trim() ? undefined : answer.slice(-STDERR_SHOWN));
  return failed('incomplete', `The agent ${preset.title} ${whyFailed(result, said)}`);
}

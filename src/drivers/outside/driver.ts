import { SAY } from '../../agent/prompts.ts';
import type { StopReason } from '../../agent/stop-reason.ts';
import type { AgentSpec } from '../../config/task.ts';
import { failed, invalid, type Outcome, StageError } from '../../core/result.ts';
import { shellWord } from '../../core/shell-word.ts';
import { clip } from '../../core/wording.ts';
import { matchesHost } from '../../gate/hosts.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { Assignment, Driver } from '../driver.ts';
import { MAX_SUMMARY, readAnswer } from './answer.ts';
import { openGateway } from './gateway.ts';
import { agentModels } from './model.ts';
import { notInstalled } from './preset.ts';
import { presetOf } from './presets/find.ts';
import { runProgram } from './program.ts';
import { agentPrompt } from './prompt.ts';

/** A loopback name that the task's `hosts` lists goes through the proxy, to the machine's own loopback. */
const gatewayHost = (hosts: string[]): string =>
  hosts.some((host) => !host.includes('*') && matchesHost(host, '127.0.0.1')) ? 'localhost' : '127.0.0.1';

/** Another program does the work, in the sandbox, and reaches the model through the gateway. */
export async function outsideDriver(context: RunContext, assignment: Assignment, agent: AgentSpec): Promise<Driver> {
  const { shell, hosts, signal: stageSignal } = assignment.runtime.context;
  const preset = presetOf(agent);
  const models = await agentModels(context, agent, assignment.budget.limits);
  const found = await shell.run(`type -P -- ${shellWord(preset.program)}`, { signal: stageSignal });
  stageSignal.throwIfAborted();
  if (found.exit_code !== 0) throw new StageError(invalid(notInstalled(preset)));

  const stopping = new AbortController();
  const stop = (outcome: Outcome): void => stopping.abort(new StageError(outcome));
  const signal = AbortSignal.any([stageSignal, stopping.signal]);
  const gateway = await openGateway(context, assignment, models, stop);
  const url = `http://${gatewayHost(hosts)}:${gateway.port}`;
  const launch = preset.launch({ url, key: gateway.key, model: models.endpoint.spec });
  let answer = '';

  async function run(feedback?: string, mayRepeat = true): Promise<StopReason | Outcome> {
    const earlier = feedback === undefined ? undefined : { answer: clip(answer, MAX_SUMMARY), feedback };
    const prompt = agentPrompt(context, assignment, preset, earlier);
    const ended = await runProgram(assignment, { agent, preset, launch, prompt, gateway, stop, signal });
    if (typeof ended !== 'string') return ended;
    answer = ended;
    const read = await readAnswer(answer, context.config.task.output);
    if (!('problems' in read)) return read;
    if (mayRepeat) return run(SAY.notAccepted(read.problems), false);
    return failed('incomplete', `The agent's answer does not fit the task's \`output\`: ${read.problems.join(' ')}`);
  }

  return { run, close: async () => void (await gateway.close()) };
}

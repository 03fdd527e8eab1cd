import type { Mode } from '../gate/call.ts';
import type { CommandResult } from '../sandbox/shell.ts';
import type { ToolResult } from './tool.ts';

const HOW_TO_ASK: Record<Mode, string> = {
  plan: "If the work needs them, list them in the plan's hosts.",
  act: 'If the work needs them, ask with request_approval.',
};

/** A command's output, then what the runner knows of it. The exit code is always last. */
export function commandResult(result: CommandResult, mode: Mode): ToolResult {
  const { output, exit_code, timed_out, spill, refused_hosts } = result;
  const lines = [
    output.trimEnd(),
    spill && `[The output was cut. For the rest, use grep_search or read_file with path ${spill}]`,
    refused_hosts.length > 0 && `[Network access was refused to: ${refused_hosts.join(', ')}. ${HOW_TO_ASK[mode]}]`,
    timed_out && '[It timed out and was ended. Do less at once, or set a longer timeout.]',
    `[exit code ${exit_code}]`,
  ];
  return {
    text: lines.filter(Boolean).join('\n'),
    outcome: timed_out ? 'timed out' : `exit ${exit_code}`,
    error: exit_code !== 0,
  };
}

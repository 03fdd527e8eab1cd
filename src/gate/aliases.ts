import { fnmatch } from '../core/fnmatch.ts';

/** The tools that end or pause a run. A rule applies to one only if it gives its exact name. */
export const CONTROL_TOOLS: readonly string[] = ['finish', 'submit_plan', 'request_approval', 'ask_question'];

/** Every built-in tool. */
export const TOOL_IDS: readonly string[] = [
  ...CONTROL_TOOLS,
  'read_file',
  'list_directory',
  'glob_search',
  'grep_search',
  'shell_exec',
  'write_file',
  'edit_file',
  'apply_patch',
  'move_file',
  'delete_file',
  'git_safe',
  'git_status_safe',
  'git_commit_safe',
  'web_search',
  'web_fetch',
  'memory_search',
  'memory_store',
  'start_background_task',
  'read_background_task',
  'wait_background_task',
  'stop_background_task',
  'spawn_agent',
];

/** Other agents' names for the same tools. */
const ALIASES = new Map([
  ['shell_exec', ['aider_shell_tool', 'execute_bash']],
  ['write_file', ['fs_write']],
  ['edit_file', ['file_edit']],
  ['apply_patch', ['edit_file', 'file_edit']],
  // A policy that keeps write_file from a file must keep these from it too.
  ['move_file', ['write_file', 'fs_write']],
  ['delete_file', ['write_file', 'fs_write']],
]);

/** A server's tools are unknown until it starts, so this goes by the form `mcp__server__tool`. */
export function couldMatchMcp(pattern: string): boolean {
  const wildcard = pattern.search(/[*?[]/);
  if (wildcard < 0) return /^mcp__.+__./.test(pattern);
  return 'mcp__'.startsWith(pattern.slice(0, Math.min(wildcard, 5)));
}

export function matchesTool(pattern: string, tool_id: string): boolean {
  return [tool_id, ...(ALIASES.get(tool_id) ?? [])].some((name) => fnmatch(pattern, name));
}

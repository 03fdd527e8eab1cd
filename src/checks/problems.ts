import { someOf } from '../core/wording.ts';
import type { CommandResult } from '../sandbox/shell.ts';

/** What npm, pnpm, pip, uv, Maven, Gradle and Cargo say when they cannot get a package. */
const INSTALL_FAILED =
  /^npm (ERR!|error) code E(NOTFOUND|CONN\w+|AI_AGAIN|40[134]|USAGE|RESOLVE)\b|ERR_PNPM_(FETCH|META_FETCH|OUTDATED_LOCKFILE)|^ERROR: No matching distribution found|^error: Failed to (fetch|download)|Could not resolve (dependencies|all files|all artifacts)|^error: failed to (get|download) /m;

/** What Node, and the C library for others, say where no name server can be reached. */
const NO_LOOKUP = /getaddrinfo EAI_AGAIN|Temporary failure in name resolution/;

/** Why a failed command says nothing about the code, where that can be told. */
export function whyNotRun(command: string, { exit_code, output, refused_hosts }: CommandResult): string | undefined {
  if (exit_code === 0) return undefined;
  if (exit_code === 126 || exit_code === 127) return 'a program is missing or cannot be started';
  const module = /: No module named ([\w.]+)$/m.exec(output)?.[1];
  if (module && command.includes(`-m ${module}`)) return `${module} is not installed`;
  if (/^npm (ERR!|error) Missing script:/m.test(output)) return 'package.json lacks the script';
  if (refused_hosts.length > 0) return `the sandbox refused ${someOf(refused_hosts)}`;
  if (/^\[The sandbox refused /m.test(output)) return 'the policy refused a host';
  if (NO_LOOKUP.test(output)) return 'a program found no network, as happens in the sandbox if it ignores HTTPS_PROXY';
  return INSTALL_FAILED.test(output) ? 'a package could not be installed' : undefined;
}

/** The output, and what the sandbox kept from the command. */
export function withRemedies({ output, refused_hosts, hidden_files = [] }: CommandResult): string {
  return [
    output,
    refused_hosts.length > 0 && `The sandbox refused ${refused_hosts.join(', ')}; the task's \`hosts\` can allow that.`,
    hidden_files.length > 0 &&
      `Hidden from this command as secrets (the policy's paths.secret): ${someOf(hidden_files)}.`,
  ]
    .filter((line) => line !== false)
    .join('\n');
}

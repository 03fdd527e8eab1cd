import path from 'node:path';
import { shellWord } from '../../core/shell-word.ts';
import { TOOLCHAIN_PATHS } from '../../sandbox/stores.ts';
import type { AgentLaunch } from './preset.ts';

/** The sandbox has a /var/tmp of its own. Codex will not keep its helper programs under /tmp. */
const AGENT_HOME = '/var/tmp/agent-home';

/**
 * Starts the agent with a HOME that has none of the user's settings or log-ins, and nothing of an earlier try.
 * Toolchains and package stores are linked into it, so that its commands find what `setup` installed.
 */
export function agentScript(program: string, { args, files = {} }: AgentLaunch): string {
  const writes = Object.entries(files).map(([name, text]) => {
    const file = path.join(AGENT_HOME, name);
    return `mkdir -p ${path.dirname(file)}; printf %s ${shellWord(text)} >${file}`;
  });
  return [
    `set -e; rm -rf ${AGENT_HOME}; mkdir -p ${AGENT_HOME}`,
    `for name in ${TOOLCHAIN_PATHS.join(' ')}; do`,
    `  link=${AGENT_HOME}/$name`,
    '  if [ -e "$HOME/$name" ]; then mkdir -p "${link%/*}"; ln -s "$HOME/$name" "$link"; fi',
    'done',
    ...writes,
    `HOME=${AGENT_HOME} exec -- ${[program, ...args].map(shellWord).join(' ')}`,
  ].join('\n');
}

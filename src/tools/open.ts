import type { ToolGroup } from '../config/task.ts';
import { deleteFile } from './delete-file.ts';
import { editFile } from './edit-file.ts';
import { globSearch } from './glob-search.ts';
import { grepSearch } from './grep-search.ts';
import { listDirectory } from './list-directory.ts';
import { moveFile } from './move-file.ts';
import { withPreconditions } from './preconditions.ts';
import { readFile } from './read-file.ts';
import { shellExec } from './shell-exec.ts';
import type { ToolSetup, Toolset } from './tool.ts';
import { writeFile } from './write-file.ts';

/** A group's code loads only for a task that lists it. Sub-agents need the loop, so `agent/` adds them. */
const GROUPS: Partial<Record<ToolGroup, (setup: ToolSetup) => Promise<Toolset>>> = {
  git: async (setup) => (await import('./git/group.ts')).openGitTools(setup),
  web: async (setup) => (await import('./web/group.ts')).openWebTools(setup),
  memory: async (setup) => (await import('./memory/group.ts')).openMemoryTools(setup),
  background: async () => (await import('./background/group.ts')).openBackgroundTools(),
};

/** The core tools and the task's groups, for both modes. */
export async function openTools(setup: ToolSetup): Promise<Toolset> {
  const editor = setup.task.edit_tool === 'patch' ? (await import('./apply-patch.ts')).applyPatch : editFile;
  const readers = [readFile(setup), listDirectory, globSearch(setup), grepSearch(setup)];
  const core = [...readers, shellExec, writeFile, editor, moveFile, deleteFile];
  const groups = await Promise.all([...new Set(setup.task.tools)].flatMap((group) => GROUPS[group]?.(setup) ?? []));
  const all = joinToolsets([{ tools: core }, ...groups]);
  return { ...all, tools: all.tools.map((tool) => withPreconditions(tool, setup)) };
}

export function joinToolsets(sets: Toolset[]): Toolset {
  const context = sets.flatMap((set) => set.context ?? []).join('\n\n');
  return {
    tools: sets.flatMap((set) => set.tools),
    ...(context && { context }),
    close: async () => void (await Promise.all(sets.map((set) => set.close?.()))),
  };
}

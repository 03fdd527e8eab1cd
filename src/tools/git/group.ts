import type { ToolSetup, Toolset } from '../tool.ts';
import { gitCommitSafe } from './commit.ts';
import { gitSafe } from './safe.ts';
import { gitStatusSafe } from './status.ts';

export const openGitTools = (setup: ToolSetup): Toolset => ({
  tools: [gitSafe(setup), gitStatusSafe, gitCommitSafe(setup)],
});

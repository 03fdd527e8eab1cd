import type { CliCommand } from './command.ts';
import { STAGE_COMMANDS } from './stage-commands.ts';
import { TOOL_COMMANDS } from './tool-commands.ts';

export const COMMANDS: CliCommand[] = [...STAGE_COMMANDS, ...TOOL_COMMANDS];

// Settings that are valid but can have no effect. Their author believes in a protection that is not there.

import { fnmatch } from '../core/fnmatch.ts';
import { couldMatchMcp, matchesTool, TOOL_IDS } from '../gate/aliases.ts';
import type { Rule, Settings } from '../gate/policy.ts';
import { type Document, type Key, type Problem, valueAt } from './outline.ts';
import type { Hooks } from './task.ts';

const OPERATIONS = ['get', 'set'];

export function ineffectiveSettings(document: Document, { rules, default_decision }: Settings): Problem[] {
  const problems = rules.flatMap(ineffectiveRule);
  if (Object.keys(Object(document.value)).length === 0) {
    problems.push({ key: [], message: 'This sets nothing, so the defaults apply. Was it cut short?' });
  }
  if (default_decision !== 'ask' && valueAt(document.value, ['default_by_operation']) === undefined) {
    const message = 'This never decides, as get and set have their own defaults. Add "default_by_operation: {}".';
    problems.push({ key: ['default_decision'], message });
  }
  return problems;
}

export const ineffectiveHooks = (hooks: Hooks): Problem[] =>
  (['pre_tool_use', 'post_tool_use'] as const).flatMap((point) =>
    hooks[point].flatMap(({ matcher = '*' }, index) => noSuchTool(matcher, ['hooks', point, index, 'matcher'])),
  );

export async function warningsOf(document: Document, problems: Problem[]): Promise<string[]> {
  if (problems.length === 0) return [];
  const { listProblems, locate } = await import('./problems.ts');
  return listProblems(document.name, locate(document, problems)).split('\n');
}

function ineffectiveRule({ tool_id, operation }: Rule, index: number): Problem[] {
  const problems = noSuchTool(tool_id, ['rules', index, 'tool_id']);
  if (!OPERATIONS.some((known) => fnmatch(operation, known))) {
    const unknown = { word: operation, known: OPERATIONS };
    problems.push({ key: ['rules', index, 'operation'], message: 'This matches no operation.', unknown });
  }
  return problems;
}

function noSuchTool(pattern: string, key: Key): Problem[] {
  if (TOOL_IDS.some((tool) => matchesTool(pattern, tool)) || couldMatchMcp(pattern)) return [];
  return [{ key, message: 'This matches no tool.', unknown: { word: pattern, known: [...TOOL_IDS, 'mcp__*'] } }];
}

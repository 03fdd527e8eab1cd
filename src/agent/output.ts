import * as z from 'zod';
import { parseOrNothing } from '../config/json.ts';
import type { OutputSchema } from '../config/task.ts';
import { specOf } from '../tools/spec.ts';
import { defineTool } from '../tools/tool.ts';
import { finish, finishShape } from './control.ts';
import { SAY } from './prompts.ts';
import type { AgentTool } from './stop-reason.ts';

/** `finish`, which for a task with an `output` schema also takes a value that fits it. */
export function finishWith(schema: OutputSchema | undefined): AgentTool {
  const plain = finish();
  if (!schema) return plain;
  const { parameters } = specOf(plain);
  const input = z.object({ ...finishShape(), output: z.unknown().optional() });
  const tool: AgentTool<z.infer<typeof input>> = {
    ...plain,
    input,
    description: `${plain.description} Unless you give up, put your answer in output.`,
    parameters: { ...parameters, properties: { ...Object(parameters.properties), output: embedded(schema) } },
    async run({ output: given, ...rest }, ...more) {
      const result = await plain.run(rest, ...more);
      if (rest.gave_up) return result;
      const { outputProblems } = await import('../config/output.ts');
      // Models often write the value as JSON in a string.
      const parsed = typeof given === 'string' ? parseOrNothing(given) : undefined;
      const readings = [given, parsed];
      const output = readings.find((reading) => outputProblems(schema, reading).length === 0);
      if (output !== undefined) return { ...result, stop: { kind: 'finished', summary: rest.summary, output } };
      const problems = outputProblems(schema, typeof parsed === 'object' ? parsed : given);
      return { text: SAY.notAccepted(problems), outcome: problems.join(' '), error: true };
    },
  };
  return defineTool(tool);
}

/** The schema as one property of the tool's parameters, with its references moved along. */
function embedded({ $schema: _dialect, $id: _id, ...schema }: OutputSchema): OutputSchema {
  const move = (key: string, value: unknown): unknown =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, '#/properties/output') : value;
  return JSON.parse(JSON.stringify(schema, move));
}

import * as z from 'zod';
import { flag, texts } from './fields.ts';
import type { Task } from './task.ts';

export const commit = (): z.ZodType<Task['commit']> =>
  z.strictObject({
    author: z
      .string()
      .regex(/^[^<>\s][^<>\n]* <[^<>\s]+@[^<>\s]+>$/, 'Write it as "Name <address>"')
      .optional()
      .describe('Its author, as "Name <address>".'),
    verified: flag().optional().describe("Commit through GitHub's API, which signs it."),
  });

export const pullRequest = (): z.ZodType<Task['pull_request']> =>
  z.strictObject({
    draft: flag().optional().describe('Open it as a draft.'),
    labels: texts().optional().describe('Its labels.'),
    reviewers: texts().optional().describe('The logins, or teams as org/team, that are asked to review it.'),
  });

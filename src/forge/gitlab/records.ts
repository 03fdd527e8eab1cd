/* What GitLab's API sends, as far as the adapter reads it. */
import * as z from 'zod';

export const userSchema = z.object({ id: z.number(), username: z.string(), bot: z.boolean().optional() });
export type GitLabUser = z.infer<typeof userSchema>;

export const memberSchema = z.object({
  access_level: z.number(),
  state: z.string(),
  membership_state: z.string().optional(),
});

export const projectSchema = z.object({ id: z.number(), web_url: z.string(), default_branch: z.string().nullish() });
export type GitLabProject = z.infer<typeof projectSchema>;

export const listedProjectSchema = z.object({
  id: z.number(),
  path_with_namespace: z.string(),
  http_url_to_repo: z.string(),
  archived: z.boolean().optional(),
});

export const issueSchema = z.object({
  iid: z.number(),
  title: z.string(),
  description: z.string().nullish(),
  state: z.string(),
  web_url: z.string(),
  author: userSchema.nullish(),
});

export const mergeRequestSchema = issueSchema.extend({
  source_branch: z.string(),
  target_branch: z.string(),
  /** Null once the fork has been deleted. */
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
  sha: z.string().nullish(),
});
export type MergeRequest = z.infer<typeof mergeRequestSchema>;

const position = z.object({
  new_path: z.string().nullish(),
  old_path: z.string().nullish(),
  new_line: z.number().nullish(),
  old_line: z.number().nullish(),
});

export const noteSchema = z.object({
  id: z.number(),
  body: z.string(),
  author: userSchema.nullish(),
  created_at: z.string(),
  updated_at: z.string(),
  system: z.boolean(),
  internal: z.boolean().nullish(),
  /** The older name of `internal`. */
  confidential: z.boolean().nullish(),
  imported: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: position.nullish(),
  noteable_type: z.string(),
  noteable_iid: z.number().nullish(),
});
export type GitLabNote = z.infer<typeof noteSchema>;

export const discussionSchema = z.object({ id: z.string(), notes: z.array(noteSchema) });

export const eventSchema = z.object({ note: noteSchema.nullish() });

export const awardSchema = z.object({ name: z.string(), user: userSchema });

export const pipelineSchema = z.object({ id: z.number(), ref: z.string(), source: z.string(), status: z.string() });

export const jobSchema = z.object({
  id: z.number(),
  name: z.string(),
  web_url: z.string(),
  allow_failure: z.boolean(),
});

export const tokenSchema = z.object({ scopes: z.array(z.string()) });

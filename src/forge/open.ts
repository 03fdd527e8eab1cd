import type { Env } from '../os/env.ts';
import { giteaPlatform, isGitea } from './gitea/platform.ts';
import { githubPlatform } from './github/platform.ts';
import type { Platform } from './platform.ts';

/** The forge that the job's variables point to. */
export const platformOf = (env: Env): Platform => (isGitea(env) ? giteaPlatform(env) : githubPlatform(env));

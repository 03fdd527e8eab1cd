import type { ModelSpec } from '../config/task.ts';
import { invalid, StageError } from '../core/result.ts';
import type { Env } from '../os/env.ts';

/** Where in a cloud the model runs. */
export interface CloudSettings {
  base_url: string;
  region?: string;
  project?: string;
}

const VERTEX_HOSTS: Record<string, string> = {
  global: 'aiplatform.googleapis.com',
  us: 'aiplatform.us.rep.googleapis.com',
  eu: 'aiplatform.eu.rep.googleapis.com',
};

/** From the variables that the cloud's log-in action sets. Undefined for a provider that is not such a cloud. */
export function cloudSettings({ provider, name, base_url }: ModelSpec, env: Env): CloudSettings | undefined {
  function setting(what: string, variables: string[], fallback?: string): string {
    const variable = variables.find((one) => env[one]?.trim());
    const value = variable ? String(env[variable]).trim() : fallback;
    if (value === undefined) throw new StageError(invalid(`${provider}/${name} needs ${what}. Set ${variables[0]}.`));
    // The value becomes part of the host name that gets the credentials. Only a project, in the path, may have a domain.
    if ((what === 'a project' ? /^[\w.:-]+$/ : /^[\w-]+$/).test(value)) return value;
    throw new StageError(invalid(`${variable} is not the name of ${what}. Set it to the name alone.`));
  }

  if (provider === 'bedrock') {
    const fromUrl = base_url && (/\.([a-z]+(?:-[a-z]+)+-\d)\./.exec(base_url)?.[1] ?? 'us-east-1');
    const region = setting('a region', ['AWS_REGION', 'AWS_DEFAULT_REGION'], fromUrl);
    return { region, base_url: `https://bedrock-runtime.${region}.amazonaws.com` };
  }
  if (provider === 'vertex') {
    const region = setting('a region', ['CLOUD_ML_REGION'], 'global');
    const project = setting('a project', ['ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT']);
    return { region, project, base_url: `https://${VERTEX_HOSTS[region] ?? `${region}-aiplatform.googleapis.com`}/v1` };
  }
  if (provider !== 'foundry') return undefined;
  return {
    base_url:
      base_url ?? `https://${setting('a resource', ['ANTHROPIC_FOUNDRY_RESOURCE'])}.services.ai.azure.com/anthropic`,
  };
}

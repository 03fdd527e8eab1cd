import type { ModelSpec } from '../../config/task.ts';
import { invalid, StageError } from '../../core/result.ts';
import type { Env } from '../../os/env.ts';
import { isVendorUrl, keyVariable, type ProviderPreset } from '../presets.ts';
import type { AuthOptions, ModelAuth } from './token.ts';

const KEY_HEADERS = /^(authorization|x-api-key|api-key)$/i;
const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]+$/;

const noHeaders = (advice: string): ModelAuth => ({ headers: async () => ({}), advice });

/** The first of: the key that the task names, a key in its headers, the vendor's key, and the job's own identity. */
export async function findAuth(spec: ModelSpec, preset: ProviderPreset, options: AuthOptions): Promise<ModelAuth> {
  const { env } = options;
  const header = Object.keys(spec.headers ?? {}).find((name) => KEY_HEADERS.test(name));
  if (header && !spec.api_key_env) return noHeaders(`Check the key in model.headers.${header}.`);

  const variable = keyVariable(spec);
  const key = variable && env[variable]?.trim();
  if (key) return keyAuth(variable, key, preset);

  const model = `${spec.provider}/${spec.name}`;
  if (spec.api_key_env) throw missingKey(spec.api_key_env, model);
  // A signature holds only for the host that it was made for, so any base URL may get one.
  const aws = spec.provider === 'bedrock' && awsKeys(env);
  if (aws) return { ...noHeaders('Check that the AWS credentials are current and may invoke this model.'), aws };
  if (!isVendorUrl(spec.base_url, preset) || !(preset.key || preset.login)) {
    return noHeaders('No key was sent: name the variable that holds the key for this URL with model.api_key_env.');
  }
  const keyless = preset.login && (await import('./keyless.ts')).keylessAuth(spec.provider, options);
  if (keyless) return keyless;
  throw missingKey(variable, model, preset.login);
}

function missingKey(variable: string | undefined, model: string, login?: string): StageError {
  const text = variable
    ? `${variable} is not set, and ${model} needs a key. Set it, or name another variable with model.api_key_env.`
    : `${model} needs credentials. Name the variable that holds an access token with model.api_key_env.`;
  return new StageError(invalid(login ? `${text} Or ${login}.` : text));
}

function keyAuth(variable: string, key: string, preset: ProviderPreset): ModelAuth {
  if (/[^ -~]/.test(key)) {
    throw new StageError(
      invalid(`${variable} holds a line break or a character that no key has. Set it to the key alone.`),
    );
  }
  // An Entra token is a JWT, and Azure takes it only as a bearer token.
  const bearer = JWT.test(key) || (preset.cloud && variable !== preset.key);
  const headers = preset.key_header && !bearer ? { [preset.key_header]: key } : { authorization: `Bearer ${key}` };
  return { headers: async () => headers, advice: `Check that ${variable} holds a key that may use this model.` };
}

function awsKeys(env: Env): ModelAuth['aws'] {
  const [awsAccessKey, awsSecretKey, token] = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'].map(
    (name) => env[name]?.trim(),
  );
  return awsAccessKey && awsSecretKey ? { awsAccessKey, awsSecretKey, awsSessionToken: token || undefined } : undefined;
}

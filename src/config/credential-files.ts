import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../os/env.ts';
import { parseOrNothing } from './json.ts';

/** Variables that name a file of cloud credentials, or a file that holds an OIDC token. */
const FILE_VARIABLE =
  /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_SHARED_CREDENTIALS_FILE|\w+_(IDENTITY|FEDERATED|AUTHORIZATION)_TOKEN_FILE)$/;

/** The fields of Google's files that give access, and the keys in AWS's. */
const SECRET_FIELD = /^(private_key|client_secret|refresh_token|authorization)$/i;
const AWS_SECRET = /(?<=^\s*aws_(?:secret_access_key|session_token)\s*=\s*)\S+/gim;

/** What a cloud's log-in left on the disk, less what the task passes to its commands by name. */
export const credentialFiles = (env: Env, passed: string[] = []): string[] =>
  Object.entries(env).flatMap(([name, file]) => {
    if (!file || passed.includes(name) || !(FILE_VARIABLE.test(name) || name === 'AZURE_CONFIG_DIR')) return [];
    return path.resolve(file);
  });

export const secretsInCredentialFiles = (env: Env): string[] =>
  Object.entries(env).flatMap(([name, file]) => {
    if (!file || !FILE_VARIABLE.test(name)) return [];
    const text = readOrEmpty(file);
    if (name.endsWith('_TOKEN_FILE')) return text;
    return [...secretFields(parseOrNothing(text)), ...(text.match(AWS_SECRET) ?? [])];
  });

/** A file that the runner cannot read gives nothing away to its commands either. */
function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8').trim();
  } catch {
    return '';
  }
}

function secretFields(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    typeof field === 'string' && SECRET_FIELD.test(name) ? field.replace(/^bearer +/i, '') : secretFields(field),
  );
}

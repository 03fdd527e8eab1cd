import path from 'node:path';
import * as z from 'zod';
import { parseOrNothing } from '../../config/json.ts';
import { invalid, messageOf, StageError } from '../../core/result.ts';
import { type Env, homeOf } from '../../os/env.ts';
import { readIfExists } from '../../os/files.ts';
import { ModelError, serverError } from '../error.ts';
import type { TokenSource } from './token.ts';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

/** The credentials file that google-github-actions/auth or `gcloud auth application-default login` leaves. */
export function googleCredentials(env: Env): TokenSource | undefined {
  const named = env.GOOGLE_APPLICATION_CREDENTIALS;
  const file = named || path.join(homeOf(env), '.config/gcloud/application_default_credentials.json');
  const text = readIfExists(file)?.toString();
  if (text === undefined && !named) return undefined;
  const schema = z.looseObject({ type: z.string(), quota_project_id: z.string().optional() });
  const credentials = schema.safeParse(parseOrNothing(text ?? '')).data;
  if (!credentials) {
    const remedy = 'Log in to Google Cloud after the checkout step, which deletes the file.';
    throw new StageError(invalid(`${file} is missing, or is not a file of Google credentials. ${remedy}`));
  }
  return {
    advice: `Check that the identity in ${path.basename(file)} has the role Vertex AI User, and that the model is enabled.`,
    headers: credentials.quota_project_id ? { 'x-goog-user-project': credentials.quota_project_id } : {},
    async obtain({ fetch }) {
      const { GoogleAuth } = await import('./google-library.ts');
      const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
      try {
        const client = new GoogleAuth({ scopes: SCOPE }).fromJSON(credentials, clientOptions);
        const { token } = await client.getAccessToken();
        const expiry = client.credentials.expiry_date;
        return { access_token: String(token), expires_in: expiry ? (expiry - Date.now()) / 1000 : 3600 };
      } catch (error) {
        const { response, cause } = Object(error);
        if (response?.status) throw serverError(messageOf(error), response.status);
        throw cause instanceof Error ? cause : new ModelError('key', messageOf(error));
      }
    },
  };
}

import { code } from '../../plan/markdown.ts';
import { absent, ForgeError } from '../error.ts';
import { ROLES } from '../permission.ts';
import { TOKEN_NEEDED } from './access.ts';
import { type GitLabApi, read } from './client.ts';
import type { GitLabPeople } from './people.ts';
import { tokenSchema } from './records.ts';

/** Throws if the token could not post notes, push and open merge requests. */
export async function checkToken({ rest }: GitLabApi, people: GitLabPeople): Promise<string> {
  const lacks = (what: string): ForgeError => new ForgeError(403, `${what}. ${TOKEN_NEEDED}`);
  const scopes = (await read(tokenSchema, rest.PersonalAccessTokens.show()).catch(absent))?.scopes;
  if (scopes && !scopes.includes('api')) throw lacks(`The token's scopes are only ${scopes.join(', ')}`);
  const { username, bot } = await people.self();
  const role = await people.role(username);
  if (!role || ROLES.indexOf(role) < ROLES.indexOf('write'))
    throw lacks(`The token's user, ${code(username)}, is not a Developer of this project`);
  return `the token is that of ${code(username)}, a ${bot ? 'bot' : 'person'} with ${role} access`;
}

import * as z from 'zod';
import { absent } from '../error.ts';
import type { Forge, Person, Role } from '../forge.ts';
import { type GitLabApi, read } from './client.ts';
import { type GitLabUser, memberSchema, userSchema } from './records.ts';

/** The least access level of each role: Owner, Maintainer, Developer, Reporter, Guest. */
const LEVELS: [number, Role][] = [
  [50, 'admin'],
  [40, 'maintain'],
  [30, 'write'],
  [20, 'triage'],
  [10, 'read'],
];

export interface GitLabPeople extends Pick<Forge, 'role' | 'inTeam'> {
  idOf(username: string): Promise<number | undefined>;
  /** A deleted account counts as a bot. */
  personOf(user: GitLabUser | null | undefined): Promise<Person>;
  /** The token's own user. */
  self(): Promise<GitLabUser>;
}

/** One look-up for each key, however often it is asked for. A failure is not kept. */
export function cached<Key, Value>(lookUp: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const answers = new Map<Key, Promise<Value>>();
  return (key) => {
    const answer = answers.get(key) ?? lookUp(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}

export function gitlabPeople({ rest, project }: GitLabApi): GitLabPeople {
  // A note does not say whether its author is a bot, and a service account can have any name.
  const account = cached((id: number) => read(userSchema, rest.Users.show(id)).catch(absent));
  const idOf = cached(
    async (username: string) => (await read(z.array(userSchema), rest.Users.all({ username })))[0]?.id,
  );

  async function levelOf(login: string, members: 'ProjectMembers' | 'GroupMembers', of: string): Promise<number> {
    const id = await idOf(login);
    if (!id) return 0;
    const member = await read(memberSchema, rest[members].show(of, id, { includeInherited: true })).catch(absent);
    return member?.state === 'active' && member.membership_state !== 'awaiting' ? member.access_level : 0;
  }

  return {
    async personOf(user) {
      const found = user && (await account(user.id));
      return { login: user?.username ?? 'ghost', bot: !found || found.bot === true };
    },

    idOf,
    self: cached<void, GitLabUser>(() => read(userSchema, rest.Users.showCurrentUser())),

    role: cached(async (login: string) => {
      const level = await levelOf(login, 'ProjectMembers', project);
      return LEVELS.find(([least]) => level >= least)?.[1];
    }),

    inTeam: async (group, login) => (await levelOf(login, 'GroupMembers', group.replace(/^@/, ''))) >= 10,
  };
}

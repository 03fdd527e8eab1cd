import { messageOf } from '../core/result.ts';
import type { ApprovalRules, Policy } from '../gate/policy.ts';
import { code } from '../plan/markdown.ts';
import type { Forge, Person, Role } from './forge.ts';

/** From the least access to the most. */
export const ROLES: Role[] = ['read', 'triage', 'write', 'maintain', 'admin'];

export const sameLogin = (a: string, b: string): boolean =>
  a.replace(/^@/, '').toLowerCase() === b.replace(/^@/, '').toLowerCase();

async function isListed(forge: Forge, { users, teams }: ApprovalRules, login: string): Promise<boolean> {
  if (users.length + teams.length === 0 || users.some((user) => sameLogin(user, login))) return true;
  return (await Promise.all(teams.map((team) => forge.inTeam(team, login)))).includes(true);
}

function notListed({ users, teams }: ApprovalRules): string {
  const hint = teams.length > 0 ? " The default token cannot see teams: use one that can read the organisation's." : '';
  return `is not among the approvers: ${[...users, ...teams].map(code).join(', ')}.${hint}`;
}

/** `unknown` means that the forge did not answer, so that the person may well have the right. */
export interface AccessDenial {
  why: string;
  unknown?: boolean;
}

/**
 * Why the person may not do that, or undefined when every layer of the policy lets them. Asking for a plan takes the
 * policy's level of access. Approving also takes a place on its lists.
 */
export async function whyNot(
  forge: Forge,
  policy: Policy,
  { login, bot }: Person,
  action: 'plan' | 'approve',
): Promise<AccessDenial | undefined> {
  const who = code(login);
  if (bot) return { why: `${who} is a bot, and only a person may ${action}.` };
  try {
    const role = await forge.role(login);
    for (const { approvals } of policy) {
      if (!role || ROLES.indexOf(role) < ROLES.indexOf(approvals.permission)) {
        return {
          why: `${who} has ${role ?? 'no'} access, and it takes ${approvals.permission} access to ${action}. Ask somebody who has it.`,
        };
      }
      if (action === 'approve' && !(await isListed(forge, approvals, login)))
        return { why: `${who} ${notListed(approvals)}` };
    }
    return undefined;
  } catch (error) {
    return {
      why: `The access of ${who} could not be looked up, so it counts for nothing. ${messageOf(error)}`,
      unknown: true,
    };
  }
}

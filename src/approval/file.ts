import fs from 'node:fs';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { list } from '../config/fields.ts';
import { type Outcome, refused, StageError } from '../core/result.ts';
import { CATEGORIES, type Category, type Policy } from '../gate/policy.ts';
import type { Env } from '../os/env.ts';
import type { Approval, Grant } from './state.ts';

/** approval.json. */
export interface ApprovalFile {
  version: 1;
  plan_id: string;
  approvals: Approval[];
}

export async function readApprovalFile(file: string): Promise<ApprovalFile | undefined> {
  if (!fs.existsSync(file)) return undefined;
  const approval = z.strictObject({
    by: z.string(),
    at: z.string().default(''),
    note: z.string().default(''),
    trust: list(z.enum(CATEGORIES)).default([]),
    signature: z.string().optional(),
  });
  const schema = z.strictObject({
    version: z.literal(1),
    plan_id: z.string().trim().toLowerCase(),
    approvals: list(approval),
  });
  return readDocument(file, schema).catch((error) => {
    if (!(error instanceof StageError)) throw error;
    throw new StageError(
      refused('tampered', `${error.message}\nRemove the file and approve again with \`runner approve\`.`),
    );
  });
}

export const untrustable = (trust: Category[], policy: Policy): Category[] =>
  trust.filter((category) => policy.some((layer) => !layer.approvals.trust.includes(category)));

/** The approvals that count for one layer, one for each signer. */
async function signed(id: string, approvals: Approval[], signers: string, env: Env): Promise<Approval[]> {
  const { signerOf } = await import('./signature.ts');
  const bySigner = new Map<string, Approval>();
  for (const approval of approvals) {
    const by = await signerOf(id, approval, signers, env);
    if (by) bySigner.set(by, { ...approval, by });
  }
  return [...bySigner.values()];
}

/** Whether these approvals of plan `id` are enough for every layer of the policy. */
export async function fileGrant(id: string, approvals: Approval[], policy: Policy, env: Env): Promise<Grant | Outcome> {
  const count = Math.max(...policy.map((layer) => layer.approvals.count));
  const lists = policy.flatMap((layer) => layer.approvals.signers ?? []);
  if (lists.length === 0 && count > 1) {
    const next = 'Set approvals.signers in the policy, and approve with --key.';
    return refused(
      'unauthorized',
      `The policy needs ${count} approvers, and an unsigned file cannot prove who wrote it. ${next}`,
    );
  }
  let counted = lists.length === 0 ? approvals.slice(-1) : approvals;
  for (const signers of lists) counted = await signed(id, counted, signers, env);

  if (counted.length === 0) {
    const next = 'Approve with --key and a key that the allowed-signers file lists.';
    return refused('unauthorized', `No approval of this plan has a good signature from an allowed signer. ${next}`);
  }
  if (counted.length < count) {
    const names = counted.map((approval) => approval.by).join(', ');
    return refused('missing', `This plan has ${counted.length} of the ${count} signatures that it needs (${names}).`);
  }
  // A category is trusted only if enough approvers trusted it.
  const trust = CATEGORIES.filter((category) => counted.filter((one) => one.trust.includes(category)).length >= count);
  const forbidden = untrustable(trust, policy);
  if (forbidden.length > 0) {
    return refused(
      'unauthorized',
      `The policy does not let an approver trust ${forbidden.join(', ')}. Approve again without --trust.`,
    );
  }
  return {
    by: counted.map((approval) => approval.by),
    via: lists.length > 0 ? 'signature' : 'file',
    notes: counted.flatMap((approval) => approval.note || []),
    trust,
  };
}

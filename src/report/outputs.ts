import { plainJson } from '../core/plain.ts';
import type { Result } from '../core/result.ts';

/** A job's outputs. Each value is one line, and is empty where the result has nothing to say. */
export function outputsOf(result: Result): Record<string, string> {
  return {
    status: result.status,
    reason: result.reason ?? '',
    'plan-id': result.plan_id ?? '',
    'plan-path': result.plan_path ?? '',
    'patch-path': result.patch_path ?? '',
    'audit-path': result.audit_path ?? '',
    'audit-digest': result.audit_digest ?? '',
    'attestation-path': result.attestation_path ?? '',
    webhooks: plainJson(result.webhooks),
    'pr-url': result.pr_url ?? '',
    'cost-usd': result.usage.cost_usd === null ? '' : String(Number(result.usage.cost_usd.toFixed(6))),
    output: result.output === undefined ? '' : plainJson(result.output),
    result: plainJson(result),
  };
}

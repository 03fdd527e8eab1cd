import type { Provenance } from '../core/provenance.ts';
import type { Check } from '../core/result.ts';
import { scopeOf } from '../plan/draft.ts';
import type { Plan } from '../plan/plan.ts';

export interface PublishedChange {
  provenance: Provenance;
  plan: Plan;
  approval: { by: string[]; via: string; rule?: string; notes: string[]; trust: string[] };
  /** The act's. A rehearsed diff has none, since the planner wrote it. */
  model?: string;
  checks: Check[];
  patch: { digest: string; files: string[] };
  publication: { branch: string; commit: string; base?: string; pr_url?: string; audit_digest?: string };
}

/** An in-toto statement, version 1. It is not signed: the CI system has the identity to do that. */
export function statementOf({
  provenance,
  plan,
  approval,
  model,
  checks,
  patch,
  publication,
}: PublishedChange): object {
  const { repository, thread_url, ci_run_url, runner_version } = provenance;
  const { by, via, rule, notes, trust } = approval;
  return {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [
      { name: 'changes.patch', digest: { sha256: patch.digest } },
      { name: `refs/heads/${publication.branch}`, digest: { gitCommit: publication.commit } },
    ],
    predicateType: 'urn:gated-runner:change:v1',
    predicate: {
      repository,
      request: {
        task: plan.task,
        text: plan.request,
        inputs: plan.inputs,
        requested_by: plan.requested_by,
        thread_url,
      },
      plan: {
        id: plan.id,
        revision: plan.revision,
        summary: plan.summary,
        scope: scopeOf(plan),
        base_commit: plan.basis.commit,
        task_digest: plan.basis.task,
        policy_digest: plan.basis.policy,
      },
      approval: { by, via, rule, notes, trust },
      checks: checks.map(({ command, exit_code }) => ({ command, exit_code })),
      patch: { sha256: patch.digest, files: patch.files, parent_commit: publication.base },
      pr_url: publication.pr_url,
      audit_digest: publication.audit_digest,
      runner: { version: runner_version, model: model ?? plan.planner?.model, sandbox: plan.sandbox, ci_run_url },
    },
  };
}

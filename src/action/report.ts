import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { error, info, setOutput, warning } from '@actions/core';
import { plain } from '../core/plain.ts';
import { messageOf, type Result } from '../core/result.ts';
import { replyOf } from '../forge/reply.ts';
import { needsModel } from '../plan/draft.ts';
import { statusOf } from '../report/format.ts';
import { outputsOf } from '../report/outputs.ts';
import { readIntactPlan } from '../runtime/plan-file.ts';
import { refPart } from '../store/git.ts';

const UPLOAD_MS = 180_000;

/** The plan where one awaits a decision, and otherwise the run's report. */
function summaryOf(result: Result): string {
  const { status, report_path } = result;
  if (!report_path) return replyOf(result);
  const proposes = status === 'planned' || status === 'needs_approval';
  return fs.readFileSync(proposes ? path.join(path.dirname(report_path), 'plan.md') : report_path, 'utf8');
}

async function nextJobNeedsModel({ status, stage, plan_path, approved_by }: Result): Promise<boolean> {
  const actsNext = status === 'planned' || (stage === 'claim' && Boolean(approved_by?.length));
  const plan = actsNext && plan_path && (await readIntactPlan(plan_path));
  return !plan || needsModel(plan);
}

/** The artifact's name, or nothing where there is no run folder or no service to take it. */
async function upload({ status, task, session_id, report_path }: Result): Promise<string> {
  const { ACTIONS_RUNTIME_TOKEN, ACTIONS_RESULTS_URL } = process.env;
  if (!report_path || status === 'skipped' || !ACTIONS_RUNTIME_TOKEN || !ACTIONS_RESULTS_URL) return '';
  const repository = path.basename(process.env.INPUT_REPOSITORY ?? '');
  const name = ['runner', repository, refPart(task), session_id.slice(0, 8)].filter(Boolean).join('-');
  try {
    const { uploadRecords } = await import('./artifact.ts');
    const late = sleep(UPLOAD_MS).then(() => Promise.reject(new Error('It took too long.')));
    await Promise.race([uploadRecords(name, path.dirname(report_path)), late]);
    return name;
  } catch (cause) {
    warning(plain(`The run folder was not uploaded. ${messageOf(cause)} Set \`dir\`, and upload it in a later step.`));
    return '';
  }
}

/** Tells the job how the step ended: in its outputs, its log, its summary and an artifact. */
export async function report(
  result: Result,
  { failed, uploads }: { failed: boolean; uploads: boolean },
): Promise<void> {
  for (const [name, value] of Object.entries(outputsOf(result))) setOutput(name, value);
  setOutput('needs-model', await nextJobNeedsModel(result));
  const line = plain(`${statusOf(result)}: ${result.summary}`);
  (failed ? error : info)(line);
  const { GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_STEP_SUMMARY && result.status !== 'skipped')
    fs.appendFileSync(GITHUB_STEP_SUMMARY, `${summaryOf(result)}\n`);
  setOutput('artifact', uploads ? await upload(result) : '');
}

import fs from 'node:fs';
import path from 'node:path';
import { DefaultArtifactClient } from '@actions/artifact';

/** The run folder's records. The rest of it is scratch, and a link could lead to any file on the machine. */
const RECORD = /^(?!objects\/|lock\/).*\.(json|jsonl|md|patch)$/;

export async function uploadRecords(name: string, dir: string): Promise<void> {
  const files = fs
    .readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => RECORD.test(path.relative(dir, file)));
  await new DefaultArtifactClient().uploadArtifact(name, files, dir);
}

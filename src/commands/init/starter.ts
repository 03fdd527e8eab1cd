import type { Toolchain } from '../../config/toolchain/toolchain.ts';
import type { RunnerSource } from './source.ts';

export interface CiNeeds {
  /** The task's path. */
  task: string;
  /** The names of the secrets, and of the other variables, that the job must have. */
  secrets: string[];
  variables: string[];
  toolchain?: Toolchain;
  /** Unknown where the pipeline must hold a placeholder. */
  source?: RunnerSource;
}

/** What `runner init` writes and says for one forge. Paths are from the root of the repository. */
export interface CiStarter {
  /** Holds `runner/`, with the task and the policy. */
  folder: string;
  /** The files that decide what CI runs. */
  protect: string[];
  /** The file with the job. */
  pipeline: string;
  /** The variable with the token, on a person's own machine. */
  token: string;
  files(needs: CiNeeds): Record<string, string>;
  /** What is left to do once the pipeline has been written. */
  steps(needs: CiNeeds): string[];
}

export type Ecosystem = 'npm' | 'python' | 'go' | 'cargo' | 'maven' | 'gradle';

/** How a repository installs what it needs, and runs its tests. */
export interface Toolchain {
  /** Where its dependencies come from. */
  ecosystem?: Ecosystem;
  /** From a fresh checkout. */
  setup: string[];
  test: string;
  /** Workflow steps, as YAML, for what GitHub's Ubuntu runners lack. */
  steps?: string[];
}

/** By path from the root of the repository, or by absolute path. */
export interface ProjectFiles {
  has(name: string): boolean;
  hasFolder(name: string): boolean;
  /** Empty where there is no such file. */
  text(name: string): string;
  /** The paths of what a folder holds. */
  list(folder: string): string[];
}

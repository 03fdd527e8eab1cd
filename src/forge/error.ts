import { failed, StageError } from '../core/result.ts';

/** A request that the forge refused, or never answered (status 0). */
export class ForgeError extends StageError {
  readonly status: number;

  constructor(status: number, summary: string) {
    super(failed('publish', summary));
    this.status = status;
  }
}

/** For `catch`: what is not there, or was deleted, is undefined. */
export function absent(error: unknown): undefined {
  if (error instanceof ForgeError && (error.status === 404 || error.status === 410)) return undefined;
  throw error;
}

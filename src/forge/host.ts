import type { Env } from '../os/env.ts';
import type { Forge, Person } from './forge.ts';

export interface HostedRepository {
  /** Its path on the forge, such as `acme/api`. */
  name: string;
  cloneUrl: string;
  /** The variables with which git fetches from `cloneUrl` as the token's owner. */
  gitEnv: Env;
  open(): Forge;
}

/** A forge's API across repositories. A request that fails throws a `ForgeError`. */
export interface ForgeHost {
  /** The repository of that name, or else all that the organisation or user owns. None that is archived. */
  repositories(name: string): Promise<HostedRepository[]>;
  /** Whose token it is. */
  user(): Promise<Person>;
  /** The least time between two comments that the forge asks for. */
  postIntervalMs: number;
}

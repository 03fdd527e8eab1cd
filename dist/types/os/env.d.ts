/** The runner's environment, which only the entries read from the process. */
export type Env = Readonly<Record<string, string | undefined>>;
/** The account's own home, which HOME need not name. A container may run under a number that has no account. */
export declare function accountHome(): string | undefined;
export declare const homeOf: (env: Env) => string;
/**
 * The PATH for what the runner itself starts. It leaves out the folders that an agent could fill: `npx`, for one,
 * puts the workspace's `node_modules/.bin` first.
 */
export declare function trustedPath(env: Env, workspace?: string): string;
export declare const trustedEnv: (env: Env, workspace: string) => Env;

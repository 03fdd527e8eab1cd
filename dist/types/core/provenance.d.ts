/** Where a stage runs, as far as that is known when it starts. */
export interface RunOrigin {
    /** Host and path, such as `github.com/acme/api`. */
    repository?: string;
    /** The number of the issue or pull request. */
    thread?: string;
    thread_url?: string;
    /** Who started this stage. */
    actor?: string;
    ci_run_url?: string;
    /** The commit that the plan was made on, or else the checkout's. */
    base_commit?: string;
    runner_version?: string;
}
/** Where a stage ran and who is behind it. Results and hook payloads have these fields. */
export interface Provenance extends RunOrigin {
    requested_by?: string[];
    approved_by?: string[];
    /** Those whose approval did not count. */
    refused_approvers?: string[];
}

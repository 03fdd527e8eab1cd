export interface Verification {
    version: 1;
    ok: boolean;
    state: 'sealed' | 'unfinished' | 'broken';
    /** How many records are intact, counted from the first. */
    records: number;
    /** The hash of the last of them. */
    head: string;
    /** Stages that never sealed the trail, and that a later stage carried on from. */
    interruptions: number;
    /** The first line that is wrong or missing. */
    line?: number;
    message: string;
}
/** Checks the chain in one pass, a line at a time. `digest` is the `audit_digest` of the last stage's result. */
export declare function verifyTrail(file: string, digest?: string): Promise<Verification>;

export interface Holder {
    /** A session, or a CI run whose jobs hand the claim on. */
    id: string;
    /** Lets a process on the same machine see at once that the holder is dead. */
    process?: {
        machine: string;
        pid: number;
        started: string;
    };
}
export declare const thisProcess: (id: string) => Holder;
/** Undefined for a holder on another machine, of which only its lease can tell. */
export declare function isRunning({ process: held }: Holder): boolean | undefined;

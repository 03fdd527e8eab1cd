import manifest from '../../package.json' with { type: 'json' };

/** How the runner introduces itself, as a client and as a server. */
export const IMPLEMENTATION = { name: manifest.name, version: manifest.version };

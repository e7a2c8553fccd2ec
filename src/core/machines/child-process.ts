/** Loaded on first use: it would add 6 ms to every start of the server. */
export const childProcess = () => process.getBuiltinModule('node:child_process');

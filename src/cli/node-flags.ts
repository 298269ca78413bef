/** `npm start` and the image give Node the same. */
export const NODE_FLAGS = [
  // On a machine with memory to spare, V8 trades a great deal of it for a little speed.
  '--max-semi-space-size=8',
  '--heap-growing-percent=20',
  // V8 would take a search's objects for long-lived ones, and collect the whole heap several times a second.
  '--no-allocation-site-pretenuring',
];

type Execve = (file: string, args: string[], environment: NodeJS.ProcessEnv) => never;

/**
 * Starts Node again in this very process, with the flags, unless it was given one of them. A shebang cannot portably
 * carry them. It does nothing on Windows or before Node 22.15, or under a parent whose channel would be lost.
 */
export function restartWithFlags(): void {
  const { execve, execPath, execArgv, argv, env } = process as NodeJS.Process & { execve?: Execve };
  const given = [...execArgv, env.NODE_OPTIONS].join(' ').replaceAll('_', '-');
  const isTuned = NODE_FLAGS.some((flag) => given.includes(flag.split('=')[0]!));
  if (!execve || isTuned || process.platform === 'win32' || process.channel) return;
  execve(execPath, [execPath, ...NODE_FLAGS, ...execArgv, ...argv.slice(1)], env);
}

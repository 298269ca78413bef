/** Git knows this name on every system. Git for Windows rejects the one that `os.devNull` gives there. */
export const DEV_NULL = '/dev/null';

/** Git's config, in order. As a list, a key may come more than once. */
export type GitConfig = Record<string, string> | [key: string, value: string][];

const FIXED_SETTINGS = Object.entries({
  'core.hooksPath': DEV_NULL,
  'core.attributesFile': DEV_NULL,
  // Every run names its repository, and a mounted volume may show the cache as another user's.
  'safe.directory': '*',
  'core.askPass': '',
  'credential.interactive': 'false',
  'protocol.ext.allow': 'never',
  'maintenance.auto': 'false',
  'gc.autoDetach': 'false',
  // A file that git can do without, and so one less that can be damaged.
  'core.commitGraph': 'false',
  // A large blob is streamed through small windows, not loaded whole.
  'core.bigFileThreshold': '4m',
  'core.packedGitWindowSize': '1m',
  'core.packedGitLimit': '16m',
  'core.deltaBaseCacheLimit': '16m',
  // Only packs that are kept whole report progress, which is how a slow fetch is told from a hung one.
  'fetch.unpackLimit': '1',
});

// Git's other variables would redirect it to another repository, change what it prints, or trace the token.
const WANTED_VARIABLE = /^(?!GIT_|SSH_ASKPASS$)|^GIT_(SSH|SSL_|PROXY_|HTTP_|(ALLOW_)?PROTOCOL$|EXEC_PATH$)/;
const CONFIG_VARIABLE = /^GIT_CONFIG_/;

const only = (environment: NodeJS.ProcessEnv, ...patterns: RegExp[]) =>
  Object.fromEntries(Object.entries(environment).filter(([name]) => patterns.some((pattern) => pattern.test(name))));

/** An environment in which git reads none of the user's config, and cannot prompt. */
export function isolated(environment: NodeJS.ProcessEnv, settings: GitConfig = {}): NodeJS.ProcessEnv {
  const variables = only(environment, WANTED_VARIABLE);
  // Settings travel here because arguments, and with them a token, are open to every user of the host.
  const all = [...FIXED_SETTINGS, ...(Array.isArray(settings) ? settings : Object.entries(settings))];
  all.forEach(([key, value], index) => {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return {
    ...variables,
    GIT_CONFIG_COUNT: String(all.length),
    GIT_CONFIG_GLOBAL: DEV_NULL,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    SSH_ASKPASS_REQUIRE: 'never',
    LC_ALL: 'C',
  };
}

/** An environment in which git finds the config that it would in the user's shell. */
export function withUserConfig(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...only(environment, WANTED_VARIABLE, CONFIG_VARIABLE), LC_ALL: 'C' };
}

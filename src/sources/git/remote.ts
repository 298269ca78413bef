import { unescape } from 'node:querystring';
import { isGitUrl, repositoryName } from '../../config/git-address.js';
import { describeUnsetSecret } from '../../config/variables.js';
import { CatalogError } from '../../contract/errors.js';
import type { Settings } from '../../git/environment.js';
import type { UserConfig } from './user-config.js';

// Some hosts take a token in the place of the user's name: one with a known prefix, or a long random run.
const TOKEN_AS_USER = /^(gh[pousr]_|github_pat_|gl[a-z]+-[\w.-]{20})|^(?=.*\d)[A-Za-z\d]{32,}$/;

export interface Remote {
  /** Without a user or a credential, so that it is safe in arguments. */
  url: string;
  ref: string;
  /** The repository's name without `.git`. */
  name: string;
  /** Remotes of one host tend to hang together. */
  host: string;
  /** What git needs to reach the remote and sign in. Throws if the token is not set. */
  settings(config: UserConfig): Settings;
  /** Takes the credential, and the address of a repository on this host, out of git's messages. */
  redact(text: string): string;
}

function splitAddress(address: string): { url: string; user?: string; credential?: string } {
  const parsed = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!parsed || (!parsed.username && !parsed.password)) return { url: address };
  const [user, password] = [unescape(parsed.username), unescape(parsed.password)];
  parsed.username = parsed.password = '';
  if (password === '' && !TOKEN_AS_USER.test(user)) return { url: parsed.href, user };
  return { url: parsed.href, credential: [user, password].filter(Boolean).join(':') };
}

/** Whether a setting of the user's would replace our token, or send it on to another host. */
const crossesToken = ([key, value]: [string, string]) =>
  key.endsWith('.followredirects') || (key.endsWith('.extraheader') && /^(authorization:|$)/i.test(value));

export function describeRemote(
  address: string,
  ref = 'HEAD',
  tokenEnv?: string,
  environment: NodeJS.ProcessEnv = {},
): Remote {
  const { url, user, credential } = splitAddress(address);
  // A secret mounted from a file usually ends in a line feed.
  const token = tokenEnv === undefined ? credential : environment[tokenEnv]?.trim();
  const pair = token?.includes(':') ? token : `${user ?? 'x-access-token'}:${token}`;
  const basic = Buffer.from(pair).toString('base64');
  const secrets = token ? [basic, token, pair.slice(pair.indexOf(':') + 1)].filter(Boolean) : [];
  const localPath = url.startsWith('file://') ? url.slice('file://'.length) : isGitUrl(url) ? undefined : url;

  return {
    url,
    ref,
    name: repositoryName(url),
    host: /^(?:\w+:\/\/)?([^/]*?)(?:\/|:(?!\d)|$)/.exec(url)![1]!,
    settings({ connection, credentials }) {
      if (!token && tokenEnv !== undefined)
        throw new CatalogError('unavailable', describeUnsetSecret('tokenEnv', tokenEnv));
      if (!token)
        return [...connection, ...credentials, ...Object.entries(user ? { 'credential.username': user } : {})];
      return [
        // First, because git skips a general setting that comes after one for this very address.
        ['http.extraHeader', `Authorization: Basic ${basic}`],
        // Git would send the header on to whichever host a redirect names.
        ['http.followRedirects', 'false'],
        ...connection.filter((setting) => !crossesToken(setting)),
      ];
    },
    redact(text) {
      const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
      return localPath ? hidden.replaceAll(localPath.replace(/\/+$/, ''), '<repository>') : hidden;
    },
  };
}

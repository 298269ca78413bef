import { unescape } from 'node:querystring';
import { isGitUrl, repositoryName } from '../../../config/git-address.js';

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
  /** The user that the address names. */
  user: string | undefined;
  /** Reads the token, which may be another at each call. Throws if one is named and not there. */
  signIn(): SignIn;
}

export interface SignIn {
  /** The values of `Authorization` that the host may want, the likeliest first. Empty with no token. */
  authorizations: string[];
  /** Takes the token, and the address of a repository on this host, out of git's messages. */
  redact: (text: string) => string;
}

function splitAddress(address: string): { url: string; user?: string; credential?: string } {
  const parsed = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!parsed || (!parsed.username && !parsed.password)) return { url: address };
  const [user, password] = [unescape(parsed.username), unescape(parsed.password)];
  parsed.username = parsed.password = '';
  if (password === '' && !TOKEN_AS_USER.test(user)) return { url: parsed.href, user };
  return { url: parsed.href, credential: [user, password].filter(Boolean).join(':') };
}

/** Most hosts take a token as a password, under any name. Bitbucket Data Center takes its own only as Bearer. */
function authorizationsFor(token: string, user = 'x-access-token'): string[] {
  const basic = (pair: string) => `Basic ${Buffer.from(pair).toString('base64')}`;
  if (/^Bearer /i.test(token)) return [token];
  return token.includes(':') ? [basic(token)] : [basic(`${user}:${token}`), `Bearer ${token}`];
}

/** `readToken` gives the token that goes before one in the address. */
export function describeRemote(address: string, ref = 'HEAD', readToken: () => string | undefined): Remote {
  const { url, user, credential } = splitAddress(address);
  const localPath = url.startsWith('file://') ? url.slice('file://'.length) : isGitUrl(url) ? undefined : url;
  return {
    url,
    ref,
    user,
    name: repositoryName(url),
    host: /^(?:\w+:\/\/)?([^/]*?)(?:\/|:(?!\d)|$)/.exec(url)![1]!,
    signIn() {
      const token = readToken() ?? credential;
      const authorizations = token ? authorizationsFor(token, user) : [];
      const secrets = [...authorizations.map((value) => value.replace(/^\w+ +/, '')), token?.replace(/^[^:]*:/, '')];
      return {
        authorizations,
        redact(text) {
          const hidden = secrets.reduce<string>(
            (rest, secret) => (secret ? rest.replaceAll(secret, '***') : rest),
            text,
          );
          return localPath ? hidden.replaceAll(localPath.replace(/\/+$/, ''), '<repository>') : hidden;
        },
      };
    },
  };
}

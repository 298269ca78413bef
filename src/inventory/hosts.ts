import { domainToASCII } from 'node:url';

// JSON may escape a URL's slashes.
const IN_URL = /(?<scheme>[a-zA-Z]{0,12}):(?:\\?\/){2}(?<authority>(?:[^\s/\\?#"`]{0,200}@)?[^\s/\\?#"'`|,;]{1,500})/;
/** With no scheme, only an ending that files and code seldom have tells a host from `setup.py` or `logger.info`. */
const BARE_NAME = /(?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|ai|dev|co|cn|ru|xyz|gov|edu|onion)/;
/** Any ending will do after `www.` or `git@`, or where a command that takes a host has it as its argument. */
const ANNOUNCED =
  /(?:(?=www\.)|(?<=\bgit@|\b(?:curl|wget|ssh|nc|ncat|telnet) (?:-\w{1,8} ){0,4}(?:\w{1,32}@)?))(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}/;
const IPV4 = /(?<!==|[<>~]=)(?:\d{1,3}\.){3}\d{1,3}/;
const MENTION = new RegExp(
  String.raw`(?<![\w.-])(?:${ANNOUNCED.source}|${BARE_NAME.source}|${IPV4.source})(?![\w(-]|\.\w)|${IN_URL.source}`,
  'g',
);

// Chinese and Japanese put no space after an address, so their letters count only in a name that has no other reading.
const NAMES = [
  /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}])[\p{L}\p{N}_%.-])+/gu,
  /[\p{L}\p{N}_%.-]+/gu,
];
/** Under other schemes a single word is a bucket, a skill or the like. */
const NETWORK_SCHEME = /^(?:https?|wss?|s?ftp|ssh|git|tcp)$/i;
const LOCAL_SCHEME = /^(?:file|res|user|skill)$/i;
const THIS_MACHINE = /^(?:localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1?\])$/;

const withoutOuterDots = (name: string) => name.split('.').filter(Boolean).join('.');

function hostOfUrl(scheme: string, authority: string): string | undefined {
  if (LOCAL_SCHEME.test(scheme)) return undefined;
  const address = authority.slice(authority.lastIndexOf('@') + 1);
  // Of `{region}.api.example.com` the fixed part is named, and of `${config.host}` nothing.
  const fixed = address.replace(/\$?\{[^{}]*\}*|<[^<>]*>|\$\w+/g, ' ');
  const names = NAMES.flatMap((pattern) => fixed.match(pattern) ?? []).map(withoutOuterDots);
  const word = NETWORK_SCHEME.test(scheme) ? /^[\w-]+(?![\w${<-])/.exec(address)?.[0] : undefined;
  return /^\[[\da-f:.]+\]/i.exec(address)?.[0] ?? names.find((name) => name.includes('.')) ?? word;
}

/** Each mention of another machine, as DNS would be asked for it: a look-alike letter shows as `xn--`. */
export function* hostsIn(text: string): Generator<{ host: string; index: number }> {
  for (const { 0: mention, groups, index } of text.matchAll(MENTION)) {
    const { scheme, authority } = groups!;
    // To Markdown a URL ends at a bracket, and to a program what stands before an "@" is a user's name. Both count.
    const readings = authority === undefined ? [] : [authority.split(/[)\]>',|](?=.*@)/, 1)[0]!, authority];
    const written = authority === undefined ? [mention] : readings.map((each) => hostOfUrl(scheme!, each));
    for (const host of new Set(written.map((name) => name && domainToASCII(name))))
      if (host && !THIS_MACHINE.test(host)) yield { host, index };
  }
}

import { BlockList, isIP } from 'node:net';
import type { Config } from '../config/schema.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** For a host name or an address, with or without the brackets of IPv6. */
export function isLoopback(host: string): boolean {
  const bare = host.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  const version = isIP(bare);
  if (version === 4) return bare.startsWith('127.');
  return version === 0 ? /(^|\.)localhost\.?$/.test(bare) : LOOPBACK.check(bare, 'ipv6');
}

export function whyUnsafeToListen({ host, access, allowUnauthenticated }: Config): string | undefined {
  if (access || allowUnauthenticated || isLoopback(host)) return undefined;
  return `${host} is not a loopback address, and with no access rules anyone who reaches it could read every skill. Configure access, or pass --allow-unauthenticated.`;
}

import type { FastifyRequest } from 'fastify';
import { isLoopback } from '../access/loopback.js';

/** The service's address as this caller knows it, for the few answers that need a whole URL. */
export function publicBase(request: FastifyRequest): string {
  const { baseUrl } = request.snapshot.settings;
  if (baseUrl !== undefined) return baseUrl;
  const { host = '' } = request.headers;
  return /^[\w.-]+(:\d+)?$|^\[[\da-f:.]+\](:\d+)?$/i.test(host) ? `http://${host}` : 'http://localhost';
}

/** The addresses that are known to be the service's own. A caller chooses its Host header, so that plays no part. */
export function provenBases({ snapshot, socket }: FastifyRequest): string[] {
  const { baseUrl } = snapshot.settings;
  if (baseUrl !== undefined) return [baseUrl];
  const address = (socket.localAddress ?? '').replace(/^::ffff:(?=\d+\.)/, '');
  const hosts = [address.includes(':') ? `[${address}]` : address, ...(isLoopback(address) ? ['localhost'] : [])];
  return hosts.map((host) => `http://${host}${socket.localPort === 80 ? '' : `:${socket.localPort}`}`);
}

export function acceptsHtml({ headers }: FastifyRequest): boolean {
  return headers.accept?.includes('text/html') ?? false;
}

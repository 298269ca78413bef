import { createServer, type RequestListener, type Server } from 'node:http';

export const MAX_HEADER_BYTES = 16_384;

const REQUEST_TIMEOUT_MS = 30_000;
// Longer than the 600 seconds for which a cloud load balancer reuses a connection, so that it is the one to close it.
const KEEP_ALIVE_MS = 620_000;

export function makeServer(listener: RequestListener): Server {
  const options = {
    maxHeaderSize: MAX_HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  // Node itself would answer a missing Host or an unknown Expect, with no problem body and no log line.
  return createServer({ ...options, requireHostHeader: false }, listener).on('checkExpectation', listener);
}
